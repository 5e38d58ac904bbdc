//go:build sandbox

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
)

// mistakes are values of mysqlOpts that pass the CRD's rules. The status must name each, and its revert must suffice.
var mistakes = []struct{ name, value, named, revert string }{
	{"unknown key", "{mysqlConf: {no_such_setting: 1}}", "no_such_setting", "{mysqlConf: null}"},
	{"reserved key", "{mysqlConf: {Sync-Binlog: 0}}", "spec.mysqlOpts.mysqlConf", "{mysqlConf: null}"},
	{"missing Secret", "{passwordSecretRef: {name: absent, key: a}}", "spec.mysqlOpts.passwordSecretRef", "{passwordSecretRef: null}"},
	{"missing image", "{image: 'localhost/absent:8.4.2'}", "localhost/absent:8.4.2", "{image: null}"},
}

func checkBadInputOnRunningCluster(t *testing.T, cluster *harness.Cluster) {
	for _, mistake := range mistakes {
		cluster.Step(t, mistake.name, func(t *testing.T) {
			load, before := harness.StartLoad(t, cluster.Writer(t)), serverProcesses(t, cluster)
			leader := cluster.Leader(t)
			cluster.Edit(t, "mysqlOpts: "+mistake.value)
			cluster.AwaitStalled(t, mistake.named)
			load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
			cluster.Edit(t, "mysqlOpts: "+mistake.revert)
			cluster.AwaitHealthy(t)
			cluster.CheckData(t, load)

			var restarted []string
			for member, pid := range serverProcesses(t, cluster) {
				if pid != before[member] {
					restarted = append(restarted, member)
				}
			}
			if len(restarted) > 1 || slices.Contains(restarted, leader) || cluster.Leader(t) != leader {
				t.Errorf("at most one follower may be hurt, but %q restarted, and the lead went from %s to %s", restarted, leader, cluster.Leader(t))
			}
		})
	}
}

// serverProcesses returns the PID of each member's mysqld, which any kind of restart changes.
func serverProcesses(t *testing.T, cluster *harness.Cluster) map[string]int {
	pids := map[string]int{}
	for _, member := range cluster.Members(t) {
		pids[member] = cluster.Mysqld(t, member).PID
	}
	return pids
}

func TestTakenNames(t *testing.T) {
	t.Parallel()
	namespace := harness.NewNamespace(t)
	newSecret := func() client.Object { return &corev1.Secret{StringData: map[string]string{"token": "theirs"}} }
	newService := func() client.Object {
		return &corev1.Service{Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	}
	checkUntouched := func(t *testing.T, theirs client.Object) {
		now := theirs.DeepCopyObject().(client.Object)
		harness.Must(t, namespace.Get(theirs.GetName(), now))
		if now.GetResourceVersion() != theirs.GetResourceVersion() {
			t.Errorf("%s was changed:\n%s", theirs.GetName(), cmp.Diff(theirs, now))
		}
	}

	for name, taken := range map[string]struct {
		suffix string
		object client.Object
	}{"secret": {"-mysql-app", newSecret()}, "service": {"-leader", newService()}} {
		namespace.Step(t, name+" outlives the cluster", func(t *testing.T) {
			namespace.Create(t, name+taken.suffix, taken.object)
			namespace.NewCluster(t, name, "replicas: 1").AwaitStalled(t, name+taken.suffix)
			namespace.Delete(t, name, &v1alpha1.MysqlCluster{}, inForeground)
			namespace.AwaitGone(t, name, &v1alpha1.MysqlCluster{})
			checkUntouched(t, taken.object)
		})
	}

	namespace.Step(t, "freeing the name is enough", func(t *testing.T) {
		theirs := newService()
		namespace.Create(t, "shop-follower", theirs)
		cluster := namespace.NewCluster(t, "shop", "replicas: 1")
		cluster.AwaitStalled(t, "shop-follower")
		checkUntouched(t, theirs)
		namespace.Delete(t, "shop-follower", theirs)
		cluster.AwaitHealthy(t)
		checkServices(t, cluster)
	})
}
