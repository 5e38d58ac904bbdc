package syncer

import (
	"context"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/apierror"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/podhealth"
)

// syncPVCs patches the PVCs that the StatefulSet has created. They get no owner, because they outlive the cluster.
func (p *pass) syncPVCs(ctx context.Context) {
	for ordinal, pvc := range p.cluster.PVCs {
		if pvc == nil || pvc.DeletionTimestamp != nil {
			continue
		}
		p.writer.note(p.patchPVC(ctx, pvc, func(pvc *corev1.PersistentVolumeClaim) {
			for key, value := range p.plan.History.PVCAnnotations[ordinal] {
				metav1.SetMetaDataAnnotation(&pvc.ObjectMeta, key, value)
			}
		}))
		if p.plan.Topology.Ordinals[ordinal].IntendedRole != topology.Removed {
			p.writer.note(p.growPVC(ctx, pvc))
		}
	}
}

// growPVC leaves alone a volume that is large enough already, whatever was asked of it, and one that is not yet bound.
func (p *pass) growPVC(ctx context.Context, pvc *corev1.PersistentVolumeClaim) error {
	size := p.cluster.Spec.Persistence.Size
	if size == nil || pvc.Status.Phase != corev1.ClaimBound || pvc.Status.Capacity.Storage().Cmp(*size) >= 0 {
		return nil
	}
	failed := func(cause string) error {
		return condition.Causef(condition.ReasonResizeFailed,
			"the claim %s cannot grow to %s: %s. Let its storage class expand, or set spec.persistence.size back to %s; nothing else is held up.",
			pvc.Name, size, cause, pvc.Status.Capacity.Storage())
	}
	if pvc.Spec.Resources.Requests.Storage().Cmp(*size) < 0 {
		err := p.patchPVC(ctx, pvc, func(pvc *corev1.PersistentVolumeClaim) {
			pvc.Spec.Resources.Requests[corev1.ResourceStorage] = *size
		})
		if apierror.IsRejection(err) {
			return failed(errors.Cause(err).Error())
		}
		return err
	}
	if cause, hasFailed := podhealth.ResizeFailure(pvc); hasFailed {
		return failed(cause)
	}
	return nil
}

func (p *pass) patchPVC(ctx context.Context, stored *corev1.PersistentVolumeClaim, mutate func(*corev1.PersistentVolumeClaim)) error {
	pvc := stored.DeepCopy()
	mutate(pvc)
	if equality.Semantic.DeepEqual(stored, pvc) {
		return nil
	}
	err := client.IgnoreNotFound(p.writer.client.Patch(ctx, pvc, client.MergeFrom(stored)))
	p.writer.result.Retry = p.writer.result.Retry || err != nil
	return errors.Wrapf(err, "patching the claim %s", stored.Name)
}
