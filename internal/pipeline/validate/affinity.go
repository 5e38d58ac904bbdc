package validate

import (
	"maps"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/render"
)

// checkAffinity rejects a rule by which a read replica could keep a member off a node, and so cost the cluster a voter.
func checkAffinity(cluster *observed.Cluster) error {
	affinity := cluster.Spec.PodPolicy.Affinity
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return nil
	}
	for _, pool := range cluster.Spec.ReadReplicas {
		labels := cluster.Names().Labels(cluster.Spec.PodPolicy.Labels)
		maps.Copy(labels, cluster.Names().PoolSelector(pool.Name))
		for _, term := range affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			if render.Selects(term.LabelSelector, labels) {
				return errors.Errorf("spec.podPolicy.affinity: a required anti-affinity selects the read replicas too, so one of them could keep a member off its node. "+
					"Add %s: database to its labelSelector", names.ComponentLabel)
			}
		}
	}
	return nil
}
