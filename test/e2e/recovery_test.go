//go:build sandbox

package e2e

import (
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/test/internal/harness"
)

// crashAll kills every container and force-deletes the pods, so that nothing is handed over.
func crashAll(t *testing.T, cluster *harness.Cluster) {
	t.Helper()
	var servers []harness.Process
	for _, member := range cluster.Members(t) {
		servers = append(servers, cluster.Mysqld(t, member))
	}
	for _, mysqld := range servers {
		mysqld.KillContainer(t)
	}
	harness.Must(t, cluster.API.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(cluster.Name), client.GracePeriodSeconds(0)))
}

func checkLostLease(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	before := currentRecord(t, cluster)
	cluster.Delete(t, cluster.Names.Base(), &coordinationv1.Lease{})
	if after := cluster.AwaitLeaderAfter(t, before.Term); after.History != before.History {
		t.Fatalf("the history was %s, and is now %s", before.History, after.History)
	}
	requireNotRebuilt(t, cluster, before)
}

func checkLostQuorum(t *testing.T, cluster *harness.Cluster) {
	load := harness.StartLoad(t, cluster.Writer(t))
	cluster.CheckData(t, load) // so that any member can be forced without loss
	uncordon := []func(){cluster.Cordon(t, "node2"), cluster.Cordon(t, "node3")}
	crashAll(t, cluster)
	cluster.AwaitUnavailable(t, "a leader cannot be chosen without 1 of")
	var survivor string
	for _, member := range cluster.Members(t) {
		if cluster.Pod(t, member).Spec.NodeName != "" {
			survivor = member
		}
	}

	plugin := cluster.Plugin()
	plugin.Expect(t, "status", "Blocked (NoQuorum)", "cannot be scheduled", "kubectl mysql force-leader db "+survivor)
	plugin.Input = "yes\n"
	plugin.Run(t, "force-leader", "db", survivor)
	writer := cluster.Writer(t)
	writer.Await(t, "SELECT @@hostname", survivor)
	writer.Run(t, "INSERT INTO writes VALUES (0, 2)")
	for _, undo := range uncordon {
		undo()
	}
	cluster.AwaitHealthy(t)
	cluster.CheckData(t, load)
}
