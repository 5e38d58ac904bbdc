package mysqlcluster

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
)

// longestBackupWait is how long a rollout may wait for backups, counted from its own beginning, so that one backup
// after another cannot hold it for ever.
const longestBackupWait = 30 * time.Minute

func (c *Cluster) runningBackup() (string, bool) {
	for _, backup := range c.Observed.Backups {
		if backup.Status.State == v1alpha1.BackupRunning && backup.DeletionTimestamp == nil {
			return backup.Name, true
		}
	}
	return "", false
}

// backupWaitEnd returns when a rollout stops waiting for the backup that runs, or zero if none does.
func (c *Cluster) backupWaitEnd() time.Time {
	if _, runs := c.runningBackup(); !runs {
		return time.Time{}
	}
	if ready := c.storedCondition(v1alpha1.ConditionReady); ready.Status == metav1.ConditionFalse {
		return ready.LastTransitionTime.Add(longestBackupWait)
	}
	return c.Observed.Time.Add(longestBackupWait)
}

// awaitedBackup says which backup a rollout waits for, if any.
func (c *Cluster) awaitedBackup() string {
	name, runs := c.runningBackup()
	if end := c.backupWaitEnd(); runs && !c.reached(end) {
		return fmt.Sprintf("the backup %s to end, until %s at most", name, end.UTC().Format(time.RFC3339))
	}
	return ""
}
