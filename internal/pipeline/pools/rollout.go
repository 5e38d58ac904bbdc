package pools

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

// patience is how long the members' upgrade waits for a replica that does not become ready.
const patience = 10 * time.Minute

// Step is the one thing that a pool's rollout may do now. One with only a message waits, and the zero Step has nothing to do.
type Step struct {
	// Replace is the pod to delete, and Reconfigure names the replica that is to apply my.cnf online.
	Replace              *corev1.Pod
	Reconfigure, Message string
}

func wait(format string, args ...any) Step {
	return Step{Message: "waiting for " + fmt.Sprintf(format, args...)}
}

func replace(m member, why string) Step {
	return Step{Replace: m.Pod.Object, Message: "replacing " + m.Name + ", " + why}
}

// planRollout updates one replica at a time, from the highest ordinal down.
func (p *Pool) planRollout(in Inputs) {
	if !p.Applied.Exists() || p.Replicas == 0 {
		return
	}
	staying := p.Members.Filter(func(m member) bool { return m.IntendedRole != topology.Removed })
	p.Step = p.nextStep(in, staying)
	image := in.Templates.Members.MysqlImage
	lacksImage := func(m member) bool { return m.HasPod() && m.Image() != image }
	isDue := p.Delay == 0 && p.Template.MysqlImage == image && in.Topology.Members.Any(lacksImage) && in.Cluster.MayReplacePods()
	if !isDue || staying.Any(p.isStuck(in)) {
		return
	}
	// The last replica is waited for too, since the image may fail on it.
	if m, ok := staying.Find(not(member.Ready)); ok && p.Step.Message == "" {
		p.Step = wait("%s: %s", m.Name, m.Describe(p.Target()))
	}
	p.holdsMembers = p.Step.Message != ""
}

// isStuck returns a test for a replica that the members should not wait for.
func (p *Pool) isStuck(in Inputs) func(member) bool {
	return func(m member) bool {
		switch {
		case m.Ready():
			return false
		case m.Issue != nil:
			return in.Cluster.Reached(m.Issue.GraceEnds)
		case !m.HasPod():
			return false
		}
		since := slices.MaxFunc([]time.Time{m.StateSince(), m.Pod.Object.CreationTimestamp.Time}, time.Time.Compare)
		p.deadlines = append(p.deadlines, since.Add(patience))
		// A replica with no data can be cloned only once a member has its image.
		lacksDonor := m.Role() == protocol.Joining && m.Report.Version == "" && m.PVC != nil && m.PVC.Annotations[names.ImageAnnotation] == ""
		return m.Problem(p.Target()) != nil || lacksDonor || in.Cluster.Reached(since.Add(patience))
	}
}

func (p *Pool) nextStep(in Inputs, staying topology.Members) Step {
	cluster, target := in.Cluster, p.Target()
	if !p.RevisionKnown() || !equality.Semantic.DeepEqual(p.Applied.Pod, p.Template.Pod) {
		return wait("Kubernetes to take up the StatefulSet %s", cluster.Names().Pool(p.Name))
	}
	isOutdated := func(m member) bool { return m.OutdatedFor(target.ConfigHash) }
	outdated, mayReplace := staying.Filter(isOutdated), cluster.MayReplacePods()
	slices.Reverse(outdated)
	rejectsConfig := func(m member) bool {
		return m.Problem(target) != nil && m.Problem(target).Reason == protocol.ReasonInvalidConfig
	}
	// A pod with an old template cannot try my.cnf, which may be sized for resources that it does not have.
	mayReconfigure := func(m member) bool {
		return !m.HasOldTemplate() && m.Running() && m.Report.RestartFor != target.ConfigHash
	}
	if len(outdated) == 0 {
		return Step{}
	}
	if m, ok := staying.Find(rejectsConfig, not(member.HasOldTemplate)); ok {
		return wait("a my.cnf that %s accepts", m.Name)
	}
	if m, ok := outdated.Find(member.Broken, not(member.Stopping)); ok && mayReplace {
		return replace(m, "which is outdated and serves nobody")
	}
	if m, ok := staying.Find(not(isOutdated), not(member.Running)); ok {
		return wait("%s: %s", m.Name, m.Describe(target))
	}
	if m, ok := outdated.Find(mayReconfigure); ok && !cluster.Spec.Paused {
		return Step{Reconfigure: m.Name, Message: "applying my.cnf to " + m.Name}
	}
	switch {
	case !mayReplace:
		return wait("a person to delete %s, because the cluster is paused, or spec.updateStrategy is OnDelete", strings.Join(outdated.Names(), ", "))
	case in.Templates.Members.AwaitsWindow:
		p.AwaitsWindow = true
		return Step{}
	}
	return p.replaceRunning(in, staying.Filter(not(isOutdated)), outdated)
}

// replaceRunning takes a replica away only while those that are up to date are ready. One that is not ready itself goes first.
func (p *Pool) replaceRunning(in Inputs, updated, outdated topology.Members) Step {
	if m, ok := slices.Concat(updated.Filter(not(member.Ready)), outdated.Filter(member.Stopping)).Find(); ok {
		return wait("%s: %s", m.Name, m.Describe(p.Target()))
	}
	if why := in.Upgrade.Canary.Failure(); why != "" {
		return wait("%s to be taken back: %s", in.Topology.Applied.MysqlImage, why)
	}
	if end := in.Upgrade.Canary.SoakEndAmong(updated); outdated[0].Image() != p.Template.MysqlImage && !in.Cluster.Reached(end) {
		p.deadlines = append(p.deadlines, end)
		return wait("%s to run %s well until %s", updated[0].Name, p.Template.MysqlImage, end.UTC().Format(time.RFC3339))
	}
	return replace(slices.Concat(outdated.Filter(not(member.Ready)), outdated)[0], "an outdated read replica")
}
