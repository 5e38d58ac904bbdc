package mysqlcluster

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pkg/errors"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	reasonReady      = "Ready"
	reasonStopped    = "Stopped"
	reasonStopping   = "Stopping"
	reasonNoLeader   = "NoLeader"
	reasonRollingOut = "RollingOut"
	reasonSyncFailed = "SyncFailed"
	reasonPaused     = "Paused"
)

// verdict is the most important thing to say of a cluster. If it is neither ready nor stalled, work is under way.
type verdict struct {
	ready, stalled  bool
	reason, message string
}

func waiting(reason, format string, args ...any) verdict {
	return verdict{reason: reason, message: fmt.Sprintf(format, args...)}
}

func (c *Cluster) judge(errs []error) verdict {
	v := c.assess(errs)
	if pending := c.notInEffect(); pending != "" && !v.stalled {
		v.message += "; " + pending
	}
	if c.Spec.Paused {
		v.message = "spec.paused is set; " + v.message
	}
	return v
}

func (c *Cluster) assess(errs []error) verdict {
	if rejected := c.newRejections(); len(rejected) > 0 {
		return waiting(reasonRollingOut, "giving up %s: %s", rejected[0].Image, rejected[0].Reason)
	}
	if stall := c.stall(errs); stall != nil {
		return verdict{stalled: true, reason: stall.Reason, message: stall.Message}
	}
	if len(errs) > 0 {
		return waiting(reasonSyncFailed, "will try again: %v", errs[0])
	}
	if c.Spec.Paused && !c.specApplied() {
		return waiting(reasonPaused, "changes to the spec wait until it is unset")
	}
	if c.Restoring() {
		return waiting("Restoring", "waiting for %s", c.release.awaited)
	}
	if c.release.awaited != "" {
		return waiting(reasonRollingOut, "waiting for %s", c.release.awaited)
	}
	if c.replicas() == 0 {
		if len(c.members) > 0 {
			return waiting(reasonStopping, "waiting for %s to stop", c.members[0].name)
		}
		if awaited := c.proxyAwaited(); awaited != "" {
			return waiting(reasonStopping, "waiting for %s", awaited)
		}
		return verdict{ready: true, reason: reasonStopped, message: "the pods are stopped and the data is kept"}
	}
	if _, ok := c.servingLeader(); !ok {
		return waiting(reasonNoLeader, "%s", c.whyNoLeader())
	}
	if step := c.NextStep(); step != (Step{}) {
		return waiting(reasonRollingOut, "%s", step.Message)
	}
	if m, ok := c.members.find(not(member.ready), func(m member) bool { return m.ordinal < c.replicas() }); ok {
		return waiting("MemberNotReady", "waiting for %s: %s", m.name, c.describe(m))
	}
	if !c.record.Settled(c.replicas()) {
		return waiting("ChangingVoters", "waiting for the leader to settle on %d voters; they are %s",
			c.replicas(), strings.Join(c.record.VoterPods(), ", "))
	}
	if len(c.members) > c.replicas() {
		return waiting("ScalingDown", "waiting for %s to stop", c.members[len(c.members)-1].name)
	}
	if awaited := c.proxyAwaited(); awaited != "" {
		return waiting(reasonProxyNotReady, "waiting for %s", awaited)
	}
	return verdict{ready: true, reason: reasonReady, message: "every member is healthy and up to date" + c.mentionWarnings()}
}

// specApplied reports whether the StatefulSet is as the spec asks.
func (c *Cluster) specApplied() bool {
	set := c.Observed.StatefulSet
	return set != nil && int(ptr.Deref(set.Spec.Replicas, 0)) == c.replicas() && c.templateApplied()
}

// servingLeader returns the record's leader, if it says that it serves in the record's term.
func (c *Cluster) servingLeader() (member, bool) {
	return c.members.find(isLeader, func(m member) bool { return m.report.Ready })
}

// whyNoLeader passes on the members' own words, which name those that an election needs.
func (c *Cluster) whyNoLeader() string {
	why := "no leader is serving"
	if _, ok := c.members.find(c.lacksCopies); ok {
		why = fmt.Sprintf("writes block until there are %d healthy members, as spec.failover.minCopies asks", c.minCopies())
	}
	for _, m := range c.members {
		if message := c.describe(m); message != "" {
			why += fmt.Sprintf("; %s: %s", m.name, clip.Plain(message, maxMessageBytes/protocol.MaxMembers))
		}
	}
	return why
}

// leaderSays returns the leader's own words, such as what its handover waits for, to be added to a message.
func (c *Cluster) leaderSays() string {
	leader, ok := c.members.find(isLeader)
	if !ok || leader.report.Message == "" {
		return ""
	}
	return "; " + leader.name + ": " + clip.Plain(leader.report.Message, maxMessageBytes/2)
}

// stall returns the first thing that needs a person. A failed resize comes last, because it holds nothing up.
func (c *Cluster) stall(errs []error) *Stall {
	var resize *Stall
	for _, err := range append([]error{c.specErr}, errs...) {
		var stall *Stall
		if !errors.As(err, &stall) {
			continue
		}
		if stall.Reason != ReasonResizeFailed {
			return stall
		}
		resize = stall
	}
	if c.recordErr != nil {
		return Stallf("RecordUnreadable", "the record in the Lease %s cannot be read: %v. If a newer release wrote it, upgrade "+
			"the operator. Otherwise delete the Lease, and the members restore it from their volumes.", c.Names().Base(), c.recordErr)
	}
	if c.release.refusal != nil {
		return c.release.refusal
	}
	if c.replicas() == 0 {
		return resize
	}
	for _, m := range c.members.filter(not(member.stopping), not(c.beingTakenBack)) {
		if stall := c.memberStall(m); stall != nil {
			return stall
		}
	}
	return cmp.Or(c.proxyStall(), c.rejectedImageStall(), c.oldAgentStall(), resize)
}

func (c *Cluster) memberStall(m member) *Stall {
	if t := m.trouble; t != nil && c.reached(t.stallsAt) {
		return Stallf(t.reason, "%s: %s.", m.name, t.message)
	}
	problem := c.problem(m)
	switch {
	case problem == nil:
		return nil
	case problem.Reason == protocol.ReasonInvalidConfig:
		return Stallf(problem.Reason, "%s: %s. Correct spec.mysqlOpts.mysqlConf; the running servers keep their settings.",
			m.name, sentence(problem.Message))
	case problem.Reason == protocol.ReasonUnsupportedImage:
		return Stallf(problem.Reason, "%s: %s. Check spec.mysqlOpts.image.", m.name, sentence(problem.Message))
	}
	return Stallf(validReason(problem.Reason), "%s: %s.", m.name, sentence(problem.Message))
}
