package topology

import (
	"cmp"

	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
)

// gateway describes the Deployment that spec.gateway asks for.
func gateway(cluster *observed.Cluster) Deployment {
	spec := cluster.Spec.Gateway
	return Deployment{
		Name: cluster.Names().Gateway(), Selector: cluster.Names().GatewaySelector(), Component: names.GatewayContainer, PodNoun: "gateways",
		Enabled: spec.Enabled, Replicas: ptr.Deref(spec.Replicas, 0),
		SpecImage: spec.Image, DefaultImage: cmp.Or(cluster.Spec.PodPolicy.AgentImage, cluster.Defaults.AgentImage),
	}.withObserved(cluster)
}
