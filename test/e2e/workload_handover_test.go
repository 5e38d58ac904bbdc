//go:build sandbox

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

const errReadOnly = 1290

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

func checkSwitchoverWaits(t *testing.T, cluster *harness.Cluster) {
	requireHandoverWaits(t, cluster, "switchover", func(string) { askForSwitchover(t, cluster) })
}

// askForSwitchover does not wait for the outcome.
func askForSwitchover(t *testing.T, cluster *harness.Cluster) {
	t.Helper()
	cluster.Kubectl(t, "annotate", "--overwrite", "--namespace", cluster.Name, "mysqlcluster/"+string(cluster.Names),
		fmt.Sprintf("%s/%s=any@%d", v1alpha1.GroupVersion.Group, protocol.Switchover, time.Now().UnixNano()))
}

// checkHandoverWaitEnds has a write that takes a while to roll back, during which the others must be left alone.
func checkHandoverWaitEnds(t *testing.T, cluster *harness.Cluster) {
	cluster.Edit(t, "failover: {handoverWait: 3s}")
	before, write := currentRecord(t, cluster), startLongWrite(t, cluster, 200_000)
	root := cluster.Root(t, before.Leader)
	askForSwitchover(t, cluster)

	write.bystander.awaitClosed(t)
	harness.Await(t, harness.ReactionTime, "an answer from the old leader", func() error {
		open, err := root.Query("SELECT trx_state FROM information_schema.innodb_trx WHERE trx_rows_modified > 1000")
		if len(open) > 0 {
			t.Fatalf("the bystander was closed while the long write was %s", open[0])
		}
		return err
	})
	if <-write.result == nil {
		t.Error("the long write succeeded, so the bystander was closed first")
	}
	requireHandover(t, cluster, before, "switchover")
	requireNotRebuilt(t, cluster, before)
	cluster.Writer(t).Await(t, "SELECT COUNT(*) FROM long_write", "0")
	cluster.Edit(t, "failover: {handoverWait: null}")
}

// checkNoReadOnlyErrors is for pools, which drop a closed connection, but keep one that was refused and do not retry.
func checkNoReadOnlyErrors(t *testing.T, cluster *harness.Cluster) {
	loads := map[string]*harness.Load{
		"the leader Service": harness.StartLoad(t, cluster.Writer(t)),
		"HAProxy":            harness.StartLoad(t, cluster.Proxy(t, protocol.MysqlPort)),
	}
	for range 3 {
		requireSuccess(t, cluster, protocol.Switchover, "any")
		cluster.AwaitHealthy(t)
		for _, load := range loads {
			load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
		}
	}
	for route, load := range loads {
		load.Stop()
		harness.Must(t, load.CheckRows(cluster.Writer(t)))
		if refusals := slices.DeleteFunc(load.Failures(), func(err error) bool { return !isMySQLError(err, errReadOnly) }); len(refusals) > 0 {
			t.Errorf("through %s, %d of %d errors were: %v", route, len(refusals), len(load.Failures()), refusals[0])
		}
	}
}
