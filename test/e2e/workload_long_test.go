//go:build sandbox && long

package e2e

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestWorkloadsAtLength has the default settings, and faults of the size that it takes to reach their limits.
func TestWorkloadsAtLength(t *testing.T) {
	runWorkloads(t, harness.NewNamespace(t).NewCluster(t, "db", ""), []workload{
		{"a backup lock is held for minutes", func(t *testing.T, cluster *harness.Cluster) { checkBackupLock(t, cluster, 2*time.Minute) }},
		{"a rollout waits for a long write", checkRolloutWaits},
		{"followers are slow for a minute", checkBacklogIsBounded},
		{"a table with no key is updated", checkKeylessUpdate},
		{"a gibibyte is committed", checkGibibyteCommit},
	})
}

func checkRolloutWaits(t *testing.T, cluster *harness.Cluster) {
	requireHandoverWaits(t, cluster, "rollout", func(string) { cluster.Edit(t, "podPolicy: {env: [{name: ROLLOUT, value: once}]}") })
}

func checkBacklogIsBounded(t *testing.T, cluster *harness.Cluster) {
	before, followers := currentRecord(t, cluster), cluster.Followers(t)
	executed := func(member string) uint64 {
		set, err := gtid.Parse(cluster.Root(t, member).Run(t, "SELECT @@gtid_executed"))
		harness.Must(t, err)
		return uint64(set.Count())
	}
	sysbench, relieve := overloadFollowers(t, cluster)
	first := executed(before.Leader)
	time.Sleep(time.Minute) // the length of the fault
	sysbench.AwaitCommits(t)
	committed := executed(before.Leader) - first
	if applied := max(executed(followers[0]), executed(followers[1]), first) - first; applied < committed*3/4 {
		t.Errorf("the quicker follower has applied only %d of the %d transactions of that minute", applied, committed)
	}
	relieve()
	awaitCaughtUp(t, cluster, before)
}

func checkKeylessUpdate(t *testing.T, cluster *harness.Cluster) {
	const rows = 50_000
	prepare(t, cluster, "CREATE TABLE lingering (v INT)", "CREATE TABLE keyless (n INT, v INT)", "SET cte_max_recursion_depth = "+strconv.Itoa(rows),
		"INSERT INTO keyless "+countTo(rows)+" SELECT n, 0 FROM numbers")
	cluster.Writer(t).Run(t, "UPDATE keyless SET v = 1")
	requireOldLeaderReturns(t, cluster)
	awaitApplied(t, cluster)
}

func checkGibibyteCommit(t *testing.T, cluster *harness.Cluster) {
	prepare(t, cluster, "CREATE TABLE gibibyte (id INT PRIMARY KEY, content LONGBLOB)")
	before, requireAlive := currentRecord(t, cluster), watchLeader(t, cluster)
	holdSession(t, cluster.Writer(t), "SET cte_max_recursion_depth = 16384",
		"INSERT INTO gibibyte "+countTo(16384)+" SELECT n, REPEAT(RANDOM_BYTES(1024), 64) FROM numbers")
	awaitApplied(t, cluster)
	awaitCaughtUp(t, cluster, before)
	requireAlive()
}

func countTo(last int) string {
	return fmt.Sprintf("WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)", last)
}

// awaitApplied gives the followers longer than any other wait does.
func awaitApplied(t *testing.T, cluster *harness.Cluster) {
	t.Helper()
	applied := fmt.Sprintf("SELECT GTID_SUBSET('%s', @@gtid_executed)", cluster.Root(t, cluster.Leader(t)).Run(t, "SELECT @@gtid_executed"))
	for _, follower := range cluster.Followers(t) {
		root := cluster.Root(t, follower)
		harness.Await(t, 15*time.Minute, follower+" to apply the statement", func() error { return root.Expect(applied, "1") })
	}
}
