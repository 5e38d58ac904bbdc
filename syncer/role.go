package syncer

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

// role gives the agents this cluster's objects by name, and no others but EndpointSlices and the init files.
// It leaves out the CA's Secret.
func (p *pass) role() *object {
	role := &rbacv1.Role{}
	return &object{name: p.names.Base(), subject: role, mutate: func(context.Context) error {
		pods := append(p.names.AllPods(), p.plan.Topology.ReadReplicas().Names()...)
		role.Rules = []rbacv1.PolicyRule{
			readRule(corev1.GroupName, "configmaps", []string{p.names.Base()}),
			readRule(corev1.GroupName, "secrets", []string{p.names.SystemSecret(), p.names.AppSecret(), p.names.TLSSecret()}),
			readRule(coordinationv1.GroupName, "leases", []string{p.names.Base()}, "update"),
			readRule(corev1.GroupName, "services", []string{p.names.LeaderService()}, "patch"),
			readRule(corev1.GroupName, "pods", pods, "patch"),
			// EndpointSlices have generated names. A former leader reads them to see whether the leader Service still routes to it.
			{APIGroups: []string{discoveryv1.GroupName}, Resources: []string{"endpointslices"}, Verbs: []string{"list"}},
		}
		role.Rules = append(role.Rules, p.initFileRules()...)
		return nil
	}}
}

func readRule(group, resource string, names []string, otherVerbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		APIGroups:     []string{group},
		Resources:     []string{resource},
		ResourceNames: names,
		Verbs:         append([]string{"get", "list", "watch"}, otherVerbs...),
	}
}
