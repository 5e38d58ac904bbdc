package election_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// TestSimulationOfSingleFaults bounds how long one event stops writes, in simulated time, which shows any timer or
// idle tick that is on the path. None of these events may cost a clone.
func TestSimulationOfSingleFaults(t *testing.T) {
	const (
		noTimer = tick - 50*ms
		away    = 8 * time.Second
	)
	for _, test := range []struct {
		name      string
		happen    func(w *world, leader, follower *member)
		elections int
		// longest is the pause that is allowed, and longestOfTwo that in a cluster of two, if it differs.
		longest, longestOfTwo time.Duration
	}{
		{"leader's mysqld killed", func(_ *world, l, _ *member) { l.killMysqld() }, 1, noTimer, 0},
		{"leader's agent killed", func(_ *world, l, _ *member) { l.killAgent(time.Second) }, 1, noTimer, 0},
		{"leader's host lost", func(_ *world, l, _ *member) { l.reboot(away) }, 1, electionTimeout + 3*tick, 0},
		{"leader cut off", func(w *world, l, _ *member) {
			w.isolate(l, away, bothLayers...)
			l.apiDownUntil = w.now + away
		}, 1, electionTimeout + 3*tick, 0},
		{"leader's mysqld frozen", func(w *world, l, _ *member) { l.server().frozenUntil = w.now + away }, 1, stallTimeout + 3*tick, 0},
		{"switchover", func(w *world, _, f *member) { w.operator.request(protocol.Switchover, f.pod) }, 1, noTimer, 0},
		{"leader's pod deleted", func(_ *world, l, _ *member) { l.stopPod() }, 1, noTimer, 0},
		{"leader's node cordoned", func(w *world, l, _ *member) { w.injectFor(cordon, l, away) }, 1, noTimer, 0},
		{"follower's pod deleted", func(_ *world, _, f *member) { f.stopPod() }, 0, noTimer, 0},
		{"follower's mysqld killed", func(_ *world, _, f *member) { f.killMysqld() }, 0, noTimer, 0},
		{"follower's host lost", func(_ *world, _, f *member) { f.reboot(away) }, 0, noTimer, electionTimeout + 2*tick},
		{"short cut of the leader", func(w *world, l, _ *member) { w.isolate(l, time.Second, bothLayers...) }, 0, time.Second + 2*tick, 0},
		{"API server away", func(w *world, _, _ *member) { w.stopAPI(away) }, 0, noTimer, 0},
	} {
		for _, replicas := range []int{2, 3, 5} {
			t.Run(fmt.Sprintf("%s of %d", test.name, replicas), func(t *testing.T) {
				allowed := test.longest
				if replicas == 2 {
					allowed = max(allowed, test.longestOfTwo)
				}
				w := healthyWorld(t, replicas)
				leader, elections := w.leader(), w.counts["elections"]
				pause := w.longestPause(away+5*time.Second, func() { test.happen(w, leader, w.members[(leader.ordinal+1)%replicas]) })
				w.mustRecover(t)
				t.Logf("writes stopped for %s", pause.Round(ms))
				if pause > allowed {
					t.Errorf("writes stopped for %s, want at most %s", pause, allowed)
				}
				if got := w.counts["elections"] - elections; got != test.elections || w.counts["clones"] > 0 {
					t.Errorf("%d elections and %d clones, want %d and none", got, w.counts["clones"], test.elections)
				}
			})
		}
	}
}

// TestSimulationOfFollowersThatWereCutOff has followers return with a suspicion that their own absence caused. They are
// enough to elect, and they reach each other and the API server a second before they hear the leader.
func TestSimulationOfFollowersThatWereCutOff(t *testing.T) {
	const away = 8 * time.Second
	for _, test := range []struct {
		name                string
		replicas, minCopies int
		// together is true if the followers still hear each other, as they do on one node.
		together bool
	}{
		{"the follower of a leader that may not go on alone", 2, 2, false},
		{"both followers, on one node", 3, 1, true},
		{"both followers, on two nodes", 3, 1, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := healthyWorld(t, test.replicas)
			w.operator.spec.MinCopies = test.minCopies
			w.runFor(time.Second)
			leader, elections := w.leader(), w.counts["elections"]
			for _, follower := range w.running() {
				if follower == leader {
					continue
				}
				if !test.together {
					w.isolate(follower, away, bothLayers...)
				}
				w.separate(follower, leader, away+time.Second, bothLayers...)
				follower.apiDownUntil = w.now + away
			}
			// A record update that got no answer may land late, so the run goes on well past the repair.
			w.longestPause(away+5*callTimeout, func() {})
			w.mustRecover(t)
			if got := w.counts["elections"] - elections; got > 0 || w.leader() != leader {
				t.Errorf("%d elections, and %s leads in place of %s", got, w.leader().pod, leader.pod)
			}
		})
	}
}

// TestSimulationOfANewHistoryWithMinCopies forces a leader that can commit nothing until a follower has cloned it.
func TestSimulationOfANewHistoryWithMinCopies(t *testing.T) {
	for _, test := range []struct{ replicas, minCopies int }{{2, 2}, {3, 2}, {3, 3}, {5, 3}} {
		t.Run(fmt.Sprintf("%d copies of %d", test.minCopies, test.replicas), func(t *testing.T) {
			w := healthyWorld(t, test.replicas)
			w.operator.spec.MinCopies = test.minCopies
			for _, m := range w.running() {
				m.wipe(time.Second)
			}
			w.mustRecover(t)
			if got := w.counts["forced leaders"]; got != 1 {
				t.Errorf("%d leaders were forced, want 1", got)
			}
		})
	}
}

// TestSimulationOfACloneThatWritesWaitFor loses one of three volumes while minCopies asks for all three.
func TestSimulationOfACloneThatWritesWaitFor(t *testing.T) {
	for _, test := range []struct {
		name   string
		happen func(w *world, leader, follower, other *member)
	}{
		{"a follower's", func(_ *world, _, f, _ *member) { f.wipe(time.Second) }},
		{"the leader's", func(_ *world, l, _, _ *member) { l.wipe(time.Second) }},
		{"a follower's, while the other has an errant GTID that cannot be covered yet", func(w *world, _, f, other *member) {
			f.wipe(3 * time.Second)
			w.runFor(time.Second)
			w.injectFor(harmlessErrant, other, 0)
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := healthyWorld(t, 3)
			w.operator.spec.MinCopies = 3
			w.runFor(time.Second)
			leader := w.leader()
			test.happen(w, leader, w.members[(leader.ordinal+1)%3], w.members[(leader.ordinal+2)%3])
			w.mustRecover(t)
			if got := w.counts["clones"]; got != 1 {
				t.Errorf("%d clones, want 1", got)
			}
		})
	}
}

// TestSimulationOfAHandoverThatLandsLate has a leader give up on a handover and open again, because the API server did
// not answer. The update lands all the same, and only the followers see it.
func TestSimulationOfAHandoverThatLandsLate(t *testing.T) {
	w := healthyWorld(t, 3)
	leader := w.leader()
	successor := w.members[(leader.ordinal+1)%3]
	leader.apiDownUntil = w.now + 8*time.Second
	w.isolate(leader, 8*time.Second, streams)
	record := w.ledger.record
	record.Term, record.Revision = record.Term+1, record.Revision+1
	record.Leader, record.Election = "", protocol.Election{Preferred: successor.pod}
	w.api.compareAndSwap(w.api.version, record)
	w.runFor(8 * time.Second)
	w.mustRecover(t)
	if w.leader() == leader {
		t.Errorf("%s still leads", leader.pod)
	}
}

// mustRecover ends the test unless the cluster becomes healthy, with no invariant broken at any time.
func (w *world) mustRecover(t *testing.T) {
	t.Helper()
	w.demandRecovery()
	if w.violation != nil {
		t.Fatal(w.violation)
	}
}

func (w *world) stopAPI(period time.Duration) {
	for _, m := range w.members {
		m.apiDownUntil = w.now + period
	}
}

func healthyWorld(t *testing.T, replicas int) *world {
	w := newWorld(max(*onlySeed, 1), nil)
	if *onlySeed != 0 {
		w.trace = os.Stdout
	}
	w.start(replicas)
	w.mustRecover(t)
	return w
}

// longestPause writes densely around each pause, and returns the longest from a write's start to any success.
func (w *world) longestPause(period time.Duration, happen func()) time.Duration {
	w.write()
	happen()
	var longest time.Duration
	for end := w.now + period; w.now < end && w.violation == nil; w.runFor(50 * ms) {
		start, before := w.now, len(w.ledger.acknowledged)
		for succeeded := false; !succeeded && w.now < end && w.violation == nil; {
			w.write()
			succeeded = w.runUntil(20*ms, func() bool { return len(w.ledger.acknowledged) > before })
		}
		longest = max(longest, w.now-start)
	}
	return longest
}
