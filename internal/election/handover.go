package election

import (
	"cmp"
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// handoverCause says why this leader wants to hand over, if it does.
func (s Snapshot) handoverCause() string {
	if s.leading() == nil {
		return ""
	}
	request, requested := s.newRequest(protocol.Switchover, s.record())
	switch {
	case s.Stopping:
		return "the pod " + s.Pod + " is stopping"
	case requested:
		return "a person asked for a switchover to " + cmp.Or(request.Pod, "any member")
	case s.scaledIn(s.Pod):
		return s.Pod + " is being scaled in"
	case s.cordoned(s.Pod):
		return "the node of " + s.Pod + " is cordoned"
	case s.Settings.StepDown == s.Pod:
		return "a rollout is about to replace " + s.Pod
	default:
		return ""
	}
}

// successors returns the followers that would serve the handover's cause, best first.
func (s Snapshot) successors() []protocol.Status {
	all := s.possibleSuccessors()
	whole := slices.DeleteFunc(slices.Clone(all), func(peer protocol.Status) bool { return len(onlyOn(s.rows(), peer)) > 0 })
	if s.Stopping && len(whole) == 0 {
		return all // the pod goes either way, and its volume keeps those rows
	}
	return whole
}

// possibleSuccessors includes those that lack rows of which this leader has the only copy.
func (s Snapshot) possibleSuccessors() []protocol.Status {
	request, requested := s.newRequest(protocol.Switchover, s.record())
	successors := slices.DeleteFunc(s.acknowledgers(), func(peer protocol.Status) bool {
		switch {
		case !replicates(peer, s.record().Term):
			return true
		case s.Stopping:
			return false
		case requested:
			return request.Pod != "" && request.Pod != peer.Pod || s.scaledIn(peer.Pod)
		default:
			return s.scaledIn(peer.Pod) || s.cordoned(peer.Pod) && !s.scaledIn(s.Pod)
		}
	})
	slices.SortStableFunc(successors, func(a, b protocol.Status) int {
		return cmp.Or(favor(s.nearlyCaughtUp(a), s.nearlyCaughtUp(b)), s.compareSuccessors(a, b),
			cmp.Compare(b.Server.Executed.Count(), a.Server.Executed.Count()))
	})
	return successors
}

func (s Snapshot) nearlyCaughtUp(peer protocol.Status) bool {
	return peer.Server.Executed.Contains(s.Timers.Recent)
}

// canHandOver reports whether there is a successor, and whether an election for it could finish.
func (s Snapshot) canHandOver() bool {
	return s.hasCurrentRecord() && s.Settings.Replicas > 0 && s.ownForeignGTIDs().IsEmpty() && s.canCommit() &&
		len(s.successors()) > 0 && 1+len(s.runningVoters()) >= s.record().Quorum()
}

// beginHandover stops writes once a successor has nearly caught up.
func (s Snapshot) beginHandover() Action {
	// A view of the Lease stays stale while the API server is away, and then no election can be opened.
	if s.handoverCause() == "" || !s.canHandOver() || s.Lease.Stale && !s.Stopping {
		return nil
	}
	// Whatever asked for it keeps Kubernetes busy for a moment. Above all, deleting a pod changes endpoints, and moving
	// the Service would queue behind that.
	if s.Timers.Handover < routingDelay {
		return nil
	}
	if s.Stopping && s.Timers.Stopping >= handoverPatience {
		return Drain{}
	}
	if s.Timers.Handover < s.handoverWait() && s.Timers.SinceLongWrite < settleTime || s.mayHoldUnloggedRows() {
		return nil
	}
	if action := s.endLongWrites(); action != nil || len(s.rollbacks()) > 0 {
		return action
	}
	// A rollout is in no hurry, and takes this member away next. One that is still catching up would slow the election.
	lagging := func(peer protocol.Status) bool { return !s.nearlyCaughtUp(peer) }
	if s.Settings.StepDown == s.Pod && !s.Stopping && s.Timers.Handover < handoverPatience && slices.ContainsFunc(s.successors(), lagging) {
		return nil
	}
	if !s.nearlyCaughtUp(s.successors()[0]) || !s.Stopping && s.Timers.Cooldown > 0 {
		return nil
	}
	return Drain{}
}

// finishHandover opens the election once the successor has applied everything, or else takes writes again.
func (s Snapshot) finishHandover() Action {
	cause, successors := s.handoverCause(), s.successors()
	if !s.leading().Drained || cause == "" || len(successors) == 0 || !s.Stopping && s.Timers.Draining >= drainLimit {
		return Resume{}
	}
	successor := successors[0]
	if !successor.Server.Executed.Contains(s.Mysqld.Executed) && s.Timers.Draining < drainLimit {
		return Wait{}
	}
	record := opened(s.record(), cause)
	record.Election.Preferred = successor.Pod
	if request, ok := s.newRequest(protocol.Switchover, record); ok {
		record = withOutcome(record, protocol.Outcome{Request: request, State: protocol.Running, VoterID: s.Volume.VoterID})
	}
	return UpdateRecord{Record: record, Why: "handing over to " + successor.Pod + ": " + cause}
}
