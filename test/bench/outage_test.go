//go:build sandbox

package bench

import (
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

const warmUp = 2 * time.Second

// An event returns once the cluster has dealt with it. Its result undoes what would keep the cluster from healing.
type event func(t *testing.T, cluster *harness.Cluster, before protocol.Record) (undo func())

func nothingToUndo() {}

func TestLeaderKilled(t *testing.T) {
	measureOutage(t, newCluster(t), "Leader's mysqld killed", 500*time.Millisecond, killLeader)
}

func TestLeaderKilledWithOperatorDown(t *testing.T) {
	measureOutage(t, newCluster(t), "Leader's mysqld killed, operator down", 500*time.Millisecond,
		func(t *testing.T, cluster *harness.Cluster, before protocol.Record) func() {
			start := cluster.StopOperator(t)
			killLeader(t, cluster, before)
			return start
		})
}

func TestLeaderNodeLost(t *testing.T) {
	cluster := newCluster(t)
	measureOutage(t, cluster, "Leader's node lost", 3*time.Second, onLeadersNode(cluster.KillNode))
}

func TestLeaderNodeCut(t *testing.T) {
	cluster := newCluster(t)
	measureOutage(t, cluster, "Leader's node cut off", 3*time.Second, onLeadersNode(cluster.CutNode))
}

func TestLeaderNodeDrained(t *testing.T) {
	cluster := newCluster(t)
	measureOutage(t, cluster, "Leader's node drained", 500*time.Millisecond, onLeadersNode(cluster.Drain))
}

func TestLeaderFrozen(t *testing.T) {
	cluster := newCluster(t)
	_, stallTimeout := cluster.Timeouts(t)
	measureOutage(t, cluster, "Leader's mysqld frozen", stallTimeout+time.Second,
		func(t *testing.T, cluster *harness.Cluster, before protocol.Record) func() {
			thaw := cluster.Mysqld(t, before.Leader).Freeze(t)
			cluster.AwaitLeaderAfter(t, before.Term)
			return thaw
		})
}

func TestLeaderPodDeleted(t *testing.T) {
	measureOutage(t, newCluster(t), "Leader's pod deleted", 500*time.Millisecond,
		func(t *testing.T, cluster *harness.Cluster, before protocol.Record) func() {
			cluster.Delete(t, before.Leader, &corev1.Pod{})
			cluster.AwaitLeaderAfter(t, before.Term)
			return nothingToUndo
		})
}

func TestSwitchover(t *testing.T) {
	measureOutage(t, newCluster(t), "Switchover", 300*time.Millisecond, switchOver)
}

func TestFollowerLost(t *testing.T) {
	measureOutage(t, newCluster(t), "One follower's node lost", 100*time.Millisecond,
		func(t *testing.T, cluster *harness.Cluster, _ protocol.Record) func() {
			return cluster.KillNode(t, cluster.Pod(t, cluster.Followers(t)[0]).Spec.NodeName)
		})
}

func switchOver(t *testing.T, cluster *harness.Cluster, before protocol.Record) func() {
	outcome := cluster.Request(t, protocol.Switchover, "any")
	if outcome.State != v1alpha1.RequestSucceeded || cluster.Leader(t) == before.Leader {
		t.Fatalf("%s still leads after %+v", before.Leader, outcome)
	}
	return nothingToUndo
}

func killLeader(t *testing.T, cluster *harness.Cluster, before protocol.Record) func() {
	cluster.Mysqld(t, before.Leader).Kill(t)
	cluster.AwaitLeaderAfter(t, before.Term)
	return nothingToUndo
}

func onLeadersNode(fault func(t *testing.T, node string) (undo func())) event {
	return func(t *testing.T, cluster *harness.Cluster, before protocol.Record) func() {
		undo := fault(t, cluster.Pod(t, before.Leader).Spec.NodeName)
		cluster.AwaitLeaderAfter(t, before.Term)
		return undo
	}
}

func newCluster(t *testing.T) *harness.Cluster {
	cluster := harness.NewNamespace(t).NewCluster(t, "bench", harness.OnePerNode)
	cluster.AwaitHealthy(t)
	return cluster
}

// underLoad runs one measurement on a warm load, and then checks the data. It starts and ends with a healthy cluster.
func underLoad(t *testing.T, cluster *harness.Cluster, measure func(*testing.T, *harness.Load, protocol.Record)) {
	for run := range *runs {
		cluster.Step(t, strconv.Itoa(run+1), func(t *testing.T) {
			load := harness.StartLoad(t, cluster.Writer(t))
			load.AwaitWriteAfter(t, time.Now().Add(warmUp), harness.ReactionTime)
			measure(t, load, cluster.AwaitLeaderAfter(t, 0))
			cluster.AwaitHealthy(t)
			cluster.CheckData(t, load)
		})
	}
}

// measureOutage records the longest gap between acknowledged writes, from the event until two election timeouts after
// the cluster has dealt with it. Any gap while it heals is a second figure, because a node that boots shares the host.
func measureOutage(t *testing.T, cluster *harness.Cluster, name string, target time.Duration, happen event) {
	outage, healing := newFigure(name, target), newFigure("  then, until healed", 0)
	electionTimeout, _ := cluster.Timeouts(t)
	underLoad(t, cluster, func(t *testing.T, load *harness.Load, before protocol.Record) {
		start := time.Now()
		undo := happen(t, cluster, before)
		load.AwaitWriteAfter(t, time.Now().Add(2*electionTimeout), cluster.FailoverTime(t))
		end := time.Now()
		outage.record(t, load.LongestGap(start, end))

		undo()
		cluster.AwaitHealthy(t)
		load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
		healing.record(t, load.LongestGap(end, time.Now()))
	})
}
