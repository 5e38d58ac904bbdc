//go:build sandbox

package e2e

import (
	"maps"
	"testing"
	"time"

	"risso.dev/mysql-operator/test/internal/harness"
)

type step = func(*testing.T, *harness.Cluster, *harness.Load)

// undisturbedLeader fails if the step ends the term.
func undisturbedLeader(run step) step {
	return func(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
		before := currentRecord(t, cluster)
		run(t, cluster, load)
		requireNotRebuilt(t, cluster, before)
		if after := currentRecord(t, cluster); after.Term != before.Term {
			t.Errorf("there was an election: %s", after.Election.Cause)
		}
	}
}

// undisturbed also fails if any mysqld is started again.
func undisturbed(run step) step {
	return undisturbedLeader(func(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
		before := serverProcesses(t, cluster)
		run(t, cluster, load)
		if after := serverProcesses(t, cluster); !maps.Equal(before, after) {
			t.Errorf("the servers were %v, and are now %v", before, after)
		}
	})
}

// checkShortCuts allows an election: on a busy host, making and healing a cut can take the rest of the timeout.
func checkShortCuts(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	before := currentRecord(t, cluster)
	electionTimeout, _ := cluster.Timeouts(t)
	for _, member := range cluster.Members(t) {
		heal := cluster.CutNode(t, cluster.Pod(t, member).Spec.NodeName)
		time.Sleep(electionTimeout / 2) // the length of the fault
		heal()
		load.AwaitWriteAfter(t, time.Now().Add(electionTimeout), harness.ReactionTime)
	}
	requireNotRebuilt(t, cluster, before)
	if diverged := cluster.EventMessages(t, "Diverged"); len(diverged) > 0 {
		t.Errorf("members were called diverged: %q", diverged)
	}
}
