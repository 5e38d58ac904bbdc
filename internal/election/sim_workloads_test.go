package election_test

import (
	"slices"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// workload is something that an application does to a healthy cluster, and what that may cost.
type workload struct {
	name     string
	replicas int
	happen   func(w *world, leader *member, followers []*member)
	// longest is the pause in writes that is allowed, in simulated time.
	longest time.Duration
	// costs holds each of the counts in `harms` that may grow, with how much it must.
	costs counts
}

var harms = []string{"elections", "clones", "kills", "rebuilds during another", "long statements aborted", "sessions closed"}

const noPause = tick

func TestSimulationOfWorkloads(t *testing.T) {
	const long = 40 * time.Second
	each := func(w *world, f fault, members []*member, period time.Duration) {
		for _, m := range members {
			w.injectFor(f, m, period)
		}
	}
	for _, test := range []workload{
		{"a harmless errant GTID on the only follower left", 3, func(w *world, _ *member, f []*member) {
			w.isolate(f[0], long, bothLayers...)
			f[1].logErrant(true)
		}, noPause, nil},
		{"a harmful one there", 3, func(w *world, _ *member, f []*member) {
			w.isolate(f[0], long/2, bothLayers...)
			w.after(2*electionTimeout, func() { f[1].logErrant(false) })
		}, noPause, counts{"clones": 1}},
		{"both followers break at once", 3, func(_ *world, _ *member, f []*member) {
			f[0].disk.broken, f[1].disk.broken = true, true
		}, noPause, counts{"clones": 2}},
		{"readers block both appliers", 3, func(w *world, _ *member, f []*member) { each(w, blockingReader, f, time.Hour) },
			noPause, counts{"sessions closed": 2}},
		{"and the leader dies", 3, func(w *world, l *member, f []*member) {
			each(w, blockingReader, f, time.Hour)
			w.after(time.Second, l.killMysqld)
		}, 2 * tick, counts{"elections": 1, "sessions closed": 1}},
		{"the followers are far behind on one statement, and the leader dies", 3, func(w *world, l *member, _ []*member) {
			w.injectFor(slowStatement, l, long)
			w.after(time.Second, l.killMysqld)
		}, 3 * time.Second, counts{"elections": 2}},
		{"a commit takes far longer than stallTimeout", 3, func(w *world, l *member, _ []*member) {
			w.injectFor(largeCommit, l, 3*stallTimeout)
		}, 3*stallTimeout + tick, nil},
		{"a follower restarts under a backup lock", 3, func(w *world, l *member, f []*member) {
			w.injectFor(backupLock, l, 2*long)
			f[0].stopPod()
		}, noPause, nil},
		{"the only follower does", 2, func(w *world, l *member, f []*member) {
			w.injectFor(backupLock, l, 2*long)
			w.after(time.Second, f[0].stopPod)
		}, noPause, nil},
		{"both do", 3, func(w *world, l *member, f []*member) {
			w.injectFor(backupLock, l, 2*long)
			f[0].killMysqld()
			f[1].killMysqld()
		}, 2 * time.Second, counts{"sessions closed": 1}},
		{"the followers come back after far longer than stallTimeout", 3, func(w *world, _ *member, f []*member) {
			each(w, agentCrash, f, 3*stallTimeout)
		}, 3*stallTimeout + 2*time.Second, nil},
		{"a cordon waits for a long statement", 3, func(w *world, l *member, _ []*member) {
			w.injectFor(longStatement, l, handoverWait/2)
			w.injectFor(cordon, l, long)
		}, noPause, counts{"elections": 1}},
		{"but only for handoverWait", 3, func(w *world, l *member, _ []*member) {
			w.injectFor(longStatement, l, time.Hour)
			w.injectFor(cordon, l, long)
		}, noPause, counts{"elections": 1, "long statements aborted": 1, "sessions closed": 1}},
		{"minCopies outlasts the loss of the follower's volume", 2, func(w *world, l *member, f []*member) {
			w.operator.spec.MinCopies = 2
			w.after(time.Second, func() { f[0].wipe(long / 4) })
			w.after(long/4, func() { requireTwoCopies(w, l, f[0]) })
		}, long/4 + 5*time.Second, counts{"clones": 1}},
	} {
		t.Run(test.name, func(t *testing.T) { checkWorkload(t, test, long) })
	}
}

// requireTwoCopies checks, while the follower is gone, that it had held every acknowledged write.
func requireTwoCopies(w *world, leader, follower *member) {
	lost := w.ledger.lost[w.ledger.wiped[0].ID]
	for _, txn := range w.ledger.acknowledged {
		if !lost.has(txn) {
			w.violate(tooFewHolders, "%s acknowledged %s without %s", leader.pod, txn.gtid, follower.pod)
		}
	}
}

func checkWorkload(t *testing.T, test workload, period time.Duration) {
	w := healthyWorld(t, test.replicas)
	before, leader := counts{}, w.leader()
	before.add(w.counts)
	followers := slices.DeleteFunc(w.running(), func(m *member) bool { return m == leader })
	pause := w.longestPause(period, func() { test.happen(w, leader, followers) })
	w.demandRecovery()
	if w.violation != nil {
		t.Fatal(w.violation)
	}
	if pause > test.longest {
		t.Errorf("writes stopped for %s, want at most %s", pause, test.longest)
	}
	for _, harm := range harms {
		if got := w.counts[harm] - before[harm]; got != test.costs[harm] {
			t.Errorf("%s: %d, want %d", harm, got, test.costs[harm])
		}
	}
	if test.replicas > 2 && w.counts["records with no acks"] > 0 {
		t.Error("the leader went on alone")
	}
}

func TestRebuildThatDoesNotHoldNeedsAnAdministrator(t *testing.T) {
	w := healthyWorld(t, 3)
	victim := w.members[(w.leader().ordinal+1)%3]
	w.every(tick, func() { victim.disk.broken = victim.disk.volume.VoterID != "" })
	w.runFor(5 * time.Minute)
	if w.violation != nil || w.counts["clones"] != 2 || victim.agent.wait.Reason != protocol.ReasonRebuildFailed {
		t.Errorf("after %d clones it says %+v (%v)", w.counts["clones"], victim.agent.wait, w.violation)
	}
}
