//go:build sandbox

package e2e

import (
	"testing"

	"risso.dev/mysql-operator/test/internal/harness"
)

// workload begins and ends with a healthy cluster, and needs no other to have run.
type workload struct {
	name string
	run  func(*testing.T, *harness.Cluster)
}

func runWorkloads(t *testing.T, cluster *harness.Cluster, workloads []workload) {
	cluster.AwaitHealthy(t)
	for _, workload := range workloads {
		cluster.Step(t, workload.name, func(t *testing.T) {
			workload.run(t, cluster)
			cluster.AwaitHealthy(t)
			cluster.CheckSameTables(t)
		})
	}
}
