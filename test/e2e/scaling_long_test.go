//go:build sandbox && long

package e2e

import (
	"testing"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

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
