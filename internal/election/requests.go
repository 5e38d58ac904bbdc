package election

import (
	"fmt"
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// newRequest returns the request of this type, unless the record shows that it was taken up.
func (s Snapshot) newRequest(kind protocol.RequestType, record protocol.Record) (protocol.Request, bool) {
	request, ok := s.Settings.Request(kind)
	outcome, _ := record.Outcome(kind)
	return request, ok && outcome.ID != request.ID
}

// answerRequests has the leader record what became of each request, so that none is carried out twice.
func (s Snapshot) answerRequests() Action {
	record := s.record()
	var changed []protocol.Outcome
	for _, outcome := range record.Outcomes {
		if outcome.State == protocol.Running {
			changed = append(changed, s.progressOf(outcome))
		}
	}
	changed = slices.DeleteFunc(changed, func(outcome protocol.Outcome) bool { return outcome.State == protocol.Running })
	for _, request := range s.Settings.Requests {
		if _, ok := s.newRequest(request.Type, record); ok {
			changed = append(changed, s.answerTo(request))
		}
	}
	for _, outcome := range changed {
		if outcome.State != "" {
			return UpdateRecord{Record: withOutcome(revised(record), outcome), Why: "answering a request for " + string(outcome.Type)}
		}
	}
	return nil
}

// answerTo returns an outcome with no state for a request that cannot be answered yet.
func (s Snapshot) answerTo(request protocol.Request) protocol.Outcome {
	outcome := protocol.Outcome{Request: request}
	switch request.Type {
	case protocol.Switchover:
		if request.Pod == s.Pod {
			outcome.State, outcome.Message = protocol.Succeeded, s.Pod+" is the leader already"
		} else if why := s.switchoverObstacle(request.Pod); why != "" && s.Timers.Record >= s.Settings.ElectionTimeout {
			outcome.State, outcome.Message = protocol.Failed, why+". "+s.Pod+" is still the leader"
		}
	case protocol.Rebuild:
		if peer, heard := s.Heard(request.Pod); request.Pod == s.Pod {
			outcome.State, outcome.Message = protocol.Failed, s.Pod+" is the leader. Switch over first"
		} else if first := s.rebuildFirst(request.Pod); first != "" && s.record().HasVoter(peer.Voter()) {
			outcome.State, outcome.Message = protocol.Failed, "writes need "+request.Pod+" until "+first+" has been rebuilt. Begin with that one"
		} else if heard && (peer.Record == nil || peer.Record.History == s.record().History) {
			outcome.State, outcome.VoterID = protocol.Running, peer.VoterID
		} else {
			outcome.State, outcome.Message = protocol.Failed, request.Pod+" cannot be reached, or its volume is not this cluster's"
		}
	case protocol.ForceLeader:
		if s.canCommit() {
			outcome.State, outcome.Message = protocol.Failed, s.Pod+" is serving as the leader. Ask for a switchover instead"
		}
	}
	return outcome
}

// switchoverObstacle says why a switchover to this pod, or to any if it is empty, is refused.
func (s Snapshot) switchoverObstacle(pod string) string {
	peer, heard := s.Heard(pod)
	switch {
	case s.canHandOver() && s.Timers.Handover >= s.switchoverPatience():
		return fmt.Sprintf("no successor caught up within %s", s.switchoverPatience())
	case s.canHandOver():
		return ""
	case s.onlyCopyObstacle() != "":
		return s.onlyCopyObstacle()
	case !s.ownForeignGTIDs().IsEmpty():
		return "the leader holds transactions from another server"
	case pod == "":
		return "no follower is replicating, or too few voters are there"
	case !heard || peer.Server == nil:
		return pod + " is not running, or cannot be reached"
	case peer.NeedsRebuild != "":
		return pod + " needs a rebuild: " + peer.NeedsRebuild
	case peer.Server.ApplierError != "":
		return "the applier of " + pod + " has stopped: " + peer.Server.ApplierError
	case s.scaledIn(pod) || peer.Stopping:
		return pod + " is leaving"
	case len(s.successors()) == 0:
		return pod + " is not a replicating voter"
	default:
		return "too few voters are there to finish an election"
	}
}

// progressOf returns a running request as this leader finds it.
func (s Snapshot) progressOf(outcome protocol.Outcome) protocol.Outcome {
	end := func(succeeded bool, message string) protocol.Outcome {
		outcome.State, outcome.Message = protocol.Failed, message
		if succeeded {
			outcome.State = protocol.Succeeded
		}
		return outcome
	}
	if outcome.Type != protocol.Rebuild {
		if (s.leading().Closed || !s.canCommit()) && !s.blockedByMinCopies() {
			return outcome
		}
		moved := outcome.Pod == s.Pod || outcome.Pod == "" && outcome.VoterID != s.Volume.VoterID
		return end(moved, s.Pod+" is the leader")
	}
	// The record may still name a copy that the pod lost before the request, so only the copy that it has now counts.
	rebuilt := slices.ContainsFunc(append(s.present(), s.Status()), func(member protocol.Status) bool {
		return member.Pod == outcome.Pod && member.VoterID != outcome.VoterID && s.record().HasVoter(member.Voter())
	})
	switch {
	case outcome.VoterID == s.Volume.VoterID:
		return end(false, s.Pod+" became the leader")
	case rebuilt:
		return end(true, outcome.Pod+" was cloned, and replicates")
	case s.scaledIn(outcome.Pod):
		return end(false, outcome.Pod+" was scaled in")
	default:
		return outcome
	}
}
