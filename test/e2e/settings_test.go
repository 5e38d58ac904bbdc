//go:build sandbox

package e2e

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestSettings changes my.cnf under writes. Only a static key may restart anything.
func TestSettings(t *testing.T) {
	runUnderLoad(t, newFailoverCluster(t), []scenario{
		{"dynamic keys, and labels", undisturbed(checkDynamicSettings)},
		{"a static key", checkStaticSetting},
	})
}

func checkDynamicSettings(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	// These go first, so that the changes below show that the operator and the agents have seen them.
	for _, verb := range []string{"label", "annotate"} {
		cluster.Kubectl(t, verb, "--namespace", cluster.Name, "configmap/"+cluster.Names.Base(), "secret/"+cluster.Names.SystemSecret(),
			"secret/"+cluster.Names.AppSecret(), "secret/"+cluster.Names.TLSSecret(), "example.com/team=shop")
	}
	const shown = `SELECT GROUP_CONCAT(variable_value ORDER BY variable_name SEPARATOR ' ') FROM performance_schema.global_variables
		WHERE variable_name IN ('innodb_buffer_pool_size', 'long_query_time', 'max_connections', 'sort_buffer_size')`
	original := cluster.Root(t, cluster.Leader(t)).Run(t, shown)
	for _, change := range []struct{ mysqlConf, want string }{
		{"{innodb_buffer_pool_size: 256M, long_query_time: 7.5, max_connections: 300, sort-buffer-size: 1M}", "268435456 7.500000 300 1048576"},
		{"{max_connections: 400, long_query_time: null}", "268435456 10.000000 400 1048576"},
		{"null", original},
	} {
		cluster.Edit(t, "mysqlOpts: {mysqlConf: "+change.mysqlConf+"}")
		for _, member := range cluster.Members(t) {
			root := cluster.Root(t, member)
			harness.Await(t, harness.StartTime, member+" to show "+change.mysqlConf, func() error { return root.Expect(shown, change.want) })
		}
		cluster.AwaitHealthy(t)
	}
	cluster.AwaitEvent(t, "Reconfigured", cluster.Leader(t))
	if order := cluster.EventMessages(t, "Reconfigured"); strings.Contains(order[0], cluster.Leader(t)) {
		t.Errorf("the leader went first: %q", order)
	}
	checkUninterrupted(t, cluster, load)
}

func checkStaticSetting(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	before, old := currentRecord(t, cluster), memberUIDs(t, cluster)
	cluster.Edit(t, "mysqlOpts: {mysqlConf: {max_digest_length: 2048, max_connections: 200}}")

	// Each member's first new pod must be its last.
	replacements := map[string]types.UID{}
	harness.Await(t, 2*harness.StartTime, "every pod to be replaced", func() error {
		for member, uid := range memberUIDs(t, cluster) {
			if uid != old[member] && replacements[member] == "" {
				replacements[member] = uid
			}
		}
		if len(replacements) < len(old) {
			return errors.Errorf("the new ones are %v", replacements)
		}
		return nil
	})
	requireNotRebuilt(t, cluster, before)
	cluster.AwaitHealthy(t)
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	for member := range old {
		harness.Must(t, cluster.Root(t, member).Expect("SELECT @@max_digest_length, @@max_connections", "2048 200"))
	}
	if now := memberUIDs(t, cluster); !maps.Equal(now, replacements) {
		t.Errorf("the pods %v were replaced again, by %v", replacements, now)
	}
}

// memberUIDs leaves out a member that has no pod just now.
func memberUIDs(t *testing.T, cluster *harness.Cluster) map[string]types.UID {
	uids := map[string]types.UID{}
	for _, member := range cluster.Members(t) {
		if pod := new(corev1.Pod); cluster.Get(member, pod) == nil {
			uids[member] = pod.UID
		}
	}
	return uids
}
