//go:build sandbox && long

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

func checkWinnerClosesReaders(t *testing.T, cluster *harness.Cluster) {
	prepare(t, cluster, "CREATE TABLE altered (id INT PRIMARY KEY)", "CREATE TABLE receipts (id INT PRIMARY KEY)")
	before, writer := currentRecord(t, cluster), cluster.Writer(t)
	mysqld := cluster.Mysqld(t, before.Leader)
	readers := holdOnFollowers(t, cluster, "SELECT * FROM altered")
	holdSession(t, writer, "ALTER TABLE altered ADD v INT", "INSERT INTO receipts VALUES (1)")
	// With its agent frozen, the old leader cannot come back and spare a follower the work.
	thaw := harness.Process{PID: mysqld.Status("PPid")}.Freeze(t)
	mysqld.Kill(t)

	writer.Timeout = time.Second
	var reads, staleReads int
	harness.Await(t, cluster.FailoverTime(t), "a write to succeed", func() error {
		if rows, err := writer.Query("SELECT id FROM receipts WHERE id = 1"); err == nil {
			reads, staleReads = reads+1, staleReads+1-len(rows)
		}
		_, err := writer.Query("REPLACE INTO receipts VALUES (2)")
		return errors.Wrapf(err, "%d of %d reads missed an acknowledged row, and the last write failed", staleReads, reads)
	})
	if staleReads > 0 {
		t.Errorf("%d of %d reads through the leader Service missed an acknowledged row", staleReads, reads)
	}
	if winner := cluster.Leader(t); readers[winner].isOpen(t) {
		t.Errorf("the reader on %s is still open", winner)
	}
	for _, reader := range readers {
		reader.end() // the other follower's keeps nobody waiting, and may stay until maxLag
	}
	thaw()
	awaitCaughtUp(t, cluster, before)
}

// commitEndlessStatement commits a statement that these followers go on applying until it is finished. Like an UPDATE of
// a large table with no key, it waits for no session that could be closed. Unlike that, it needs no processor time.
func commitEndlessStatement(t *testing.T, cluster *harness.Cluster, followers ...string) (finish func()) {
	t.Helper()
	// The variable is one that nothing else here depends on, and that a read-only server lets root set.
	prepare(t, cluster, "CREATE TABLE IF NOT EXISTS lingering (v INT)", `CREATE FUNCTION IF NOT EXISTS linger() RETURNS INT DETERMINISTIC
		BEGIN WHILE @@GLOBAL.default_week_format = 1 DO DO SLEEP(0.2); END WHILE; RETURN 1; END`)
	setAll := func(value int) {
		for _, follower := range followers {
			cluster.Root(t, follower).Run(t, fmt.Sprintf("SET GLOBAL default_week_format = %d", value))
		}
	}
	finish = func() { setAll(0) }
	t.Cleanup(finish)
	setAll(1)
	holdSession(t, cluster.Root(t, cluster.Leader(t)), "SET binlog_format = STATEMENT", "INSERT INTO app.lingering VALUES (app.linger())").end()
	for _, follower := range followers {
		cluster.Root(t, follower).Await(t, "SELECT COUNT(*) FROM performance_schema.threads WHERE processlist_state = 'User sleep'", "1")
	}
	return finish
}

func checkOldLeaderReturns(t *testing.T, cluster *harness.Cluster) {
	before := currentRecord(t, cluster)
	finish := commitEndlessStatement(t, cluster, cluster.Followers(t)...)
	requireOldLeaderReturns(t, cluster)
	finish()
	awaitCaughtUp(t, cluster, before)
}

// requireOldLeaderReturns kills the leader's mysqld, while both followers are applying its last statement.
func requireOldLeaderReturns(t *testing.T, cluster *harness.Cluster) {
	t.Helper()
	before, followers, writer := currentRecord(t, cluster), cluster.Followers(t), cluster.Writer(t)
	executed := cluster.Root(t, before.Leader).Run(t, "SELECT @@gtid_executed")
	cluster.Mysqld(t, before.Leader).Kill(t)
	harness.Await(t, cluster.FailoverTime(t)+harness.ReactionTime, "a write to succeed", func() error {
		_, err := writer.Query("INSERT INTO lingering VALUES (0)")
		return err
	})
	if leader := cluster.Leader(t); leader != before.Leader {
		t.Errorf("%s leads, although %s had applied everything", leader, before.Leader)
	}
	for _, follower := range followers {
		harness.Must(t, errors.Wrap(cluster.Root(t, follower).Expect(fmt.Sprintf("SELECT GTID_SUBSET('%s', @@gtid_executed)", executed), "0"),
			"writes came back only once "+follower+" had caught up"))
	}
}

func checkOneSlowFollower(t *testing.T, cluster *harness.Cluster) {
	// On a busy host, even the quick follower may pause for as long as the default allows.
	const maxBacklog = 3 * time.Second
	cluster.Edit(t, fmt.Sprintf("failover: {maxBacklog: %s}", maxBacklog))
	before := currentRecord(t, cluster)
	address := cluster.Pod(t, before.Leader).Status.PodIP
	finish := commitEndlessStatement(t, cluster, cluster.Followers(t)[0])
	load := harness.StartLightLoad(t, cluster.Writer(t))
	checkNotSlowed := func() error {
		metrics, err := harness.Scrape(address, protocol.ProbePort)
		harness.Must(t, err)
		delay, err := metrics.Value(commitDelayMetric)
		harness.Must(t, err)
		if message := messageOf(t, cluster, before.Leader); delay > 0 || strings.Contains(message, slowingCommits) {
			return errors.Errorf("the leader delays commits by %g s, and says %q", delay, message)
		}
		return nil
	}
	harness.Await(t, harness.ReactionTime, "the status to forget earlier delays", checkNotSlowed)
	throughout(t, 3*maxBacklog, checkNotSlowed)

	finish()
	cluster.CheckData(t, load)
	cluster.Edit(t, "failover: {maxBacklog: null}")
}
