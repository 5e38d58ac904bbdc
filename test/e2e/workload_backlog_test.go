//go:build sandbox

package e2e

import (
	"math"
	"testing"

	"risso.dev/mysql-operator/test/internal/harness"
)

const slowingCommits, commitDelayMetric = "slowing commits", "risso_member_commit_delay_seconds"

// overloadFollowers gives both followers a tenth of a core, under more writes than they can apply with that.
func overloadFollowers(t *testing.T, cluster *harness.Cluster) (sysbench *harness.Sysbench, relieve func()) {
	t.Helper()
	sysbench = harness.StartSysbench(t, cluster.Writer(t), 32)
	followers := cluster.Followers(t)
	liftFirst, liftSecond := cluster.LimitCPU(t, followers[0], 0.1), cluster.LimitCPU(t, followers[1], 0.1)
	return sysbench, func() {
		sysbench.Stop()
		liftFirst()
		liftSecond()
	}
}

func checkSlowFollowers(t *testing.T, cluster *harness.Cluster) {
	before, requireAlive := currentRecord(t, cluster), watchLeader(t, cluster)
	sysbench, relieve := overloadFollowers(t, cluster)
	awaitMessageOf(t, cluster, before.Leader, slowingCommits)
	awaitAgentMetric(t, cluster, before.Leader, math.SmallestNonzeroFloat64, math.Inf(1), commitDelayMetric)
	sysbench.AwaitCommits(t)

	relieve()
	awaitCaughtUp(t, cluster, before)
	awaitAgentMetric(t, cluster, before.Leader, 0, 0, commitDelayMetric)
	requireAlive()
}
