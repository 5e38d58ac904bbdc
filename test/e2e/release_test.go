//go:build sandbox

package e2e

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestRelease uses only the files that `make dist` wrote.
func TestRelease(t *testing.T) {
	const spec = "{replicas: 1, mysqlOpts: {image: 'mysql:8.4.2'}}"
	namespace := harness.NewNamespace(t)
	release := namespace.LoadRelease(t)
	old := namespace.NewCluster(t, "old", spec)
	old.AwaitHealthy(t)
	load, servers := harness.StartLoad(t, old.Writer(t)), serverProcesses(t, old)

	check := func(t *testing.T, name string) {
		// Only the new operator can observe this edit, so Ready is not left over from the one before.
		old.Edit(t, "services: {leader: {labels: {operator: "+name+"}}}")
		made := namespace.NewCluster(t, name, spec)
		old.AwaitHealthy(t)
		made.AwaitHealthy(t)
		if diff := cmp.Diff(servers, serverProcesses(t, old)); diff != "" {
			t.Errorf("servers restarted:\n%s", diff)
		}
		plugin := made.Plugin()
		plugin.Directory = release.Directory
		plugin.Expect(t, "connect "+name+" -e SELECT(@@hostname)", made.Leader(t))
	}
	namespace.Step(t, "helm upgrade", func(t *testing.T) {
		before := namespace.OperatorImage(t)
		release.UpgradeToChart(t)
		if namespace.OperatorImage(t) == before {
			t.Fatalf("the operator still runs %s", before)
		}
		check(t, "chart")
	})
	namespace.Step(t, "install manifest", func(t *testing.T) {
		namespace.UninstallOperator(t)
		release.ApplyManifest(t)
		check(t, "manifest")
	})
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	old.CheckData(t, load)
}
