package election_test

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// flow models, as rates, clients that commit as fast as the throttle lets them, and two appliers. The real rules measure
// those rates and steer the throttle.
type flow struct {
	clients float64
	// latency is what one transaction takes a client, with no delay.
	latency time.Duration
	bytes   float64
	// applyRate gives a follower's transactions a second, at a time.
	applyRate func(follower int, at time.Duration) float64
}

// flowResult is for the second half of a run, when the steering has had its time.
type flowResult struct {
	commitRate float64
	// worstDrain is the most that the quicker follower would have needed to catch up, while it moved at all.
	worstDrain, longestHold time.Duration
	slowed                  bool
}

func (f flow) run(length time.Duration) (result flowResult) {
	c := healthy(3)
	c.settings.Features, c.settings.MaxBacklog = protocol.KnownFeatures(), time.Second
	previous := make([]election.Snapshot, len(c.members))
	executed, halfway, held := make([]float64, len(c.members)), 0.0, time.Duration(0)
	set := func(count float64) gtid.Set { return written(int64(count)) }
	for at := time.Duration(0); at < length; at += tick {
		throttle := c.mysqld(0).Throttle
		held += tick
		if !throttle.Hold {
			executed[0], held = executed[0]+f.clients*tick.Seconds()/(f.latency+throttle.Delay).Seconds(), 0
		}
		drain := time.Hour
		for i := 1; i < len(executed); i++ {
			rate := f.applyRate(i, at)
			executed[i] = min(executed[i]+rate*tick.Seconds(), executed[0])
			drain = min(drain, time.Duration((executed[0]-executed[i])/max(rate, 1e-3)*float64(time.Second)))
		}
		for i, m := range c.members {
			server := *m.Mysqld
			server.Executed, server.Received, m.Mysqld = set(executed[i]), set(executed[0]), &server
			server.LogBytes = int64(executed[0] * f.bytes)
			s := c.view(i)
			s.Timers = election.Advance(previous[i], s, tick)
			m.Timers, previous[i] = s.Timers, s
		}
		if action, ok := election.Next(c.view(0)).(election.SetThrottle); ok {
			c.mysqld(0).Throttle = action.Throttle
		}
		if at < length/2 {
			halfway = executed[0]
			continue
		}
		result.longestHold, result.slowed = max(result.longestHold, held), result.slowed || c.view(0).Slowed()
		if drain < time.Hour {
			result.worstDrain = max(result.worstDrain, drain)
		}
	}
	result.commitRate = (executed[0] - halfway) / (length / 2).Seconds()
	return result
}

func steady(rates ...float64) func(int, time.Duration) float64 {
	return func(follower int, _ time.Duration) float64 { return rates[follower-1] }
}

func TestBacklogIsBounded(t *testing.T) {
	for name, test := range map[string]struct {
		flow
		// bound is the budget, with the transactions in flight and those that commit between two holds.
		bound time.Duration
	}{
		"small transactions": {flow{32, 20 * ms, 2000, steady(100, 80)}, 1500 * ms},
		"followers that become slow": {flow{32, 20 * ms, 2000, func(_ int, at time.Duration) float64 {
			if at < 10*time.Second {
				return 5000
			}
			return 100
		}}, 1500 * ms},
		"more clients than the longest delay can slow": {flow{1000, 200 * ms, 2000, steady(400, 400)}, 4 * time.Second},
		"large transactions":                           {flow{4, 200 * ms, 2e6, steady(1, 1)}, 6 * time.Second},
		"very large ones":                              {flow{4, 4 * time.Second, 50e6, steady(0.2, 0.2)}, 35 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			got, capacity := test.run(4*time.Minute), test.applyRate(1, time.Hour)
			t.Logf("%+v", got)
			if !got.slowed || got.worstDrain > test.bound || got.commitRate < 0.8*capacity {
				t.Errorf("got %+v, want a backlog within %s, at nearly %g commits a second", got, test.bound, capacity)
			}
		})
	}
}

func TestCommitsAreNotSlowedWhileOneFollowerKeepsUp(t *testing.T) {
	if got := (flow{32, 20 * ms, 2000, steady(10, 2000)}).run(time.Minute); got.slowed || got.commitRate < 1590 {
		t.Errorf("got %+v, want 1600 commits a second", got)
	}
}

func TestOneHugeTransactionStopsNobody(t *testing.T) {
	stuckUntil := func(end time.Duration) flow {
		return flow{32, 20 * ms, 2000, func(_ int, at time.Duration) float64 {
			if at > 5*time.Second && at < end {
				return 0
			}
			return 2000
		}}
	}
	for name, f := range map[string]flow{"while it is applied": stuckUntil(time.Hour), "afterwards": stuckUntil(2 * time.Minute)} {
		if got := f.run(4 * time.Minute); got.longestHold > 0 || got.commitRate < 300 {
			t.Errorf("%s: got %+v, want no hold, and a good part of 1600 commits a second", name, got)
		}
	}
}

func TestAMigrationOfSlowStatementsStopsNobody(t *testing.T) {
	migration := flow{32, 20 * ms, 2000, func(_ int, at time.Duration) float64 {
		if at > 5*time.Second {
			return 1.0 / 60
		}
		return 2000
	}}
	if got := migration.run(8 * time.Minute); got.longestHold > 3*time.Second || got.commitRate < 50 {
		t.Errorf("got %+v, want only short holds", got)
	}
}
