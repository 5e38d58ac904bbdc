//go:build sandbox

package e2e

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestDayTwo does what people do in their first week, on one cluster with HAProxy, the gateway and the exporter.
func TestDayTwo(t *testing.T) {
	namespace := harness.NewNamespace(t)
	cluster := namespace.NewCluster(t, "shop", fmt.Sprintf(`
haproxy: {enabled: true, image: %q}
gateway: {enabled: true, replicas: 1}
metricsOpts: {enabled: true, image: %q}
mysqlOpts: {mysqlConf: {slow_query_log: ON, long_query_time: 0.5}}
podPolicy: {env: [{name: API_KEY, value: %s}], annotations: {vault: %[3]s}}
`, namespace.HAProxyImage(t, "2.6.0"), namespace.ExporterImage(t), passwordCore))
	cluster.AwaitHealthy(t)

	for _, step := range []struct {
		name string
		run  func(*testing.T, *harness.Cluster)
	}{
		{"HAProxy routes", checkProxyRoutes},
		{"the gateway routes", checkGatewayRoutes},
		{"no connection is refused in a switchover", keepingSessions(checkProxyHoldsThroughSwitchovers)},
		{"metrics", checkMetrics},
		{"users and databases", checkUsersAndDatabases},
		{"sessions with a deposed leader are closed", checkProxyClosesDeposedLeader},
		{"users follow the leader", checkUsersAfterFailover},
		{"an account from another server", checkMigratedUser},
		{"a revoked grant has an Event", checkRevocationHasEvent},
		{"passwords rotate", checkPasswordRotation},
		{"certificates renew", checkCertificateRenewal},
		{"connect and credentials", checkConnect},
		{"Ctrl-C in the built-in client", checkCtrlC},
		{"slips change nothing", checkSlipsChangeNothing},
		{"the other verbs", checkVerbs},
		{"report", checkReport},
		{"no connection is refused in a restart", keepingSessions(checkProxyHoldsThroughRestart)},
		{"a certificate from an intermediate CA", checkChainedCertificate},
		{"HAProxy's image", checkProxyImage},
		{"one log format", checkOneLogFormat},
		{"disabled", checkCompanionsGo},
	} {
		namespace.Step(t, step.name, func(t *testing.T) { step.run(t, cluster) })
	}
}

func checkCompanionsGo(t *testing.T, cluster *harness.Cluster) {
	cluster.Edit(t, "{haproxy: {enabled: false}, metricsOpts: {enabled: false}, updateStrategy: OnDelete}")
	cluster.AwaitGone(t, "shop-mysql-metrics", &corev1.Service{})
	cluster.AwaitGone(t, "shop-mysql-haproxy", &corev1.Service{})
	cluster.AwaitGone(t, "shop-mysql-haproxy", &corev1.ConfigMap{})
	cluster.AwaitGone(t, "shop-mysql-haproxy", &appsv1.Deployment{})
}
