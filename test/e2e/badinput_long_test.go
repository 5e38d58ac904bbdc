//go:build sandbox && long

package e2e

import (
	"testing"

	"risso.dev/mysql-operator/test/internal/harness"
)

func TestBadInputAtCreation(t *testing.T) {
	for _, mistake := range mistakes {
		t.Run(mistake.name, func(t *testing.T) {
			cluster := harness.NewNamespace(t).NewCluster(t, "mistaken", "{replicas: 1, mysqlOpts: "+mistake.value+"}")
			cluster.AwaitStalled(t, mistake.named)
			cluster.Plugin().Expect(t, "status", "Blocked", mistake.named, "Next: ")
			cluster.Edit(t, "mysqlOpts: "+mistake.revert)
			cluster.AwaitHealthy(t)
			checkServices(t, cluster)
		})
	}
}
