package status

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
)

const reasonTrafficBlocked = "TrafficBlocked"

// networkWarnings names the parts of a spec that keep out the very traffic that the rest of it provides for.
func networkWarnings(spec v1alpha1.MysqlClusterSpec) (warnings []v1alpha1.Warning) {
	warn := func(format string, args ...any) {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonTrafficBlocked, Message: fmt.Sprintf(format, args...)})
	}
	if spec.Services.Leader.InternalTrafficPolicy == corev1.ServiceInternalTrafficPolicyLocal {
		warn("spec.services.leader.internalTrafficPolicy is Local, so only pods on the leader's node can write, and a failover changes that node. Remove the field")
	}
	policy := spec.NetworkPolicy
	if !policy.Enabled {
		return warnings
	}
	hasAddresses := slices.ContainsFunc(policy.Clients, func(peer networkingv1.NetworkPolicyPeer) bool { return peer.IPBlock != nil })
	switch exposed := exposedService(spec); {
	case len(policy.Clients) == 0:
		warn("spec.networkPolicy.clients is empty, so no application can connect unless another NetworkPolicy lets it. List the applications there")
	case exposed != "" && !hasAddresses:
		warn("spec.networkPolicy.clients has no ipBlock, so clients from outside Kubernetes cannot use spec.services.%s. List their addresses there", exposed)
	}
	if spec.MetricsOpts.Enabled && len(policy.Monitoring) == 0 {
		warn("spec.networkPolicy.monitoring is empty, so nothing can scrape the exporter unless another NetworkPolicy lets it. List Prometheus there")
	}
	return warnings
}

// exposedService returns the first field of spec.services that offers MySQL outside Kubernetes, or "".
func exposedService(spec v1alpha1.MysqlClusterSpec) string {
	isExposed := func(service v1alpha1.Service) bool {
		return service.Type == corev1.ServiceTypeNodePort || service.Type == corev1.ServiceTypeLoadBalancer
	}
	switch {
	case isExposed(spec.Services.Leader):
		return "leader"
	case isExposed(spec.Services.Follower.Service):
		return "follower"
	case isExposed(spec.Services.HAProxy) && spec.HAProxy.Enabled:
		return "haproxy"
	case isExposed(spec.Services.Gateway) && spec.Gateway.Enabled:
		return "gateway"
	}
	return ""
}
