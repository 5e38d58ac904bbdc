package controllers

import (
	"context"
	"time"

	"github.com/pkg/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/apierror"
	"risso.dev/mysql-operator/internal/schedule"
)

// backupJob makes a MysqlBackup at each of the schedule's times. One that cannot be taken then is skipped.
type backupJob struct{ cronJob }

func addBackupJob(mgr manager.Manager, clusters *clusterReconciler, scheduler *schedule.Scheduler) error {
	j := &backupJob{}
	j.cronJob = cronJob{clusterReconciler: clusters, name: "backupjob", scheduler: scheduler, run: j.backUpIfDue}
	return j.addTo(mgr)
}

func backupTimetable(object *v1alpha1.MysqlCluster) timetable {
	return newTimetable("spec.backup", object.Spec.Backup.Schedule, object.Spec.Backup.TimeZone, "No backup is scheduled")
}

func (j *backupJob) backUpIfDue(ctx context.Context, object *v1alpha1.MysqlCluster) (time.Duration, error) {
	times, stored := backupTimetable(object), object.Status.Backup
	if j.follow(object, times, stored.NextTime); stored.Schedule == times.description {
		if object.Spec.Paused || stored.NextTime.IsZero() || stored.NextTime.After(time.Now()) {
			return 0, nil
		}
		if err := j.backUp(ctx, object); err != nil {
			return 0, err
		}
	}
	return 0, j.patchStatus(ctx, object, func(status *v1alpha1.MysqlClusterStatus) {
		status.Backup.Schedule, status.Backup.NextTime = times.description, times.next()
	})
}

func (j *backupJob) backUp(ctx context.Context, object *v1alpha1.MysqlCluster) error {
	cluster, err := j.observeWithStorage(ctx, object)
	if err != nil {
		return err
	}
	backup, skipped := cluster.ScheduledBackup()
	if backup != nil {
		if err = j.createBackup(ctx, backup); apierror.IsRejection(err) {
			skipped = cluster.BackupSkipped(err.Error())
		}
	}
	if skipped != nil {
		return j.createEvents(ctx, skipped)
	}
	return err
}

func (r *clusterReconciler) createBackup(ctx context.Context, backup *v1alpha1.MysqlBackup) error {
	return errors.Wrapf(client.IgnoreAlreadyExists(r.client.Create(ctx, backup)), "creating the backup %s", backup.Name)
}
