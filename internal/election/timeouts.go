package election

import "time"

// These durations are shared by several groups. No acknowledged write depends on any of them.
const (
	// voteGrace is how long a winner waits for running voters that have not voted yet. A voter that is left out may hold
	// more than the winner, and would then need a rebuild. It is also how long a step of an election may take before the
	// member explains what it is waiting for.
	voteGrace = 500 * time.Millisecond
	// headStart is time enough for a follower whose applier runs to attach to a new leader.
	headStart = 400 * time.Millisecond
	// routingDelay outlasts the second for which kube-proxy holds back an endpoint change that follows another.
	routingDelay = 1300 * time.Millisecond
	// drainLimit is how long writes stay stopped for a successor that has not caught up.
	drainLimit = time.Second
	// handoverTimeout is how long a leader waits for a successor to have nearly caught up.
	handoverTimeout = 30 * time.Second
	// threadBackoff is the pause before a replication thread that stopped is started again.
	threadBackoff = time.Second
	// recentPeriod is how often Timers.Recent moves on. A follower that has nearly caught up is at most one to two of
	// these periods behind.
	recentPeriod = 500 * time.Millisecond
	// lockNoticeDelay keeps short locks out of the status, such as the one that a dump takes when it begins.
	lockNoticeDelay = 2 * time.Second
)

// timeouts stretches spec.failover.stallTimeout for a slow disk or a large commit.
type timeouts struct {
	self   *self
	spec   *spec
	timers *Timers
	// syncTime is Snapshot.SyncTime.
	syncTime time.Duration
}

// stall is how long mysqld may take over a change of role, or over any reply. A slow disk gets longer, because a
// promotion syncs about four times as often as storing the member's state does, and where every disk is slow another
// leader would do no better.
func (t *timeouts) stall() time.Duration {
	const ordinarySync = 250 * time.Millisecond
	return t.spec.StallTimeout + 6*min(max(t.syncTime-ordinarySync, 0), t.spec.StallTimeout)
}

// commit is how long commits may wait. It adds the time to sync what they have written, since a sync shows no progress.
func (t *timeouts) commit() time.Duration {
	// A working disk is taken to sync at least this many bytes a second.
	const slowestSync = 8 << 20
	return t.stall() + time.Duration(max(t.self.mysqld.LogBytes-t.timers.committedBytes, 0)/slowestSync)*time.Second
}
