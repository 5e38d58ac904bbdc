package mysqlcluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// readyPatience is how long a backup waits for ReadyForBackup.
	readyPatience = 2 * time.Minute
	// startPatience is how long its Job may be unable to start, which is time enough for a node to be added.
	startPatience = 5 * time.Minute
)

// Backup is a MysqlBackup with what was observed of it.
type Backup struct {
	*v1alpha1.MysqlBackup

	Time time.Time
	// Cluster is nil if there is none, or it is being deleted.
	Cluster *Cluster
	// Job takes the backup, and Purge removes its data.
	Job, Purge ObservedJob
}

// BackupStep is what is to become of a backup now.
type BackupStep struct {
	// Create is a Job to make before the status is stored.
	Create *batchv1.Job
	Status v1alpha1.MysqlBackupStatus
	// Deadline is when to look again although nothing has changed, or zero.
	Deadline time.Time

	result protocol.Result
}

// NextStep moves a backup on. One that has finished stays as it is.
func (b Backup) NextStep() BackupStep {
	step := BackupStep{Status: *b.Status.DeepCopy()}
	switch {
	case b.Status.Finished():
		b.conclude(&step.Status, b.Status.State, b.Status.Message)
	case b.Status.Path == "":
		b.begin(&step)
	case b.Job.Job == nil || b.Job.Job.DeletionTimestamp != nil:
		b.Fail(&step.Status, "its Job was deleted")
	case b.Cluster == nil:
		b.Fail(&step.Status, "its cluster was deleted")
	default:
		b.follow(&step)
	}
	return step
}

func (b Backup) begin(step *BackupStep) {
	if why, since := b.obstacle(); why != "" {
		if step.Deadline = since.Add(readyPatience); step.Deadline.After(b.Time) {
			b.conclude(&step.Status, v1alpha1.BackupStarting, "waiting for ReadyForBackup: "+why)
		} else {
			b.Fail(&step.Status, "it waited two minutes for ReadyForBackup: "+why)
		}
		return
	}
	if other, ok := b.ahead(); ok {
		b.conclude(&step.Status, v1alpha1.BackupStarting, "waiting for the backup "+other+" to end")
		return
	}
	step.Create = b.Cluster.backupJob(b.MysqlBackup)
	step.Status.Storage, step.Status.Path = b.Cluster.Spec.Backup.Storage, b.Cluster.backupPath(b.MysqlBackup)
	step.Status.StartTime, step.Status.Automatic = metav1.NewTime(b.Time), isAutomatic(b.MysqlBackup)
	b.conclude(&step.Status, v1alpha1.BackupStarting, "waiting for the Job "+step.Create.Name+" to start")
}

// obstacle says why the cluster cannot be backed up, if it cannot, and since when this backup has waited for that.
func (b Backup) obstacle() (why string, since time.Time) {
	if b.Cluster == nil {
		return "there is no cluster " + b.Spec.ClusterName + " in this namespace", b.CreationTimestamp.Time
	}
	f := b.Cluster.backupFault()
	if f == nil {
		return "", time.Time{}
	}
	// A backup may have waited long for another, which does not count.
	since = b.Time
	if stored := b.Cluster.storedCondition(v1alpha1.ConditionReadyForBackup); stored.Status != metav1.ConditionTrue {
		since = slices.MaxFunc([]time.Time{b.CreationTimestamp.Time, stored.LastTransitionTime.Time}, time.Time.Compare)
	}
	return f.message, since
}

// ahead returns a backup of the same cluster that has begun, or has waited longer.
func (b Backup) ahead() (string, bool) {
	for _, other := range b.Cluster.Observed.Backups {
		if other.UID != b.UID && !other.Status.Finished() && other.DeletionTimestamp == nil &&
			(other.Status.Path != "" || byAge(other, *b.MysqlBackup) < 0) {
			return other.Name, true
		}
	}
	return "", false
}

func byAge(a, b v1alpha1.MysqlBackup) int {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
}

func (b Backup) follow(step *BackupStep) {
	status, job := &step.Status, "the Job "+b.Job.Job.Name
	result, answered := answerOf[protocol.Result](b.Job)
	verdict, ended := b.Job.verdict()
	switch t := b.Cluster.jobTrouble(b.Job); {
	case answered && result.Failure != "":
		b.Fail(status, result.Failure)
	case answered:
		step.result = result
		status.SizeBytes, status.GTIDSet, status.MysqlVersion, status.Image = result.Size, result.GTIDs, result.Version, result.Image
		b.conclude(status, v1alpha1.BackupSucceeded, strings.TrimSuffix("a server was started on the copy, and it is stored; "+result.Warning, "; "))
	case t != nil && t.reason == reasonJobFailed:
		b.Fail(status, job+": "+t.message)
	// The Job's last status can arrive before its pod's.
	case ended && b.Job.Pod != nil && b.Job.retryAt().After(b.Time):
		step.Deadline = b.Job.retryAt()
	case ended:
		b.Fail(status, fmt.Sprintf("%s ended with no answer, as when its pod is deleted or its node is lost (%s)", job, cmp.Or(verdict.Reason, string(verdict.Type))))
	case b.Job.running() || status.State == v1alpha1.BackupRunning:
		b.conclude(status, v1alpha1.BackupRunning, job+" is copying a member")
	default:
		b.awaitStart(step, job, t)
	}
}

func (b Backup) awaitStart(step *BackupStep, job string, t *trouble) {
	limit, why := shortJobLimit, ""
	if t != nil {
		limit, why = startPatience, ": "+t.message
	}
	if step.Deadline = step.Status.StartTime.Add(limit); step.Deadline.After(b.Time) {
		b.conclude(&step.Status, v1alpha1.BackupStarting, "waiting for "+job+" to start"+why)
	} else {
		b.Fail(&step.Status, fmt.Sprintf("%s did not start in %.0f minutes%s", job, limit.Minutes(), why))
	}
}

// Fail ends a backup.
func (b Backup) Fail(status *v1alpha1.MysqlBackupStatus, why string) {
	b.conclude(status, v1alpha1.BackupFailed, why)
}

func (b Backup) conclude(status *v1alpha1.MysqlBackupStatus, state v1alpha1.BackupState, message string) {
	status.ObservedGeneration, status.State, status.Message = b.Generation, state, clip.Plain(message, 2*maxMessageBytes)
	if status.Finished() && status.CompletionTime.IsZero() {
		status.CompletionTime = metav1.NewTime(b.Time)
	}
	set := conditionSetter(&status.Conditions, b.Generation, b.Time)
	set(v1alpha1.ConditionReady, state == v1alpha1.BackupSucceeded, string(state), message)
	set(v1alpha1.ConditionReconciling, !status.Finished(), string(state), "")
	if state != v1alpha1.BackupFailed {
		message = ""
	}
	set(v1alpha1.ConditionStalled, state == v1alpha1.BackupFailed, string(state), message)
}

// FailingBackup returns the newest of a cluster's backups that have ended, if that one failed.
func FailingBackup(backups []v1alpha1.MysqlBackup) *v1alpha1.MysqlBackup {
	ended := slices.DeleteFunc(slices.Clone(backups), func(backup v1alpha1.MysqlBackup) bool { return !backup.Status.Finished() })
	if len(ended) == 0 {
		return nil
	}
	if newest := slices.MaxFunc(ended, byAge); newest.Status.State == v1alpha1.BackupFailed {
		return &newest
	}
	return nil
}
