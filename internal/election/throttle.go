package election

import (
	"cmp"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// A failover takes as long as the winner needs to apply its relay log. So while even the quickest successor would need
// longer than the budget, the leader lets commits through more slowly than that successor applies them.
//
// For example: the budget is 1 s, and the successor applies 100 transactions a second and has 200 to go. The leader aims
// for 50 commits a second, and adjusts its delay until it measures that. With 75 to go it aims for 100, and stays there.
// It never aims below a quarter of the applier's speed, so one huge transaction slows the others and does not stop them.

const (
	firstDelay, leastDelay = 20 * time.Millisecond, 2 * time.Millisecond
	// longestDelay is the most that MySQL takes.
	longestDelay = time.Second
	// leastStep and largestStep bound the factor by which the delay changes at once.
	leastStep, largestStep = 0.6, 8.0
	// pacePeriod is the least time over which the rate of commits is measured.
	pacePeriod = 400 * time.Millisecond
	// closeIn is the time in which it means to bring the backlog to three quarters of the budget. Sooner, and it overshoots.
	closeIn = 2500 * time.Millisecond
	// A successor that finishes nothing for stuckAfter is in the middle of a huge transaction. Where transactions of
	// largeBytes or more are the rule, that takes stuckAfterLarge.
	stuckAfter, stuckAfterLarge = 2 * time.Second, 30 * time.Second
	largeBytes                  = 64 << 10
	// handoverBudget is small enough for a successor to count as nearly caught up.
	handoverBudget = recentPeriod / 2
	// slowedMemory keeps the status from flickering, and with it the writes to the API server.
	slowedMemory = 5 * time.Second
)

// Throttle is what a leader does to its commits.
type Throttle struct {
	// Delay is added to each group of commits.
	Delay time.Duration
	// Hold has commits wait for more acknowledgements than there can be.
	Hold bool
}

// pacer steers the Throttle.
type pacer struct {
	want Throttle
	// engaged is true from when the budget is exceeded until no delay is needed to stay within it.
	engaged bool
	// slowed counts down from the last moment with a delay.
	slowed time.Duration

	// The measurement under way began this long ago, when the leader had executed and written so much.
	age                time.Duration
	executed, logBytes int64
	// large counts the measurements in a row in which the transactions were large on average.
	large int
	// releaseAt is how many transactions the successor must have executed for a hold to end.
	releaseAt int64
}

func (p *pacer) advance(st step) {
	p.slowed = max(p.slowed-st.elapsed, 0)
	budget, successor, ok := st.s.pacingGoal()
	executed := st.is.Executed.Count()
	if !ok || !p.engaged && successor.Backlog.Drain <= budget {
		*p = pacer{slowed: p.slowed, executed: executed, logBytes: st.is.LogBytes}
		return
	}
	backlog, stuck := p.judge(successor.Backlog)
	p.engaged, p.age = true, p.age+st.elapsed
	switch {
	case p.want.Hold:
		p.want.Hold = backlog.Drain > budget && !stuck && successor.Server.Executed.Count() < p.releaseAt
		p.age, p.executed = 0, executed
	case p.age >= max(pacePeriod, p.want.Delay*3/2):
		committed := executed - p.executed
		// One that keeps up may do so only because of the delay, so that goes step by step.
		excess := leastStep
		if backlog.Drain > 0 {
			aim := backlog.Rate * min(max(1+(budget*3/4-backlog.Drain).Seconds()/closeIn.Seconds(), 0.25), 2)
			excess = float64(committed) / p.age.Seconds() / aim
		}
		if excess > 1 && p.want.Delay == longestDelay && st.s.leading().Acks > 0 && backlog.Drain > budget && !stuck {
			// Twice as much leaves the backlog as has just entered it.
			p.want.Hold, p.releaseAt = true, successor.Server.Executed.Count()+2*committed
		}
		p.want.Delay = nextDelay(p.want.Delay, excess)
		p.large++
		if st.is.LogBytes-p.logBytes < max(committed, 1)*largeBytes {
			p.large = 0
		}
		p.engaged = p.want.Delay > 0 || backlog.Drain > budget || p.large > 0
		p.age, p.executed, p.logBytes = 0, executed, st.is.LogBytes
	}
	if p.want.Delay > 0 {
		p.slowed = slowedMemory
	}
}

// judge reports whether the successor is in the middle of a huge transaction. Its rate may then be from others like
// that, as in a migration, and says nothing of the small ones that wait behind them.
func (p *pacer) judge(backlog protocol.Backlog) (judged protocol.Backlog, stuck bool) {
	limit := stuckAfter
	if p.large >= 2 {
		limit = stuckAfterLarge
	}
	stuck = backlog.Stuck >= limit
	if stuck && backlog.Rate < usualRate {
		backlog.Drain, backlog.Rate = time.Duration(float64(backlog.Drain)*backlog.Rate/usualRate), usualRate
	}
	return backlog, stuck
}

// nextDelay scales the delay by how much too fast commits were, since their rate is about clients ÷ delay.
func nextDelay(delay time.Duration, excess float64) time.Duration {
	if excess > 1 {
		delay = max(delay, firstDelay)
	}
	delay = time.Duration(min(float64(delay)*min(max(excess, leastStep), largestStep), float64(longestDelay))).Round(time.Millisecond)
	if delay <= leastDelay {
		return 0
	}
	return delay
}

// pacingGoal returns the successor that is quickest to catch up, and how long it may need for that.
func (s Snapshot) pacingGoal() (budget time.Duration, successor protocol.Status, ok bool) {
	if s.leading() == nil || s.Mysqld.Draining || !s.Settings.Enables(protocol.MaxBacklog) {
		return 0, successor, false
	}
	// Slowing down for one whose applier has stopped would gain nothing.
	budget = s.Settings.MaxBacklog
	successors := slices.DeleteFunc(s.acknowledgers(), func(peer protocol.Status) bool { return !replicates(peer, s.record().Term) })
	if s.handoverCause() != "" && s.canHandOver() && len(s.Mysqld.LongWrites) == 0 {
		budget, successors = min(cmp.Or(budget, handoverBudget), handoverBudget), s.successors()
	}
	if budget == 0 || len(successors) == 0 {
		return 0, successor, false
	}
	return budget, slices.MinFunc(successors, func(a, b protocol.Status) int { return cmp.Compare(a.Backlog.Drain, b.Backlog.Drain) }), true
}

// awaitsAppliers reports whether the followers should close the readers that hold them up.
func (s Snapshot) awaitsAppliers() bool {
	handover := s.Timers.Handover >= routingDelay && s.Settings.Enables(protocol.MaxBacklog) && s.canHandOver() &&
		!slices.ContainsFunc(s.successors(), s.nearlyCaughtUp)
	return s.Timers.pacer.engaged || handover
}

func (s Snapshot) throttle() Action {
	if want := s.Timers.pacer.want; want != s.Mysqld.Throttle {
		return SetThrottle{Throttle: want}
	}
	return nil
}

// Slowed reports whether this leader delays or holds commits, or has just done so.
func (s Snapshot) Slowed() bool { return s.leading() != nil && s.Timers.pacer.slowed > 0 }

func (s Snapshot) explainThrottle() Action {
	if !s.Slowed() {
		return nil
	}
	return waitf("is slowing commits, because no follower could otherwise catch up within spec.failover.maxBacklog")
}
