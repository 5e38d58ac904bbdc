package mysqlcluster

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
)

// Step is the one thing that a rollout may do now. With only a message it waits, and the zero Step means that there
// is nothing to roll out.
type Step struct {
	// Replace is the pod to delete.
	Replace *corev1.Pod
	// Reconfigure names the member that is to apply my.cnf online, and StepDown the leader that is to hand over.
	Reconfigure, StepDown string
	// Message says what is done or awaited.
	Message string
}

func replace(m member, why string) Step {
	return Step{Replace: m.pod, Message: fmt.Sprintf("replacing %s, %s", m.name, why)}
}

func wait(format string, args ...any) Step {
	return Step{Message: "waiting for " + fmt.Sprintf(format, args...)}
}

// NextStep plans the rollout. A broken outdated pod goes first, because it serves nobody and the new template may
// be its cure. The others go one at a time, and the leader last, once it has handed over.
func (c *Cluster) NextStep() Step {
	switch {
	case c.release.awaited != "":
		return wait("%s", c.release.awaited)
	case c.release.refusal != nil:
		return wait("an image and a my.cnf that pass their check")
	case !c.setObserved() || !c.templateApplied() || c.Predecessor() != nil:
		return wait("Kubernetes to take up the StatefulSet %s", c.Names().Base())
	}
	outdated := c.members.filter(c.outdated)
	slices.Reverse(outdated)
	outdated = append(outdated.filter(not(isLeader)), outdated.filter(isLeader)...)
	switch {
	case len(outdated) == 0:
		return Step{}
	case c.Spec.Paused:
		return wait("the cluster to be resumed, to update %s", strings.Join(outdated.names(), ", "))
	}
	if why := c.canaryFailure(); why != "" && c.rollsOut() {
		return wait("%s to be taken back: %s", c.last.MysqlImage, why)
	}
	if m, ok := c.members.find(c.refusesConfig, not(c.oldTemplate)); ok {
		return wait("a my.cnf that %s accepts", m.name)
	}
	if m, ok := outdated.find(c.useless, not(member.stopping), c.mayJoinTrial); ok && c.rollsOut() {
		return replace(m, "which is outdated and serves nobody")
	}
	if m, ok := outdated.find(c.mayReconfigure); ok {
		return c.reconfigure(m)
	}
	if !c.rollsOut() {
		return wait("a person to delete %s, in this order: spec.updateStrategy is OnDelete", strings.Join(outdated.names(), ", "))
	}
	return c.replaceHealthy(outdated)
}

// reconfigure goes on only while the members that have the new my.cnf still run. It asks no more of the cluster's
// health, which the new my.cnf may be needed for.
func (c *Cluster) reconfigure(next member) Step {
	if m, ok := c.members.find(func(m member) bool { return m.report.Config == c.config.hash() }, not(member.running)); ok {
		return wait("%s to run with the new my.cnf: %s", m.name, c.describe(m))
	}
	return Step{Reconfigure: next.name, Message: "applying my.cnf to " + next.name}
}

// replaceHealthy takes a serving member away only while the others can spare it.
func (c *Cluster) replaceHealthy(outdated members) Step {
	// The last one need not follow first: it has just stepped down, and may be too old to follow the new leader.
	spared := func(m member) bool {
		return len(outdated) == 1 && m.name == outdated[0].name && m.running() && m.name != c.record.Leader
	}
	if m, ok := c.members.find(not(c.lacksDonor), not(spared), not(c.lacksCopies), c.holdsRollout); ok {
		return wait("%s: %s", m.name, c.describe(m))
	}
	// A member that can be cloned only from one that has been upgraded cannot be waited for.
	_, stranded := c.members.find(c.lacksDonor)
	_, led := c.members.find(isLeader)
	if !led || stranded && !c.canSpareAFollower() || !stranded && !c.record.Settled(c.replicas()) {
		return wait("a leader with %d voters", c.replicas())
	}
	if backup := c.awaitedBackup(); backup != "" {
		return wait("%s", backup)
	}
	// A canary's own pod may be outdated again, and replacing that risks no other member.
	if m, ok := outdated.find(c.isCanary, not(isLeader)); ok {
		return replace(m, "the outdated canary")
	}
	if canary, ok := c.members.find(c.isCanary, not(c.lacksDonor)); ok {
		return wait("%s to run %s well until %s", canary.name, c.last.MysqlImage, c.soakEnd().UTC().Format(time.RFC3339))
	}
	next := outdated[0]
	if !next.leads {
		return replace(next, "an outdated follower")
	}
	// A leader whose pod stops hands over whatever it holds, so one with rows that the others lack is only ever asked.
	holdsOnlyCopy := len(c.members) > 1 && len(next.report.Tables.Unlogged) > 0
	if _, ok := c.members.find(not(isLeader), member.serving, not(c.cordoned)); ok || holdsOnlyCopy {
		return Step{StepDown: next.name, Message: "waiting for " + next.name + " to hand over to a follower that has caught up" + c.leaderSays()}
	}
	return replace(next, "the outdated leader")
}

// rollsOut reports whether the operator may replace pods.
func (c *Cluster) rollsOut() bool {
	return !c.Spec.Paused && c.Spec.UpdateStrategy != v1alpha1.OnDelete
}

// setObserved reports whether the StatefulSet's status names the revision of its template.
func (c *Cluster) setObserved() bool {
	set := c.Observed.StatefulSet
	return set != nil && set.Status.ObservedGeneration >= set.Generation
}
