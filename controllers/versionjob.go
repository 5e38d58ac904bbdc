package controllers

import (
	"context"
	"fmt"
	"time"

	"github.com/pkg/errors"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/apierror"
	"risso.dev/mysql-operator/internal/schedule"
	"risso.dev/mysql-operator/internal/versionservice"
	"risso.dev/mysql-operator/mysqlcluster"
)

// checkRetry is how often a check looks again at what no watch shows: a free slot, or a service that a new cluster needs.
const checkRetry = 10 * time.Second

// versionJob asks the version service, and patches the images. A check that finds the cluster busy runs once later.
type versionJob struct {
	cronJob

	service *versionservice.Client
	slots   *upgradeSlots
}

func addVersionJob(ctx context.Context, mgr manager.Manager, clusters *clusterReconciler, scheduler *schedule.Scheduler) error {
	slots, err := newUpgradeSlots(ctx, mgr, clusters.options.MaxConcurrentUpgrades)
	if err != nil {
		return err
	}
	j := &versionJob{service: versionservice.NewClient(), slots: slots}
	j.cronJob = cronJob{clusterReconciler: clusters, name: "versionjob", scheduler: scheduler, run: j.checkIfDue}
	return j.addTo(mgr)
}

func versionTimetable(object *v1alpha1.MysqlCluster) timetable {
	options := object.Spec.UpgradeOptions
	return newTimetable("spec.upgradeOptions", ptr.Deref(options.Schedule, ""), options.TimeZone, "The version job does not run")
}

func (j *versionJob) checkIfDue(ctx context.Context, object *v1alpha1.MysqlCluster) (time.Duration, error) {
	cluster, err := j.observe(ctx, object, j.client)
	if err != nil {
		return 0, err
	}
	var times timetable
	if cluster.HasVersionJob() {
		times = versionTimetable(object)
	}
	scheduleNext := func(status *v1alpha1.MysqlClusterStatus) {
		status.Upgrade.Schedule, status.Upgrade.NextCheckTime = times.description, times.next()
	}
	stored := cluster.Status.Upgrade
	if j.follow(object, times, stored.NextCheckTime); stored.Schedule != times.description {
		return 0, j.patchStatus(ctx, object, scheduleNext)
	}

	if cluster.AwaitsImage() && !cluster.Spec.Paused {
		if rest := time.Until(stored.LastCheckTime.Add(checkRetry)); rest > 0 {
			return rest, nil
		}
		return 0, j.check(ctx, cluster, scheduleNext)
	}
	if !cluster.VersionCheckDue() || mysqlcluster.Upgrading(cluster.MysqlCluster) {
		return 0, nil
	}
	if obstacle := cluster.VersionCheckObstacle(); obstacle != "" {
		return 0, j.noteWait(ctx, cluster, obstacle)
	}
	// Looking first spares the service a request from each waiting cluster at each retry.
	err = j.slots.check(ctx, client.ObjectKeyFromObject(object))
	if err == nil {
		err = j.check(ctx, cluster, scheduleNext)
	}
	if errors.Is(err, errNoSlot) {
		return checkRetry, j.noteWait(ctx, cluster, fmt.Sprintf("fewer than %d other clusters are upgrading", j.options.MaxConcurrentUpgrades))
	}
	return 0, err
}

func (j *versionJob) noteWait(ctx context.Context, cluster *mysqlcluster.Cluster, until string) error {
	return j.patchStatus(ctx, cluster.MysqlCluster, func(status *v1alpha1.MysqlClusterStatus) {
		status.Upgrade.Message = "a check is due, and runs once " + until
	})
}

// check patches the spec and then the status. If it is cut off between them, the edit is rolled out like a person's.
func (j *versionJob) check(ctx context.Context, cluster *mysqlcluster.Cluster, scheduleNext func(*v1alpha1.MysqlClusterStatus)) error {
	// The cache may not yet show the last check.
	current := &v1alpha1.MysqlCluster{}
	if err := j.live.Get(ctx, client.ObjectKeyFromObject(cluster), current); err != nil || current.ResourceVersion != cluster.ResourceVersion {
		return errors.Wrap(err, "reading the cluster")
	}
	endpoint, components := cluster.VersionService()
	check := cluster.CheckVersions(j.service.Offers(ctx, endpoint, components))
	switch err := j.carryOut(ctx, cluster, check); {
	case apierror.IsRejection(err):
		check = check.Refused(err)
	case err != nil || check.Backup != nil:
		return err
	}
	record := func(status *v1alpha1.MysqlClusterStatus) {
		check.Record(status)
		scheduleNext(status)
	}
	announced := cluster.Status.DeepCopy()
	record(announced)
	if err := j.createEvents(ctx, cluster.Events(*announced)...); err != nil {
		log.FromContext(ctx).Error(err, "Cannot announce a version check")
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		current := &v1alpha1.MysqlCluster{}
		if err := j.live.Get(ctx, client.ObjectKeyFromObject(cluster), current); err != nil || current.UID != cluster.UID {
			return errors.Wrap(err, "reading the cluster")
		}
		return j.patchStatus(ctx, current, record)
	})
}

func (j *versionJob) carryOut(ctx context.Context, cluster *mysqlcluster.Cluster, check mysqlcluster.VersionCheck) error {
	if check.Backup != nil {
		return j.createBackup(ctx, check.Backup)
	}
	if len(check.Patches) == 0 {
		return nil
	}
	if !cluster.AwaitsImage() {
		if err := j.slots.take(ctx, client.ObjectKeyFromObject(cluster)); err != nil {
			return err
		}
	}
	log.FromContext(ctx).Info("Upgrading", "images", check.Patches)
	return j.patchImages(ctx, cluster.MysqlCluster, check.Patches)
}
