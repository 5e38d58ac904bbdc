package controllers

import (
	"context"

	"github.com/pkg/errors"
	"github.com/presslabs/controller-util/pkg/meta"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/protocol"
)

// finalize removes what garbage collection does not, and then lets the cluster go. It needs no valid spec.
func (r *clusterReconciler) finalize(ctx context.Context, object *v1alpha1.MysqlCluster) error {
	if !meta.HasFinalizer(&object.ObjectMeta, v1alpha1.CleanupFinalizer) {
		return nil
	}
	if err := r.deleteBackups(ctx, object); err != nil {
		return err
	}
	if object.Spec.Persistence.WhenDeleted == v1alpha1.Delete {
		if err := r.deleteData(ctx, object); err != nil {
			return err
		}
	}
	if err := r.deleteOrphans(ctx, object); err != nil {
		return err
	}
	return client.IgnoreNotFound(r.patchMetadata(ctx, object, func(m *metav1.ObjectMeta) {
		meta.RemoveFinalizer(m, v1alpha1.CleanupFinalizer)
	}))
}

// deleteBackups deletes the objects, and leaves their data whatever their policy. So it needs no storage that works.
func (r *clusterReconciler) deleteBackups(ctx context.Context, object *v1alpha1.MysqlCluster) error {
	backups, err := r.liveBackupsOf(ctx, object)
	if err != nil {
		return err
	}
	for i := range backups {
		// In this order, because no finalizer can be added to an object that is being deleted.
		if err := r.delete(ctx, &backups[i]); err != nil {
			return err
		}
		held, err := get[v1alpha1.MysqlBackup](ctx, r.live, object.Namespace, backups[i].Name)
		if held != nil {
			err = r.holdForPurge(ctx, held, false)
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// deleteOrphans deletes the pods if their StatefulSet was being recreated, because they may have no owner then.
func (r *clusterReconciler) deleteOrphans(ctx context.Context, object *v1alpha1.MysqlCluster) error {
	cluster, err := r.observe(ctx, object, r.client)
	if err != nil || cluster.Predecessor() == nil || meta.HasFinalizer(&object.ObjectMeta, metav1.FinalizerOrphanDependents) ||
		!metav1.IsControlledBy(cluster.ConfigMap, object) {
		return err
	}
	for _, pod := range cluster.Pods {
		if pod == nil {
			continue
		}
		if err := r.delete(ctx, pod); err != nil {
			return err
		}
	}
	return nil
}

// deleteData deletes the PVCs, unless the cluster is deleted with --cascade=orphan, which asks to keep the pods.
func (r *clusterReconciler) deleteData(ctx context.Context, object *v1alpha1.MysqlCluster) error {
	// This cannot be undone, so it is not done from the cache alone.
	var current v1alpha1.MysqlCluster
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(object), &current); err != nil || current.ResourceVersion != object.ResourceVersion {
		// If the copy is stale, removing the finalizer from it fails as well.
		return errors.Wrap(client.IgnoreNotFound(err), "reading the cluster")
	}
	own := names.Of(object.Name)
	set, err := getOwn[appsv1.StatefulSet](ctx, r.live, object, own.Base())
	if err != nil {
		return err
	}
	// The garbage collector takes the owner off the StatefulSet before it takes its finalizer off the cluster.
	if meta.HasFinalizer(&object.ObjectMeta, metav1.FinalizerOrphanDependents) || set != nil && !metav1.IsControlledBy(set, object) {
		return nil
	}
	// The StatefulSet goes first, or it would make the PVCs again.
	if set != nil {
		if err := r.delete(ctx, set); err != nil {
			return err
		}
	}
	for ordinal := range protocol.MaxMembers {
		pvc, err := getOwn[corev1.PersistentVolumeClaim](ctx, r.live, object, own.PVC(ordinal))
		if err == nil && pvc != nil {
			err = r.delete(ctx, pvc)
		}
		if err != nil {
			return err
		}
	}
	return r.deletePoolData(ctx, object)
}
