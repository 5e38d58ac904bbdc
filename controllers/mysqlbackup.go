package controllers

import (
	"context"
	"time"

	"github.com/pkg/errors"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/apierror"
	"risso.dev/mysql-operator/mysqlcluster"
)

// backupReconciler runs a MysqlBackup's Job, and records what comes of it.
type backupReconciler struct{ *clusterReconciler }

// Reconcile implements reconcile.Reconciler.
func (r backupReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	object, err := get[v1alpha1.MysqlBackup](ctx, r.client, request.Namespace, request.Name)
	if object == nil {
		return reconcile.Result{}, err
	}
	var deadline time.Time
	if object.DeletionTimestamp != nil {
		deadline, err = r.purge(ctx, object)
	} else if err = r.holdForPurge(ctx, object, object.Spec.DeletionPolicy == v1alpha1.Delete); err == nil {
		deadline, err = r.advance(ctx, object)
	}
	if deadline.IsZero() {
		return resultOf(0, err)
	}
	return resultOf(max(time.Until(deadline), time.Second), err)
}

func (r backupReconciler) advance(ctx context.Context, object *v1alpha1.MysqlBackup) (time.Time, error) {
	backup, err := r.observeBackup(ctx, object, r.client)
	if err != nil {
		return time.Time{}, err
	}
	step := backup.NextStep()
	// The cache may not yet show this backup's Job, or that it or another has begun.
	if step.Create != nil || !object.Status.Finished() && step.Status.Finished() {
		current, err := get[v1alpha1.MysqlBackup](ctx, r.live, object.Namespace, object.Name)
		if current == nil || current.ResourceVersion != object.ResourceVersion {
			return time.Time{}, err
		}
		if backup, err = r.observeBackup(ctx, object, r.live); err != nil {
			return time.Time{}, err
		}
		step = backup.NextStep()
	}
	if step.Create != nil {
		if err := r.createJob(ctx, object, step.Create); apierror.IsRejection(err) {
			backup.Fail(&step.Status, err.Error())
		} else if err != nil {
			return time.Time{}, err
		}
	}
	if err := r.tidy(ctx, backup.Aftermath(step)); err != nil {
		return time.Time{}, err
	}
	if err := r.storeStatus(ctx, object, step.Status); err != nil || !step.Status.Finished() {
		return step.Deadline, err
	}
	// Its pod holds the scratch volume.
	return time.Time{}, r.deleteJob(ctx, backup.Job.Job)
}

// observeBackup takes from the reader what decides whether a Job is made or given up, and the rest from the cache.
func (r backupReconciler) observeBackup(ctx context.Context, object *v1alpha1.MysqlBackup, reader client.Reader) (mysqlcluster.Backup, error) {
	backup := mysqlcluster.Backup{MysqlBackup: object, Time: time.Now()}
	for name, observed := range map[string]*mysqlcluster.ObservedJob{
		mysqlcluster.BackupJobName(object): &backup.Job, mysqlcluster.PurgeJobName(object): &backup.Purge,
	} {
		job, err := get[batchv1.Job](ctx, reader, object.Namespace, name)
		if err == nil {
			*observed, err = r.observeJob(ctx, job)
		}
		if err != nil {
			return backup, err
		}
	}
	if object.Status.Finished() && object.DeletionTimestamp == nil {
		return backup, nil
	}
	cluster, err := get[v1alpha1.MysqlCluster](ctx, reader, object.Namespace, object.Spec.ClusterName)
	if cluster == nil || cluster.DeletionTimestamp != nil {
		return backup, err
	}
	if backup.Cluster, err = r.observeWithStorage(ctx, cluster); err == nil && reader == r.live {
		backup.Cluster.Observed.Backups, err = r.liveBackupsOf(ctx, cluster)
	}
	return backup, err
}

func (r backupReconciler) tidy(ctx context.Context, aftermath mysqlcluster.Aftermath) error {
	for i := range aftermath.Expired {
		if err := r.delete(ctx, &aftermath.Expired[i]); err != nil {
			return err
		}
	}
	for i := range aftermath.Damaged {
		damaged := mysqlcluster.Backup{MysqlBackup: &aftermath.Damaged[i], Time: time.Now()}
		status := damaged.Status.DeepCopy()
		damaged.Fail(status, "its stored data was found to be damaged, so it cannot be restored and does not count for retention")
		if err := client.IgnoreNotFound(r.storeStatus(ctx, damaged.MysqlBackup, *status)); err != nil {
			return err
		}
	}
	if aftermath.Event == nil {
		return nil
	}
	_ = r.createEvents(ctx, aftermath.Event) // a quota on Events must not keep a backup from ending
	return nil
}

func (r backupReconciler) storeStatus(ctx context.Context, object *v1alpha1.MysqlBackup, status v1alpha1.MysqlBackupStatus) error {
	if equality.Semantic.DeepEqual(object.Status, status) {
		return nil
	}
	next := object.DeepCopy()
	next.Status = status
	return errors.Wrapf(r.client.Status().Patch(ctx, next, lockedPatch(object)), "patching the status of %s", object.Name)
}

func (r backupReconciler) createJob(ctx context.Context, owner client.Object, job *batchv1.Job) error {
	err := controllerutil.SetControllerReference(owner, job, r.client.Scheme())
	if err == nil {
		err = client.IgnoreAlreadyExists(r.client.Create(ctx, job))
	}
	return errors.Wrapf(err, "creating the Job %s", job.Name)
}

// deleteJob leaves it there until its pod has gone.
func (r backupReconciler) deleteJob(ctx context.Context, job *batchv1.Job) error {
	if job == nil || job.DeletionTimestamp != nil {
		return nil
	}
	return r.delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationForeground))
}
