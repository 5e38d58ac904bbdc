//go:build sandbox

package e2e

import (
	"context"
	"database/sql"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestNoFalseAlarm applies trouble that must not cost the leader its role, or any member its process or its data.
func TestNoFalseAlarm(t *testing.T) {
	runUnderLoad(t, newFailoverCluster(t), []scenario{
		{"short cuts", checkShortCuts},
		{"follower killed", undisturbedLeader(checkKilledFollower)},
		{"saturated", undisturbed(checkSaturation)},
	})
}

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

func checkKilledFollower(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	cluster.Mysqld(t, cluster.Followers(t)[0]).KillContainer(t)
	load.AwaitWriteAfter(t, time.Now().Add(time.Second), harness.ReactionTime)
}

func checkSaturation(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	const burners = 24
	_, stallTimeout := cluster.Timeouts(t)
	pool := cluster.Writer(t).Pool(t)
	defer pool.Close()
	var sessions []*sql.Conn
	for {
		session, err := pool.Conn(t.Context())
		if err != nil && strings.Contains(err.Error(), "Too many connections") {
			break
		}
		harness.Must(t, err)
		defer session.Close()
		sessions = append(sessions, session)
	}
	var busy sync.WaitGroup
	end := time.Now().Add(2 * stallTimeout)
	for _, session := range sessions[:burners] {
		busy.Go(func() {
			for time.Now().Before(end) && !t.Failed() {
				ctx, cancel := context.WithTimeout(t.Context(), harness.StartTime)
				if _, err := session.ExecContext(ctx, "DO BENCHMARK(200000, SHA2(RAND(), 512))"); err != nil {
					t.Errorf("a busy session failed: %v", err)
				}
				cancel()
			}
		})
	}
	busy.Wait()
}
