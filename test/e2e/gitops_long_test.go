//go:build sandbox && long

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
			syncFromGit(t)
			if !cluster.Object(t).Status.Upgrade.LastCheckTime.After(healed.Add(3 * time.Second)) {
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
			t.Errorf("new PVCs get %s, or a server has restarted", size)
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
		maps.DeleteFunc(after, func(member string, uid types.UID) bool { return before[member] == uid })
		if len(after) != 1 {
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
