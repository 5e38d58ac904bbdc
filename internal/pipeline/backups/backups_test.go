package backups_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/backups"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/protocol"
)

type fixture = pipelinetest.Fixture

func observe(f *fixture, object *v1alpha1.MysqlBackup, job observed.Job) backups.Backup {
	return backups.Backup{MysqlBackup: object, Time: f.Observed.Time, Cluster: f.Plan().Backups, Job: job}
}

func expectState(t *testing.T, step backups.Step, state v1alpha1.BackupState, message string) {
	t.Helper()
	if step.Status.State != state {
		t.Errorf("it is %s (%s), want %s", step.Status.State, step.Status.Message, state)
	}
	pipelinetest.ExpectText(t, step.Status.Message, message)
}

func TestWhatKeepsAClusterFromBeingBackedUp(t *testing.T) {
	const withSecret, toVolume = "{backup: {storage: {s3: {secretName: s3}}}}", "{backup: {storage: {s3: null, volume: {claimName: c}}}}"
	for reason, change := range map[string]func(*fixture){
		"NoStorage":     func(f *fixture) { f.Spec("{backup: {storage: null}}") },
		"SecretMissing": func(f *fixture) { f.Spec(withSecret) },
		"InvalidSecret": func(f *fixture) {
			f.Spec(withSecret).Observed.Storage.Secret = &corev1.Secret{Data: map[string][]byte{protocol.AccessKeyIDKey: []byte("id")}}
		},
		"ClaimMissing": func(f *fixture) { f.Spec(toVolume) },
		"ClaimResizeFailed": func(f *fixture) {
			f.Spec(toVolume).Observed.Storage.PVC = &corev1.PersistentVolumeClaim{Status: corev1.PersistentVolumeClaimStatus{
				Conditions: []corev1.PersistentVolumeClaimCondition{{Type: corev1.PersistentVolumeClaimControllerResizeError}},
			}}
		},
		"NoHealthyMember": func(f *fixture) { f.Reports = [protocol.MaxMembers]protocol.Report{} },
	} {
		t.Run(reason, func(t *testing.T) {
			f := pipelinetest.BackedUp(t)
			f.ExpectCondition(v1alpha1.ConditionReadyForBackup, metav1.ConditionTrue, "Ready")
			change(f)
			f.ExpectCondition(v1alpha1.ConditionReadyForBackup, metav1.ConditionFalse, reason)
			if backup, skipped := f.Plan().Backups.Scheduled(); backup != nil || skipped.Reason != "BackupSkipped" {
				t.Error("the schedule is not skipped")
			}

			backup := f.AddBackup("asked", "")
			f.Advance(2*time.Minute - time.Second)
			expectState(t, observe(f, backup, observed.Job{}).NextStep(), v1alpha1.BackupStarting, "waiting for ReadyForBackup")
			f.Advance(time.Second)
			expectState(t, observe(f, backup, observed.Job{}).NextStep(), v1alpha1.BackupFailed, "two minutes")
		})
	}
}

func TestABackupCopiesAFollowerThatIsCurrent(t *testing.T) {
	f := pipelinetest.BackedUp(t)
	f.Observed.Pods[0].Labels[protocol.ReadableLabel] = "false"
	step := observe(f, f.AddBackup("asked", ""), observed.Job{}).NextStep()
	task := f.TaskOf(step.Create)
	if want := []string{"db-mysql-2.db-mysql", "db-mysql-1.db-mysql", "db-mysql-0.db-mysql"}; !slices.Equal(task.Backup.Donors, want) {
		t.Errorf("the donors are %v", task.Backup.Donors)
	}
	if task.Path != "shop/db/h/20260101T120001Z-asked" || step.Status.Path != task.Path || task.Backup.Keep != 0 {
		t.Errorf("the task is %+v, with %+v", task, task.Backup)
	}
}

func TestBackupsNeverOverlap(t *testing.T) {
	for _, state := range []v1alpha1.BackupState{"", v1alpha1.BackupStarting, v1alpha1.BackupRunning} {
		f := pipelinetest.BackedUp(t)
		f.AddBackup("first", state)
		if backup, skipped := f.Plan().Backups.Scheduled(); backup != nil || skipped == nil {
			t.Errorf("one is scheduled beside one that is %q", state)
		}
		if step := observe(f, f.AddBackup("second", ""), observed.Job{}).NextStep(); step.Create != nil {
			t.Errorf("one begins beside one that is %q", state)
		}
	}
}

func TestEveryBackupEnds(t *testing.T) {
	f := pipelinetest.BackedUp(t)
	const unschedulable = `{conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]}`
	job := &batchv1.Job{}
	ended := &batchv1.Job{Status: batchv1.JobStatus{Conditions: []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: "True"}}}}
	doomed := &batchv1.Job{Status: batchv1.JobStatus{Conditions: []batchv1.JobCondition{{Type: batchv1.JobFailureTarget, Status: "True"}}}}
	for name, tc := range map[string]struct {
		job     observed.Job
		after   time.Duration
		state   v1alpha1.BackupState
		message string
	}{
		"succeeded":          {f.JobWith(job, f.Answering(protocol.Result{})), 0, v1alpha1.BackupSucceeded, "server was started"},
		"failed":             {f.JobWith(job, f.Answering(protocol.Result{Failure: "no space"})), 0, v1alpha1.BackupFailed, "no space"},
		"exit with no word":  {f.JobWith(job, "{containerStatuses: [{name: mysql, state: {terminated: {exitCode: 137}}}]}"), 0, v1alpha1.BackupFailed, "137"},
		"running":            {f.JobWith(job, "{containerStatuses: [{name: mysql, state: {running: {}}}]}"), time.Hour, v1alpha1.BackupRunning, ""},
		"Job deleted":        {observed.Job{}, 0, v1alpha1.BackupFailed, "deleted"},
		"pod deleted":        {observed.Job{Job: ended}, 0, v1alpha1.BackupFailed, "no answer"},
		"node lost":          {f.JobWith(doomed, "{containerStatuses: [{name: mysql, state: {running: {}}}]}"), 0, v1alpha1.BackupFailed, "node is lost"},
		"node restarted":     {f.JobWith(job, f.Stranded()), 0, v1alpha1.BackupFailed, "node restarts"},
		"no sandbox yet":     {f.JobWith(job, strings.Replace(f.Stranded(), `"True"`, `"False"`, 1)), time.Minute, v1alpha1.BackupStarting, "to start"},
		"unschedulable":      {f.JobWith(job, unschedulable), time.Minute, v1alpha1.BackupStarting, "no room"},
		"long unschedulable": {f.JobWith(job, unschedulable), 5 * time.Minute, v1alpha1.BackupFailed, "no room"},
		"never started":      {observed.Job{Job: job}, 30 * time.Minute, v1alpha1.BackupFailed, "did not start"},
	} {
		t.Run(name, func(t *testing.T) {
			f := pipelinetest.BackedUp(t)
			backup := f.AddBackup("asked", v1alpha1.BackupStarting)
			f.Advance(tc.after)
			step := observe(f, backup, tc.job).NextStep()
			expectState(t, step, tc.state, tc.message)
			if tc.state == v1alpha1.BackupStarting && step.Deadline.IsZero() {
				t.Error("nothing brings it back")
			}
		})
	}
}

func TestTheObjectsFollowWhatWasPruned(t *testing.T) {
	f := pipelinetest.BackedUp(t)
	f.AddBackup("0-labelled-later", v1alpha1.BackupSucceeded).Labels = map[string]string{v1alpha1.AutomaticLabel: "schedule"}
	f.AddBackup("1-pruned", v1alpha1.BackupSucceeded).Status.Automatic = true
	elsewhere := f.AddBackup("2-elsewhere", v1alpha1.BackupSucceeded)
	elsewhere.Status.Automatic, elsewhere.Status.Storage = true, &v1alpha1.Storage{}
	for _, name := range []string{"3-kept", "4-damaged"} {
		f.AddBackup(name, v1alpha1.BackupSucceeded).Status.Automatic = true
	}
	for _, name := range []string{"5-failed", "6-failed", "7-failed", "8-failed"} {
		f.AddBackup(name, v1alpha1.BackupFailed).Status.Automatic = true
	}
	result := protocol.Result{PrunedBefore: "3-kept", Damaged: []string{"4-damaged"}}
	backup := observe(f, f.AddBackup("9-new", v1alpha1.BackupRunning), f.JobWith(&batchv1.Job{}, f.Answering(result)))

	cleanup := backup.Cleanup(backup.NextStep())
	var got []string
	for _, other := range slices.Concat(cleanup.Expired, cleanup.Damaged) {
		got = append(got, other.Name)
	}
	if !slices.Equal(got, []string{"5-failed", "1-pruned", "4-damaged"}) || len(cleanup.Damaged) != 1 {
		t.Errorf("these expire or are damaged: %v", got)
	}
}

func TestStatusFollowsTheLeadersArchive(t *testing.T) {
	f := pipelinetest.BackedUp(t).Spec("{backup: {archiveBinlogs: true}}")
	f.ExpectCondition(v1alpha1.ConditionBinlogsArchived, metav1.ConditionFalse, "Starting")
	for _, tc := range []struct {
		report *protocol.ArchiveReport
		status metav1.ConditionStatus
		reason string
	}{
		{&protocol.ArchiveReport{From: pipelinetest.Epoch, Until: pipelinetest.Epoch}, metav1.ConditionTrue, "Current"},
		{nil, metav1.ConditionTrue, "Current"}, // a new leader
		{&protocol.ArchiveReport{Failure: "refused"}, metav1.ConditionFalse, "StorageFailing"},
		{&protocol.ArchiveReport{Failure: "refused", DiskLow: true}, metav1.ConditionFalse, "DiskFilling"},
		{&protocol.ArchiveReport{From: pipelinetest.Epoch, Until: pipelinetest.Epoch, Gap: true}, metav1.ConditionFalse, "Gap"},
		{&protocol.ArchiveReport{From: pipelinetest.Epoch, Until: pipelinetest.Epoch, Behind: true}, metav1.ConditionFalse, "Behind"},
	} {
		f.Reports[1].Archive = tc.report
		f.ExpectCondition(v1alpha1.ConditionBinlogsArchived, tc.status, tc.reason)
		if status := f.Object.Status; !status.Backup.RestorableUntil.Time.Equal(pipelinetest.Epoch) || status.State != v1alpha1.StateReady {
			t.Errorf("with %+v, the cluster is %s and has %+v", tc.report, status.State, status.Backup)
		}
	}
	f.Spec("{backup: {archiveBinlogs: false}}").ExpectCondition(v1alpha1.ConditionBinlogsArchived, "", "")
}
