package election

import (
	"cmp"
	"fmt"
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// succession answers whether a leader wants to hand over, to whom, and whether it can. The handover group acts on that.
type succession struct {
	self      *self
	spec      *spec
	timers    *Timers
	peers     *roster
	lease     *leaseView
	followers *followerSet
	errant    *errantGTIDs
}

// cause says why this leader wants to hand over. It is empty if the member does not lead, or has no such reason.
func (s *succession) cause() string {
	if s.self.leading() == nil {
		return ""
	}
	pod := s.self.pod
	request, requested := s.spec.newRequest(protocol.Switchover, s.self.record)
	switch {
	case s.self.stopping:
		return "the pod " + pod + " is stopping"
	case requested:
		return "a person asked for a switchover to " + cmp.Or(request.Pod, "any member")
	case s.spec.scaledIn(pod):
		return pod + " is being scaled in"
	case s.spec.cordoned(pod):
		return "the node of " + pod + " is cordoned"
	case s.spec.StepDown == pod:
		return "a rollout is about to replace " + pod
	default:
		return ""
	}
}

// successors returns the followers that the leader may hand over to, best first.
func (s *succession) successors() []protocol.Status {
	all := s.possibleSuccessors()
	complete := slices.DeleteFunc(slices.Clone(all), func(peer protocol.Status) bool { return len(onlyOn(s.self.basicStatus(), peer)) > 0 })
	if s.self.stopping && len(complete) == 0 {
		// The pod stops either way, and its volume keeps the rows that the others lack.
		return all
	}
	return complete
}

// possibleSuccessors returns the followers that suit the handover's cause, best first. They may lack rows of which this
// leader has the only copy.
func (s *succession) possibleSuccessors() []protocol.Status {
	request, requested := s.spec.newRequest(protocol.Switchover, s.self.record)
	successors := slices.DeleteFunc(s.followers.replicating(), func(peer protocol.Status) bool {
		switch {
		case s.self.stopping:
			return false
		case requested:
			return request.Pod != "" && request.Pod != peer.Pod || s.spec.scaledIn(peer.Pod)
		default:
			return s.spec.scaledIn(peer.Pod) || s.spec.cordoned(peer.Pod) && !s.spec.scaledIn(s.self.pod)
		}
	})
	slices.SortStableFunc(successors, func(a, b protocol.Status) int {
		vacated := s.self.mysqld.Vacated
		return cmp.Or(
			// Once the writers wait, it is too late to take the readers from another follower.
			favor(s.self.mysqld.Parked && a.Pod == vacated, s.self.mysqld.Parked && b.Pod == vacated),
			favor(s.nearlyCaughtUp(a), s.nearlyCaughtUp(b)),
			s.spec.compareAsLeaders(a, b),
			favor(a.Pod == vacated, b.Pod == vacated),
			cmp.Compare(b.Server.Executed.Count(), a.Server.Executed.Count()),
		)
	})
	return successors
}

// nearlyCaughtUp reports whether a follower has applied what the leader had executed a moment ago.
func (s *succession) nearlyCaughtUp(peer protocol.Status) bool {
	return peer.Server.Executed.Contains(s.timers.Recent)
}

// allLag reports whether no successor has nearly caught up.
func (s *succession) allLag() bool { return !slices.ContainsFunc(s.successors(), s.nearlyCaughtUp) }

// canHandOver reports whether there is a successor, and whether an election for it could finish.
func (s *succession) canHandOver() bool {
	return s.lease.hasCurrentRecord() && s.spec.Replicas > 0 && s.errant.foreign().IsEmpty() && s.followers.canCommit() &&
		len(s.successors()) > 0 && s.peers.quorumRuns()
}

// onlyCopyObstacle says that every possible successor lacks rows that this leader holds, if that is so.
func (s *succession) onlyCopyObstacle() string {
	possible := s.possibleSuccessors()
	if len(possible) == 0 || len(s.successors()) > 0 {
		return ""
	}
	remediation := "Convert each with ALTER TABLE … ENGINE=InnoDB, and the followers are rebuilt"
	if len(s.self.volume.Unlogged) > 0 {
		remediation = "Ask for a rebuild of each follower, one at a time"
	}
	tables := nameTables(onlyOn(s.self.basicStatus(), possible[0]))
	return fmt.Sprintf("%s may hold the only copy of rows of %s, which %s lacks. %s", s.self.pod, tables, possible[0].Pod, remediation)
}
