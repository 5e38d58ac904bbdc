//go:build sandbox

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/test/internal/harness"
)

const replicationGrant = "permissions: [{database: '*', privileges: [REPLICATION SLAVE]}]"

// bareServer is a mysqld with no agent. Its shell is the container's first process, and starts it again when it ends.
const bareServer = `
securityContext: {runAsUser: 999, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
nodeName: node3
terminationGracePeriodSeconds: 1
volumes: [{name: data, emptyDir: {}}]
containers:
  - name: mysql
    image: mysql:8.4.2
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    volumeMounts: [{name: data, mountPath: /var/lib/mysql}]
    command:
      - sh
      - -c
      - |
        echo "CREATE DATABASE IF NOT EXISTS app; CREATE USER IF NOT EXISTS bare; GRANT ALL ON *.* TO bare;" >/tmp/init.sql
        [ -d /var/lib/mysql/data ] || mysqld --datadir=/var/lib/mysql/data --initialize-insecure
        while :; do mysqld --datadir=/var/lib/mysql/data --init-file=/tmp/init.sql --skip-name-resolve 2>&1; done
`

func checkOutsideReplica(t *testing.T, cluster *harness.Cluster) {
	before := currentRecord(t, cluster)
	leader, node := cluster.Root(t, before.Leader), cluster.Pod(t, before.Leader).Spec.NodeName
	for _, name := range []string{"outsider", "capture"} {
		pod := &corev1.Pod{}
		harness.Must(t, yaml.UnmarshalStrict([]byte(bareServer), &pod.Spec))
		pod.Spec.NodeName = node
		cluster.Create(t, name, pod)
	}
	declare(t, cluster, "MysqlUser", "outsider", replicationGrant)
	outsider := attachReplica(t, cluster, "outsider", 1001,
		"INSTALL PLUGIN rpl_semi_sync_replica SONAME 'semisync_replica.so'", "SET GLOBAL rpl_semi_sync_replica_enabled = ON")

	t.Run("it is shut out and named", func(t *testing.T) {
		leader.Await(t, "SELECT repl_slave_priv FROM mysql.user WHERE user = 'outsider'", "N")
		cluster.AwaitEvent(t, "OutsideReplica", "outsider")
	})
	// A new object has the leader go through all of them again, which must not give the privilege back.
	declare(t, cluster, "MysqlUser", "capture", replicationGrant)
	capture := attachReplica(t, cluster, "capture", 1002)

	t.Run("it stays out when it reconnects", func(t *testing.T) {
		for range 3 {
			outsider.Run(t, "STOP REPLICA IO_THREAD")
			outsider.Run(t, "START REPLICA IO_THREAD")
			throughout(t, time.Second, func() error {
				return leader.Expect(statusVariable("Rpl_semi_sync_source_clients"), "2")
			})
		}
	})
	beside := harness.StartLightLoad(t, cluster.Mysqld(t, before.Leader).Beside(t, cluster.Writer(t)))
	t.Run("an asynchronous reader goes on", func(t *testing.T) {
		capture.Await(t, fmt.Sprintf(`SELECT service_state, GTID_SUBSET('%s', CONCAT(@@gtid_executed, ',', received_transaction_set))
			FROM performance_schema.replication_connection_status`, leader.Run(t, "SELECT @@gtid_executed")), "ON 1")
	})

	heal := cluster.CutNode(t, node)
	cluster.AwaitLeaderAfter(t, before.Term)
	beside.Stop()
	heal()
	for _, name := range []string{"outsider", "capture"} {
		cluster.Delete(t, name, &corev1.Pod{})
	}
	harness.Must(t, beside.CheckRows(cluster.Writer(t)))
	cluster.Kubectl(t, "delete", "--namespace", cluster.Name, "--timeout", harness.StartTime.String(), "mysqluser/outsider", "mysqluser/capture")
}

// attachReplica has the bare server of this name receive the leader's binlog, as the MysqlUser of the same name.
func attachReplica(t *testing.T, cluster *harness.Cluster, name string, serverID int, settings ...string) (replica harness.Login) {
	t.Helper()
	harness.Await(t, harness.StartTime, "the server "+name, func() error {
		address := cluster.Pod(t, name).Status.PodIP
		if address == "" {
			return errors.New("it has no address")
		}
		replica = harness.Login{Address: harness.Address(address), User: "bare"}
		return replica.Expect("SELECT @@hostname", name)
	})
	leader, user := cluster.Leader(t), loginOf(t, cluster, name)
	session := holdSession(t, replica, settings...)
	session.run(t, fmt.Sprintf("SET GLOBAL server_id = %d", serverID), "SET GLOBAL enforce_gtid_consistency = ON",
		"SET GLOBAL gtid_mode = OFF_PERMISSIVE", "SET GLOBAL gtid_mode = ON_PERMISSIVE", "SET GLOBAL gtid_mode = ON",
		fmt.Sprintf("SET GLOBAL gtid_purged = '%s'", cluster.Root(t, leader).Run(t, "SELECT @@gtid_executed")))
	_, err := session.conn.ExecContext(t.Context(), `CHANGE REPLICATION SOURCE TO SOURCE_HOST = ?, SOURCE_USER = ?, SOURCE_PASSWORD = ?,
		SOURCE_SSL = 1, SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 1000`,
		cluster.Pod(t, leader).Status.PodIP, user.User, user.Password)
	harness.Must(t, err)
	session.run(t, "START REPLICA IO_THREAD")
	replica.Await(t, "SELECT source_uuid <> '' FROM performance_schema.replication_connection_status", "1")
	return replica
}
