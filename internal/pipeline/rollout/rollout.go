// Package rollout decides which member to update next, so that all of them come to run the StatefulSet's template and
// the spec's my.cnf. The StatefulSet's own strategy is OnDelete, so a pod is replaced only when this package says so.
//
// A serving member is taken away only while the others can spare it, and the leader goes last, after it has handed over.
// For example, with db-mysql-1 leading and all three pods outdated, successive reconciles return these steps:
//
//  1. Replace db-mysql-2, and wait until it is ready. With a new MySQL image, wait for its soak too.
//  2. Replace db-mysql-0, and wait until it is ready.
//  3. Ask db-mysql-1 to hand over. Writes pause here, once.
//  4. Replace db-mysql-1, which is now a follower.
package rollout

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/pipeline/desired"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/pipeline/upgrade"
)

type member = topology.Member

var not = topology.Not

// Step is the one thing that a rollout may do now. A Step with only a message waits, and the zero Step means that
// there is nothing to roll out.
type Step struct {
	// Replace is the pod to delete.
	Replace *corev1.Pod
	// Reconfigure names the member that is to apply my.cnf online, and StepDown the leader that is to hand over.
	Reconfigure, StepDown string
	// Message says what is done or awaited.
	Message string
}

// Plan is a rollout's next step.
type Plan struct {
	Step Step
	// Outdated names the members that have an old pod template, or run with an old my.cnf.
	Outdated []string
	// AwaitsWindow is true if there is no step only because the rollout waits for the maintenance window.
	AwaitsWindow bool
	// Deadlines are the moments at which the step may change although no object does. Some may be zero or past.
	Deadlines []time.Time
}

// Done reports whether there is nothing to roll out now.
func (p Plan) Done() bool { return p.Step == Step{} }

// planner holds the inputs of one decision.
type planner struct {
	cluster *observed.Cluster
	top     *topology.Topology
	gate    upgrade.Gate
	canary  upgrade.Canary
	target  topology.Target
	// templateApplied is true if the StatefulSet has the template that the spec asks for.
	templateApplied bool
	// awaitsWindow is true while no serving member may be taken away.
	awaitsWindow bool
	poolsAhead   string
}

// New plans the next step. poolsAhead, unless it is empty, says how the read replicas are getting a new image.
func New(cluster *observed.Cluster, top *topology.Topology, images *upgrade.Plan, templates desired.Templates, poolsAhead string) Plan {
	if templates.Withheld {
		return Plan{AwaitsWindow: true}
	}
	p := planner{
		cluster: cluster, top: top, gate: images.Gate, canary: images.Canary, target: images.Target,
		templateApplied: templates.Applied, awaitsWindow: templates.Members.AwaitsWindow, poolsAhead: poolsAhead,
	}
	_, backupWaitEnd := runningBackup(cluster)
	plan := Plan{Step: p.nextStep(), Deadlines: []time.Time{backupWaitEnd}}
	plan.AwaitsWindow = plan.Done() && top.Members.Any(p.outdated)
	for _, m := range top.Members.Filter(p.outdated) {
		plan.Outdated = append(plan.Outdated, m.Name)
		plan.Deadlines = append(plan.Deadlines, stuckAt(m))
	}
	return plan
}

func replace(m member, why string) Step {
	return Step{Replace: m.Pod.Object, Message: fmt.Sprintf("replacing %s, %s", m.Name, why)}
}

func wait(format string, args ...any) Step {
	return Step{Message: "waiting for " + fmt.Sprintf(format, args...)}
}

// nextStep takes the first rule that applies. An outdated pod that serves nobody goes before any other, whatever the
// cluster's health, because the new template may be what fixes it.
func (p planner) nextStep() Step {
	switch {
	case p.gate.Awaited != "":
		return wait("%s", p.gate.Awaited)
	case p.gate.Blocked != nil:
		return wait("an image and a my.cnf that pass their check")
	case !p.cluster.RevisionKnown() || !p.templateApplied || p.cluster.Predecessor() != nil:
		return wait("Kubernetes to take up the StatefulSet %s", p.cluster.Names().Base())
	}
	outdated, mayReplace := p.outdatedInOrder(), p.cluster.MayReplacePods()
	switch {
	case len(outdated) == 0:
		return Step{}
	case p.cluster.Spec.Paused:
		return wait("the cluster to be resumed, to update %s", strings.Join(outdated.Names(), ", "))
	}
	if why := p.canary.Failure(); why != "" && mayReplace {
		return wait("%s to be taken back: %s", p.top.Applied.MysqlImage, why)
	}
	if m, ok := p.top.Members.Find(p.rejectsConfig, not(member.HasOldTemplate)); ok {
		return wait("a my.cnf that %s accepts", m.Name)
	}
	if m, ok := outdated.Find(p.servesNobody, not(member.Stopping), p.mayGetNewImage); ok && mayReplace {
		return replace(m, "which is outdated and serves nobody")
	}
	if m, ok := outdated.Find(p.mayReconfigure); ok {
		return p.reconfigure(m)
	}
	if !mayReplace {
		return wait("a person to delete %s, in this order: spec.updateStrategy is OnDelete", strings.Join(outdated.Names(), ", "))
	}
	if p.awaitsWindow {
		return Step{}
	}
	if p.poolsAhead != "" {
		return Step{Message: "the read replicas go first: " + p.poolsAhead}
	}
	if why := render.WhyPodNotAdmitted(p.cluster, p.top.Applied.Pod.Spec); why != "" {
		return wait("the namespace to admit a member's next pod: %s", why)
	}
	if step, ok := p.awaitSpareCapacity(outdated); ok {
		return step
	}
	return p.replaceServing(outdated)
}

// outdatedInOrder lists the followers from the highest ordinal down, and then the leader.
func (p planner) outdatedInOrder() topology.Members {
	outdated := p.top.Members.Filter(p.outdated)
	slices.Reverse(outdated)
	return append(outdated.Filter(not(member.Leads)), outdated.Filter(member.Leads)...)
}

// reconfigure goes on only while every member that has the new my.cnf still runs. It asks nothing more of the cluster's
// health, because the new my.cnf may be what restores that.
func (p planner) reconfigure(next member) Step {
	hasNewConfig := func(m member) bool { return m.Report.Config == p.target.ConfigHash }
	if m, ok := p.top.Members.Find(hasNewConfig, not(member.Running)); ok {
		return wait("%s to run with the new my.cnf: %s", m.Name, m.Describe(p.target))
	}
	return Step{Reconfigure: next.Name, Message: "applying my.cnf to " + next.Name}
}

// awaitSpareCapacity returns a step that waits, if the cluster cannot spare a serving member now.
func (p planner) awaitSpareCapacity(outdated topology.Members) (Step, bool) {
	top, replicas := p.top, p.cluster.Replicas()
	// The last outdated member need not serve first. It has just stepped down, and may be too old to follow the new leader.
	isLast := func(m member) bool {
		return len(outdated) == 1 && m.Name == outdated[0].Name && m.Running() && m.Name != top.Record.Leader
	}
	if m, ok := top.Members.Find(p.holdsRollout, not(isLast), not(top.LacksDonor), not(top.LacksCopies)); ok {
		return wait("%s: %s", m.Name, m.Describe(p.target)), true
	}
	// A member that lacks a donor cannot become a voter until another has been upgraded, so it is not waited for.
	canSpare := top.Record.Settled(replicas)
	if top.Members.Any(top.LacksDonor) {
		canSpare = top.CanSpareAFollower()
	}
	if !canSpare || !top.Members.Any(member.Leads) {
		return wait("a leader with %d voters", replicas), true
	}
	if backup, waitEnd := runningBackup(p.cluster); !p.cluster.Reached(waitEnd) {
		return wait("the backup %s to end, until %s at most", backup, waitEnd.UTC().Format(time.RFC3339)), true
	}
	return Step{}, false
}

func (p planner) replaceServing(outdated topology.Members) Step {
	// A canary's own pod may be outdated again by a later edit. Replacing it puts no other member at risk.
	if m, ok := outdated.Find(p.canary.Is, not(member.Leads)); ok {
		return replace(m, "the outdated canary")
	}
	if m, ok := p.top.Members.Find(p.canary.Is, not(p.top.LacksDonor)); ok {
		return wait("%s to run %s well until %s", m.Name, p.top.Applied.MysqlImage, p.canary.SoakEnd().UTC().Format(time.RFC3339))
	}
	next := outdated[0]
	if !next.Leads() {
		return replace(next, "an outdated follower")
	}
	// A leader whose pod is deleted hands over even if it has rows that no other member has. So such a leader is only
	// ever asked to step down, which it can decline.
	holdsOnlyCopy := len(p.top.Members) > 1 && len(next.Report.Tables.Unlogged) > 0
	if holdsOnlyCopy || p.top.Members.Any(not(member.Leads), member.Serving, not(member.Cordoned)) {
		return Step{StepDown: next.Name, Message: "waiting for " + next.Name + " to hand over to a follower that has caught up" + p.top.LeaderRemark()}
	}
	return replace(next, "the outdated leader")
}
