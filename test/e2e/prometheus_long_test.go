//go:build sandbox && long

package e2e

import (
	"database/sql"
	"fmt"
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
	"risso.dev/mysql-operator/test/monitoring"
)

// TestPrometheusDashboard has a cluster with everything that a panel shows.
func TestPrometheusDashboard(t *testing.T) {
	namespace := harness.NewNamespace(t)
	s3 := namespace.StartS3(t)
	cluster := namespace.NewCluster(t, "shop", fmt.Sprintf(`
replicas: 2
haproxy: {enabled: true, replicas: 1, metrics: true, image: %q}
gateway: {enabled: true, replicas: 1, resources: {limits: {memory: 64Mi}}}
metricsOpts: {enabled: true, image: %q, collectors: [auto_increment.columns, perf_schema.eventsstatements]}
backup: {archiveBinlogs: true, storage: %s}
upgradeOptions: {apply: recommended, versionServiceEndpoint: %q}
`, namespace.HAProxyImage(t, "2.6.0"), namespace.ExporterImage(t), namespace.UseS3(t, s3, s3.Place), namespace.ServeVersions(t, "8.4.2")))
	cluster.AwaitHealthy(t)
	cluster.Writer(t).Run(t, "CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY) AUTO_INCREMENT = 1000")
	harness.StartLightLoad(t, cluster.Proxy(t, protocol.MysqlPort))
	cluster.StartBackup(t, "first", "")
	namespace.AwaitBackup(t, "first", v1alpha1.BackupSucceeded)
	harness.Await(t, harness.ReactionTime, "a version check to succeed", func() error {
		_, err := cluster.Plugin().Try(t, "upgrade")
		return err
	})
	cluster.AwaitRestorable(t, time.Now())
	// Too few of the gateway's sessions are pinned for an alert.
	sessions := cluster.Gateway(t, protocol.MysqlPort).Sessions(t, 20)
	pinSessions(t, sessions[:1])
	prometheus := namespace.StartPrometheus(t)

	t.Run("every query has data", func(t *testing.T) { checkDashboardHasData(t, cluster, prometheus) })
	t.Run("the chosen collectors run", func(t *testing.T) {
		prometheus.Await(t, `mysql_info_schema_auto_increment_column{table="numbered"}`)
		prometheus.Await(t, "mysql_perf_schema_events_statements_total")
		prometheus.Await(t, "count(mysql_exporter_last_scrape_error == 0) == 2 unless on () mysql_info_schema_innodb_cmp_compress_ops_total")
	})
	t.Run("no alert fires, also after a switchover", func(t *testing.T) {
		cluster.Plugin().Run(t, "switchover")
		prometheus.Await(t, `increase(risso_leader_change_duration_seconds_count{kind="switchover"}[5m]) > 0`)
		cluster.AwaitHealthy(t)
		prometheus.Await(t, "min(min_over_time(mysql_up[10s])) == 1") // The old leader was closed to the exporter for a moment.
		awaitNoAlert(t, prometheus)
	})
	t.Run("the gateway's sessions are pinned", func(t *testing.T) {
		prometheus.ExpectAlerts(t, func() { pinSessions(t, sessions[1:]) }, "RissoGatewaySessionsPinned")
	})
	t.Run("the gateway is full", func(t *testing.T) {
		prometheus.ExpectAlerts(t, func() { floodGateway(t, cluster) }, "RissoGatewayRefusingClients")
	})
	t.Run("the storage fails", func(t *testing.T) {
		prometheus.ExpectAlerts(t, func() { t.Cleanup(s3.Fail()) }, "RissoArchiveBehind")
	})
	t.Run("every log has one format, the Job's too", func(t *testing.T) { cluster.LogRecords(t) })
}

func pinSessions(t *testing.T, sessions []*sql.Conn) {
	for _, session := range sessions {
		_, err := session.ExecContext(t.Context(), "SET @pinned = 1")
		harness.Must(t, err)
	}
}

// floodGateway opens more connections than a small gateway takes.
func floodGateway(t *testing.T, cluster *harness.Cluster) {
	address := cluster.Gateway(t, protocol.MysqlPort).Address
	cluster.Root(t, cluster.Leader(t)).Run(t, "SET GLOBAL max_connections = 1000")
	for range 450 {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		harness.Must(t, err)
		t.Cleanup(func() { _ = connection.Close() })
	}
}

func checkDashboardHasData(t *testing.T, cluster *harness.Cluster, prometheus *harness.Prometheus) {
	panels, variables, err := monitoring.DashboardQueries("../../charts/mysql-operator/monitoring/dashboard.json")
	harness.Must(t, err)
	// Grafana turns label_values(SERIES, LABEL) into the values that the label has in those series.
	labelValues := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)
	for _, variable := range variables {
		if labelValues.MatchString(variable) {
			panels = append(panels, labelValues.ReplaceAllString(variable, `count by ($2) ($1) and on ($2) {$2="$$$2", __name__="risso_member_term"}`))
		}
	}
	chosen := strings.NewReplacer("$namespace", cluster.Name, "$mysql_cluster", string(cluster.Names), "$__rate_interval", "1m")
	for _, query := range panels {
		prometheus.Await(t, chosen.Replace(query))
	}
	t.Logf("%d queries have data", len(panels))
}

// awaitNoAlert also requires that none is even pending for a while.
func awaitNoAlert(t *testing.T, prometheus *harness.Prometheus) {
	quiet := func() error {
		if alerts := prometheus.Alerts(t, "pending|firing"); len(alerts) > 0 {
			return errors.Errorf("these are pending or firing: %v", alerts)
		}
		return nil
	}
	harness.Await(t, harness.ReactionTime, "no alert", quiet)
	throughout(t, 15*time.Second, quiet)
}

// TestPrometheusAlerts injects real faults. Several alerts look back for minutes, so each fault comes before any other
// that would fire its alerts too.
func TestPrometheusAlerts(t *testing.T) {
	namespace := harness.NewNamespace(t)
	cluster := namespace.NewCluster(t, "shop", fmt.Sprintf(`
metricsOpts: {enabled: true, image: %q}
mysqlOpts: {mysqlConf: {max_connections: 40}}
failover: {autoRebuild: false}
`, namespace.ExporterImage(t)))
	cluster.AwaitHealthy(t)
	cluster.Writer(t).Run(t, "CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY)")
	prometheus := namespace.StartPrometheus(t)

	t.Run("a healthy cluster", func(t *testing.T) { awaitNoAlert(t, prometheus) })
	t.Run("a dump's lock", func(t *testing.T) {
		prometheus.ExpectAlerts(t, func() {
			holdSession(t, cluster.Root(t, cluster.Leader(t)), "FLUSH TABLES WITH READ LOCK")
			holdSession(t, cluster.Writer(t)).start(t, "INSERT INTO orders VALUES ()")
		}, "RissoWritesBlocked")
	})
	t.Run("a pool that leaks", func(t *testing.T) {
		prometheus.ExpectAlerts(t, func() { useUpConnections(t, cluster) }, "RissoConnectionsNearLimit", "RissoConnectionsUsedUp", "RissoMysqlDown")
	})
	t.Run("the leader's mysqld dies", func(t *testing.T) {
		prometheus.ExpectAlerts(t, func() { killLeader(t, cluster) }, "RissoFailover", "RissoMemberCrashed")
		cluster.AwaitHealthy(t)
	})
	t.Run("a whole container dies", func(t *testing.T) {
		leader := cluster.Leader(t)
		cluster.Mysqld(t, leader).KillContainer(t)
		prometheus.Await(t, fmt.Sprintf(`ALERTS{alertname="RissoMemberCrashed", alertstate="firing", member=%q}`, leader))
		cluster.AwaitHealthy(t)
	})
	t.Run("a write on a follower", func(t *testing.T) {
		follower := cluster.Followers(t)[0]
		prometheus.ExpectAlerts(t, func() { writeOnFollower(t, cluster, follower, "ON", "INSERT INTO app.orders VALUES (1000)") },
			"RissoMemberDiverged", "RissoClusterStalled", "RissoMembersMissing")
		cluster.Edit(t, "failover: {autoRebuild: true}")
		cluster.AwaitHealthy(t)
		prometheus.Await(t, `ALERTS{alertname="RissoMemberDiverged", alertstate="firing"} and on () sum(risso_member_role{role="follower"}) == 2`)
		prometheus.Await(t, "sum(risso_member_divergences_total) == 1")
	})
	t.Run("no follower acknowledges", func(t *testing.T) {
		prometheus.ExpectAlerts(t, func() {
			writer := holdSession(t, cluster.Writer(t))
			for _, follower := range cluster.Followers(t) {
				mysqld := cluster.Mysqld(t, follower)
				mysqld.Freeze(t)
				harness.Process{PID: mysqld.Status("PPid")}.Freeze(t)
			}
			writer.start(t, "INSERT INTO orders VALUES ()")
		}, "RissoNoLeader", "RissoWritesBlocked")
	})
	t.Run("the operator stops", func(t *testing.T) {
		prometheus.ExpectAlerts(t, func() { cluster.StopOperator(t) }, "RissoOperatorSilent")
	})
}

// useUpConnections keeps taking each connection that comes free, until the test ends.
func useUpConnections(t *testing.T, cluster *harness.Cluster) {
	pool, done := cluster.Writer(t).Pool(t), make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for t.Context().Err() == nil {
			if session, err := pool.Conn(t.Context()); err == nil {
				defer session.Close()
			} else {
				time.Sleep(200 * time.Millisecond)
			}
		}
	}()
}
