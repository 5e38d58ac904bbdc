package mysqlcluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

const toBucket = "{backup: {storage: {s3: {bucket: abc}}, retention: {count: 2}}}"

func backedUp(t *testing.T) *fixture {
	f := healthy(t).spec(toBucket)
	f.record.History = "h"
	f.reconcile()
	return f
}

// addBackup adds one that is a second younger than the last. It returns a pointer that holds until the next call.
func (f *fixture) addBackup(name string, state v1alpha1.BackupState) *v1alpha1.MysqlBackup {
	f.pass(time.Second)
	backup := v1alpha1.MysqlBackup{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(f.observed.Time)}}
	backup.Spec.ClusterName, backup.Status.State = "db", state
	if state != "" {
		backup.Status.Path, backup.Status.Storage, backup.Status.StartTime = "shop/db/h/"+name, f.object.Spec.Backup.Storage, backup.CreationTimestamp
	}
	f.observed.Backups = append(f.observed.Backups, backup)
	return &f.observed.Backups[len(f.observed.Backups)-1]
}

func (f *fixture) backup(object *v1alpha1.MysqlBackup, job ObservedJob) Backup {
	return Backup{MysqlBackup: object, Time: f.observed.Time, Cluster: f.cluster(), Job: job}
}

// jobWith returns the Job with a pod of this status.
func (f *fixture) jobWith(job *batchv1.Job, status string) ObservedJob {
	f.t.Helper()
	if job == nil {
		f.t.Fatal("no Job is asked for")
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(f.observed.Time)}}
	f.must(yaml.UnmarshalStrict([]byte(status), &pod.Status))
	if len(pod.Status.ContainerStatuses) > 0 {
		pod.Spec.NodeName = "node"
	}
	return ObservedJob{Job: job, Pod: pod}
}

// stranded is what a kubelet reports for good, if its node restarts between a Job's init container and its main one.
func (f *fixture) stranded() string {
	return fmt.Sprintf(`{phase: Pending, containerStatuses: [{name: mysql, state: {waiting: {reason: PodInitializing}}}],
		conditions: [{type: Initialized, status: "True"}, {type: PodReadyToStartContainers, status: "False", lastTransitionTime: %q}]}`,
		f.observed.Time.Format(time.RFC3339))
}

func (f *fixture) answering(result protocol.Result) string {
	message, err := protocol.Encode(result)
	f.must(err)
	return fmt.Sprintf("{containerStatuses: [{name: mysql, state: {terminated: {message: %q, finishedAt: %q}}}]}", message, f.observed.Time.Format(time.RFC3339))
}

func (f *fixture) taskOf(job *batchv1.Job) protocol.Task {
	f.t.Helper()
	task, err := protocol.Decode[protocol.Task](f.jobWith(job, "{}").Job.Spec.Template.Annotations[InputAnnotation])
	f.must(err)
	return task
}

func (f *fixture) expectCondition(kind string, status metav1.ConditionStatus, reason string) {
	f.t.Helper()
	if got := f.reconcile().storedCondition(kind); got.Status != status || got.Reason != reason {
		f.t.Errorf("%s is %s for %q (%s), want %s for %q", kind, got.Status, got.Reason, got.Message, status, reason)
	}
}

func expectState(t *testing.T, step BackupStep, state v1alpha1.BackupState, message string) {
	t.Helper()
	if step.Status.State != state {
		t.Errorf("it is %s (%s), want %s", step.Status.State, step.Status.Message, state)
	}
	expectText(t, step.Status.Message, message)
}

func TestWhatKeepsAClusterFromBeingBackedUp(t *testing.T) {
	const withSecret, toVolume = "{backup: {storage: {s3: {secretName: s3}}}}", "{backup: {storage: {s3: null, volume: {claimName: c}}}}"
	for reason, change := range map[string]func(*fixture){
		"NoStorage":     func(f *fixture) { f.spec("{backup: {storage: null}}") },
		"SecretMissing": func(f *fixture) { f.spec(withSecret) },
		"InvalidSecret": func(f *fixture) {
			f.spec(withSecret).observed.Storage.Secret = &corev1.Secret{Data: map[string][]byte{protocol.AccessKeyIDKey: []byte("id")}}
		},
		"ClaimMissing": func(f *fixture) { f.spec(toVolume) },
		"ClaimResizeFailed": func(f *fixture) {
			f.spec(toVolume).observed.Storage.Claim = &corev1.PersistentVolumeClaim{Status: corev1.PersistentVolumeClaimStatus{
				Conditions: []corev1.PersistentVolumeClaimCondition{{Type: corev1.PersistentVolumeClaimControllerResizeError}},
			}}
		},
		"NoHealthyMember": func(f *fixture) { f.reports = [protocol.MaxMembers]protocol.Report{} },
	} {
		t.Run(reason, func(t *testing.T) {
			f := backedUp(t)
			f.expectCondition(v1alpha1.ConditionReadyForBackup, metav1.ConditionTrue, reasonReady)
			change(f)
			f.expectCondition(v1alpha1.ConditionReadyForBackup, metav1.ConditionFalse, reason)
			if backup, skipped := f.cluster().ScheduledBackup(); backup != nil || skipped.Reason != "BackupSkipped" {
				t.Error("the schedule is not skipped")
			}

			backup := f.addBackup("asked", "")
			f.pass(2*time.Minute - time.Second)
			expectState(t, f.backup(backup, ObservedJob{}).NextStep(), v1alpha1.BackupStarting, "waiting for ReadyForBackup")
			f.pass(time.Second)
			expectState(t, f.backup(backup, ObservedJob{}).NextStep(), v1alpha1.BackupFailed, "two minutes")
		})
	}
}

func TestABackupCopiesAFollowerThatIsCurrent(t *testing.T) {
	f := backedUp(t)
	f.observed.Pods[0].Labels[protocol.ReadableLabel] = "false"
	step := f.backup(f.addBackup("asked", ""), ObservedJob{}).NextStep()
	task := f.taskOf(step.Create)
	if want := []string{"db-mysql-2.db-mysql", "db-mysql-1.db-mysql", "db-mysql-0.db-mysql"}; !slices.Equal(task.Backup.Donors, want) {
		t.Errorf("the donors are %v", task.Backup.Donors)
	}
	if task.Path != "shop/db/h/20260101T120001Z-asked" || step.Status.Path != task.Path || task.Backup.Keep != 0 {
		t.Errorf("the task is %+v, with %+v", task, task.Backup)
	}
}

func TestBackupsNeverOverlap(t *testing.T) {
	for _, state := range []v1alpha1.BackupState{"", v1alpha1.BackupStarting, v1alpha1.BackupRunning} {
		f := backedUp(t)
		f.addBackup("first", state)
		if backup, skipped := f.cluster().ScheduledBackup(); backup != nil || skipped == nil {
			t.Errorf("one is scheduled beside one that is %q", state)
		}
		if step := f.backup(f.addBackup("second", ""), ObservedJob{}).NextStep(); step.Create != nil {
			t.Errorf("one begins beside one that is %q", state)
		}
	}
}

func TestEveryBackupEnds(t *testing.T) {
	f := backedUp(t)
	const unschedulable = `{conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]}`
	job := &batchv1.Job{}
	ended := &batchv1.Job{Status: batchv1.JobStatus{Conditions: []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: "True"}}}}
	doomed := &batchv1.Job{Status: batchv1.JobStatus{Conditions: []batchv1.JobCondition{{Type: batchv1.JobFailureTarget, Status: "True"}}}}
	for name, tc := range map[string]struct {
		job     ObservedJob
		after   time.Duration
		state   v1alpha1.BackupState
		message string
	}{
		"succeeded":          {f.jobWith(job, f.answering(protocol.Result{})), 0, v1alpha1.BackupSucceeded, "server was started"},
		"failed":             {f.jobWith(job, f.answering(protocol.Result{Failure: "no space"})), 0, v1alpha1.BackupFailed, "no space"},
		"exit with no word":  {f.jobWith(job, "{containerStatuses: [{name: mysql, state: {terminated: {exitCode: 137}}}]}"), 0, v1alpha1.BackupFailed, "137"},
		"running":            {f.jobWith(job, "{containerStatuses: [{name: mysql, state: {running: {}}}]}"), time.Hour, v1alpha1.BackupRunning, ""},
		"Job deleted":        {ObservedJob{}, 0, v1alpha1.BackupFailed, "deleted"},
		"pod deleted":        {ObservedJob{Job: ended}, 0, v1alpha1.BackupFailed, "no answer"},
		"node lost":          {f.jobWith(doomed, "{containerStatuses: [{name: mysql, state: {running: {}}}]}"), 0, v1alpha1.BackupFailed, "node is lost"},
		"node restarted":     {f.jobWith(job, f.stranded()), 0, v1alpha1.BackupFailed, "node restarts"},
		"no sandbox yet":     {f.jobWith(job, strings.Replace(f.stranded(), `"True"`, `"False"`, 1)), time.Minute, v1alpha1.BackupStarting, "to start"},
		"unschedulable":      {f.jobWith(job, unschedulable), time.Minute, v1alpha1.BackupStarting, "no room"},
		"long unschedulable": {f.jobWith(job, unschedulable), 5 * time.Minute, v1alpha1.BackupFailed, "no room"},
		"never started":      {ObservedJob{Job: job}, 30 * time.Minute, v1alpha1.BackupFailed, "did not start"},
	} {
		t.Run(name, func(t *testing.T) {
			f := backedUp(t)
			backup := f.addBackup("asked", v1alpha1.BackupStarting)
			f.pass(tc.after)
			step := f.backup(backup, tc.job).NextStep()
			if expectState(t, step, tc.state, tc.message); tc.state == v1alpha1.BackupStarting && step.Deadline.IsZero() {
				t.Error("nothing brings it back")
			}
		})
	}
}

func TestTheObjectsFollowWhatWasPruned(t *testing.T) {
	f := backedUp(t)
	f.addBackup("0-labelled-later", v1alpha1.BackupSucceeded).Labels = map[string]string{v1alpha1.AutomaticLabel: "schedule"}
	f.addBackup("1-pruned", v1alpha1.BackupSucceeded).Status.Automatic = true
	elsewhere := f.addBackup("2-elsewhere", v1alpha1.BackupSucceeded)
	elsewhere.Status.Automatic, elsewhere.Status.Storage = true, &v1alpha1.Storage{}
	for _, name := range []string{"3-kept", "4-damaged"} {
		f.addBackup(name, v1alpha1.BackupSucceeded).Status.Automatic = true
	}
	for _, name := range []string{"5-failed", "6-failed", "7-failed", "8-failed"} {
		f.addBackup(name, v1alpha1.BackupFailed).Status.Automatic = true
	}
	result := protocol.Result{PrunedBefore: "3-kept", Damaged: []string{"4-damaged"}}
	backup := f.backup(f.addBackup("9-new", v1alpha1.BackupRunning), f.jobWith(&batchv1.Job{}, f.answering(result)))

	aftermath := backup.Aftermath(backup.NextStep())
	var got []string
	for _, other := range slices.Concat(aftermath.Expired, aftermath.Damaged) {
		got = append(got, other.Name)
	}
	if !slices.Equal(got, []string{"5-failed", "1-pruned", "4-damaged"}) || len(aftermath.Damaged) != 1 {
		t.Errorf("these expire or are damaged: %v", got)
	}
}

func TestOnlyARunningBackupDelaysARollout(t *testing.T) {
	f := backedUp(t)
	for _, state := range []v1alpha1.BackupState{v1alpha1.BackupFailed, v1alpha1.BackupSucceeded, v1alpha1.BackupStarting} {
		f.addBackup(string(state), state)
	}
	f.outdate(2)
	f.expect("mysql:8.4.2", reasonRollingOut, "replacing db-mysql-2")

	began := f.observed.Time
	f.pass(29 * time.Minute)
	f.addBackup("long", v1alpha1.BackupRunning)
	f.expect("mysql:8.4.2", reasonRollingOut, "waiting for the backup long to end, until 2026-01-01T12:30:03Z")
	if deadline := f.cluster().Deadline(); !deadline.Equal(began.Add(30 * time.Minute)) {
		t.Errorf("it looks again at %v", deadline)
	}
	f.pass(time.Minute)
	f.expect("mysql:8.4.2", reasonRollingOut, "replacing db-mysql-2")
}

func TestAnAutomaticUpgradeNeedsAFreshBackup(t *testing.T) {
	f, offers := backedUp(t).spec(automatic), offer("mysql", "mysql", "8.4.3")
	take := func(state v1alpha1.BackupState) {
		t.Helper()
		check := f.cluster().CheckVersions(offers, nil)
		if check.Backup == nil || len(check.Patches) > 0 {
			t.Fatalf("no backup comes first: %+v", check)
		}
		backup := f.addBackup(check.Backup.Name, v1alpha1.BackupRunning)
		expectText(t, f.cluster().VersionCheckObstacle(), backup.Name)
		backup.Status.State, backup.Status.CompletionTime = state, metav1.NewTime(f.observed.Time)
	}
	if check := f.cluster().CheckVersions(offer("mysql", "mysql", "8.4.2"), nil); check.Backup != nil {
		t.Error("a backup is taken although MySQL stays")
	}
	take(v1alpha1.BackupFailed)
	expectText(t, f.checkVersions(offers, nil), "mysql stays", "which comes first, failed")

	take(v1alpha1.BackupSucceeded)
	f.pass(time.Hour)
	take(v1alpha1.BackupSucceeded)
	expectText(t, f.checkVersions(offers, nil), "mysql moves to mysql:8.4.3")
}

func TestStatusFollowsTheLeadersArchive(t *testing.T) {
	f := backedUp(t).spec("{backup: {archiveBinlogs: true}}")
	f.expectCondition(v1alpha1.ConditionBinlogsArchived, metav1.ConditionFalse, "Starting")
	for _, tc := range []struct {
		report *protocol.ArchiveReport
		status metav1.ConditionStatus
		reason string
	}{
		{&protocol.ArchiveReport{From: now, Until: now}, metav1.ConditionTrue, "Current"},
		{nil, metav1.ConditionTrue, "Current"}, // a new leader
		{&protocol.ArchiveReport{Failure: "refused"}, metav1.ConditionFalse, "StorageFailing"},
		{&protocol.ArchiveReport{Failure: "refused", DiskLow: true}, metav1.ConditionFalse, "DiskFilling"},
		{&protocol.ArchiveReport{From: now, Until: now, Gap: true}, metav1.ConditionFalse, "Gap"},
		{&protocol.ArchiveReport{From: now, Until: now, Behind: true}, metav1.ConditionFalse, "Behind"},
	} {
		f.reports[1].Archive = tc.report
		f.expectCondition(v1alpha1.ConditionBinlogsArchived, tc.status, tc.reason)
		if status := f.object.Status; !status.Backup.RestorableUntil.Time.Equal(now) || status.State != v1alpha1.StateReady {
			t.Errorf("with %+v, the cluster is %s and has %+v", tc.report, status.State, status.Backup)
		}
	}
	f.spec("{backup: {archiveBinlogs: false}}").expectCondition(v1alpha1.ConditionBinlogsArchived, "", "")
}
