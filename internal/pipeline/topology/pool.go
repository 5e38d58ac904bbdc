package topology

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
)

// Pool is a pool of read replicas as it runs now.
type Pool struct {
	Name string
	// Spec is nil if the pool has been removed from the spec, and its objects have yet to go.
	Spec *v1alpha1.ReadReplicaPool
	// Replicas is how many pods it is to run.
	Replicas    int
	StatefulSet *appsv1.StatefulSet
	// Applied is the template that the StatefulSet was last given. Only its pod, its image and its my.cnf are set.
	Applied applied.Template
	// Members holds each replica that is to run, or that still has a pod.
	Members Members
}

// RevisionKnown is as in observed.Cluster, for the pool's StatefulSet.
func (p Pool) RevisionKnown() bool {
	return p.StatefulSet != nil && p.StatefulSet.Status.ObservedGeneration >= p.StatefulSet.Generation
}

// RollingOut reports whether a pod may have yet to get the StatefulSet's template, and nothing shows that it never will.
func (p Pool) RollingOut() bool {
	fails := func(m Member) bool { return m.Issue != nil || m.Report.Problem != nil }
	return p.StatefulSet != nil && !p.Members.Any(fails) && (!p.RevisionKnown() || p.Members.Any(Member.HasOldTemplate))
}

// ReadReplicas returns the members of all pools.
func (t *Topology) ReadReplicas() (all Members) {
	for _, pool := range t.Pools {
		all = append(all, pool.Members...)
	}
	return all
}

// readPools returns the spec's pools in their order, and then those that are left over.
func readPools(cluster *observed.Cluster) (pools []Pool) {
	for i := range cluster.Spec.ReadReplicas {
		spec := &cluster.Spec.ReadReplicas[i]
		pool := Pool{Name: spec.Name, Spec: spec}
		if cluster.Replicas() > 0 {
			pool.Replicas = int(ptr.Deref(spec.Replicas, 1))
		}
		pools = append(pools, pool)
	}
	for _, name := range slices.Sorted(maps.Keys(cluster.Pools)) {
		if !slices.ContainsFunc(pools, func(pool Pool) bool { return pool.Name == name }) {
			pools = append(pools, Pool{Name: name})
		}
	}
	for i := range pools {
		pools[i].read(cluster)
	}
	return pools
}

func (p *Pool) read(cluster *observed.Cluster) {
	objects, own := cluster.Pools[p.Name], cluster.Names()
	p.StatefulSet = objects.StatefulSet
	p.Applied, _ = applied.Read(p.StatefulSet) // it remembers nothing that the next template does not bring back
	count := p.Replicas
	for name := range objects.Pods {
		count = max(count, min(protocol.Ordinal(name)+1, names.MaxPoolSize))
	}
	fields := p.fields(cluster)
	for ordinal := range count {
		name := own.PoolPod(p.Name, ordinal)
		m := Member{Ordinal: ordinal, Name: name, IntendedRole: ReadReplica, Pod: podhealth.Pod{Object: objects.Pods[name]}, PVC: objects.PVCs[names.PVCOf(name)]}
		if ordinal >= p.Replicas {
			m.IntendedRole = Removed
		}
		if m.HasPod() {
			m.readPod(cluster, p.StatefulSet, fields)
		} else if m.Issue = admissionIssue(cluster, objects.CreateFailures, name); m.Issue != nil {
			m.Issue.Message = strings.ReplaceAll(m.Issue.Message, "spec.mysqlOpts.resources", fields.Resources)
		}
		if m.HasPod() || m.IntendedRole == ReadReplica {
			p.Members = append(p.Members, m)
		}
	}
}

// fields names the parts of the spec that shape a replica's pod.
func (p *Pool) fields(cluster *observed.Cluster) podhealth.Fields {
	fields := cluster.MemberFields()
	fields.Resources = PoolField(p.Name) + ".resources"
	return fields
}

// PoolField names a pool's part of the spec in a message.
func PoolField(pool string) string { return "spec.readReplicas[" + pool + "]" }
