package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/topology"
)

// IsImageName reports whether a node could pull an image of this name.
func IsImageName(image string) bool {
	_, err := name.ParseReference(image)
	// The parser takes a URL's scheme for a host with an empty port.
	return err == nil && !strings.Contains(image, "://")
}

// checkImages rejects a name that no node could pull, before a pod is replaced for it.
func checkImages(cluster *observed.Cluster, top *topology.Topology) error {
	spec := cluster.Spec
	if !IsImageName(cluster.WithRegistry("mysql")) {
		return errors.Errorf("spec.imageRegistry must be a host with an optional path, such as mirror.example.com/hub, not %q", spec.ImageRegistry)
	}
	type imageField struct{ path, image string }
	fields := []imageField{
		{"spec.mysqlOpts.image", spec.MysqlOpts.Image},
		{"spec.podPolicy.agentImage", spec.PodPolicy.AgentImage},
		{"spec.metricsOpts.image", spec.MetricsOpts.Image},
	}
	for _, deployment := range top.Deployments {
		fields = append(fields, imageField{deployment.Field() + ".image", deployment.SpecImage})
	}
	for _, field := range fields {
		if field.image != "" && !IsImageName(field.image) {
			return errors.Errorf("%s: %q is not the name of an image", field.path, field.image)
		}
	}
	return nil
}

// checkTrackedSidecars checks the sidecars whose images the version check is to upgrade.
func checkTrackedSidecars(spec v1alpha1.MysqlClusterSpec, top *topology.Topology) error {
	for _, sidecar := range slices.Sorted(maps.Keys(spec.UpgradeOptions.Sidecars)) {
		if top.IsBuiltIn(sidecar) && sidecar != topology.MysqlComponent {
			return errors.Errorf("spec.upgradeOptions.sidecars may not track a sidecar named %q: status.components has such an entry", sidecar)
		}
		if !hasSidecar(spec.PodPolicy, sidecar) {
			return errors.Errorf("spec.upgradeOptions.sidecars names %q, which is not in spec.podPolicy.sidecars", condition.Word(sidecar))
		}
	}
	return nil
}
