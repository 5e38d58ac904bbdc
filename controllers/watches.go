package controllers

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
)

// The cache's indexes: clusters and users by the objects that they name; backups, users and databases by cluster; pods by
// node and by their Job's UID; Events by their object's UID; and a backup's Jobs and pods that have no owner, by that backup.
const (
	namedIndex   = "named"
	clusterIndex = "cluster"
	nodeIndex    = "node"
	jobIndex     = "job"
	subjectIndex = "subject"
	strayIndex   = "stray"
)

// watch says which changes trigger a cluster's reconcile.
func (r *clusterReconciler) watch(ctx context.Context, mgr manager.Manager, metadata cache.Cache) (*builder.Builder, error) {
	if err := addIndexes(ctx, mgr.GetFieldIndexer()); err != nil {
		return nil, err
	}
	watches := builder.ControllerManagedBy(mgr).For(&v1alpha1.MysqlCluster{})
	// By label and not by owner, because pods and PVCs have another owner, and an owner can be taken off.
	for _, kind := range []client.Object{
		&corev1.ConfigMap{}, &corev1.Secret{}, &corev1.ServiceAccount{}, &rbacv1.Role{}, &rbacv1.RoleBinding{}, &networkingv1.NetworkPolicy{},
		&appsv1.StatefulSet{}, &appsv1.Deployment{}, &batchv1.Job{}, &policyv1.PodDisruptionBudget{}, &corev1.Pod{}, &corev1.PersistentVolumeClaim{},
	} {
		watches.Watches(kind, handler.EnqueueRequestsFromMapFunc(labelledCluster))
	}
	for _, kind := range []client.Object{&coordinationv1.Lease{}, &corev1.Service{}} {
		watches.Watches(kind, ownerAfter(leaderChangeTime))
	}
	watches.Watches(&corev1.Event{}, handler.EnqueueRequestsFromMapFunc(clusterOfEvent))
	watches.Watches(&corev1.LimitRange{}, handler.EnqueueRequestsFromMapFunc(r.clustersBeside))
	if r.options.WatchNodes {
		watches.Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(r.clustersOnNode),
			builder.WithPredicates(predicate.Funcs{UpdateFunc: cordonChanged}))
	}

	watches.Watches(&v1alpha1.MysqlBackup{}, handler.EnqueueRequestsFromMapFunc(clusterNamedInSpec))
	watches.Watches(&v1alpha1.MysqlBackup{}, r.clustersNaming(backupKind))

	for _, kind := range []string{secretKind, pvcKind} {
		var object client.Object = &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
		watches.WatchesRawSource(source.Kind(metadata, object, r.clustersNaming(kind)))
	}
	return watches, nil
}

// leaderChangeTime outlasts a change of leader. Reconciling at each of its steps would load the API server while
// writes wait for it, and would make Available flicker.
const leaderChangeTime = time.Second

// ownerAfter reconciles the cluster that an object's label names. It holds updates back for the delay.
func ownerAfter(delay time.Duration) handler.EventHandler {
	enqueue := handler.EnqueueRequestsFromMapFunc(labelledCluster)
	return handler.Funcs{
		CreateFunc: enqueue.Create,
		DeleteFunc: enqueue.Delete,
		UpdateFunc: func(ctx context.Context, update event.UpdateEvent, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) {
			for _, object := range []client.Object{update.ObjectOld, update.ObjectNew} {
				queue.AddAfter(labelledCluster(ctx, object)[0], delay)
			}
		},
	}
}

func addIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	return cmp.Or(
		addPoolIndexes(ctx, indexer),
		addIndex(ctx, indexer, &v1alpha1.MysqlCluster{}, namedIndex, namedObjects),
		addIndex(ctx, indexer, &v1alpha1.MysqlBackup{}, clusterIndex, func(backup *v1alpha1.MysqlBackup) []string { return []string{backup.Spec.ClusterName} }),
		addIndex(ctx, indexer, &corev1.Pod{}, nodeIndex, func(pod *corev1.Pod) []string { return []string{pod.Spec.NodeName} }),
		addIndex(ctx, indexer, &corev1.Pod{}, jobIndex, func(pod *corev1.Pod) []string { return []string{pod.Labels[batchv1.ControllerUidLabel]} }),
		addIndex(ctx, indexer, &batchv1.Job{}, strayIndex, strayOf[*batchv1.Job]),
		addIndex(ctx, indexer, &corev1.Pod{}, strayIndex, strayOf[*corev1.Pod]),
		addIndex(ctx, indexer, &corev1.Event{}, subjectIndex, func(e *corev1.Event) []string { return []string{string(e.InvolvedObject.UID)} }),
	)
}

func addIndex[T client.Object](ctx context.Context, indexer client.FieldIndexer, kind T, name string, keys func(T) []string) error {
	err := indexer.IndexField(ctx, kind, name, func(object client.Object) []string { return keys(object.(T)) })
	return errors.Wrapf(err, "indexing by %s", name)
}

func requestFor(namespace, cluster string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: cluster}}
}

func labelledCluster(_ context.Context, object client.Object) []reconcile.Request {
	return []reconcile.Request{requestFor(object.GetNamespace(), object.GetLabels()[v1alpha1.ClusterLabel])}
}

func clusterNamedInSpec(_ context.Context, object client.Object) []reconcile.Request {
	var name string
	switch object := object.(type) {
	case *v1alpha1.MysqlBackup:
		name = object.Spec.ClusterName
	case *v1alpha1.MysqlUser:
		name = object.Spec.ClusterName
	case *v1alpha1.MysqlDatabase:
		name = object.Spec.ClusterName
	}
	return []reconcile.Request{requestFor(object.GetNamespace(), name)}
}

func clusterOfEvent(_ context.Context, object client.Object) []reconcile.Request {
	own := names.Of("")
	for _, suffix := range []string{own.Base(), own.CheckJob(), own.PlanJob(), own.RestoreJob()} {
		if cluster, ok := strings.CutSuffix(object.(*corev1.Event).InvolvedObject.Name, suffix); ok {
			return []reconcile.Request{requestFor(object.GetNamespace(), cluster)}
		}
	}
	return nil
}

func cordonChanged(update event.UpdateEvent) bool {
	return update.ObjectOld.(*corev1.Node).Spec.Unschedulable != update.ObjectNew.(*corev1.Node).Spec.Unschedulable
}

func (r *clusterReconciler) clustersOnNode(ctx context.Context, node client.Object) (requests []reconcile.Request) {
	var pods corev1.PodList
	if err := r.client.List(ctx, &pods, client.MatchingFields{nodeIndex: node.GetName()}); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list the pods of a node", "node", node.GetName())
	}
	for i := range pods.Items {
		requests = append(requests, labelledCluster(ctx, &pods.Items[i])...)
	}
	return requests
}
