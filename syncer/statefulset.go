package syncer

import (
	"cmp"
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline"
)

// statefulSet runs the members. Its strategy is OnDelete, because the operator chooses the order of a rollout itself.
func (p *pass) statefulSet() *object {
	set := &appsv1.StatefulSet{}
	// The StatefulSet is left alone while it is being recreated, or if it is newer than the one that the plan was made from.
	var untouched bool
	return &object{
		name: p.names.Base(), subject: set, fields: "spec.podPolicy and spec.mysqlOpts.resources",
		skipped: p.plan.Upgrade.AwaitsImage || p.plan.Restore.Pending,
		mutate: func(ctx context.Context) error {
			predecessor := p.cluster.Predecessor()
			untouched = p.recreation.inProgress || predecessor != nil || !isNew(set) && !p.planned(set)
			switch {
			case isNew(set) && predecessor != nil:
				return recreateFrom(p.plan, predecessor, set)
			case isNew(set):
				setImmutableFields(p.plan, set)
			case untouched:
				return nil
			}
			leaveToOperator(set)
			return cmp.Or(p.scale(ctx, set, p.plan.Topology.Pods, p.names.Pod), p.setTemplate(set))
		},
		stored: func() {
			if !untouched {
				p.writer.result.StatefulSet = set
			}
		},
	}
}

// leaveToOperator keeps Kubernetes from replacing a pod, and from deleting a PVC.
func leaveToOperator(set *appsv1.StatefulSet) {
	set.Spec.Ordinals = nil
	set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType}
	set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
		WhenDeleted: appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
		WhenScaled:  appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
	}
}

// planned reports whether the plan was made from the template that this StatefulSet has.
func (p *pass) planned(set *appsv1.StatefulSet) bool {
	seen := p.cluster.StatefulSet
	return seen != nil && seen.Annotations[applied.Annotation] == set.Annotations[applied.Annotation]
}

func setImmutableFields(plan *pipeline.Plan, set *appsv1.StatefulSet) {
	cluster := plan.Cluster
	set.Spec.Selector = &metav1.LabelSelector{MatchLabels: cluster.Names().Selector()}
	set.Spec.ServiceName = cluster.Names().Base()
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*plan.Volumes.Template.DeepCopy()}
}

// scale first checks the names of new members: the StatefulSet would mount any PVC that has the right name.
func (p *pass) scale(ctx context.Context, set *appsv1.StatefulSet, pods int, podOf func(ordinal int) string) error {
	for ordinal := int(ptr.Deref(set.Spec.Replicas, 0)); ordinal < pods; ordinal++ {
		err := cmp.Or(
			p.writer.checkName(ctx, names.PVCOf(podOf(ordinal)), &corev1.PersistentVolumeClaim{}),
			p.writer.checkName(ctx, podOf(ordinal), &corev1.Pod{}),
		)
		if err != nil {
			return err
		}
	}
	set.Spec.Replicas = new(int32(pods))
	return nil
}

func (p *pass) setTemplate(set *appsv1.StatefulSet) error {
	if err := p.plan.Spec.Err(); err != nil {
		return err
	}
	next := p.plan.Templates.Members
	if err := applied.Write(set, next); err != nil {
		return err
	}
	return overlayTemplate(p.plan.Topology.Applied.Pod, next.Pod, &set.Spec.Template)
}
