//go:build sandbox && long

package e2e

import (
	"crypto/tls"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pki/pkitest"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestGatewayDrivers has the five drivers' pools on each series, and through the upgrades from one to the next.
func TestGatewayDrivers(t *testing.T) {
	namespace := harness.NewNamespace(t)
	cluster := namespace.NewCluster(t, "shop", fmt.Sprintf("{gateway: {enabled: true}, upgradeOptions: {soak: 1s}, mysqlOpts: {image: %q}}", namespace.MysqlImage(t, "8.0.33")))
	cluster.AwaitHealthy(t)
	cluster.Gateway(t, protocol.MysqlPort)
	binding := harness.Binding(cluster.Secret(t, cluster.Names.AppSecret())).ThroughGateway()
	for _, release := range []string{"8.0.33", "8.4.2", "9.6.0"} {
		namespace.Step(t, release+" with TLS", func(t *testing.T) {
			sysbench := harness.SysbenchJob{Script: "oltp_read_write", Threads: 2, Rate: 5, Strict: true, Certificates: cluster.Secret(t, cluster.Names.TLSSecret())}.
				Start(t, cluster.Gateway(t, protocol.MysqlPort))
			checkPoolsNoticeNothing(t, cluster, binding, func() {
				cluster.Edit(t, fmt.Sprintf("mysqlOpts: {image: %q}", namespace.MysqlImage(t, release)))
				awaitVersion(t, cluster, release, func(*testing.T) {})
			})
			if failures := sysbench.Failures(); len(failures) > 0 {
				t.Errorf("sysbench failed: %q", failures)
			}
		})
		namespace.Step(t, release+" without TLS", func(t *testing.T) {
			cluster.Edit(t, "gateway: {rsaLogin: false}")
			cluster.AwaitHealthy(t)
			cluster.Root(t, cluster.Leader(t)).Run(t, "FLUSH PRIVILEGES")
			pools := cluster.StartPools(t, binding.WithoutTLS())
			cluster.Plugin().Expect(t, "status", "NoTLS", "spec.gateway.rsaLogin")
			switchOverOnce(t, cluster)
			pools.AwaitWork(t)
		})
		namespace.Step(t, release+" with rsaLogin", func(t *testing.T) {
			cluster.Edit(t, "gateway: {rsaLogin: true}")
			cluster.AwaitHealthy(t)
			checkPoolsNoticeNothing(t, cluster, binding.WithoutTLS(), func() {})
		})
	}
}

func switchOverOnce(t *testing.T, cluster *harness.Cluster) {
	cluster.AwaitHealthy(t)
	if outcome := cluster.Request(t, protocol.Switchover, "any"); outcome.State != v1alpha1.RequestSucceeded {
		t.Fatalf("the switchover has ended in %+v", outcome)
	}
	cluster.AwaitHealthy(t)
}

// checkPoolsNoticeNothing also asks the gateways, because a pool may replace a closed connection without an error.
func checkPoolsNoticeNothing(t *testing.T, cluster *harness.Cluster, binding harness.Binding, first func()) {
	closed := cluster.GatewayTotal(t, "risso_gateway_closed_sessions_total")
	pools := cluster.StartPools(t, binding)
	first()
	for range 2 {
		switchOverOnce(t, cluster)
		pools.AwaitWork(t)
	}
	cluster.Plugin().Expect(t, "status", " 0 pinned")
	succeeded, failures := pools.Outcome()
	t.Logf("requests that succeeded: %v", succeeded)
	if closed = cluster.GatewayTotal(t, "risso_gateway_closed_sessions_total") - closed; len(failures) > 0 || closed > 0 {
		t.Errorf("the gateways closed %d sessions, and %d requests failed: %v", closed, len(failures), failures)
	}
}

// TestGatewayOperations adds the gateway to a running cluster, and does to both what administrators do.
func TestGatewayOperations(t *testing.T) {
	namespace := harness.NewNamespace(t)
	cluster := namespace.NewCluster(t, "shop", "")
	cluster.AwaitHealthy(t)
	members := memberUIDs(t, cluster)
	cluster.Edit(t, "gateway: {enabled: true}")
	cluster.AwaitHealthy(t)
	if !maps.Equal(members, memberUIDs(t, cluster)) {
		t.Error("enabling the gateway has replaced a member")
	}
	for _, step := range []struct {
		name string
		run  func(*testing.T, *harness.Cluster)
	}{
		{"it routes", checkGatewayRoutes},
		{"a switchover", keepingSessions(switchOverOnce)},
		{"the leader's pod is deleted", keepingSessions(func(t *testing.T, cluster *harness.Cluster) { replacePod(t, cluster, cluster.Leader(t)) })},
		{"a follower's pod is deleted", keepingSessions(func(t *testing.T, cluster *harness.Cluster) { replacePod(t, cluster, cluster.Followers(t)[0]) })},
		{"an open transaction", checkGraceOfTransactions},
		{"the leader crashes", checkIdleSessionsSurviveACrash},
		{"another CA", keepingSessions(checkGatewayTakesOwnCertificate)},
		{"a gateway's pod is deleted", checkGatewayDrains},
		{"two members", keepingSessions(func(t *testing.T, cluster *harness.Cluster) {
			cluster.Edit(t, "replicas: 2")
			switchOverOnce(t, cluster)
		})},
		{"one member restarts", keepingSessions(func(t *testing.T, cluster *harness.Cluster) {
			cluster.Edit(t, "replicas: 1")
			cluster.AwaitHealthy(t)
			replacePod(t, cluster, cluster.Leader(t))
		})},
		{"disabled", checkGatewayGoes},
	} {
		namespace.Step(t, step.name, func(t *testing.T) { step.run(t, cluster) })
	}
}

func replacePod(t *testing.T, cluster *harness.Cluster, member string) {
	old := cluster.Pod(t, member).UID
	cluster.Delete(t, member, &corev1.Pod{})
	harness.Await(t, harness.StartTime, member+" to be replaced", func() error {
		if uid := memberUIDs(t, cluster)[member]; uid == old || uid == "" {
			return errors.New("it has no new pod")
		}
		return nil
	})
	cluster.AwaitHealthy(t)
}

// checkGraceOfTransactions has a transaction that its application has forgotten, and one that ends within the grace.
func checkGraceOfTransactions(t *testing.T, cluster *harness.Cluster) {
	cluster.Edit(t, "gateway: {handoverGrace: 6s}")
	defer cluster.Edit(t, "gateway: {handoverGrace: 2s}")
	cluster.AwaitHealthy(t)
	writer := cluster.Gateway(t, protocol.MysqlPort)
	sessions := writer.Sessions(t, 2)
	for _, session := range sessions {
		_, err := session.ExecContext(t.Context(), "START TRANSACTION WITH CONSISTENT SNAPSHOT")
		harness.Must(t, err)
	}
	committed := make(chan error, 1)
	go func() {
		// A new connection is held from the moment at which the leader begins to wait.
		for writer.Timeout = time.Second; t.Context().Err() == nil && writer.Expect("SELECT 1", "1") == nil; {
			time.Sleep(100 * time.Millisecond)
		}
		_, err := sessions[0].ExecContext(t.Context(), "COMMIT")
		committed <- err
	}()
	switchOverOnce(t, cluster)
	harness.Must(t, <-committed)
	if harness.Survivors(t, sessions[:1]) != 1 || harness.Survivors(t, sessions) != 1 {
		t.Error("only the session that committed should be left")
	}
}

func checkIdleSessionsSurviveACrash(t *testing.T, cluster *harness.Cluster) {
	sessions := cluster.Gateway(t, protocol.MysqlPort).Sessions(t, 20)
	for _, crash := range []func(harness.Process, *testing.T){harness.Process.Kill, harness.Process.KillContainer} {
		before := currentRecord(t, cluster)
		crash(cluster.Mysqld(t, before.Leader), t)
		cluster.AwaitLeaderAfter(t, before.Term)
		if left := harness.Survivors(t, sessions); left < len(sessions) {
			t.Errorf("%d of %d sessions are left", left, len(sessions))
		}
		cluster.AwaitHealthy(t)
	}
}

func checkGatewayTakesOwnCertificate(t *testing.T, cluster *harness.Cluster) {
	login := cluster.Gateway(t, protocol.MysqlPort)
	shapes, _ := pkitest.Served(t, ownCertificateHost)
	shape := pkitest.Named(shapes, pkitest.IntermediateWithoutRoot)
	useOwnCertificate(t, cluster, shape)
	login.TLS.VerifyConnection = func(state tls.ConnectionState) error {
		if !state.PeerCertificates[0].Equal(shape.Leaf) {
			return errors.New("it serves another")
		}
		return nil
	}
	for _, pod := range cluster.PodsOf(t, "gateway") {
		login.Address = harness.Address(pod.Status.PodIP)
		// Left to itself, the kubelet would take longer than this.
		harness.Await(t, 20*time.Second, pod.Name+" to serve the certificate", func() error { return login.Expect("SELECT 1", "1") })
	}
	switchOverOnce(t, cluster)
}

func checkGatewayDrains(t *testing.T, cluster *harness.Cluster) {
	pod, direct := cluster.PodsOf(t, "gateway")[0], cluster.Gateway(t, protocol.MysqlPort)
	load := harness.StartConnectingLoad(t, direct)
	direct.Address = harness.Address(pod.Status.PodIP)
	sessions := direct.Sessions(t, 2)
	_, err := sessions[1].ExecContext(t.Context(), "BEGIN")
	harness.Must(t, err)

	cluster.Delete(t, pod.Name, &corev1.Pod{})
	harness.AwaitMetric(t, pod.Status.PodIP, protocol.ProbePort, 1, 1, "risso_gateway_sessions", `port="write"`)
	_, err = sessions[1].ExecContext(t.Context(), "COMMIT")
	harness.Must(t, errors.Wrap(err, "a transaction on the gateway that drains"))
	cluster.AwaitGone(t, pod.Name, &corev1.Pod{})
	cluster.AwaitHealthy(t)
	cluster.CheckData(t, load)
	if failures := load.Failures(); len(failures) > 0 {
		t.Errorf("clients that connect for each write have failed: %v", failures)
	}
}

func checkGatewayGoes(t *testing.T, cluster *harness.Cluster) {
	cluster.Edit(t, "gateway: {enabled: false}")
	cluster.AwaitGone(t, "shop-mysql-gateway", &corev1.Service{})
	cluster.AwaitGone(t, "shop-mysql-gateway", &policyv1.PodDisruptionBudget{})
	cluster.AwaitGone(t, "shop-mysql-gateway", &appsv1.Deployment{})
	cluster.AwaitGone(t, "shop-mysql-gateway-tls", &corev1.Secret{})
	cluster.AwaitHealthy(t)
	if keys := slices.Collect(maps.Keys(cluster.Secret(t, cluster.Names.AppSecret()))); strings.Contains(fmt.Sprint(keys), "gateway") {
		t.Errorf("the binding still has %q", keys)
	}
}

// TestGatewayWithOldAgents enables it on a cluster of the first release. It replaces the operator, so it runs beside no
// other scenario.
func TestGatewayWithOldAgents(t *testing.T) {
	namespace := harness.NewNamespace(t)
	upgrade := namespace.InstallFirstRelease(t)
	cluster := namespace.NewCluster(t, "shop", "{replicas: 2, updateStrategy: OnDelete}")
	cluster.AwaitHealthy(t)
	upgrade()
	cluster.Edit(t, "gateway: {enabled: true}")
	harness.Await(t, harness.StartTime, "the gateway's Service", func() error { return cluster.Get("shop-mysql-gateway", &corev1.Service{}) })
	writer := cluster.Gateway(t, protocol.MysqlPort)
	writer.Run(t, "CREATE TABLE busy_rows (id SERIAL)")
	writer.Sessions(t, 1)
	cluster.Plugin().Expect(t, "status", "OldAgent", "spec.gateway.enabled is not in effect")

	gateways := cluster.PodsOf(t, "gateway")
	cluster.Edit(t, "updateStrategy: SmartUpdate")
	cluster.AwaitEvent(t, "RolloutFinished", "")
	cluster.AwaitHealthy(t)
	keepingSessions(switchOverOnce)(t, cluster)
	for _, pod := range gateways {
		harness.Must(t, cluster.Get(pod.Name, &corev1.Pod{}))
	}
}
