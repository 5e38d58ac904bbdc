//go:build sandbox && long

package e2e

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
	"risso.dev/mysql-operator/test/internal/harness"
	"risso.dev/mysql-operator/test/s3server"
)

const binlogsExpire = "SELECT @@binlog_expire_logs_auto_purge"

// The store has a private CA and path-style addresses. The prefix is given with slashes, and later without.
func TestDisasterRecovery(t *testing.T) {
	t.Parallel()
	old := harness.NewNamespace(t)
	s3 := old.StartS3(t)
	place := s3.Place
	place.Prefix = "/site/"
	cluster := old.NewCluster(t, "shop", "backup: {archiveBinlogs: true, storage: "+old.UseS3(t, s3, place)+"}")
	cluster.AwaitHealthy(t)
	load := harness.StartLightLoad(t, cluster.Writer(t))
	clonePassword := string(old.Secret(t, cluster.Names.SystemSecret())[protocol.ClonePasswordKey])

	old.Step(t, "a backup under writes", func(t *testing.T) {
		cluster.Plugin().Expect(t, "backup --name first", "first succeeded")
		cluster.Kubectl(t, "patch", "mysqlbackup/first", "--namespace", old.Name, "--type=merge", `--patch={"spec": {"deletionPolicy": "Delete"}}`)
		status := old.AwaitBackup(t, "first", v1alpha1.BackupSucceeded)
		if status.GTIDSet == "" || status.SizeBytes == 0 {
			t.Errorf("the status is %+v", status)
		}
		for name, log := range old.Logs(t) {
			if strings.Contains(log, "cannot be compared with the leader") {
				t.Errorf("%s did not reach the leader", name)
			}
		}
	})

	var chosen time.Time
	old.Step(t, "an archived binlog is deleted, and the storage is lost across a failover", func(t *testing.T) {
		for range 2 {
			cluster.AwaitRestorable(t, time.Now().Add(2*time.Second))
		}
		makeGap(t, place, s3.Credentials, cluster.Object(t).Status.Backup.Path)
		heal := s3.Fail()
		defer heal()
		cluster.Writer(t).Run(t, "CREATE TABLE precious AS SELECT 42 AS answer")
		record := currentRecord(t, cluster)
		cluster.Root(t, record.Leader).Run(t, "ALTER USER app IDENTIFIED BY 'changed in the replayed span'")
		cluster.Mysqld(t, record.Leader).Kill(t)
		successor := cluster.Root(t, cluster.AwaitLeaderAfter(t, record.Term).Leader)
		cluster.AwaitReason(t, v1alpha1.ConditionBinlogsArchived, "StorageFailing")
		harness.Await(t, harness.ReactionTime, "binlogs to be kept", func() error { return successor.Expect(binlogsExpire, "0") })
		load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)

		chosen = time.Now().Truncate(time.Second).Add(2 * time.Second)
		load.AwaitWriteAfter(t, chosen, harness.ReactionTime)
		cluster.Writer(t).Run(t, "DROP TABLE precious")
		awaitAgentMetric(t, cluster, cluster.Leader(t), 10, math.Inf(1), "risso_archive_delay_seconds")
		heal()
		cluster.AwaitRestorable(t, chosen)
		cluster.AwaitReason(t, v1alpha1.ConditionBinlogsArchived, "Current")
		harness.Await(t, harness.ReactionTime, "binlogs to expire again", func() error { return successor.Expect(binlogsExpire, "1") })
		load.Stop()
		awaitAgentMetric(t, cluster, cluster.Leader(t), 0, 2, "risso_archive_delay_seconds")
	})

	old.Step(t, "a member leads whose clone is newer than the archive", func(t *testing.T) { checkFollowerFillsGap(t, cluster, s3) })

	old.Step(t, "the namespace is deleted with the storage down", func(t *testing.T) {
		defer s3.Fail()()
		harness.Must(t, old.API.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: old.Name}}))
		old.AwaitGone(t, "shop", &v1alpha1.MysqlCluster{})
		old.AwaitGone(t, "first", &v1alpha1.MysqlBackup{})
		old.AwaitNoPods(t)
	})

	fresh := harness.NewNamespace(t)
	place.Prefix = "site"
	restored := fresh.NewCluster(t, "shop", fmt.Sprintf("restoreFrom: {path: %s/shop, until: '2001-01-01T00:00:00Z', storage: %s}",
		old.Name, fresh.UseS3(t, s3, place)))
	restored.StartBackup(t, "no-storage", "")
	fresh.Step(t, "a time before the first backup is refused with the window", func(t *testing.T) {
		restored.AwaitStalled(t, chosen.UTC().Format("2006-01-"))
	})
	fresh.Step(t, "the chosen second is restored from the bucket alone", func(t *testing.T) {
		restored.Edit(t, fmt.Sprintf("restoreFrom: {until: %q}", chosen.In(time.FixedZone("", 5*3600+1800)).Format(time.RFC3339)))
		fresh.Delete(t, fresh.AwaitJobLog(t, "restore", "ready for connections"), &corev1.Pod{}, client.GracePeriodSeconds(0))
		status := restored.AwaitRestore(t)
		if !status.Until.Time.Equal(chosen) {
			t.Errorf("it stands for %v, want %v", status.Until, chosen)
		}
		restored.AwaitHealthy(t)
		harness.Must(t, load.CheckRowsAt(restored.Writer(t), chosen))
		harness.Must(t, restored.Reader(t).Expect("SELECT answer FROM precious", "42"))
		restored.CheckSameTables(t)
	})
	fresh.Step(t, "a backup waits two minutes for ReadyForBackup", func(t *testing.T) {
		var backup v1alpha1.MysqlBackup
		status := fresh.AwaitBackup(t, "no-storage", v1alpha1.BackupFailed)
		harness.Must(t, fresh.Get("no-storage", &backup))
		if waited := status.CompletionTime.Sub(backup.CreationTimestamp.Time); waited < 2*time.Minute || !strings.Contains(status.Message, "spec.backup.storage") {
			t.Errorf("it failed after %s with: %s", waited, status.Message)
		}
	})
	fresh.Step(t, "no key leaks", func(t *testing.T) {
		for _, namespace := range []*harness.Namespace{old, fresh} {
			for name, log := range namespace.Logs(t) {
				if strings.Contains(log, s3.Credentials.SecretAccessKey) || strings.Contains(log, clonePassword) {
					t.Errorf("%s holds one", name)
				}
			}
		}
	})
}

func checkFollowerFillsGap(t *testing.T, cluster *harness.Cluster, s3 *s3server.Server) {
	heal := s3.Fail()
	defer heal()
	cluster.Writer(t).Run(t, "CREATE TABLE unarchived (id INT PRIMARY KEY)")
	before, clone := currentRecord(t, cluster), cluster.Followers(t)[0]
	requireSuccess(t, cluster, protocol.Rebuild, clone)
	awaitRebuilt(t, cluster, clone, before)
	requireSuccess(t, cluster, protocol.Switchover, clone)
	harness.Await(t, harness.ReactionTime, "the former leader to give up its last upload", func() error {
		if !strings.Contains(cluster.Stdout(t, before.Leader), "left for the next leader") {
			return errors.New("it has not said so")
		}
		return nil
	})
	heal()
	cluster.AwaitHealthy(t)
	written := time.Now()
	cluster.Writer(t).Run(t, "INSERT INTO unarchived VALUES (1)")
	cluster.AwaitRestorable(t, written)
	cluster.AwaitReason(t, v1alpha1.ConditionBinlogsArchived, "Current")
}

// makeGap deletes the newest archived binlog but one.
func makeGap(t *testing.T, place protocol.S3, credentials storage.Credentials, history string) {
	t.Helper()
	store, err := storage.NewS3(place, credentials)
	harness.Must(t, err)
	segments, err := store.List(t.Context(), history+"/_binlogs")
	harness.Must(t, err)
	harness.Must(t, store.Delete(t.Context(), segments[len(segments)-2].Key))
}
