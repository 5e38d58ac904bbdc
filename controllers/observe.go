package controllers

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/mysqlcluster"
)

// observe reads what the decisions need. The reader gives the objects that say whether a pod may be replaced;
// the rest always comes from the cache.
func (r *clusterReconciler) observe(ctx context.Context, object *v1alpha1.MysqlCluster, reader client.Reader) (*mysqlcluster.Cluster, error) {
	names, observed := mysqlcluster.NamesOf(object.Name), mysqlcluster.Observed{Time: time.Now()}
	var err error
	if observed.ConfigMap, err = getOwn[corev1.ConfigMap](ctx, r.client, object, names.Base()); err != nil {
		return nil, err
	}
	if observed.Lease, err = getOwn[coordinationv1.Lease](ctx, reader, object, names.Base()); err != nil {
		return nil, err
	}
	if observed.StatefulSet, err = getOwn[appsv1.StatefulSet](ctx, reader, object, names.Base()); err != nil {
		return nil, err
	}
	for ordinal := range protocol.MaxMembers {
		if observed.Pods[ordinal], err = getOwn[corev1.Pod](ctx, reader, object, names.Pod(ordinal)); err != nil {
			return nil, err
		}
		if observed.Claims[ordinal], err = getOwn[corev1.PersistentVolumeClaim](ctx, r.client, object, names.Claim(ordinal)); err != nil {
			return nil, err
		}
	}
	if observed.Cordoned, err = r.cordoned(ctx, observed.Pods[:]); err != nil {
		return nil, err
	}
	if set := observed.StatefulSet; set != nil {
		if observed.CreateFailures, err = r.createFailures(ctx, set); err != nil {
			return nil, err
		}
	}
	if observed.Check, err = r.observeOwnJob(ctx, object, names.CheckJob()); err != nil {
		return nil, err
	}
	if observed.Backups, err = r.backupsOf(ctx, object); err != nil {
		return nil, err
	}
	if observed.Restore, err = r.observeRestore(ctx, object); err != nil {
		return nil, err
	}
	if observed.Proxy, err = r.observeProxy(ctx, object); err != nil {
		return nil, err
	}
	return mysqlcluster.New(object, r.options.Defaults, observed), nil
}

func (r *clusterReconciler) observeProxy(ctx context.Context, object *v1alpha1.MysqlCluster) (mysqlcluster.ObservedProxy, error) {
	deployment, err := getOwn[appsv1.Deployment](ctx, r.client, object, mysqlcluster.NamesOf(object.Name).Proxy())
	if deployment == nil {
		return mysqlcluster.ObservedProxy{}, err
	}
	var pods corev1.PodList
	err = r.client.List(ctx, &pods, client.InNamespace(object.Namespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels))
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return mysqlcluster.ObservedProxy{Deployment: deployment, Pods: pods.Items}, errors.Wrap(err, "listing the proxies")
}

// observeWithStorage also reads the user's Secret or claim for backups. The cache holds neither.
func (r *clusterReconciler) observeWithStorage(ctx context.Context, object *v1alpha1.MysqlCluster) (*mysqlcluster.Cluster, error) {
	cluster, err := r.observe(ctx, object, r.client)
	switch storage := object.Spec.Backup.Storage; {
	case err != nil || storage == nil:
	case storage.Volume != nil:
		cluster.Observed.Storage.Claim, err = get[corev1.PersistentVolumeClaim](ctx, r.live, object.Namespace, storage.Volume.ClaimName)
	case storage.S3 != nil && storage.S3.SecretName != "":
		cluster.Observed.Storage.Secret, err = get[corev1.Secret](ctx, r.live, object.Namespace, string(storage.S3.SecretName))
	}
	return cluster, err
}

func (r *clusterReconciler) backupsOf(ctx context.Context, object *v1alpha1.MysqlCluster) ([]v1alpha1.MysqlBackup, error) {
	var backups v1alpha1.MysqlBackupList
	err := r.client.List(ctx, &backups, client.InNamespace(object.Namespace), client.MatchingFields{clusterIndex: object.Name})
	slices.SortFunc(backups.Items, func(a, b v1alpha1.MysqlBackup) int { return strings.Compare(a.Name, b.Name) })
	return backups.Items, errors.Wrap(err, "listing the backups")
}

// liveBackupsOf is for what cannot be done on the cache's word.
func (r *clusterReconciler) liveBackupsOf(ctx context.Context, object *v1alpha1.MysqlCluster) ([]v1alpha1.MysqlBackup, error) {
	var backups v1alpha1.MysqlBackupList
	err := r.live.List(ctx, &backups, client.InNamespace(object.Namespace))
	return slices.DeleteFunc(backups.Items, func(backup v1alpha1.MysqlBackup) bool { return backup.Spec.ClusterName != object.Name }),
		errors.Wrap(err, "listing the backups")
}

func (r *clusterReconciler) observeRestore(ctx context.Context, object *v1alpha1.MysqlCluster) (restore mysqlcluster.ObservedRestore, err error) {
	names := mysqlcluster.NamesOf(object.Name)
	if restore.Plan, err = r.observeOwnJob(ctx, object, names.PlanJob()); err != nil {
		return restore, err
	}
	if restore.Fill, err = r.observeOwnJob(ctx, object, names.RestoreJob()); err != nil {
		return restore, err
	}
	if source := object.Spec.RestoreFrom; source != nil && source.BackupName != "" {
		restore.Backup, err = get[v1alpha1.MysqlBackup](ctx, r.client, object.Namespace, source.BackupName)
	}
	return restore, err
}

func (r *clusterReconciler) observeOwnJob(ctx context.Context, object *v1alpha1.MysqlCluster, name string) (mysqlcluster.ObservedJob, error) {
	job, err := getOwn[batchv1.Job](ctx, r.client, object, name)
	if err != nil {
		return mysqlcluster.ObservedJob{}, err
	}
	return r.observeJob(ctx, job)
}

func (r *clusterReconciler) observeJob(ctx context.Context, job *batchv1.Job) (observed mysqlcluster.ObservedJob, err error) {
	if observed.Job = job; job == nil {
		return observed, nil
	}
	var pods corev1.PodList
	if err := r.client.List(ctx, &pods, client.MatchingFields{jobIndex: string(job.UID)}); err != nil {
		return observed, errors.Wrap(err, "listing the Job's pods")
	}
	for i, pod := range pods.Items {
		if observed.Pod == nil || observed.Pod.CreationTimestamp.Before(&pod.CreationTimestamp) {
			observed.Pod = &pods.Items[i]
		}
	}
	observed.CreateFailures, err = r.createFailures(ctx, job)
	return observed, err
}

func (r *clusterReconciler) createFailures(ctx context.Context, owner client.Object) ([]corev1.Event, error) {
	var failures corev1.EventList
	err := r.client.List(ctx, &failures, client.MatchingFields{subjectIndex: string(owner.GetUID())})
	// The cache has no order, and a message that came from any of them would keep changing.
	slices.SortFunc(failures.Items, func(a, b corev1.Event) int { return strings.Compare(a.Name, b.Name) })
	return failures.Items, errors.Wrapf(err, "listing the Events of %s", owner.GetName())
}

func (r *clusterReconciler) cordoned(ctx context.Context, pods []*corev1.Pod) ([]string, error) {
	var cordoned []string
	for _, pod := range pods {
		if !r.options.WatchNodes || pod == nil || pod.Spec.NodeName == "" {
			continue
		}
		var node corev1.Node
		if err := r.client.Get(ctx, client.ObjectKey{Name: pod.Spec.NodeName}, &node); client.IgnoreNotFound(err) != nil {
			return nil, errors.Wrapf(err, "reading the node %s", pod.Spec.NodeName)
		}
		if node.Spec.Unschedulable {
			cordoned = append(cordoned, pod.Name)
		}
	}
	return cordoned, nil
}

// objectPointer is a *T that is a Kubernetes object.
type objectPointer[T any] interface {
	*T
	client.Object
}

// get returns the object of this name, or nil if there is none.
func get[T any, P objectPointer[T]](ctx context.Context, reader client.Reader, namespace, name string) (P, error) {
	object := P(new(T))
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		return nil, errors.Wrapf(client.IgnoreNotFound(err), "reading %s", name)
	}
	return object, nil
}

// getOwn also returns nil if the object is not the cluster's.
func getOwn[T any, P objectPointer[T]](ctx context.Context, reader client.Reader, cluster *v1alpha1.MysqlCluster, name string) (P, error) {
	object, err := get[T, P](ctx, reader, cluster.Namespace, name)
	if object == nil || !mysqlcluster.Owns(cluster, object) {
		return nil, err
	}
	return object, nil
}
