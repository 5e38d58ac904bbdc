//go:build sandbox

package e2e

import (
	"math"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
	"risso.dev/mysql-operator/test/monitoring"
)

func awaitAgentMetric(t *testing.T, cluster *harness.Cluster, member string, least, most float64, name string, labels ...string) {
	t.Helper()
	harness.AwaitMetric(t, cluster.Pod(t, member).Status.PodIP, protocol.ProbePort, least, most, name, append(labels, `member="`+member+`"`)...)
}

func checkExporters(t *testing.T, cluster *harness.Cluster) {
	for _, member := range cluster.Members(t) {
		harness.AwaitMetric(t, cluster.Pod(t, member).Status.PodIP, protocol.ExporterPort, 1, 1, "mysql_up")
	}
}

func checkMetrics(t *testing.T, cluster *harness.Cluster) {
	checkExporters(t, cluster)
	var service corev1.Service
	harness.Must(t, cluster.Get("shop-mysql-metrics", &service))
	scrape, err := harness.Scrape(service.Spec.ClusterIP, protocol.ExporterPort)
	harness.Must(t, err)
	queries, _, err := monitoring.DashboardQueries("../../charts/mysql-operator/monitoring/dashboard.json")
	harness.Must(t, err)
	for _, name := range append(monitoring.MetricNames("mysql_", queries), "mysql_up") {
		if _, err := scrape.Value(name); err != nil {
			t.Errorf("the dashboard would be empty: %v", err)
		}
	}
	leader, follower := cluster.Leader(t), cluster.Followers(t)[0]
	if seen := cluster.Kubectl(t, "exec", "--namespace", cluster.Name, leader, "--container=metrics", "--",
		"find", "/var/run", "-name", "token", "-o", "-name", "tls.key"); seen != "" {
		t.Errorf("the exporter can see %s", seen)
	}

	inAYear := float64(time.Now().AddDate(1, 0, 0).Unix())
	awaitAgentMetric(t, cluster, leader, 1, 1, "risso_member_role", `role="leader"`)
	awaitAgentMetric(t, cluster, leader, 1, 3, "risso_leader_change_duration_seconds_count", `kind="switchover"`)
	awaitAgentMetric(t, cluster, leader, 1<<20, math.Inf(1), "risso_member_volume_used_bytes")
	awaitAgentMetric(t, cluster, leader, inAYear-2*86400, inAYear, "risso_certificate_expiry_timestamp_seconds", `certificate="cluster"`)
	cluster.AwaitOperatorMetric(t, 1, 1, "risso_cluster_condition", `condition="Ready"`)

	unblock := blockApplier(t, cluster, follower)
	cluster.Writer(t).Run(t, "INSERT INTO writes VALUES (0, 0)")
	awaitAgentMetric(t, cluster, follower, 2, math.Inf(1), "risso_member_lag_seconds")
	lags := map[string]float64{}
	for _, member := range pluginStatus(t, cluster).Members {
		lags[member.Name] = ptr.Deref(member.LagSeconds, 0)
	}
	if lags[follower] < 2 {
		t.Errorf("the plugin does not show the lag of %s: %v", follower, lags)
	}
	unblock()
	awaitAgentMetric(t, cluster, follower, 0, 1, "risso_member_lag_seconds")
}
