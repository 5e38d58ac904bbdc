// Package pools plans the pools of read replicas: what each one's StatefulSet and my.cnf are to be (this file), and which of
// its pods is updated next (rollout.go).
//
// MySQL lets a newer server follow an older one, and not the other way round. So the pools get a new image first, and the
// members wait for them. A delayed pool is the exception. Taking an image back costs a clone, which would erase its delay,
// so it gets the image once the members' canary has passed, and nothing waits for it.
package pools

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/pipeline/desired"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/pipeline/upgrade"
	"risso.dev/mysql-operator/internal/pipeline/validate"
	"risso.dev/mysql-operator/internal/pipeline/volumes"
	"risso.dev/mysql-operator/internal/protocol"
)

type member = topology.Member

var not = topology.Not

// Plan holds every pool that the spec lists, or that still has objects.
type Plan []Pool

// Pool is what is to become of one pool.
type Pool struct {
	topology.Pool
	// Remove is true if its objects are to be deleted. Its PVCs stay.
	Remove bool
	// Template and MyCnf are what it is to have. Template is zero while a new pool cannot be created.
	Template applied.Template
	MyCnf    string
	Delay    time.Duration
	Claim    corev1.PersistentVolumeClaim
	// Step is the next one of its rollout.
	Step Step
	// AwaitsWindow is true if a change waits for the maintenance window.
	AwaitsWindow bool

	memoryLimit int64
	// holdsMembers is true while the members must wait for this pool to get a new image.
	holdsMembers bool
	deadlines    []time.Time
}

// Inputs are the values of the earlier stages.
type Inputs struct {
	Cluster   *observed.Cluster
	Topology  *topology.Topology
	Spec      validate.Result
	Upgrade   *upgrade.Plan
	Templates desired.Templates
	Volumes   volumes.Plan
}

// New plans each pool.
func New(in Inputs) (plan Plan) {
	for _, running := range in.Topology.Pools {
		// A spec that cannot be read may seem to list no pool.
		pool := Pool{Pool: running, Remove: running.Spec == nil && in.Spec.Valid(), Template: running.Applied}
		stored, _ := in.Topology.Settings.Pool(pool.Name)
		pool.Delay, pool.MyCnf = stored.Delay, in.Cluster.ConfigMapValue(protocol.PoolConfigKey(pool.Name))
		if pool.Spec != nil {
			pool.Delay, _ = time.ParseDuration(string(pool.Spec.Delay)) // the CRD has checked it, and an unset one is zero
			pool.Claim = *in.Volumes.Template.DeepCopy()
			maps.Copy(pool.Claim.Labels, in.Cluster.Names().PoolSelector(pool.Name))
			pool.memoryLimit = in.Cluster.AsPool(*pool.Spec).Spec.MysqlOpts.Resources.Limits.Memory().Value()
			pool.takeSpec(in)
			pool.planRollout(in)
		}
		plan = append(plan, pool)
	}
	return plan
}

// takeSpec gives the pool the spec's pod and my.cnf, both or neither, because my.cnf is sized for the pod.
func (p *Pool) takeSpec(in Inputs) {
	members, isNew := in.Templates.Members, !p.Applied.Exists()
	knowsPools := func(m member) bool { return slices.Contains(m.Report.Features, protocol.FollowingSources) }
	switch {
	case !in.Spec.Valid() || !members.Exists() || !in.Upgrade.Gate.Open() || !slices.Contains(in.Templates.Features, protocol.FollowingSources):
		return
	case isNew && !in.Topology.Members.Any(knowsPools):
		return // a new cluster's agent is only assumed to know them
	}
	image := members.MysqlImage
	if members.CanRollBack() && (p.Delay > 0 || isNew && !in.Topology.Members.Any(in.Upgrade.Canary.Is)) {
		image = members.LastKnownGood
	}
	config := in.Spec.PoolConfigs[p.Name]
	next := applied.Template{Pod: render.PoolPod(in.Cluster, *p.Spec, members.Pod, image), MysqlImage: image, ConfigHash: config.Hash()}
	changesPod := !equality.Semantic.DeepEqual(p.Applied.Pod, next.Pod)
	// A pool with a pod that does not run may need the change as a repair.
	needsRepair := p.Members.Any(func(m member) bool { return m.Issue != nil && in.Cluster.Reached(m.Issue.GraceEnds) })
	if p.AwaitsWindow = !isNew && (in.Templates.Withheld || members.AwaitsWindow && changesPod && !needsRepair && in.Cluster.MayReplacePods()); !p.AwaitsWindow {
		p.Template, p.MyCnf = next, config.MyCnf
	}
}

// Target returns what the pool's replicas are meant to run.
func (p Pool) Target() topology.Target {
	return topology.Target{Image: p.Template.MysqlImage, ConfigHash: p.Template.ConfigHash}
}

// Settings returns what the agents are told. A pool is listed for as long as it has a pod, which would otherwise lose its delay.
func (plan Plan) Settings() (settings []protocol.Pool) {
	for _, p := range plan {
		if !p.InUse() {
			continue
		}
		entry := protocol.Pool{Name: p.Name, Delay: p.Delay}
		if p.Step.Reconfigure != "" {
			entry.Reconfigure = protocol.Reconfiguration{Pod: p.Step.Reconfigure, Config: p.Template.ConfigHash, MemoryLimit: p.memoryLimit}
		}
		settings = append(settings, entry)
	}
	return settings
}

// InUse reports whether the pool has pods, or is about to.
func (p Pool) InUse() bool { return p.Template.Exists() && !p.Remove || p.Members.Any(member.HasPod) }

// Ahead says what the members' rollout has to wait for. It is empty if no pool is getting a new image.
func (plan Plan) Ahead() string {
	for _, p := range plan {
		if p.holdsMembers {
			return p.Step.Message
		}
	}
	return ""
}

// Rollout says what is done or awaited in the first pool that has something to roll out. It is empty if none has.
func (plan Plan) Rollout() string {
	for _, p := range plan {
		if p.Step.Message != "" {
			return p.Step.Message
		}
	}
	return ""
}

// Deadlines returns the moments at which the plan may change although no object does. Some may be zero or past.
func (plan Plan) Deadlines() (deadlines []time.Time) {
	for _, p := range plan {
		deadlines = append(deadlines, p.deadlines...)
	}
	return deadlines
}
