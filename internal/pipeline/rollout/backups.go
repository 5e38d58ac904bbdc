package rollout

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/observed"
)

// maxBackupWait is how long a rollout waits for backups, which would fail if their donor restarted. It is counted from
// the rollout's beginning, so that one backup after another cannot hold it up for ever.
const maxBackupWait = 30 * time.Minute

// runningBackup names a backup that is running, and says when a rollout stops waiting for it. Both are zero if none is.
func runningBackup(cluster *observed.Cluster) (name string, waitEnd time.Time) {
	began := cluster.Time
	if ready := cluster.Condition(v1alpha1.ConditionReady); ready.Status == metav1.ConditionFalse {
		began = ready.LastTransitionTime.Time
	}
	// A read replica may have kept the cluster from being ready since long before.
	if start := cluster.Status.Rollout.StartTime.Time; len(cluster.Pools) > 0 && start.After(began) {
		began = start
	}
	for _, backup := range cluster.Backups {
		if backup.Status.State == v1alpha1.BackupRunning && backup.DeletionTimestamp == nil {
			return backup.Name, began.Add(maxBackupWait)
		}
	}
	return "", time.Time{}
}
