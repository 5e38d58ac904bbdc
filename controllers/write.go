package controllers

import (
	"context"
	"encoding/json"

	"github.com/pkg/errors"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/upgrade"
)

// patchMetadata changes the cluster's metadata, and its spec in no way.
func (r *clusterReconciler) patchMetadata(ctx context.Context, object *v1alpha1.MysqlCluster, mutate func(*metav1.ObjectMeta)) error {
	next := object.DeepCopy()
	mutate(&next.ObjectMeta)
	if equality.Semantic.DeepEqual(object.ObjectMeta, next.ObjectMeta) {
		return nil
	}
	if err := r.client.Patch(ctx, next, lockedPatch(object)); err != nil {
		return errors.Wrap(err, "patching the cluster")
	}
	object.ObjectMeta = next.ObjectMeta
	return nil
}

func (r *clusterReconciler) setFinalizer(ctx context.Context, object client.Object, finalizer string, hold bool) error {
	patch, change := lockedPatch(object.DeepCopyObject().(client.Object)), controllerutil.RemoveFinalizer
	if hold {
		change = controllerutil.AddFinalizer
	}
	if !change(object, finalizer) {
		return nil
	}
	return errors.Wrapf(r.client.Patch(ctx, object, patch), "patching %s", object.GetName())
}

// patchImages is the only change that the operator makes to a spec. It is a JSON patch so that no other field is
// written, not even in another spelling, and it fails with a conflict if the cluster has changed.
func (r *clusterReconciler) patchImages(ctx context.Context, object *v1alpha1.MysqlCluster, images []upgrade.ImagePatch) error {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value string `json:"value,omitempty"`
	}
	operations := []operation{{"replace", "/metadata/resourceVersion", object.ResourceVersion}}
	for _, image := range images {
		if image.Image == "" {
			operations = append(operations, operation{Op: "remove", Path: image.Path})
		} else {
			operations = append(operations, operation{"add", image.Path, image.Image})
		}
	}
	patch, err := json.Marshal(operations)
	if err == nil {
		err = r.client.Patch(ctx, object.DeepCopy(), client.RawPatch(types.JSONPatchType, patch))
	}
	return errors.Wrap(err, "patching the images")
}

// lockedPatch fails if the object has changed. Otherwise a stale copy could bring a finished request back.
func lockedPatch(stored client.Object) client.Patch {
	return client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{})
}

// delete deletes this very object, and no later one of its name.
func (r *clusterReconciler) delete(ctx context.Context, object client.Object, options ...client.DeleteOption) error {
	err := r.client.Delete(ctx, object, append(options, client.Preconditions{UID: new(object.GetUID())})...)
	return errors.Wrapf(client.IgnoreNotFound(err), "deleting %s", object.GetName())
}
