package mysqlcluster

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// These are the questions that a rollout asks of a member.

const revisionLabel = appsv1.ControllerRevisionHashLabelKey

func (c *Cluster) outdated(m member) bool {
	if m.pod == nil || m.ordinal >= c.pods {
		return false
	}
	return c.oldTemplate(m) || m.report.Config != "" && m.report.Config != c.config.hash()
}

func (c *Cluster) oldTemplate(m member) bool {
	set := c.Observed.StatefulSet
	return m.pod != nil && set != nil && m.pod.Labels[revisionLabel] != set.Status.UpdateRevision
}

func (c *Cluster) cordoned(m member) bool { return slices.Contains(c.Observed.Cordoned, m.name) }

func (c *Cluster) refusesConfig(m member) bool {
	problem := c.problem(m)
	return problem != nil && problem.Reason == protocol.ReasonInvalidConfig
}

// mayReconfigure leaves out a pod with an old template: my.cnf may be sized for resources that it does not have.
func (c *Cluster) mayReconfigure(m member) bool {
	return !c.oldTemplate(m) && m.running() && !m.unreachable && m.report.RestartFor != c.config.hash()
}

// mayJoinTrial lets a second member's data meet a new image only once that has started on the first.
func (c *Cluster) mayJoinTrial(m member) bool {
	if c.last.Proven == "" || c.isCanary(m) {
		return true
	}
	_, started := c.members.find(c.isCanary, member.running)
	_, starting := c.members.find(func(other member) bool { return other.pod == nil || other.stopping() || c.isCanary(other) })
	return started || !starting
}

// lacksDonor reports whether a member that has no data runs a release that no serving member can be cloned into.
func (c *Cluster) lacksDonor(m member) bool {
	own, err := version.Parse(m.report.Version)
	if err != nil || m.role() != protocol.Joining || m.stopping() || m.image() != c.last.MysqlImage {
		return false
	}
	_, led := c.members.find(isLeader, c.sound)
	_, hasDonor := c.members.find(c.sound, func(donor member) bool {
		theirs, err := version.Parse(donor.report.Version)
		return err == nil && own.CanClone(theirs)
	})
	return led && !hasDonor
}

// holdsRollout asks more of a new pod than of an old one, whose failing sidecar may be what the rollout mends.
func (c *Cluster) holdsRollout(m member) bool {
	if c.outdated(m) {
		return !m.serving()
	}
	return !m.ready()
}

// useless reports whether replacing the pod can only help.
func (c *Cluster) useless(m member) bool {
	// A canary that is taken back may be cut short in its upgrade, if there is a leader to clone it from.
	leader, led := c.soundLeader()
	failedTrial := slices.Contains(c.last.TakenBack, m.name) && m.image() != c.last.MysqlImage && !m.serving()
	if m.broken() || failedTrial && led && leader.name != m.name {
		return true
	}
	// One that runs and does not serve may be what an election needs, so these go slowly, and one at a time.
	_, otherDown := c.members.find(func(other member) bool {
		return other.pod == nil || !other.running() && !c.outdated(other) || other.stopping()
	})
	stuck := m.stuckAt()
	return !stuck.IsZero() && c.reached(stuck) && !otherDown && (m.name != c.record.Leader || len(c.members) == 1)
}

// stuckAt returns when a running member will have been out of service for too long, or zero if it is not out.
func (m member) stuckAt() time.Time {
	if container := m.mysqlStatus().State.Running; container != nil && m.report.Role == "" {
		return container.StartedAt.Add(2 * patience) // its agent has never reached the API server
	}
	if !m.running() || m.serving() || !m.podIs(corev1.PodReady, corev1.ConditionFalse) {
		return time.Time{}
	}
	return m.wellOrUnwellSince().Add(2 * patience)
}

// wellOrUnwellSince returns when the pod's readiness last changed, or its mysqld last started.
func (m member) wellOrUnwellSince() time.Time {
	return slices.MaxFunc([]time.Time{m.condition(corev1.PodReady).LastTransitionTime.Time, m.report.Started}, time.Time.Compare)
}

// broken reports whether it has no working mysqld, and none is on its way up. One that is initialising, cloning or
// recovering is not broken.
func (m member) broken() bool {
	if m.mysqlStatus().State.Running == nil && (m.pod.Status.Phase == corev1.PodPending || m.trouble != nil) {
		return true
	}
	if m.report.Problem == nil || m.report.Ready {
		return m.report.Crashes >= canaryCrashes && m.report.Version == ""
	}
	switch m.report.Problem.Reason {
	case protocol.ReasonUnsupportedImage, protocol.ReasonServerFailing, protocol.ReasonCloneFailing:
		return true
	case protocol.ReasonInvalidConfig:
		return m.report.Config == ""
	}
	return false
}
