package election

import (
	"cmp"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// handoverBudget is a backlog small enough for a successor to count as nearly caught up.
const handoverBudget = recentPeriod / 2

// Throttle is how a leader slows its commits.
type Throttle struct {
	// Delay is added to each group of commits.
	Delay time.Duration
	// Hold stops commits, by having them wait for more acknowledgements than there can be.
	Hold bool
}

// throttler keeps a failover short by slowing the leader's commits. It sets the goal, and the throttleController works
// out the Throttle that meets it.
//
// A failover takes as long as the winner needs to apply its relay log. So while even the quickest successor would need
// longer than the budget, spec.failover.maxBacklog, the leader lets commits through more slowly than that successor
// applies them.
type throttler struct {
	self       *self
	spec       *spec
	timers     *Timers
	followers  *followerSet
	succession *succession
}

// goal returns the successor that would be the quickest to catch up, and how long that may take. It returns false if the
// member has no reason to throttle.
func (t *throttler) goal() (throttleGoal, bool) {
	server := t.self.mysqld
	if t.self.leading() == nil || server.Draining || !t.spec.Enables(protocol.MaxBacklog) {
		return throttleGoal{}, false
	}
	// Only replicating followers count. Slowing down for a follower whose applier has stopped would gain nothing.
	budget, successors := t.spec.MaxBacklog, t.followers.replicating()
	if t.succession.cause() != "" && t.succession.canHandOver() && len(server.LongWrites) == 0 {
		budget, successors = min(cmp.Or(budget, handoverBudget), handoverBudget), t.succession.successors()
	}
	if budget == 0 || len(successors) == 0 {
		return throttleGoal{}, false
	}
	quickest := slices.MinFunc(successors, func(a, b protocol.Status) int { return cmp.Compare(a.Backlog.Drain, b.Backlog.Drain) })
	return throttleGoal{budget: budget, successor: quickest}, true
}

// adjust gives the server the Throttle that the controller wants.
func (t *throttler) adjust() Action {
	if want := t.timers.throttle.want; want != t.self.mysqld.Throttle {
		return SetThrottle{Throttle: want}
	}
	return nil
}

// awaitsAppliers reports whether the leader is waiting for its followers' appliers, to stop throttling or to hand over.
// The followers then close the readers that block those appliers.
func (t *throttler) awaitsAppliers() bool {
	delaysHandover := t.timers.Handover >= routingDelay && t.spec.Enables(protocol.MaxBacklog) &&
		t.succession.canHandOver() && t.succession.allLag()
	return t.timers.throttle.engaged || delaysHandover
}

// slowed reports whether this leader delays or holds commits, or has just done so.
func (t *throttler) slowed() bool { return t.self.leading() != nil && t.timers.throttle.slowed > 0 }

func (t *throttler) explain() Action {
	if !t.slowed() {
		return nil
	}
	return waitf("is slowing commits, because no follower could otherwise catch up within spec.failover.maxBacklog")
}
