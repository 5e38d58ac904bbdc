//go:build sandbox && long

package e2e

import (
	"fmt"
	"testing"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestScheduledUpgradeUnderSysbench has the packaged chart's operator take a release from the chart's version service.
func TestScheduledUpgradeUnderSysbench(t *testing.T) {
	const threads = 8
	namespace := harness.NewNamespace(t)
	namespace.LoadRelease(t).UpgradeToChart(t)
	cluster := namespace.NewCluster(t, "shop", fmt.Sprintf("mysqlOpts: {image: '%s'}", namespace.MysqlImage(t, "8.4.0")))
	endpoint := namespace.ServeVersions(t, "8.4.2")
	cluster.AwaitHealthy(t)
	// The rate leaves a restarted member enough of a small host to catch up.
	sysbench := harness.StartSysbenchAtRate(t, cluster.Writer(t), threads, 100)
	// Each of sysbench's transactions puts back the row that it deletes.
	const countRows = `SELECT (SELECT COUNT(*) FROM sbtest1), (SELECT COUNT(*) FROM sbtest2), (SELECT COUNT(*) FROM sbtest3), (SELECT COUNT(*) FROM sbtest4)`
	rows := cluster.Writer(t).Run(t, countRows)

	checkRollout(t, cluster, func() {
		cluster.Edit(t, fmt.Sprintf("upgradeOptions: {apply: recommended, schedule: '@every 3s', soak: 5s, versionServiceEndpoint: %q}", endpoint))
		awaitVersion(t, cluster, "8.4.2", func(*testing.T) {})
		sysbench.AwaitCommits(t)
		sysbench.Stop()
	})
	t.Logf("sysbench committed %d transactions", sysbench.Transactions())
	harness.Must(t, cluster.Writer(t).Expect(countRows, rows))
	for _, member := range cluster.Members(t) {
		harness.Must(t, cluster.Root(t, member).Expect("SELECT VERSION()", "8.4.2"))
	}
}
