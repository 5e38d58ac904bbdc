//go:build sandbox

package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
)

// rolloutTime is the deadline for replacing three members.
const rolloutTime = 2 * harness.StartTime

// TestUpgradeUnderGit has the schedule upgrade a cluster whose manifest, with the old image, is applied over and over.
func TestUpgradeUnderGit(t *testing.T) {
	namespace := harness.NewNamespace(t)
	cluster := namespace.NewCluster(t, "shop", fmt.Sprintf("mysqlOpts: {image: '%s'}", namespace.MysqlImage(t, "8.4.0")))
	manifest := fmt.Sprintf(`{apiVersion: mysql.risso.dev/v1alpha1, kind: MysqlCluster, metadata: {name: shop}, spec: {mysqlOpts: {image: "mysql:8.4.0"},
		upgradeOptions: {apply: recommended, schedule: "@every 3s", soak: 5s, versionServiceEndpoint: %q}}}`, namespace.ServeVersions(t, "8.4.2"))
	var applied time.Time
	syncFromGit := func(t *testing.T) {
		if time.Since(applied) > 2*time.Second {
			namespace.Apply(t, "---\n"+strings.ReplaceAll(manifest, "\t", " "))
			applied = time.Now()
		}
	}
	cluster.AwaitHealthy(t)

	cluster.Step(t, "8.4.0 to 8.4.2", func(t *testing.T) {
		checkRollout(t, cluster, func() { awaitVersion(t, cluster, "8.4.2", syncFromGit) })
	})
	cluster.Step(t, "no downgrade and no churn, also through a failover", func(t *testing.T) {
		syncFromGit(t)
		before, pods := cluster.Object(t), memberUIDs(t, cluster)
		killLeader(t, cluster)
		cluster.AwaitHealthy(t)
		healed := time.Now()
		harness.Await(t, harness.ReactionTime, "more ticks", func() error {
			if syncFromGit(t); !cluster.Object(t).Status.Upgrade.LastCheckTime.After(healed.Add(3 * time.Second)) {
				return errors.New("there have been too few")
			}
			return nil
		})
		after := cluster.Object(t)
		if !maps.Equal(pods, memberUIDs(t, cluster)) || after.Generation != before.Generation || after.Status.Components[0].Held.Image != "mysql:8.4.0" {
			t.Errorf("generation %d became %d, or a pod was replaced; the components are %+v", before.Generation, after.Generation, after.Status.Components)
		}
		checkStatus(t, cluster, 3, "8.4.2")
	})
	cluster.Step(t, "a larger size replaces the StatefulSet and no pod", func(t *testing.T) {
		load, before := harness.StartLightLoad(t, cluster.Writer(t)), serverProcesses(t, cluster)
		cluster.Edit(t, "{persistence: {size: 20Gi}, upgradeOptions: {apply: never}}")
		cluster.AwaitHealthy(t)
		var set appsv1.StatefulSet
		harness.Must(t, cluster.Get(cluster.Names.Base(), &set))
		if size := set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage(); size.String() != "20Gi" || !maps.Equal(before, serverProcesses(t, cluster)) {
			t.Errorf("new claims get %s, or a server has restarted", size)
		}
		checkUninterrupted(t, cluster, load)
		cluster.CheckData(t, load)
	})
	cluster.Step(t, "a revert repairs 40Ti of memory", func(t *testing.T) {
		load, before := harness.StartLightLoad(t, cluster.Writer(t)), memberUIDs(t, cluster)
		cluster.Edit(t, "mysqlOpts: {resources: {requests: {memory: 40Ti}}}")
		cluster.AwaitStalled(t, "Lower spec.mysqlOpts.resources")
		cluster.Plugin().Expect(t, "status", "Blocked (Unschedulable)", "Insufficient memory", "kubectl edit mysql shop")
		cluster.Edit(t, "mysqlOpts: {resources: null}")
		cluster.AwaitHealthy(t)
		after := memberUIDs(t, cluster)
		if maps.DeleteFunc(after, func(member string, uid types.UID) bool { return before[member] == uid }); len(after) != 1 {
			t.Errorf("these were replaced: %v", after)
		}
		checkUninterrupted(t, cluster, load)
		cluster.CheckData(t, load)
	})
	cluster.Step(t, "with allowDowngrade, Git's image wins", func(t *testing.T) {
		cluster.Plugin().ExpectFailure(t, "upgrade --image mysql:8.4.0", "is held")
		checkRollout(t, cluster, func() {
			cluster.Edit(t, "upgradeOptions: {allowDowngrade: true, soak: 0s}")
			cluster.Plugin().Expect(t, "upgrade --image mysql:8.4.0", "runs MySQL 8.4.0")
		})
	})
}

// TestUpgradeToTheNextSeries meets each obstacle on the way from 8.0 to 8.4, and then goes there.
func TestUpgradeToTheNextSeries(t *testing.T) {
	namespace := harness.NewNamespace(t)
	cluster := namespace.NewCluster(t, "shop", fmt.Sprintf("mysqlOpts: {image: '%s'}", namespace.MysqlImage(t, "8.0.33")))
	endpoint := namespace.ServeVersions(t, "8.0.33", "8.4.2")
	cluster.AwaitHealthy(t)
	root := cluster.Root(t, cluster.Leader(t))
	// The job is off meanwhile, so that each upgrade is the schedule's doing.
	forgetRejections := func(t *testing.T) {
		cluster.Edit(t, "upgradeOptions: {apply: disabled}")
		cluster.Request(t, "check-version", "again")
	}

	cluster.Step(t, "an account would be locked out", func(t *testing.T) {
		root.Run(t, "CREATE USER legacy IDENTIFIED WITH mysql_native_password BY 'legacy'")
		harness.Await(t, harness.ReactionTime, "the leader to notice", func() error {
			if report, err := cluster.Report(cluster.Leader(t)); err != nil || report.Survey == nil || len(report.Survey.NativePassword) == 0 {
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

// checkRollout has roll replace every pod under writes, with one change of leader and no lost row.
func checkRollout(t *testing.T, cluster *harness.Cluster, roll func()) {
	load, before, pods := harness.StartLightLoad(t, cluster.Writer(t)), currentRecord(t, cluster), memberUIDs(t, cluster)
	roll()
	cluster.AwaitHealthy(t)
	if after := currentRecord(t, cluster); after.Term != before.Term+1 || !strings.Contains(after.Election.Cause, "rollout") {
		t.Errorf("the term went from %d to %d, last because %s", before.Term, after.Term, after.Election.Cause)
	}
	for member, uid := range memberUIDs(t, cluster) {
		if pods[member] == uid {
			t.Errorf("%s was not replaced", member)
		}
	}
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	cluster.CheckData(t, load)
}

func awaitVersion(t *testing.T, cluster *harness.Cluster, version string, meanwhile func(*testing.T)) {
	harness.Await(t, rolloutTime, "every member to run "+version, func() error {
		meanwhile(t)
		status := cluster.Object(t).Status
		if meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled) {
			t.Fatalf("it has stalled: %s", status.LastOperation.Message)
		}
		if status.Version != version {
			return errors.Errorf("%s; %s", status.LastOperation.Message, status.Upgrade.Message)
		}
		return nil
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
	harness.Await(t, harness.ReactionTime, "the version job to say "+text, func() error {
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
