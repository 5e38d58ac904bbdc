package mysqlcluster

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/backups"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/protocol"
)

// ScheduledBackup returns the backup that is due, or else the Event that says why it is skipped. It returns neither if
// that backup exists.
func (c *Cluster) ScheduledBackup() (*v1alpha1.MysqlBackup, *corev1.Event) {
	return c.plan().Backups.Scheduled()
}

// BackupSkipped returns the Event for a scheduled backup that is due and is not taken.
func (c *Cluster) BackupSkipped(why string) *corev1.Event { return c.plan().Backups.Skipped(why) }

// ArchiveCredentials returns the data of the storage's Secret, for the agents. It returns false while that Secret
// cannot be used, so that the agents keep the credentials that they have.
func (c *Cluster) ArchiveCredentials() (map[string][]byte, bool) {
	return c.plan().Backups.ArchiveCredentials()
}

// FailingBackup returns the newest of a cluster's finished backups if that one failed, and otherwise nil.
func FailingBackup(all []v1alpha1.MysqlBackup) *v1alpha1.MysqlBackup {
	return backups.NewestIfFailed(all)
}

// Backup is a MysqlBackup with what was observed of it.
type Backup struct {
	*v1alpha1.MysqlBackup
	Time time.Time
	// Cluster is nil if the cluster does not exist, or is being deleted.
	Cluster *Cluster
	// Job takes the backup, and Purge removes its data.
	Job, Purge ObservedJob
}

func (b Backup) input() backups.Backup {
	backup := backups.Backup{MysqlBackup: b.MysqlBackup, Time: b.Time, Job: observed.Job(b.Job), Purge: observed.Job(b.Purge)}
	if b.Cluster != nil {
		backup.Cluster = b.Cluster.plan().Backups
	}
	return backup
}

// BackupStep is what to do about a backup now.
type BackupStep struct {
	// Create is a Job to create before Status is stored.
	Create *batchv1.Job
	Status v1alpha1.MysqlBackupStatus
	// Deadline is when to look again although nothing has changed, or zero.
	Deadline time.Time

	result protocol.Result
}

// NextStep moves a backup on. One that has finished stays as it is.
func (b Backup) NextStep() BackupStep {
	step := b.input().NextStep()
	return BackupStep{Create: step.Create, Status: step.Status, Deadline: step.Deadline, result: step.Result}
}

// Fail ends a backup as Failed.
func (b Backup) Fail(status *v1alpha1.MysqlBackupStatus, why string) { b.input().Fail(status, why) }

// Aftermath is what the end of a backup means for the cluster's other MysqlBackups.
type Aftermath struct {
	// Expired are the objects to delete, and Damaged are those whose stored data the Job found to be damaged.
	Expired, Damaged []v1alpha1.MysqlBackup
	Event            *corev1.Event
}

// Aftermath returns what to do before a step's status is stored.
func (b Backup) Aftermath(step BackupStep) Aftermath {
	return Aftermath(b.input().Cleanup(backups.Step{Status: step.Status, Result: step.result}))
}

// PurgeStep is what to do about a backup that is being deleted.
type PurgeStep struct {
	// Done lets the object go. Until then, Message says why it stays.
	Done     bool
	Message  string
	Job      JobPlan
	Deadline time.Time
}

// NextPurgeStep removes a deleted backup's data, if its deletionPolicy asks for that.
func (b Backup) NextPurgeStep() PurgeStep {
	step := b.input().NextPurgeStep()
	return PurgeStep{Done: step.Done, Message: step.Message, Job: JobPlan(step.Job), Deadline: step.Deadline}
}
