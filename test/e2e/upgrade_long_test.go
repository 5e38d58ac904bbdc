//go:build sandbox && long

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestUpgradeToTheNextSeries meets each obstacle on the way from 8.0 to 8.4, and then goes there.
func TestUpgradeToTheNextSeries(t *testing.T) {
	namespace := harness.NewNamespace(t)
	cluster := namespace.NewCluster(t, "shop", fmt.Sprintf("mysqlOpts: {image: '%s'}", namespace.MysqlImage(t, "8.0.33")))
	endpoint := namespace.ServeVersions(t, "8.0.33", "8.4.2")
	cluster.AwaitHealthy(t)
	root := cluster.Root(t, cluster.Leader(t))
	// The version check is off meanwhile, so that each upgrade is the schedule's doing.
	forgetRejections := func(t *testing.T) {
		cluster.Edit(t, "upgradeOptions: {apply: disabled}")
		cluster.Request(t, "check-version", "again")
	}

	cluster.Step(t, "an account would be locked out", func(t *testing.T) {
		root.Run(t, "CREATE USER legacy IDENTIFIED WITH mysql_native_password BY 'legacy'")
		harness.Await(t, harness.ReactionTime, "the leader to notice", func() error {
			if report, err := cluster.Report(cluster.Leader(t)); err != nil || report.Precheck == nil || len(report.Precheck.NativePassword) == 0 {
				return errors.Errorf("it reports %+v (%v)", report, err)
			}
			return nil
		})
		cluster.Edit(t, fmt.Sprintf("upgradeOptions: {apply: 8.4-recommended, schedule: '@every 3s', soak: 1h, versionServiceEndpoint: %q}", endpoint))
		awaitUpgradeMessage(t, cluster, "legacy@%")
	})
	cluster.Step(t, "the image fails on real data", func(t *testing.T) {
		load := harness.StartLightLoad(t, cluster.Writer(t))
		root.Run(t, "CREATE TABLE app.obsolete (id FLOAT AUTO_INCREMENT PRIMARY KEY)") // 8.4 refuses to upgrade this
		root.Run(t, "DROP USER legacy")
		awaitRollback(t, cluster, load, "does not start")
		forgetRejections(t)
		root.Run(t, "DROP TABLE app.obsolete")
	})
	cluster.Step(t, "the canary crashes on upgraded data, and is cloned", func(t *testing.T) {
		load, followers := harness.StartLightLoad(t, cluster.Writer(t)), cluster.Followers(t)
		canary := followers[len(followers)-1]
		cluster.Edit(t, "upgradeOptions: {apply: 8.4-recommended}")
		for crashes := range 2 {
			awaitCanary(t, cluster, canary, crashes)
			cluster.Mysqld(t, canary).Kill(t)
		}
		awaitRollback(t, cluster, load, "crashed")
		cluster.AwaitEvent(t, "Cloned", canary)
		forgetRejections(t)
	})
	cluster.Step(t, "the canary loses its volume, and has no donor", func(t *testing.T) {
		load, followers := harness.StartLightLoad(t, cluster.Writer(t)), cluster.Followers(t)
		canary := followers[len(followers)-1]
		cluster.Edit(t, "upgradeOptions: {apply: 8.4-recommended}")
		awaitCanary(t, cluster, canary, 0)
		loseVolume(t, cluster, canary)
		awaitRollback(t, cluster, load, "lost its data")
		forgetRejections(t)
	})
	cluster.Step(t, "8.0.33 to 8.4.2", func(t *testing.T) {
		checkRollout(t, cluster, func() {
			cluster.Edit(t, "upgradeOptions: {apply: 8.4-recommended, soak: 5s}")
			awaitVersion(t, cluster, "8.4.2", func(*testing.T) {})
		})
		checkStatus(t, cluster, 3, "8.4.2")
	})
}

func awaitCanary(t *testing.T, cluster *harness.Cluster, canary string, crashes int) {
	harness.Await(t, harness.StartTime, canary+" to run 8.4", func() error {
		if report, err := cluster.Report(canary); err != nil || report.Version != "8.4.2" || report.Crashes != crashes {
			return errors.Errorf("it reports %+v (%v)", report, err)
		}
		return nil
	})
}

func awaitUpgradeMessage(t *testing.T, cluster *harness.Cluster, text string) {
	harness.Await(t, harness.ReactionTime, "the version check to say "+text, func() error {
		if message := cluster.Object(t).Status.Upgrade.Message; !strings.Contains(message, text) {
			return errors.Errorf("it says %q", message)
		}
		return nil
	})
}

// awaitRollback returns once the cluster is back on 8.0.33, and has declined the rejected image at a later tick.
func awaitRollback(t *testing.T, cluster *harness.Cluster, load *harness.Load, reason string) {
	before := currentRecord(t, cluster)
	cluster.AwaitEvent(t, "ImageRejected", reason)
	cluster.AwaitHealthy(t)
	awaitUpgradeMessage(t, cluster, "mysql stays")
	checkStatus(t, cluster, 3, "8.0.33")
	checkUninterrupted(t, cluster, load)
	cluster.CheckData(t, load)
	if object := cluster.Object(t); object.Spec.MysqlOpts.Image != "mysql:8.0.33" || len(object.Status.Upgrade.Rejected) != 1 || currentRecord(t, cluster).Term != before.Term {
		t.Errorf("the spec has %s, or the leader has changed; the status has %+v", object.Spec.MysqlOpts.Image, object.Status.Upgrade)
	}
	for _, member := range cluster.Members(t) {
		harness.Must(t, cluster.Root(t, member).Expect("SELECT VERSION()", "8.0.33"))
	}
}
