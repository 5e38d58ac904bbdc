package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// handover carries out a planned change of leader. The leader waits until a successor has nearly caught up, drains (it
// closes its clients and becomes read-only), and opens an election that prefers that successor. The election is an
// ordinary one, so these rules only keep the pause short and spare the leader a rewind.
type handover struct {
	self       *self
	spec       *spec
	timers     *Timers
	lease      *leaseView
	succession *succession
	longWrites *longWrites
}

// begin stops writes once a successor has nearly caught up.
func (h *handover) begin() Action {
	stopping := h.self.stopping
	// The view of the Lease stays stale while the API server is away, and then no election can be opened.
	if h.succession.cause() == "" || !h.succession.canHandOver() || h.lease.Stale && !stopping {
		return nil
	}
	// Whatever caused the handover keeps Kubernetes busy for a moment. Above all, deleting a pod changes endpoints, and
	// moving the leader Service would queue behind that change.
	if h.timers.Handover < routingDelay {
		return nil
	}
	// A stopping pod has only its grace period.
	if stopping && h.timers.Stopping >= handoverTimeout {
		return Drain{}
	}
	// The gateways' clients are already waiting. Turning back for a lag or a write that has come up since would make them
	// wait again and again.
	if h.self.mysqld.Parked && !h.mayHoldUnloggedRows() {
		return Drain{}
	}
	if h.longWrites.delayHandover() || h.mayHoldUnloggedRows() {
		return nil
	}
	if action := h.longWrites.closeOverdue(); action != nil || len(h.longWrites.rollingBack()) > 0 {
		return action
	}
	// A rollout is in no hurry, and takes this member away next. So the leader waits for every successor, because one that
	// is still catching up would slow the election.
	successors := h.succession.successors()
	lagging := func(peer protocol.Status) bool { return !h.succession.nearlyCaughtUp(peer) }
	if h.spec.StepDown == h.self.pod && !stopping && h.timers.Handover < handoverTimeout && slices.ContainsFunc(successors, lagging) {
		return nil
	}
	if lagging(successors[0]) || !stopping && h.timers.Cooldown > 0 {
		return nil
	}
	return Drain{}
}

// mayHoldUnloggedRows is true until the leader has checked for writes with the binlog off, at some time after the handover
// was called for, and knows the result. A check that has stopped working does not hold the handover up for long.
func (h *handover) mayHoldUnloggedRows() bool {
	server := h.self.mysqld
	return server.Comparing || server.Unwatched > h.timers.Handover && h.timers.Handover < handoverTimeout/2
}

// finish opens the election once the successor has applied everything. If that takes too long, the leader takes writes
// again, unless its pod is stopping.
func (h *handover) finish() Action {
	cause, successors := h.succession.cause(), h.succession.successors()
	if !h.self.leading().Drained || cause == "" || len(successors) == 0 || !h.self.stopping && h.timers.Draining >= drainLimit {
		return Resume{}
	}
	successor := successors[0]
	if !successor.Server.Executed.Contains(h.self.mysqld.Executed) && h.timers.Draining < drainLimit {
		return Wait{}
	}
	record := nextTerm(h.self.record, cause)
	record.Election.Preferred = successor.Pod
	if request, ok := h.spec.newRequest(protocol.Switchover, record); ok {
		record = withOutcome(record, protocol.Outcome{Request: request, State: protocol.Running, VoterID: h.self.voter.ID})
	}
	return UpdateRecord{Record: record, Why: "handing over to " + successor.Pod + ": " + cause}
}

// explain says what a handover is waiting for.
func (h *handover) explain() Action {
	cause := h.succession.cause()
	if cause == "" || h.timers.Handover < routingDelay {
		return nil
	}
	if obstacle := h.succession.onlyCopyObstacle(); obstacle != "" {
		return waitf("does not hand over, although %s: %s", cause, obstacle).needsAdministrator(protocol.ReasonMembersDiffer)
	}
	allowance := h.longWrites.allowance()
	if h.self.stopping {
		allowance = min(allowance, handoverTimeout)
	}
	switch writers, rollbacks := h.longWrites.running(), h.longWrites.rollingBack(); {
	case !h.succession.canHandOver():
		return nil
	case len(rollbacks) > 0:
		return waitf("waits to hand over until %s has rolled back", NameSessions(rollbacks))
	case len(writers) > 0:
		return waitf("waits to hand over until the write of %s has ended, for at most %s", NameSessions(writers), allowance)
	case h.self.mysqld.Comparing:
		return waitf("waits to hand over until it knows whether writes with the binlog off have reached only this member")
	case h.succession.allLag():
		return waitf("waits to hand over until %s has caught up", h.succession.successors()[0].Pod)
	default:
		return nil
	}
}
