package controllers

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"risso.dev/mysql-operator/api/v1alpha1"
)

// holdForPurge adds or removes the finalizer. A backup that is to be retained has none, and goes without the operator.
func (r *clusterReconciler) holdForPurge(ctx context.Context, object *v1alpha1.MysqlBackup, hold bool) error {
	return r.setFinalizer(ctx, object, v1alpha1.PurgeFinalizer, hold)
}

// purge removes the data of a backup that is being deleted. That cannot be undone, so it is not done from the cache alone.
func (r backupReconciler) purge(ctx context.Context, cached *v1alpha1.MysqlBackup) (time.Time, error) {
	object, err := get[v1alpha1.MysqlBackup](ctx, r.live, cached.Namespace, cached.Name)
	if object == nil || object.UID != cached.UID || !controllerutil.ContainsFinalizer(object, v1alpha1.PurgeFinalizer) {
		return time.Time{}, err
	}
	backup, err := r.observeBackup(ctx, object, r.live)
	if err == nil {
		err = r.deleteJob(ctx, backup.Job.Job)
	}
	if err != nil {
		return time.Time{}, err
	}
	step := backup.NextPurgeStep()
	if step.Job.Create != nil {
		// The cluster owns this Job. If the backup did, deleting the backup in the foreground would remove the Job at once.
		err = r.createJob(ctx, backup.Cluster.Owner(), step.Job.Create)
		if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			step.Done = true
		} else if err != nil {
			step.Message = err.Error()
		}
	}
	if step.Done || step.Job.Delete {
		err = r.deleteJob(ctx, backup.Purge.Job)
	}
	if step.Done && err == nil {
		return time.Time{}, r.holdForPurge(ctx, object, false)
	}
	status := object.Status
	status.Message = step.Message
	return step.Deadline, cmp.Or(err, client.IgnoreNotFound(r.storeStatus(ctx, object, status)))
}
