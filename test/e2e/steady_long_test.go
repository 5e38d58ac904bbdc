//go:build sandbox && long

package e2e

import (
	"context"
	"database/sql"
	"strings"
	"sync"
	"testing"
	"time"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestNoFalseAlarm applies faults that must not cost the leader its role, or any member its process or its data.
func TestNoFalseAlarm(t *testing.T) {
	runUnderLoad(t, newFailoverCluster(t), []scenario{
		{"follower killed", undisturbedLeader(checkKilledFollower)},
		{"saturated", undisturbed(checkSaturation)},
	})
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

// TestControlPlaneOutage shows that a healthy cluster needs neither the operator nor the API server.
func TestControlPlaneOutage(t *testing.T) {
	runUnderLoad(t, newFailoverCluster(t), []scenario{{"operator and API server down", undisturbed(checkControlPlaneOutage)}})
}

func checkControlPlaneOutage(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	// Longer than any lease, probe or back-off involved.
	const outage = 2 * time.Minute
	_, stallTimeout := cluster.Timeouts(t)
	startOperator := cluster.StopOperator(t)
	startAPIServer := cluster.StopAPIServer(t)
	load.AwaitWriteAfter(t, time.Now().Add(outage), harness.ReactionTime)
	harness.Must(t, load.CheckUninterrupted(stallTimeout))
	startAPIServer()
	startOperator()
}
