//go:build sandbox && long

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/test/internal/harness"
)

// beginLargeTransaction leaves this much binlog to be committed. That is little work for InnoDB, because each change of
// one small column logs the whole row twice.
func beginLargeTransaction(t *testing.T, cluster *harness.Cluster, table string, megabytes int) *heldSession {
	t.Helper()
	prepare(t, cluster, fmt.Sprintf("CREATE TABLE %s (id INT PRIMARY KEY, v INT, content LONGBLOB)", table),
		fmt.Sprintf("INSERT INTO %s VALUES (1, 0, REPEAT(RANDOM_BYTES(1024), 1024))", table))
	session := holdSession(t, cluster.Writer(t), "BEGIN")
	session.run(t, slices.Repeat([]string{fmt.Sprintf("UPDATE %s SET v = v + 1", table)}, megabytes/2)...)
	return session
}

// checkSlowCommit makes the commit slow by the network, so that it takes as long on every host.
func checkSlowCommit(t *testing.T, cluster *harness.Cluster) {
	const megabytesPerSecond = 2
	before, requireAlive := currentRecord(t, cluster), watchLeader(t, cluster)
	_, stallTimeout := cluster.Timeouts(t)
	// One follower alone would need a quarter more than stallTimeout, and the two share the bandwidth.
	session := beginLargeTransaction(t, cluster, "slow_commit", megabytesPerSecond*int(stallTimeout.Seconds())*5/4)
	lift := cluster.Mysqld(t, before.Leader).LimitReplication(t, megabytesPerSecond)
	start := time.Now()
	err := session.try(t, "COMMIT")
	took := time.Since(start).Round(time.Second)
	harness.Must(t, errors.Wrapf(err, "after %s of progress", took))
	if took <= stallTimeout {
		t.Errorf("the commit took only %s, so this shows nothing", took)
	}
	lift()
	awaitCaughtUp(t, cluster, before)
	requireAlive()
}

// checkLargeTail leaves more unacknowledged binlog than a member keeps of what it cuts.
func checkLargeTail(t *testing.T, cluster *harness.Cluster) {
	session := beginLargeTransaction(t, cluster, "large_tail", 300)
	before, awaitRewind := currentRecord(t, cluster), cluster.ExpectEvent(t, "Rewound", cluster.Leader(t))
	lift := cluster.Mysqld(t, before.Leader).LimitReplication(t, 1)
	result := session.start(t, "COMMIT")
	cluster.Root(t, before.Leader).Await(t,
		"SELECT COUNT(*) > 0 FROM performance_schema.processlist WHERE state LIKE 'Waiting for semi-sync ACK%'", "1")

	heal := cluster.CutNode(t, cluster.Pod(t, before.Leader).Spec.NodeName)
	cluster.AwaitLeaderAfter(t, before.Term)
	lift()
	heal()
	awaitCaughtUp(t, cluster, before)
	awaitRewind()
	if err := <-result; err == nil {
		t.Error("the commit succeeded, although no follower can have held it")
	}
	harness.Must(t, cluster.Root(t, before.Leader).Expect("SELECT v FROM app.large_tail", "0"))
}
