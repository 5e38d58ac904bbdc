//go:build sandbox

package e2e

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"risso.dev/mysql-operator/test/internal/harness"
)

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
