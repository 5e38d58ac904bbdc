//go:build sandbox && long

package e2e

import (
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestScaling resizes one cluster under writes, among the sizes at which the quorum rules differ.
func TestScaling(t *testing.T) {
	cluster := harness.NewNamespace(t).NewCluster(t, "db", "replicas: 1")
	cluster.AwaitHealthy(t)
	runUnderLoad(t, cluster, []scenario{
		{"drain the only member", func(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
			before := currentRecord(t, cluster)
			cluster.Drain(t, cluster.Pod(t, before.Leader).Spec.NodeName)
			cluster.AwaitLeaderAfter(t, before.Term)
		}},
		{"1 to 3", undisturbedLeader(resize(3))},
		{"3 to 1, led by the last pod", func(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
			requireSuccess(t, cluster, protocol.Switchover, cluster.Names.Pod(2))
			resize(1)(t, cluster, load)
			cluster.AwaitGone(t, cluster.Names.Pod(1), &corev1.Pod{})
			cluster.AwaitGone(t, cluster.Names.Pod(2), &corev1.Pod{})
		}},
		{"back to 3 on stale volumes", checkStaleVolumes},
		{"0 and 3", func(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
			before := currentRecord(t, cluster)
			cluster.Edit(t, "replicas: 0")
			cluster.AwaitReady(t)
			cluster.AwaitNoPods(t)
			cluster.Edit(t, "replicas: 3")
			requireNotRebuilt(t, cluster, before)
		}},
		{"3 to 2", resize(2)},
		{"either of two killed", checkTwoMembers},
	})
}

func checkStaleVolumes(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	root := cluster.Root(t, cluster.Leader(t))
	root.Run(t, "FLUSH LOCAL BINARY LOGS")
	root.Run(t, "PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY")
	earlier := len(cluster.EventMessages(t, "Cloned"))
	resize(3)(t, cluster, load)
	harness.Await(t, harness.ReactionTime, "both stale volumes to be cloned", func() error {
		if clones := cluster.EventMessages(t, "Cloned"); len(clones) != earlier+2 {
			return errors.Errorf("the clones are %q", clones)
		}
		return nil
	})
}

func checkTwoMembers(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	before := currentRecord(t, cluster)
	thaw := cluster.Mysqld(t, cluster.Followers(t)[0]).Freeze(t)
	load.AwaitWriteAfter(t, time.Now(), cluster.FailoverTime(t))
	if alone := currentRecord(t, cluster); len(alone.Voters) != 1 || alone.Acks != 0 {
		t.Fatalf("a write succeeded with the follower frozen, and the record is %+v", alone)
	}
	thaw()
	cluster.AwaitHealthy(t)
	killLeader(t, cluster)
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	requireNotRebuilt(t, cluster, before)
}

// TestScalingToTheMost has four members join at once, so they queue for a donor. Its load is light, because seven
// servers on a small host cannot all keep up with more.
func TestScalingToTheMost(t *testing.T) {
	cluster := harness.NewNamespace(t).NewCluster(t, "db", "")
	cluster.AwaitHealthy(t)
	load := harness.StartLightLoad(t, cluster.Writer(t))
	undisturbedLeader(resize(protocol.MaxMembers))(t, cluster, load)
	if failures := cluster.EventMessages(t, "CloneFailed"); len(failures) > 0 {
		t.Errorf("clones failed: %q", failures)
	}
	resize(2)(t, cluster, load)
	cluster.CheckData(t, load)
}
