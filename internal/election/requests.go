package election

import (
	"fmt"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// requests has the leader accept or refuse an administrator's requests, and record the outcome.
// The record is what keeps a request from being carried out twice. Other groups do the work itself.
type requests struct {
	self       *self
	spec       *spec
	timers     *Timers
	peers      *roster
	followers  *followerSet
	errant     *errantGTIDs
	promotion  *promotion
	succession *succession
	longWrites *longWrites
}

// recordOutcomes records one outcome that has changed: the end of a running request, or else the reply to a new one.
func (r *requests) recordOutcomes() Action {
	record := r.self.record
	var changed []protocol.Outcome
	for _, outcome := range record.Outcomes {
		if outcome.State == protocol.Running {
			changed = append(changed, r.progressOf(outcome))
		}
	}
	changed = slices.DeleteFunc(changed, func(outcome protocol.Outcome) bool { return outcome.State == protocol.Running })
	for _, request := range r.spec.Requests {
		if _, ok := r.spec.newRequest(request.Type, record); ok {
			changed = append(changed, r.replyTo(request))
		}
	}
	for _, outcome := range changed {
		if outcome.State != "" {
			return UpdateRecord{Record: withOutcome(nextRevision(record), outcome), Why: "answering a request for " + string(outcome.Type)}
		}
	}
	return nil
}

// replyTo returns the outcome of a new request. The outcome has no state if there is nothing to record yet.
func (r *requests) replyTo(request protocol.Request) protocol.Outcome {
	pod, record := r.self.pod, r.self.record
	outcome := protocol.Outcome{Request: request}
	switch request.Type {
	case protocol.Switchover:
		if request.Pod == pod {
			outcome.State, outcome.Message = protocol.Succeeded, pod+" is the leader already"
		} else if why := r.switchoverObstacle(request.Pod); why != "" && r.timers.SinceLeaderChange >= r.spec.ElectionTimeout {
			outcome.State, outcome.Message = protocol.Failed, why+". "+pod+" is still the leader"
		}
	case protocol.Rebuild:
		peer, heard := r.peers.heard(request.Pod)
		switch other := r.mustRebuildBefore(request.Pod); {
		case request.Pod == pod:
			outcome.State, outcome.Message = protocol.Failed, pod+" is the leader. Switch over first"
		case other != "" && record.HasVoter(peer.Voter()):
			outcome.State, outcome.Message = protocol.Failed, "writes need "+request.Pod+" until "+other+" has been rebuilt. Begin with that one"
		case heard && (peer.Record == nil || peer.Record.History == record.History):
			outcome.State, outcome.VoterID = protocol.Running, peer.VoterID
		default:
			outcome.State, outcome.Message = protocol.Failed, request.Pod+" cannot be reached, or its volume is not this cluster's"
		}
	case protocol.ForcePromote:
		outcome.State, outcome.Message = r.promotion.replyToForce()
	case protocol.ForceLeader:
		if r.followers.canCommit() {
			outcome.State, outcome.Message = protocol.Failed, pod+" is serving as the leader. Ask for a switchover instead"
		}
	}
	return outcome
}

// mustRebuildBefore returns another member that needs a rebuild and is no voter, if writes depend on this pod until that
// member is back.
func (r *requests) mustRebuildBefore(pod string) string {
	record := r.self.record
	others := count(r.followers.acknowledgers(), func(peer protocol.Status) bool { return peer.Pod != pod })
	for _, peer := range r.peers.present() {
		if others < record.Acks && peer.Pod != pod && peer.NeedsRebuild != "" && !r.spec.scaledIn(peer.Pod) && !record.HasVoter(peer.Voter()) {
			return peer.Pod
		}
	}
	return ""
}

// switchoverObstacle says why a switchover to this pod is refused, if it is. An empty pod stands for any member.
func (r *requests) switchoverObstacle(pod string) string {
	peer, heard := r.peers.heard(pod)
	switch {
	case r.succession.canHandOver() && r.timers.Handover >= r.switchoverTimeout() && !r.self.mysqld.Parked:
		return fmt.Sprintf("no successor caught up within %s", r.switchoverTimeout())
	case r.succession.canHandOver():
		return ""
	case r.succession.onlyCopyObstacle() != "":
		return r.succession.onlyCopyObstacle()
	case !r.errant.foreign().IsEmpty():
		return "the leader holds transactions from another server"
	case pod == "":
		return "no follower is replicating, or too few voters are there"
	case !heard || peer.Server == nil:
		return pod + " is not running, or cannot be reached"
	case peer.NeedsRebuild != "":
		return pod + " needs a rebuild: " + peer.NeedsRebuild
	case peer.Server.ApplierError != "":
		return "the applier of " + pod + " has stopped: " + peer.Server.ApplierError
	case r.spec.scaledIn(pod) || peer.Stopping:
		return pod + " is leaving"
	case len(r.succession.successors()) == 0:
		return pod + " is not a replicating voter"
	default:
		return "too few voters are there to finish an election"
	}
}

// switchoverTimeout is how long a switchover may wait for a successor. If the leader has waited for a long write, the
// successor gets as long again to apply that write.
func (r *requests) switchoverTimeout() time.Duration {
	if r.timers.deferred {
		return handoverTimeout + 2*r.longWrites.allowance()
	}
	return handoverTimeout
}

// progressOf returns the outcome of a running request, ended if this leader finds that the request has ended.
func (r *requests) progressOf(outcome protocol.Outcome) protocol.Outcome {
	own := r.self.voter
	end := func(succeeded bool, message string) protocol.Outcome {
		outcome.State, outcome.Message = protocol.Failed, message
		if succeeded {
			outcome.State = protocol.Succeeded
		}
		return outcome
	}
	if outcome.Type != protocol.Rebuild {
		// A switchover or a force-leader ends once a leader serves, or is held back by nothing but minCopies.
		if (r.self.leading().Closed || !r.followers.canCommit()) && !r.followers.blockedByMinCopies() {
			return outcome
		}
		moved := outcome.Pod == own.Pod || outcome.Pod == "" && outcome.VoterID != own.ID
		return end(moved, own.Pod+" is the leader")
	}
	// The record may still name a copy that the pod lost before the request, so only the copy that the pod has now counts.
	rebuilt := slices.ContainsFunc(append(r.peers.present(), r.self.basicStatus()), func(member protocol.Status) bool {
		return member.Pod == outcome.Pod && member.VoterID != outcome.VoterID && r.self.record.HasVoter(member.Voter())
	})
	switch {
	case outcome.VoterID == own.ID:
		return end(false, own.Pod+" became the leader")
	case rebuilt:
		return end(true, outcome.Pod+" was cloned, and replicates")
	case r.spec.scaledIn(outcome.Pod):
		return end(false, outcome.Pod+" was scaled in")
	default:
		return outcome
	}
}
