package syncer

import (
	"context"
	"maps"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// disruptionBudget lets one member be evicted at a time. With one member there is nothing that it could protect.
func (p *pass) disruptionBudget() *object {
	budget := oneAtATime(p.names.Selector())
	budget.name, budget.unwanted = p.names.Base(), p.plan.Topology.Pods < 2
	return budget
}

// oneAtATime returns the syncer of a budget for these pods.
func oneAtATime(selector map[string]string) *object {
	budget := &policyv1.PodDisruptionBudget{}
	return &object{subject: budget, mutate: func(context.Context) error {
		budget.Spec = policyv1.PodDisruptionBudgetSpec{
			Selector:       &metav1.LabelSelector{MatchLabels: maps.Clone(selector)},
			MaxUnavailable: new(intstr.FromInt32(1)),
			// Otherwise a broken pod would hold up a drain for as long as another one is down.
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		}
		return nil
	}}
}
