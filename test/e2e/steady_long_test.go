//go:build sandbox && long

package e2e

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/test/internal/harness"
)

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
