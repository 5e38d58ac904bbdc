package restore_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
)

type fixture = pipelinetest.Fixture

const fromBucket = "{restoreFrom: {storage: {s3: {bucket: abc}}, path: old/db}}"

var found = protocol.Result{Path: "old/db/h/b", Image: "mysql:8.0.33", Version: "8.0.33", Until: pipelinetest.Epoch}

// restoring returns a new cluster whose first Job has given this answer.
func restoring(t *testing.T, spec string, answer protocol.Result) *fixture {
	f := pipelinetest.Healthy(t).Spec(fromBucket).Spec(spec)
	f.Observed, f.Record, f.Object.Status = observed.Cluster{Time: pipelinetest.Epoch}, protocol.Record{}, v1alpha1.MysqlClusterStatus{}
	f.Observed.Restore.Plan = f.JobWith(f.Plan().Restore.Jobs()[0].Create, f.Answering(answer))
	f.Observed.PVCs[0] = f.Plan().Restore.PVC()
	return f
}

func expectRestore(f *fixture, state v1alpha1.RestoreState, message string) {
	f.T.Helper()
	f.Object.Status = f.NextStatus()
	status := f.Object.Status
	if stalled := condition.Find(status.Conditions, v1alpha1.ConditionStalled).Status == metav1.ConditionTrue; status.Restore.State != state || stalled != (state == v1alpha1.RestoreFailed) {
		f.T.Errorf("the restore is %+v, and the cluster says %s", status.Restore, f.Message())
	}
	pipelinetest.ExpectText(f.T, status.Restore.Message, message)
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
		job := f.Plan().Restore.Jobs()[1].Create
		task := f.TaskOf(job)
		if got := [2]string{job.Spec.Template.Spec.Containers[0].Image, task.Restore.Until}; got != want || task.Path != found.Path || f.Plan().Upgrade.AwaitsImage {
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
		expectRestore(f, v1alpha1.RestoreFailed, message)
		if f.Observed.PVCs[0] != nil || !f.Plan().Restore.Pending {
			t.Errorf("with %q, a claim or the members are made", message)
		}
	}
}

func TestAFailedPlanIsMadeAgainWithoutFlicker(t *testing.T) {
	f := restoring(t, "{}", protocol.Result{Failure: "no route"})
	expectRestore(f, v1alpha1.RestoreFailed, "no route")
	f.Advance(podhealth.GracePeriod)
	if !f.Plan().Restore.Jobs()[0].Delete {
		t.Fatal("it is not tried again")
	}
	f.Observed.Restore.Plan = observed.Job{}
	expectRestore(f, v1alpha1.RestoreFailed, "no route")
	f.Object.Generation++
	expectRestore(f, v1alpha1.RestoreRunning, "find the backup")
}

func TestOnlyAFinalFailureEndsARestore(t *testing.T) {
	for _, final := range []bool{false, true} {
		f := restoring(t, "{}", found)
		f.Observed.Restore.Fill = f.JobWith(f.Plan().Restore.Jobs()[1].Create, f.Answering(protocol.Result{Failure: "bad part", Final: final}))
		expectRestore(f, v1alpha1.RestoreFailed, "bad part")
		f.Advance(podhealth.GracePeriod)
		if f.Plan().Restore.Jobs()[1].Delete == final || f.Plan().History.PVCAnnotations[0] != nil {
			t.Errorf("with final=%t, the plan is %+v", final, f.Plan().Restore.Jobs())
		}
	}
}

func TestAnAnswerAboutAnotherClaimCountsForNothing(t *testing.T) {
	f := restoring(t, "{}", found)
	f.Observed.PVCs[0].UID = "first"
	f.Observed.Restore.Fill = f.JobWith(f.Plan().Restore.Jobs()[1].Create, f.Answering(found))
	expectRestore(f, v1alpha1.RestoreSucceeded, "restored old/db/h/b")
	f.Observed.PVCs[0].UID = "second"
	expectRestore(f, v1alpha1.RestoreRunning, "")
}

func TestARestoreNamesIncompleteTables(t *testing.T) {
	f, filled := restoring(t, "{}", found), found
	filled.Warning = "app.cache is empty"
	f.Observed.Restore.Fill = f.JobWith(f.Plan().Restore.Jobs()[1].Create, f.Answering(filled))
	expectRestore(f, v1alpha1.RestoreSucceeded, filled.Warning)
}

func TestDataIsNeverRestoredOver(t *testing.T) {
	f := pipelinetest.Healthy(t).Spec(fromBucket)
	expectRestore(f, v1alpha1.RestoreSkipped, "has data")

	kept := f.Observed.PVCs[2]
	f.Observed = observed.Cluster{Time: pipelinetest.Epoch, PVCs: [protocol.MaxMembers]*corev1.PersistentVolumeClaim{2: kept}}
	expectRestore(f, v1alpha1.RestoreSkipped, "has data")
	kept.DeletionTimestamp = new(metav1.NewTime(pipelinetest.Epoch))
	expectRestore(f, v1alpha1.RestoreRunning, "")
}

func TestAClusterThatHasLostItsDataIsNotRestoredInPlace(t *testing.T) {
	f := restoring(t, "{}", found)
	f.Record = protocol.Record{History: "earlier", Term: 1}
	expectRestore(f, v1alpha1.RestoreFailed, "apply it again")
	if len(f.Plan().Restore.Jobs()) > 0 {
		t.Error("a Job is planned")
	}
}

func TestARestoreOutlivesItsMysqlBackup(t *testing.T) {
	f := restoring(t, "{}", found)
	storage := f.Object.Spec.RestoreFrom.Storage
	f.Object.Spec.RestoreFrom = &v1alpha1.RestoreSource{BackupName: "b"}
	f.Observed.Restore.Backup = &v1alpha1.MysqlBackup{Status: v1alpha1.MysqlBackupStatus{State: v1alpha1.BackupSucceeded, Storage: storage, Path: found.Path}}
	expectRestore(f, v1alpha1.RestoreRunning, "find the backup")
	f.Observed.Restore.Backup = nil
	expectRestore(f, v1alpha1.RestoreRunning, "find the backup")
	f.Object.Spec.RestoreFrom.BackupName = "other"
	expectRestore(f, v1alpha1.RestoreFailed, "no MysqlBackup other")
}
