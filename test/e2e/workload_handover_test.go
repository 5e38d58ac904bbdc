//go:build sandbox

package e2e

import (
	"fmt"
	"testing"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/test/internal/harness"
)

// longWrite is a statement that has changed rows, and ends only once the bystander, an idle session, lets it.
type longWrite struct {
	writer, bystander *heldSession
	result            <-chan error
}

// startLongWrite inserts this many rows. It waits before the last, and returns once it has waited for two seconds.
func startLongWrite(t *testing.T, cluster *harness.Cluster, rows int) longWrite {
	t.Helper()
	prepare(t, cluster, "DROP TABLE IF EXISTS long_write", "CREATE TABLE long_write (id INT PRIMARY KEY, v INT)")
	login := cluster.Writer(t)
	write := longWrite{
		writer:    holdSession(t, login, fmt.Sprintf("SET cte_max_recursion_depth = %d", rows)),
		bystander: holdSession(t, login, "DO GET_LOCK('gate', 0)"),
	}
	write.result = write.writer.start(t, fmt.Sprintf(`INSERT INTO long_write
		WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
		SELECT n, IF(n < %[1]d, 0, GET_LOCK('gate', 600)) FROM numbers`, rows))
	cluster.Root(t, cluster.Leader(t)).Await(t, fmt.Sprintf(`SELECT trx_rows_modified FROM information_schema.innodb_trx
		WHERE trx_mysql_thread_id = %d AND trx_started < NOW() - INTERVAL 2 SECOND`, write.writer.id), fmt.Sprint(rows-1))
	return write
}

// requireHandoverWaits has trigger give the leader a cause to hand over, in the middle of a long write.
func requireHandoverWaits(t *testing.T, cluster *harness.Cluster, cause string, trigger func(leader string)) {
	const rows = 3
	before, write := currentRecord(t, cluster), startLongWrite(t, cluster, rows)
	_, stallTimeout := cluster.Timeouts(t)
	requireUntouched := func() {
		if len(write.result) > 0 {
			t.Fatalf("the long write was aborted, with %v. The bystander is open: %t", errors.Cause(<-write.result), write.bystander.isOpen(t))
		}
	}
	trigger(before.Leader)
	harness.Await(t, harness.CopyTime, "the leader to say what it waits for", func() error {
		requireUntouched()
		return checkHolds(messageOf(t, cluster, before.Leader), "waits to hand over", write.writer.String())
	})
	write.bystander.run(t, "CREATE TABLE IF NOT EXISTS meanwhile (id SERIAL)")
	throughout(t, stallTimeout/2, func() error {
		requireUntouched()
		return write.bystander.try(t, "INSERT INTO meanwhile VALUES ()")
	})

	write.bystander.run(t, "DO RELEASE_LOCK('gate')")
	harness.Must(t, <-write.result)
	requireHandover(t, cluster, before, cause)
	write.bystander.awaitClosed(t)
	requireNotRebuilt(t, cluster, before)
	cluster.Writer(t).Await(t, "SELECT COUNT(*) FROM long_write", fmt.Sprint(rows))
}

func checkCordonWaits(t *testing.T, cluster *harness.Cluster) {
	requireHandoverWaits(t, cluster, "cordoned", func(leader string) { cluster.Cordon(t, cluster.Pod(t, leader).Spec.NodeName) })
}
