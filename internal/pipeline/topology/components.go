package topology

import (
	"slices"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
)

// The entries of status.components that every cluster has.
const (
	MysqlComponent = names.MysqlContainer
	AgentComponent = "agent"
)

// builtInComponents returns the names in status.components that are not the user's sidecars.
func builtInComponents(cluster *observed.Cluster, deployments []Deployment) []string {
	components := []string{MysqlComponent, AgentComponent}
	for _, d := range deployments {
		components = append(components, d.Component)
	}
	if cluster.Spec.MetricsOpts.Enabled {
		components = append(components, names.ExporterContainer)
	}
	return components
}

// IsBuiltIn reports whether status.components has an entry of this name that is not one of the user's sidecars.
func (t *Topology) IsBuiltIn(component string) bool { return slices.Contains(t.builtIn, component) }
