package syncer

import (
	"context"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/apierror"
	"risso.dev/mysql-operator/mysqlcluster"
)

// syncClaims patches the claims that the StatefulSet has made. They get no owner, because they outlive the cluster.
func (p *pass) syncClaims(ctx context.Context) {
	for ordinal, claim := range p.cluster.Observed.Claims {
		if claim == nil || claim.DeletionTimestamp != nil {
			continue
		}
		p.note(p.patchClaim(ctx, claim, func(claim *corev1.PersistentVolumeClaim) {
			for key, value := range p.cluster.ClaimAnnotations(ordinal) {
				metav1.SetMetaDataAnnotation(&claim.ObjectMeta, key, value)
			}
		}))
		if ordinal < p.cluster.Pods() {
			p.note(p.growClaim(ctx, claim))
		}
	}
}

// growClaim leaves alone a volume that is large enough already, whatever was asked of it, and one that is not yet bound.
func (p *pass) growClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	size := p.cluster.Spec.Persistence.Size
	if size == nil || claim.Status.Phase != corev1.ClaimBound || claim.Status.Capacity.Storage().Cmp(*size) >= 0 {
		return nil
	}
	failed := func(cause string) error {
		return mysqlcluster.Stallf(mysqlcluster.ReasonResizeFailed,
			"the claim %s cannot grow to %s: %s. Let its storage class expand, or set spec.persistence.size back to %s; nothing else is held up.",
			claim.Name, size, cause, claim.Status.Capacity.Storage())
	}
	if claim.Spec.Resources.Requests.Storage().Cmp(*size) < 0 {
		err := p.patchClaim(ctx, claim, func(claim *corev1.PersistentVolumeClaim) {
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = *size
		})
		if apierror.IsRejection(err) {
			return failed(errors.Cause(err).Error())
		}
		return err
	}
	if cause, hasFailed := mysqlcluster.ResizeFailure(claim); hasFailed {
		return failed(cause)
	}
	return nil
}

func (p *pass) patchClaim(ctx context.Context, stored *corev1.PersistentVolumeClaim, mutate func(*corev1.PersistentVolumeClaim)) error {
	claim := stored.DeepCopy()
	if mutate(claim); equality.Semantic.DeepEqual(stored, claim) {
		return nil
	}
	err := client.IgnoreNotFound(p.client.Patch(ctx, claim, client.MergeFrom(stored)))
	p.result.Retry = p.result.Retry || err != nil
	return errors.Wrapf(err, "patching the claim %s", stored.Name)
}
