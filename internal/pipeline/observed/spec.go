package observed

import (
	"cmp"
	"strings"

	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// These read the spec in ways that several stages share.

// Replicas returns spec.replicas. Zero stops the cluster.
func (c *Cluster) Replicas() int { return int(ptr.Deref(c.Spec.Replicas, 0)) }

// WantedMode returns who the spec lets write.
func (c *Cluster) WantedMode() protocol.Mode {
	switch {
	case c.Spec.ReplicateFrom != nil:
		return protocol.Standby
	case c.Spec.ReadOnly:
		return protocol.ReadOnly
	}
	return protocol.Writable
}

// MayReplacePods reports whether the operator may delete pods to roll out a change.
func (c *Cluster) MayReplacePods() bool {
	return !c.Spec.Paused && c.Spec.UpdateStrategy != v1alpha1.OnDelete
}

// AutoRebuild reports whether a member may be cloned again without a request.
func (c *Cluster) AutoRebuild() bool { return ptr.Deref(c.Spec.Failover.AutoRebuild, true) }

// UpgradePolicy returns spec.upgradeOptions.apply. A value that cannot be parsed, which the CRD does not admit, disables upgrades.
func (c *Cluster) UpgradePolicy() version.Apply {
	apply, _ := version.ParseApply(c.Spec.UpgradeOptions.Apply)
	return apply
}

// WhyNoVersionCheck names the field that turns automatic upgrades off. It is empty if they are on.
func (c *Cluster) WhyNoVersionCheck() string {
	switch {
	case !c.UpgradePolicy().Enabled():
		return "spec.upgradeOptions.apply is off"
	case c.Spec.UpdateStrategy == v1alpha1.OnDelete:
		return "spec.updateStrategy is OnDelete"
	}
	return ""
}

// Registry returns the registry for images that name none, or "".
func (c *Cluster) Registry() string {
	return strings.TrimSuffix(cmp.Or(c.Spec.ImageRegistry, c.Defaults.ImageRegistry), "/")
}

// WithRegistry returns an image as a pod names it: with Registry in front, unless it has a registry of its own.
func (c *Cluster) WithRegistry(image string) string {
	registry := c.Registry()
	first, _, hasPath := strings.Cut(image, "/")
	namesRegistry := hasPath && (first == "localhost" || strings.ContainsAny(first, ".:"))
	if registry == "" || image == "" || namesRegistry {
		return image
	}
	return registry + "/" + image
}

// MemberFields names the parts of the spec that shape a member's pod, and a Job's.
func (c *Cluster) MemberFields() podhealth.Fields {
	fields := podhealth.Fields{
		Resources: "spec.mysqlOpts.resources",
		Containers: map[string]podhealth.ContainerFields{
			names.MysqlContainer:   {Image: "spec.mysqlOpts.image", Run: "spec.podPolicy"},
			names.InstallContainer: {Image: "spec.podPolicy.agentImage", Resources: "spec.mysqlOpts.resources", Run: "spec.podPolicy"},
		},
		Others: podhealth.ContainerFields{Image: "spec.podPolicy.sidecars", Resources: "spec.podPolicy.sidecars", Run: "spec.podPolicy.sidecars"},
	}
	if c.Spec.MetricsOpts.Enabled {
		fields.Containers[names.ExporterContainer] = podhealth.ContainerFields{
			Image: "spec.metricsOpts.image", Resources: "spec.metricsOpts.resources", Run: "spec.metricsOpts.image and spec.podPolicy",
		}
	}
	return fields
}
