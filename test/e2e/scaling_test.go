//go:build sandbox

package e2e

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/test/internal/harness"
)

func resize(replicas int) step {
	return func(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
		start := time.Now()
		cluster.Edit(t, fmt.Sprintf("replicas: %d", replicas))
		cluster.AwaitHealthy(t)
		// Not a measure of speed: a pause this long means that writes waited for a member that was not there.
		if _, stallTimeout := cluster.Timeouts(t); load.LongestGap(start, time.Now()) >= stallTimeout {
			t.Errorf("writes stopped for %s", load.LongestGap(start, time.Now()))
		}
	}
}

// checkShrinking removes members under writes.
func checkShrinking(t *testing.T, cluster *harness.Cluster, replicas int) {
	load, removed := harness.StartLightLoad(t, cluster.Writer(t)), cluster.Members(t)[replicas:]
	resize(replicas)(t, cluster, load)
	for _, member := range removed {
		cluster.AwaitGone(t, member, &corev1.Pod{})
	}
	cluster.CheckData(t, load)
}
