package render

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"risso.dev/mysql-operator/internal/location"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/protocol"
)

// restoreTimeout is longer than any restore should take.
const restoreTimeout = 7 * 24 * time.Hour

// RestorePlanJob returns the Job that finds the backup to restore under a path. It holds the archive's whole listing
// in memory, so it gets a member's resources, which no member uses yet.
func RestorePlanJob(cluster *observed.Cluster, storage location.Location, sourcePath string) *batchv1.Job {
	work := jobWork{component: "restore-plan", image: jobAgentImage(cluster), resources: cluster.Spec.MysqlOpts.Resources}
	task := protocol.Task{Path: sourcePath, Plan: &protocol.PlanTask{Until: cluster.Spec.RestoreFrom.Until}}
	return newJob(cluster, storagePod(cluster, work, storage, task), ShortJobTimeout)
}

// RestoreJob returns the Job that restores a backup onto the first member's PVC. It gets a member's resources, because
// it runs mysqld with a member's my.cnf, and because the volume may be bound to the node that the Job is placed on.
func RestoreJob(cluster *observed.Cluster, storage location.Location, backupPath, image string, task protocol.RestoreTask) *batchv1.Job {
	work := jobWork{component: "restore", image: image, resources: cluster.Spec.MysqlOpts.Resources}
	pod := storagePod(cluster, work, storage, protocol.Task{Path: backupPath, Restore: &task})
	pod.Spec.AutomountServiceAccountToken = new(true) // to report its progress on the Lease
	mountPVC(&pod.Spec, names.DataVolume, protocol.VolumeDir, cluster.Names().PVC(0))
	// With the UID in the pod, the Job's result does not count for another PVC that has taken the name since.
	if pvc := cluster.PVCs[0]; pvc != nil {
		pod.Annotations[names.KeyPrefix+"claim"] = string(pvc.UID)
	}
	return newJob(cluster, pod, restoreTimeout)
}
