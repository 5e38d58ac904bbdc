package syncer

import (
	"context"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/pipeline/desired"
)

// partOf makes an object belong to a managed Deployment: it gets that Deployment's name and labels, and exists only
// while the Deployment is enabled.
func partOf(managed desired.Deployment, o *object) *object {
	o.name, o.selector, o.unwanted = managed.Name, managed.Selector, !managed.Enabled
	return o
}

// deployment returns the syncer of any managed Deployment.
func (p *pass) deployment(managed desired.Deployment) *object {
	deployment := &appsv1.Deployment{}
	return partOf(managed, &object{
		subject: deployment, fields: managed.Field() + " and spec.podPolicy", skipped: managed.Enabled && !p.plan.Spec.Valid(),
		mutate: func(context.Context) error {
			deployment.Spec.Replicas = new(managed.Replicas)
			deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: maps.Clone(managed.Selector)}
			// No pod stops before its successor works, so a bad edit takes none away.
			deployment.Spec.Strategy = appsv1.DeploymentStrategy{
				Type:          appsv1.RollingUpdateDeploymentStrategyType,
				RollingUpdate: &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.FromInt32(0)), MaxSurge: new(intstr.FromInt32(1))},
			}
			last := applied.ReadDeployment(deployment)
			if err := applied.WriteDeployment(deployment, managed.Template); err != nil {
				return err
			}
			return overlayTemplate(last, managed.Template, &deployment.Spec.Template)
		},
	})
}
