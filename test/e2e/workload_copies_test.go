//go:build sandbox

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestWorkloadsWithMinCopies has two members, whose leader would otherwise go on alone.
func TestWorkloadsWithMinCopies(t *testing.T) {
	cluster := harness.NewNamespace(t).NewCluster(t, "db", "replicas: 2\nfailover: {stallTimeout: 8s, minCopies: 2}"+harness.OnePerNode)
	runWorkloads(t, cluster, []workload{
		{"no write succeeds without the follower", checkWritesNeedFollower},
		{"nor until a lost volume is replaced", checkWritesNeedClone},
	})
}

func checkWritesNeedFollower(t *testing.T, cluster *harness.Cluster) {
	before, load := currentRecord(t, cluster), harness.StartConnectingLoad(t, cluster.Writer(t))
	_, stallTimeout := cluster.Timeouts(t)
	heal := cluster.CutNode(t, cluster.Pod(t, cluster.Followers(t)[0]).Spec.NodeName)
	cut := time.Now()
	throughout(t, 2*stallTimeout, func() error {
		if count := load.AcknowledgedAfter(cut); count > 0 {
			return errors.Errorf("%d writes succeeded on the leader alone", count)
		}
		return nil
	})
	heal()
	load.AwaitWriteAfter(t, time.Now(), harness.StartTime)
	requireNotRebuilt(t, cluster, before)
	// The follower of a pair can elect itself, and it comes back suspecting a leader that never failed.
	if now := currentRecord(t, cluster); now.Term != before.Term {
		t.Errorf("the follower's return led to an election: %s", now.Election.Cause)
	}
	cluster.CheckData(t, load)
}

func checkWritesNeedClone(t *testing.T, cluster *harness.Cluster) {
	before, follower := currentRecord(t, cluster), cluster.Followers(t)[0]
	load, mysqld := harness.StartConnectingLoad(t, cluster.Writer(t)), cluster.Mysqld(t, follower)
	// A kubelet that was just cut off may be slow to stop the pod. Its agent would restart mysqld meanwhile, on the old copy.
	harness.Process{PID: mysqld.Status("PPid")}.Freeze(t)
	mysqld.Freeze(t)
	lost := time.Now().Add(time.Second) // the signal takes a moment to reach every thread
	loseVolume(t, cluster, follower)

	load.AwaitWriteAfter(t, lost, harness.StartTime)
	// Only a voter acknowledges, so the clone must be one by now.
	isClone := func(voter protocol.Voter) bool { return voter.Pod == follower && !before.HasVoter(voter) }
	if voters := currentRecord(t, cluster).Voters; !slices.ContainsFunc(voters, isClone) {
		t.Fatalf("a write succeeded before there was a second copy: the voters are %v", voters)
	}
	cluster.AwaitHealthy(t)
	cluster.CheckData(t, load)
}
