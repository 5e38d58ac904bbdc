//go:build sandbox && long

package e2e

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/test/internal/harness"
)

const replicaDelay = 90 * time.Second

func poolsWith(reports string) string {
	return fmt.Sprintf("readReplicas: [{name: reports, %s}, {name: delayed, delay: %s}]", reports, replicaDelay)
}

// TestReadReplicas follows docs/how-to/read-replicas.md.
func TestReadReplicas(t *testing.T) {
	namespace := harness.NewNamespace(t)
	namespace.Create(t, "db-reports", &corev1.Service{Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}})
	cluster := namespace.NewCluster(t, "db", fmt.Sprintf("{mysqlOpts: {image: %q}, upgradeOptions: {soak: 0s}, %s}",
		namespace.MysqlImage(t, "8.0.33"), poolsWith("mysqlConf: {sort_buffer_size: 1M}")))
	namespace.Step(t, "a pool whose name is taken gets no pod", func(t *testing.T) {
		cluster.AwaitStalled(t, "the Service db-reports exists and is not this cluster's")
		if namespace.Get("db-reports", &appsv1.StatefulSet{}) == nil {
			t.Error("the pool has a StatefulSet")
		}
		namespace.Delete(t, "db-reports", &corev1.Service{})
		cluster.AwaitHealthy(t)
	})
	writer, reports, delayed := cluster.Writer(t), cluster.ReadReplicas(t, "reports"), cluster.ReadReplicas(t, "delayed")
	load := harness.StartLightLoad(t, writer)
	writer.Run(t, "CREATE TABLE precious AS SELECT 42 AS answer")
	created := time.Now()

	namespace.Step(t, "a pool has its own settings, which change online, and takes no write", func(t *testing.T) {
		reports.Await(t, "SELECT answer, @@sort_buffer_size, @@super_read_only FROM precious", "42 1048576 1")
		before := cluster.Mysqld(t, "db-reports-0")
		cluster.Edit(t, poolsWith("mysqlConf: {sort_buffer_size: 2M}"))
		reports.Await(t, "SELECT @@sort_buffer_size", "2097152")
		if cluster.Mysqld(t, "db-reports-0").PID != before.PID {
			t.Error("the replica was restarted")
		}
		harness.Must(t, writer.Expect("SELECT @@sort_buffer_size", "262144"))
		cluster.Plugin().Expect(t, "status", "db-delayed-0", "Reads from reports")
	})

	namespace.Step(t, "writes do not wait for frozen replicas", func(t *testing.T) {
		record := currentRecord(t, cluster)
		for _, pod := range []string{"db-reports-0", "db-delayed-0"} {
			cluster.Mysqld(t, pod).Freeze(t)
		}
		harness.Fill(t, writer, 12)
		load.AwaitWriteAfter(t, time.Now().Add(3*time.Second), harness.ReactionTime)
		harness.Must(t, load.CheckUninterrupted(harness.ReactionTime))
		if after := currentRecord(t, cluster); after.Term != record.Term || len(after.Voters) != 3 {
			t.Errorf("the record is %+v", after)
		}
	})

	namespace.Step(t, "a delayed replica keeps its delay through failovers, and gives back a dropped table", func(t *testing.T) {
		killLeader(t, cluster)
		cluster.AwaitHealthy(t)
		harness.Await(t, harness.StartTime, "the table to reach the delayed replica", func() error { return delayed.Expect("SELECT answer FROM precious", "42") })
		if took := time.Since(created); took < replicaDelay-time.Second {
			t.Fatalf("the table was there after %s", took)
		}
		writer.Run(t, "DROP TABLE precious")
		dropped := time.Now()
		killLeader(t, cluster)
		cluster.Mysqld(t, "db-delayed-0").Kill(t)
		cluster.AwaitHealthy(t)
		before := cluster.Pod(t, "db-reports-0").Status.Conditions
		cluster.Plugin().Run(t, "switchover")
		cluster.AwaitHealthy(t)
		if after := cluster.Pod(t, "db-reports-0").Status.Conditions; !reflect.DeepEqual(before, after) {
			t.Errorf("the switchover has changed the replica's conditions from %v to %v", before, after)
		}
		// An applier that is stopped by hand stays so.
		cluster.Root(t, "db-delayed-0").Run(t, "STOP REPLICA SQL_THREAD")
		throughout(t, 3*time.Second, func() error {
			return cluster.Root(t, "db-delayed-0").Expect("SELECT SERVICE_STATE FROM performance_schema.replication_applier_status", "OFF")
		})
		// As the manual says, a longer delay holds the DROP back while the rows are fetched.
		cluster.Edit(t, "readReplicas: [{name: reports}, {name: delayed, delay: 24h}]")
		cluster.Root(t, "db-delayed-0").Await(t, "SELECT DESIRED_DELAY FROM performance_schema.replication_applier_configuration", "86400")
		time.Sleep(time.Until(dropped.Add(replicaDelay + 2*time.Second)))
		writer.Run(t, "CREATE TABLE precious AS SELECT "+delayed.Run(t, "SELECT answer FROM precious")+" AS answer")
		reports.Await(t, "SELECT answer FROM precious", "42")
		cluster.Edit(t, "readReplicas: [{name: reports, replicas: 2}, {name: delayed, delay: 1s}]")
		cluster.AwaitHealthy(t)
	})

	namespace.Step(t, "the replicas are upgraded before the members, and none is cloned", func(t *testing.T) {
		data := cluster.Root(t, "db-delayed-0").Run(t, "SELECT @@server_uuid")
		image := namespace.MysqlImage(t, "8.4.2")
		cluster.Edit(t, fmt.Sprintf("mysqlOpts: {image: %q}", image))
		harness.Await(t, 3*harness.StartTime, "the upgrade", func() error {
			if status := cluster.Object(t).Status; status.Version != "8.4.2" {
				return errors.New(status.LastOperation.Message)
			}
			return nil
		})
		cluster.AwaitHealthy(t)
		for _, member := range cluster.Members(t) {
			for _, replica := range []string{"db-reports-0", "db-reports-1"} {
				if first, then := cluster.Pod(t, replica).CreationTimestamp, cluster.Pod(t, member).CreationTimestamp; !first.Before(&then) {
					t.Errorf("%s was replaced at %s, and %s at %s", replica, first, member, then)
				}
			}
		}
		harness.Must(t, delayed.Expect("SELECT @@server_uuid, VERSION()", data+" 8.4.2"))
	})

	namespace.Step(t, "every replica has every row, and a removed pool leaves only its claims", func(t *testing.T) {
		cluster.CheckData(t, load)
		for _, pod := range []string{"db-reports-0", "db-reports-1", "db-delayed-0"} {
			harness.AwaitSameTables(t, cluster.Root(t, cluster.Leader(t)), cluster.Root(t, pod))
		}
		cluster.Edit(t, "readReplicas: null")
		namespace.AwaitGone(t, "db-reports", &corev1.Service{})
		namespace.AwaitGone(t, "db-reports-1", &corev1.Pod{})
		cluster.AwaitHealthy(t)
		harness.Must(t, namespace.Get("data-db-delayed-0", &corev1.PersistentVolumeClaim{}))
	})
}
