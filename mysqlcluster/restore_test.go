package mysqlcluster

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

const fromBucket = "{restoreFrom: {storage: {s3: {bucket: abc}}, path: old/db}}"

var found = protocol.Result{Path: "old/db/h/b", Image: "mysql:8.0.33", Version: "8.0.33", Until: now}

// restoring returns a new cluster whose first Job has given this answer.
func restoring(t *testing.T, spec string, answer protocol.Result) *fixture {
	f := healthy(t).spec(fromBucket).spec(spec)
	f.observed, f.record, f.object.Status = Observed{Time: now}, protocol.Record{}, v1alpha1.MysqlClusterStatus{}
	f.observed.Restore.Plan = f.jobWith(f.cluster().RestoreJobs()[0].Create, f.answering(answer))
	f.observed.Claims[0] = f.cluster().RestoreClaim()
	return f
}

func (f *fixture) expectRestore(state v1alpha1.RestoreState, message string) {
	f.t.Helper()
	f.object.Status = f.cluster().NextStatus(nil)
	status := f.object.Status
	if stalled := conditionOf(status, v1alpha1.ConditionStalled).Status == metav1.ConditionTrue; status.Restore.State != state || stalled != (state == v1alpha1.RestoreFailed) {
		f.t.Errorf("the restore is %+v, and the cluster says %s", status.Restore, f.message())
	}
	expectText(f.t, status.Restore.Message, message)
}

func TestWhatARestoreIsAskedToDo(t *testing.T) {
	for spec, want := range map[string][2]string{
		"{}":                                    {"mysql:8.0.33", protocol.Latest},
		"{upgradeOptions: {apply: latest}}":     {"mysql:8.0.33", protocol.Latest},
		"{mysqlOpts: {image: mine}}":            {"mine", protocol.Latest},
		"{restoreFrom: {path: /old/db/h/b/}}":   {"mysql:8.0.33", ""},
		"{restoreFrom: {until: '2026-01-01T'}}": {"mysql:8.0.33", "2026-01-01T"},
	} {
		f := restoring(t, spec, found)
		job := f.cluster().RestoreJobs()[1].Create
		task := f.taskOf(job)
		if got := [2]string{job.Spec.Template.Spec.Containers[0].Image, task.Restore.Until}; got != want || task.Path != found.Path || f.cluster().AwaitsImage() {
			t.Errorf("%s restores %s with %v", spec, task.Path, got)
		}
	}
}

func TestARestoreThatCannotBeExactIsRefused(t *testing.T) {
	otherCase, hostile := found, found
	otherCase.InitCnf, hostile.Image = "[mysqld]\nlower_case_table_names = 1\n", "not an image"
	for message, answer := range map[string]protocol.Result{
		"outside the window": {Failure: "outside the window"}, "lower_case_table_names = 1": otherCase, "Set spec.mysqlOpts.image": hostile,
	} {
		f := restoring(t, "{}", answer)
		if f.expectRestore(v1alpha1.RestoreFailed, message); f.observed.Claims[0] != nil || !f.cluster().Restoring() {
			t.Errorf("with %q, a claim or the members are made", message)
		}
	}
}

func TestAFailedPlanIsMadeAgainWithoutFlicker(t *testing.T) {
	f := restoring(t, "{}", protocol.Result{Failure: "no route"})
	f.expectRestore(v1alpha1.RestoreFailed, "no route")
	if f.pass(patience); !f.cluster().RestoreJobs()[0].Delete {
		t.Fatal("it is not tried again")
	}
	f.observed.Restore.Plan = ObservedJob{}
	f.expectRestore(v1alpha1.RestoreFailed, "no route")
	f.object.Generation++
	f.expectRestore(v1alpha1.RestoreRunning, "find the backup")
}

func TestOnlyAFinalFailureEndsARestore(t *testing.T) {
	for _, final := range []bool{false, true} {
		f := restoring(t, "{}", found)
		f.observed.Restore.Fill = f.jobWith(f.cluster().RestoreJobs()[1].Create, f.answering(protocol.Result{Failure: "bad part", Final: final}))
		f.expectRestore(v1alpha1.RestoreFailed, "bad part")
		if f.pass(patience); f.cluster().RestoreJobs()[1].Delete == final || f.cluster().ClaimAnnotations(0) != nil {
			t.Errorf("with final=%t, the plan is %+v", final, f.cluster().RestoreJobs())
		}
	}
}

func TestAnAnswerAboutAnotherClaimCountsForNothing(t *testing.T) {
	f := restoring(t, "{}", found)
	f.observed.Claims[0].UID = "first"
	f.observed.Restore.Fill = f.jobWith(f.cluster().RestoreJobs()[1].Create, f.answering(found))
	f.expectRestore(v1alpha1.RestoreSucceeded, "restored old/db/h/b")
	f.observed.Claims[0].UID = "second"
	f.expectRestore(v1alpha1.RestoreRunning, "")
}

func TestARestoreNamesIncompleteTables(t *testing.T) {
	f, filled := restoring(t, "{}", found), found
	filled.Warning = "app.cache is empty"
	f.observed.Restore.Fill = f.jobWith(f.cluster().RestoreJobs()[1].Create, f.answering(filled))
	f.expectRestore(v1alpha1.RestoreSucceeded, filled.Warning)
}

func TestDataIsNeverRestoredOver(t *testing.T) {
	f := healthy(t).spec(fromBucket)
	f.expectRestore(v1alpha1.RestoreSkipped, "has data")

	kept := f.observed.Claims[2]
	f.observed = Observed{Time: now, Claims: [protocol.MaxMembers]*corev1.PersistentVolumeClaim{2: kept}}
	f.expectRestore(v1alpha1.RestoreSkipped, "has data")
	kept.DeletionTimestamp = new(metav1.NewTime(now))
	f.expectRestore(v1alpha1.RestoreRunning, "")
}

func TestAClusterThatHasLostItsDataIsNotRestoredInPlace(t *testing.T) {
	f := restoring(t, "{}", found)
	f.record = protocol.Record{History: "earlier", Term: 1}
	if f.expectRestore(v1alpha1.RestoreFailed, "apply it again"); len(f.cluster().RestoreJobs()) > 0 {
		t.Error("a Job is planned")
	}
}

func TestARestoreOutlivesItsMysqlBackup(t *testing.T) {
	f := restoring(t, "{}", found)
	storage := f.object.Spec.RestoreFrom.Storage
	f.object.Spec.RestoreFrom = &v1alpha1.RestoreSource{BackupName: "b"}
	f.observed.Restore.Backup = &v1alpha1.MysqlBackup{Status: v1alpha1.MysqlBackupStatus{State: v1alpha1.BackupSucceeded, Storage: storage, Path: found.Path}}
	f.expectRestore(v1alpha1.RestoreRunning, "find the backup")
	f.observed.Restore.Backup = nil
	f.expectRestore(v1alpha1.RestoreRunning, "find the backup")
	f.object.Spec.RestoreFrom.BackupName = "other"
	f.expectRestore(v1alpha1.RestoreFailed, "no MysqlBackup other")
}
