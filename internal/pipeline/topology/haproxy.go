package topology

import (
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
)

// haproxy describes the Deployment that spec.haproxy asks for.
func haproxy(cluster *observed.Cluster) Deployment {
	spec := cluster.Spec.HAProxy
	return Deployment{
		Name: cluster.Names().HAProxy(), Selector: cluster.Names().SelectorOf("proxy"),
		Component: names.HAProxyContainer, OfferedAs: "haproxy", PodNoun: "proxies",
		Enabled: spec.Enabled, Replicas: ptr.Deref(spec.Replicas, 0), SpecImage: spec.Image, DefaultImage: cluster.Defaults.ProxyImage,
	}.withObserved(cluster)
}
