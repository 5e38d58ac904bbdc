package election

import (
	"fmt"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// stalls deals with a leader whose commits do not return.
type stalls struct {
	self      *self
	spec      *spec
	timers    *Timers
	timeouts  *timeouts
	peers     *roster
	followers *followerSet
}

// resign kills a leader that cannot commit although its followers are there, because then the fault may be its own. A
// leader without its followers keeps waiting, since no other leader could do better.
func (s *stalls) resign() Action {
	if s.timers.StalledAlone < s.timeouts.commit() {
		return nil
	}
	return Kill{Why: fmt.Sprintf("it could not commit for %s", s.spec.StallTimeout), AtFault: true}
}

// promptAcknowledgement is the mild remediation for a stall: it commits an empty transaction. A follower that reconnects
// does not acknowledge what it had received before, but its acknowledgement of a later transaction covers that too.
func (s *stalls) promptAcknowledgement() Action {
	if s.timers.Stalled < time.Second || !s.followers.canCommit() || s.self.mysqld.Barrier == BarrierPending {
		return nil
	}
	if !s.self.leading().ReadOnly {
		return PassBarrier{}
	}
	// A read-only leader commits nothing of its own. It ends the wait once the followers say that they hold the commits.
	// Whatever its applier commits in that moment waits for nobody. The source has that too, and promotion.obstacle makes
	// sure of the followers before the cluster opens.
	if s.followers.holding(s.self.mysqld.Pending) >= s.self.leading().Acks {
		return Release{}
	}
	return nil
}

// enoughVotersWork reports whether enough voters work for this leader to commit, and for another to be elected.
func (s *stalls) enoughVotersWork() bool {
	others := count(s.peers.runningVoters(), func(peer protocol.Status) bool {
		return (peer.NeedsRebuild == "" || peer.CanFollow) && !peer.Server.Unresponsive
	})
	return others > 0 && others >= s.followers.leastAcks() && 1+others >= s.self.record.Quorum()
}
