package controllers_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/mysqlcluster"
)

// No Job runs here, so nothing is asked for credentials.
const toBucket = "backup: {storage: {s3: {bucket: abc}}}"

func (w *world) askForBackup(name string, policy v1alpha1.DeletionPolicy) {
	w.Helper()
	w.create(&v1alpha1.MysqlBackup{Spec: v1alpha1.MysqlBackupSpec{ClusterName: "db", DeletionPolicy: policy}}, name)
}

func (w *world) expectBackup(name string, state v1alpha1.BackupState, message string) *v1alpha1.MysqlBackup {
	w.Helper()
	backup := &v1alpha1.MysqlBackup{}
	w.eventually(fmt.Sprintf("%s to be %s with %q", name, state, message), func() bool {
		return w.exists(backup, name) && backup.Status.State == state && strings.Contains(backup.Status.Message, message)
	})
	return backup
}

func (w *world) backups() []v1alpha1.MysqlBackup {
	var backups v1alpha1.MysqlBackupList
	w.must(admin.List(w.Context(), &backups, client.InNamespace(w.namespace)))
	return backups.Items
}

// answerJob waits for a new pod of this component, and ends its container with this result.
func (w *world) answerJob(component string, result protocol.Result) *corev1.Pod {
	w.Helper()
	message, err := protocol.Encode(result)
	w.must(err)
	return w.jobStatus(component, fmt.Sprintf("{terminated: {exitCode: 0, message: %q}}", message))
}

func TestBackupsTakeTurnsAndEnd(t *testing.T) {
	w := readyWorld(t, "{backup: {storage: {s3: {bucket: abc, secretName: s3}}, archiveBinlogs: true}}")
	w.expectCondition(v1alpha1.ConditionReadyForBackup, "SecretMissing")
	w.askForBackup("a", "")
	w.askForBackup("b", "")
	w.expectBackup("a", v1alpha1.BackupStarting, "the Secret s3 does not exist")

	w.create(&corev1.Secret{StringData: map[string]string{protocol.AccessKeyIDKey: "id", protocol.SecretAccessKeyKey: "key", "other": "mine"}}, "s3")
	w.expectCondition(v1alpha1.ConditionBinlogsArchived, "Starting")
	w.expectBackup("b", v1alpha1.BackupStarting, "waiting for the backup a")
	w.answerJob("backup", protocol.Result{Size: 7, GTIDs: "set", Version: "8.4.2"})
	first := w.expectBackup("a", v1alpha1.BackupSucceeded, "")
	w.expectGone(&batchv1.Job{}, mysqlcluster.BackupJobName(first))
	if status := first.Status; status.SizeBytes != 7 || !strings.HasPrefix(status.Path, w.namespace+"/db/history/") {
		t.Errorf("the status is %+v", status)
	}
	w.eventually("the cluster to note it", func() bool { return w.cluster().Status.Backup.LastSuccessTime.Equal(&first.Status.CompletionTime) })
	if system := get(w, &corev1.Secret{}, "db-mysql-system").Data; string(system[protocol.StorageKey(protocol.SecretAccessKeyKey)]) != "key" || len(system) != 4 {
		t.Errorf("the agents are given %d keys", len(system))
	}

	second := w.expectBackup("b", v1alpha1.BackupStarting, "waiting for the Job")
	w.delete(&batchv1.Job{}, mysqlcluster.BackupJobName(second), client.PropagationPolicy(metav1.DeletePropagationBackground))
	w.expectBackup("b", v1alpha1.BackupFailed, "its Job was deleted")
	w.expectDeleted()
	w.expectNoWrites("with finished backups", w.startOperator)
}

func TestTheBackupSchedule(t *testing.T) {
	w := readyWorld(t, "{backup: {schedule: '@every 1s', storage: {volume: {claimName: backups}}}}")
	w.eventually("a skipped backup", func() bool { return len(w.events("BackupSkipped")) > 0 })
	if len(w.backups()) > 0 {
		t.Fatal("a backup was made without its claim")
	}
	w.edit("{backup: {schedule: '0 0 30 2 *'}}")
	w.expectStall(mysqlcluster.ReasonInvalidSpec, "spec.backup.schedule", "never comes")

	w.edit("{backup: {schedule: '0 4 29 2 *'}}")
	w.create(&corev1.PersistentVolumeClaim{Spec: mysqlcluster.New(w.cluster(), w.defaults, mysqlcluster.Observed{}).ClaimTemplate().Spec}, "backups")
	w.expectCondition(v1alpha1.ConditionReadyForBackup, "Ready")
	isAhead := func() bool { return w.cluster().Status.Backup.NextTime.After(time.Now().Add(time.Minute)) }
	w.eventually("a next time", isAhead)
	w.stopOperator()
	w.patchStatus(w.cluster(), "db", "{backup: {nextTime: '2020-01-01T04:00:00Z'}}")
	w.startOperator()
	w.expectBackup("db-20200101-040000", v1alpha1.BackupStarting, "waiting for the Job")
	w.eventually("a next time", isAhead)

	w.edit("{backup: {schedule: null}}")
	w.eventually("the schedule to end", func() bool { return w.cluster().Status.Backup.NextTime.Time.IsZero() })
	if backups := w.backups(); len(backups) != 1 {
		t.Errorf("a missed time gave %d backups", len(backups))
	}
}

func TestAScheduledBackupThatIsRefusedIsSkipped(t *testing.T) {
	w := readyWorld(t, "{"+toBucket+"}")
	w.tap.forbidden.Store(new("/mysqlbackups"))
	w.edit("{backup: {schedule: '@every 1s'}}")
	w.eventually("two skipped backups", func() bool { return len(w.events("BackupSkipped")) > 1 })
}

func TestDataIsPurgedOnlyWithItsOwnObject(t *testing.T) {
	w := readyWorld(t, "{"+toBucket+"}")
	for _, name := range []string{"purged", "stuck", "kept"} {
		w.askForBackup(name, v1alpha1.Delete)
		w.answerJob("backup", protocol.Result{})
		w.expectBackup(name, v1alpha1.BackupSucceeded, "")
	}
	w.delete(&v1alpha1.MysqlBackup{}, "purged", client.PropagationPolicy(metav1.DeletePropagationForeground))
	w.answerJob("purge", protocol.Result{})
	w.expectGone(&v1alpha1.MysqlBackup{}, "purged")
	w.delete(&v1alpha1.MysqlBackup{}, "stuck")
	w.answerJob("purge", protocol.Result{Failure: "the storage is down"})
	w.expectBackup("stuck", v1alpha1.BackupSucceeded, "the storage is down")

	w.tap.take("")
	w.delete(&v1alpha1.MysqlCluster{}, "db")
	w.expectGone(&v1alpha1.MysqlCluster{}, "db")
	if made := w.tap.take("POST /apis/batch"); len(w.backups()) > 0 || len(made) > 0 {
		t.Errorf("%d backups are left, and these Jobs were made: %v", len(w.backups()), made)
	}
}

func TestAnAutomaticUpgradeWaitsForItsBackup(t *testing.T) {
	w, _ := serviceWorld(t, offering("8.4.3"))
	w.apply("spec: {mysqlOpts: {image: 'mysql:8.4.2'}, upgradeOptions: {apply: recommended}, " + toBucket + "}")
	w.bringUp()
	w.makeDue()
	w.expectUpgradeMessage("the backup db-upgrade-")
	if w.cluster().Generation != 1 {
		t.Fatal("the image was patched first")
	}
	w.answerJob("backup", protocol.Result{})
	w.expectUpgradeMessage("mysql moves to mysql:8.4.3")
}

func TestARestoreComesBeforeTheMembersAndOnlyOnce(t *testing.T) {
	w := newWorld(t)
	w.apply("spec: {restoreFrom: {storage: {s3: {bucket: abc}}, path: old/db}}")
	w.answerJob("restore-plan", protocol.Result{Failure: "there are two histories"})
	w.expectStall("RestoreFailed", "two histories")

	w.edit("{restoreFrom: {path: old/db/h}}")
	result := protocol.Result{Path: "old/db/h/b", Image: "mysql:8.0.33", Version: "8.0.33", Until: time.Now()}
	w.answerJob("restore-plan", result)
	pod := w.jobStatus("restore", "{running: {}}")
	w.patch(&coordinationv1.Lease{}, "db-mysql", "metadata: {annotations: {"+protocol.ProgressAnnotation+": half done}}")
	w.expectCondition(v1alpha1.ConditionReconciling, "Initializing", "half done")
	if w.exists(&appsv1.StatefulSet{}, "db-mysql") {
		t.Fatal("the members were made before their data")
	}

	message, err := protocol.Encode(result)
	w.must(err)
	w.setContainer(pod, fmt.Sprintf("{terminated: {exitCode: 0, message: %q}}", message))
	get(w, &appsv1.StatefulSet{}, "db-mysql") // no agent writes a record before that
	w.bringUp()
	w.expectGone(&batchv1.Job{}, "db-mysql-restore")
	if status := w.cluster().Status; status.Version != "8.0.33" || status.Restore.State != v1alpha1.RestoreSucceeded || len(w.events("RestoreSucceeded")) != 1 {
		t.Errorf("the cluster runs %s, after %+v", status.Version, status.Restore)
	}
	w.expectNoWrites("after a restore", w.startOperator)

	w.delete(&appsv1.StatefulSet{}, "db-mysql")
	get(w, &appsv1.StatefulSet{}, "db-mysql")
	if len(w.tap.take("POST /apis/batch")) > 0 {
		t.Error("it is restored again")
	}
}
