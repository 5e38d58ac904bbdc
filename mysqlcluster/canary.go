package mysqlcluster

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/protocol"
)

// A new MySQL image is on trial until its first member, the canary, has run it well for the soak, or a leader serves
// with it. Until then the leader's data has not been opened by it, so the trial can be given up.

// canaryCrashes is how many crashes fail a canary. One may have another cause, and only starts the soak again.
const canaryCrashes = 2

func (c *Cluster) isCanary(m member) bool {
	return c.last.Proven != "" && m.image() == c.last.MysqlImage
}

// nextTrial returns the template's Proven and TakenBack, once it has this image.
func (c *Cluster) nextTrial(image string) (proven string, takenBack []string) {
	for _, m := range c.allMembers() {
		mending := slices.Contains(c.last.TakenBack, m.name) && (!m.serving() || m.image() != image)
		// A member with no pod may have been a canary too.
		if m.claim != nil && (mending || c.last.Proven != "" && image == c.last.Proven && m.image() != image) {
			takenBack = append(takenBack, m.name)
		}
	}
	h := c.history()
	switch {
	case !h.hasData() || image == h.stable.image:
		return "", takenBack
	case image == c.last.MysqlImage && c.trialPassed():
		return "", takenBack
	}
	return h.stable.image, takenBack
}

func (c *Cluster) trialPassed() bool {
	if leader, ok := c.servingLeader(); ok && c.isCanary(leader) {
		return true
	}
	end, stillWanted := c.soakEnd(), c.release.mysql.image == c.last.MysqlImage
	return stillWanted && !end.IsZero() && c.reached(end) && c.canaryFailure() == ""
}

// soakEnd returns when a canary will have run well for long enough, or zero while none runs well.
func (c *Cluster) soakEnd() time.Time {
	soak, _ := time.ParseDuration(string(c.Spec.UpgradeOptions.Soak)) // the CRD has checked it
	var first time.Time
	for _, m := range c.members.filter(c.isCanary, member.ready) {
		if end := m.wellOrUnwellSince().Add(soak); first.IsZero() || end.Before(first) {
			first = end
		}
	}
	return first
}

// canaryFailure says how the image on trial has failed, if it has.
func (c *Cluster) canaryFailure() string {
	if leader, ok := c.servingLeader(); ok && c.isCanary(leader) {
		return ""
	}
	for _, m := range c.members.filter(c.isCanary, not(c.oldTemplate), not(member.stopping)) {
		problem, t := m.report.Problem, m.trouble
		switch {
		case problem != nil && (problem.Reason == protocol.ReasonServerFailing || problem.Reason == protocol.ReasonUnsupportedImage):
			return fmt.Sprintf("on %s, %s", m.name, sentence(problem.Message))
		case m.report.Crashes >= canaryCrashes:
			return fmt.Sprintf("on %s, mysqld crashed or hung %d times", m.name, m.report.Crashes)
		case m.report.ReplicationFailure != "":
			return fmt.Sprintf("%s cannot replicate: %s", m.name, sentence(m.report.ReplicationFailure))
		case problem != nil && problem.Reason == protocol.ReasonReplicationFailing:
			return fmt.Sprintf("%s cannot replicate: %s", m.name, sentence(problem.Message))
		case t != nil && t.reason == reasonCrashLooping && t.container == mysqlContainer && c.reached(t.stallsAt):
			return fmt.Sprintf("on %s, %s", m.name, t.message)
		case c.lacksDonor(m) && !c.canSpareAFollower():
			return fmt.Sprintf("%s lost its data, and could be cloned only from an upgraded member, which the cluster cannot spare", m.name)
		}
	}
	return ""
}

// canSpareAFollower reports whether writes go on while one more follower is away, beside those that have no data.
func (c *Cluster) canSpareAFollower() bool {
	followers := len(c.members.filter(not(c.lacksDonor))) - 1
	return followers >= c.copies()
}

// beingTakenBack reports whether the rollout will mend this member of a failed trial with no person's help.
func (c *Cluster) beingTakenBack(m member) bool {
	failed := c.isCanary(m) && c.release.mysql.image != c.last.MysqlImage
	if !failed && !slices.Contains(c.last.TakenBack, m.name) || !c.rollsOut() {
		return false
	}
	return m.image() != c.release.mysql.image || c.needsClone(m) && !c.cloneRefused(m)
}

// needsClone reports whether the proven image does not start on the data that a trial has left.
func (c *Cluster) needsClone(m member) bool {
	leader, led := c.soundLeader()
	return slices.Contains(c.last.TakenBack, m.name) && m.image() == c.last.MysqlImage && !m.stopping() &&
		m.report.Problem != nil && m.report.Problem.Reason == protocol.ReasonServerFailing &&
		led && leader.image() == m.image() && ptr.Deref(c.Spec.Failover.AutoRebuild, true)
}

func (c *Cluster) cloneRequest(m member) protocol.Request {
	return protocol.Request{Type: protocol.Rebuild, Pod: m.name, ID: digest(string(m.pod.UID), strconv.FormatUint(c.record.Term, 10))}
}

func (c *Cluster) cloneRefused(m member) bool {
	outcome, _ := c.record.Outcome(protocol.Rebuild)
	return outcome.ID == c.cloneRequest(m).ID && outcome.State != protocol.Running
}

// withCanaryRebuild adds the request that clones such a member. A person's request goes first.
func (c *Cluster) withCanaryRebuild(requests []protocol.Request) []protocol.Request {
	m, ok := c.members.find(c.needsClone, func(m member) bool { return !m.unreachable })
	if !ok || slices.ContainsFunc(requests, func(r protocol.Request) bool { return r.Type == protocol.Rebuild }) {
		return requests
	}
	return append(requests, c.cloneRequest(m))
}
