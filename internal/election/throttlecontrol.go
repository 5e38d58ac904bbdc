package election

import (
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// firstDelay is the delay that throttling starts from. A delay of leastDelay or less is dropped.
	firstDelay, leastDelay = 20 * time.Millisecond, 2 * time.Millisecond
	// longestDelay is the most that MySQL accepts.
	longestDelay = time.Second
	// leastStep and largestStep bound the factor by which the delay changes at once.
	leastStep, largestStep = 0.6, 8.0
	// measureInterval is the least time over which the rate of commits is measured.
	measureInterval = 400 * time.Millisecond
	// convergeTime is the time in which the controller means to bring the backlog to three quarters of the budget. With a
	// shorter time it overshoots.
	convergeTime = 2500 * time.Millisecond
	// A successor that finishes nothing for stuckAfter is in the middle of a huge transaction. Where transactions of
	// largeBytes or more are usual, the limit is stuckAfterLarge.
	stuckAfter, stuckAfterLarge = 2 * time.Second, 30 * time.Second
	largeBytes                  = 64 << 10
	// slowedMemory is how long a leader goes on reporting that it is slowed. It keeps the status from flickering, which
	// would cost writes to the API server.
	slowedMemory = 5 * time.Second
)

// throttleGoal is a successor, and the time within which that successor should be able to apply its backlog.
type throttleGoal struct {
	budget    time.Duration
	successor protocol.Status
}

// throttleController is the feedback loop that steers the Throttle towards a throttleGoal.
//
// For example: the budget is 1 s, and the successor applies 100 transactions a second and has 200 to go. The leader aims
// for 50 commits a second, and adjusts its delay until it measures that rate. With 75 to go it aims for 100, and stays there.
// It never aims below a quarter of the applier's speed, so one huge transaction slows the others and does not stop them.
type throttleController struct {
	want Throttle
	// engaged is true from when the budget is exceeded until no delay is needed to stay within it.
	engaged bool
	// slowed counts down from the last moment with a delay.
	slowed time.Duration

	// age is how long ago the current measurement began. The leader had then executed this many transactions, and had
	// written this many bytes of log.
	age                time.Duration
	executed, logBytes int64
	// large counts the measurements in a row in which the transactions were large on average.
	large int
	// releaseAt is how many transactions the successor must have executed for a hold to end.
	releaseAt int64
}

// advance takes one step of the loop. Without a goal, or while the goal is met unaided, the controller is at rest.
func (c *throttleController) advance(st step, goal throttleGoal, hasGoal bool) {
	c.slowed = max(c.slowed-st.elapsed, 0)
	budget, successor := goal.budget, goal.successor
	executed := st.is.Executed.Count()
	if !hasGoal || !c.engaged && successor.Backlog.Drain <= budget {
		*c = throttleController{slowed: c.slowed, executed: executed, logBytes: st.is.LogBytes}
		return
	}
	backlog, stuck := c.correct(successor.Backlog)
	c.engaged, c.age = true, c.age+st.elapsed
	switch {
	case c.want.Hold:
		c.want.Hold = backlog.Drain > budget && !stuck && successor.Server.Executed.Count() < c.releaseAt
		c.age, c.executed = 0, executed
	case c.age >= max(measureInterval, c.want.Delay*3/2):
		committed := executed - c.executed
		// excess is the rate of commits divided by the rate aimed for. A successor with no backlog may keep up only because
		// of the delay, so the delay is then taken away step by step.
		excess := leastStep
		if backlog.Drain > 0 {
			aim := backlog.Rate * min(max(1+(budget*3/4-backlog.Drain).Seconds()/convergeTime.Seconds(), 0.25), 2)
			excess = float64(committed) / c.age.Seconds() / aim
		}
		if excess > 1 && c.want.Delay == longestDelay && st.is.Leading.Acks > 0 && backlog.Drain > budget && !stuck {
			// Even the longest delay is too short. Commits are held until the successor has applied twice as many
			// transactions as were just committed.
			c.want.Hold, c.releaseAt = true, successor.Server.Executed.Count()+2*committed
		}
		c.want.Delay = nextDelay(c.want.Delay, excess)
		c.large++
		if st.is.LogBytes-c.logBytes < max(committed, 1)*largeBytes {
			c.large = 0
		}
		c.engaged = c.want.Delay > 0 || backlog.Drain > budget || c.large > 0
		c.age, c.executed, c.logBytes = 0, executed, st.is.LogBytes
	}
	if c.want.Delay > 0 {
		c.slowed = slowedMemory
	}
}

// correct reports whether the successor is in the middle of a huge transaction, and if so assumes the usual rate for it.
// Its measured rate may come from other huge transactions, as in a migration, and then says nothing about the small ones
// that wait behind them.
func (c *throttleController) correct(backlog protocol.Backlog) (corrected protocol.Backlog, stuck bool) {
	limit := stuckAfter
	if c.large >= 2 {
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
