package election

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

const (
	// answerGrace is how long a winner waits for voters that are there and have not yet answered. One that is left
	// out may hold more than the winner, and would need a rebuild.
	answerGrace = 500 * time.Millisecond
	// headStart is time enough for a follower whose applier runs to attach to a new leader.
	headStart = 400 * time.Millisecond
	// yieldDelay is about what a second election takes, so a winner with a shorter backlog does better to apply it.
	yieldDelay = 300 * time.Millisecond
	// routingDelay outlasts the second for which kube-proxy holds back one endpoint change after another.
	routingDelay = 1300 * time.Millisecond
	// drainLimit is how long writes stay stopped for a successor that has not caught up.
	drainLimit = time.Second
	// handoverPatience is how long a leader waits for a successor to have nearly caught up.
	handoverPatience = 30 * time.Second
	// handoverCooldown keeps a handover that fails from closing the sessions over and over. It doubles each time.
	handoverCooldown, longestCooldown = 5 * time.Second, 5 * time.Minute
	// grantPatience is how long a leader may be refused the statements that admit its followers.
	grantPatience = time.Minute
	// stopLimit leaves mysqld a part of the pod's grace period.
	stopLimit = 40 * time.Second
	// threadRetry is the pause before a replication thread that stopped is started again.
	threadRetry = time.Second
	// recentPeriod makes "nearly caught up" mean at most one to two of these behind.
	recentPeriod = 500 * time.Millisecond
)

// Timers says for how long each of these has been true without a break.
type Timers struct {
	// Record: the term and the leader are the same.
	Record time.Duration
	// Stopping: the pod is to stop.
	Stopping time.Duration
	// Unresponsive: mysqld does not answer.
	Unresponsive time.Duration
	// Stalled: the leader has commits waiting that it does not hold back itself, none ends, and no log grows.
	Stalled time.Duration
	// StalledAlone: likewise, although the followers that those commits need are there.
	StalledAlone time.Duration
	// CredentialsFailing: the leader cannot change its followers' accounts, and no lock is the cause.
	CredentialsFailing time.Duration
	// Locked: a session keeps the leader's whole instance locked.
	Locked time.Duration
	// Unacknowledged: no commit that began in this time has been acknowledged.
	Unacknowledged time.Duration
	// Voted: every other voter that runs has answered in the open election.
	Voted time.Duration
	// Leaderless: nobody is known to lead.
	Leaderless time.Duration
	// Unpromoted: another member has been chosen, has nothing left to apply, and does not lead.
	Unpromoted time.Duration
	// ReplicationSilence: nothing comes from the leader's mysqld.
	ReplicationSilence time.Duration
	// Failing: replication has an error.
	Failing time.Duration
	// ApplierStopped and ReceiverStopped: that thread does not run. They start again after each retry, because a
	// thread that fails at once is never seen running.
	ApplierStopped, ReceiverStopped time.Duration
	// NotReceiving: replication has an error, and no receiver has been seen running although a leader serves.
	NotReceiving time.Duration
	// Blocked: the applier waits for a client's lock. Idempotent: it passes over missing rows.
	Blocked, Idempotent time.Duration
	// Healthy: the member needs no rebuild. AwaitingRebuild: it is ready to give up its data.
	Healthy, AwaitingRebuild time.Duration
	// Unrouted: the leader Service points at another pod.
	Unrouted time.Duration
	// Handover: the leader has the same reason to hand over.
	Handover time.Duration
	// Draining: the leader has stopped writes for that.
	Draining time.Duration
	// SinceLongWrite: it has seen no long write. It is also past settleTime if it has not looked.
	SinceLongWrite time.Duration

	// Cooldown counts down from the last attempt to hand over.
	Cooldown time.Duration
	// Recent is what the server had executed a moment ago.
	Recent gtid.Set

	nextRecent gtid.Set
	recentAge  time.Duration
	// drains counts the attempts at this handover, and deferred is set once something other than lag has put it off.
	drains   int
	deferred bool
	// wasRouted is set once this member has led, and routingLags if the API server was in trouble around then.
	wasRouted, routingLags bool
	// committedBytes is Server.LogBytes as it was when a commit last ended.
	committedBytes int64
	applier        applierMeter
	pacer          pacer
}

// step is the change from one snapshot to the next.
type step struct {
	previous, s Snapshot
	// was and is are mysqld then and now. Either is zero if it was down, or another run.
	was, is Mysqld
	elapsed time.Duration
}

// run adds the step to a timer, or resets that.
func (st step) run(timer *time.Duration, holds bool) {
	if holds {
		*timer += st.elapsed
	} else {
		*timer = 0
	}
}

// Advance returns the timers for s, which was observed this long after the previous snapshot. A timer that can end
// a server or a term starts only at the second sight, so that a loop that was held up does not blame them for that.
func Advance(previous, s Snapshot, elapsed time.Duration) Timers {
	t := previous.Timers
	s.Timers = t
	st := step{previous: previous, s: s, elapsed: elapsed}
	if s.Mysqld != nil {
		st.is = *s.Mysqld
		if previous.Mysqld != nil && previous.Mysqld.Run == st.is.Run {
			st.was = *previous.Mysqld
		}
	}
	st.run(&t.Stopping, previous.Stopping)
	if t.recentAge += elapsed; t.recentAge >= recentPeriod {
		t.Recent, t.nextRecent, t.recentAge = t.nextRecent, st.is.Executed, 0
	}
	t.advanceElection(st)
	t.advanceStall(st)
	t.advanceReplication(st)
	t.advanceHandover(st)
	t.advanceRouting(st)
	t.applier.advance(st)
	t.pacer.advance(st)
	return t
}

func (t *Timers) advanceElection(st step) {
	previous, s, was, is := st.previous, st.s, st.was, st.is
	record := s.record()
	_, served := s.ServingLeader()
	st.run(&t.Record, previous.record().Term == record.Term && previous.record().Leader == record.Leader)
	st.run(&t.Leaderless, !served && is.Leading == nil)
	st.run(&t.Unpromoted, previous.awaitsPromotion() && s.awaitsPromotion())
	st.run(&t.Voted, t.Record > 0 && record.Leader == "" && !slices.ContainsFunc(s.runningVoters(), s.aboutToAnswer))
	heard := is.Following != nil && was.Heartbeats != is.Heartbeats || !was.Received.Contains(is.Received)
	st.run(&t.ReplicationSilence, !heard)

	switch {
	case was.Leading == nil || is.Leading == nil:
		t.Unacknowledged = s.Settings.ElectionTimeout
	case !was.Executed.Union(was.Pending).Contains(is.Executed) && min(was.Leading.Acks, is.Leading.Acks) >= s.neededBackers():
		t.Unacknowledged = was.Age + st.elapsed
	default:
		t.Unacknowledged += st.elapsed
	}
}

func (t *Timers) advanceReplication(st step) {
	was, is := st.was, st.is
	// Replication that fails for lack of room is no reason to give up the data: a clone needs as much.
	st.run(&t.Failing, was.failing() && is.failing() && was.Executed.Equal(is.Executed) && !st.s.VolumeFull)
	st.run(&t.ApplierStopped, !is.Applying && t.ApplierStopped < threadRetry)
	st.run(&t.ReceiverStopped, !is.Receiving && t.ReceiverStopped < threadRetry)
	_, led := st.s.ServingLeader()
	st.run(&t.NotReceiving, led && is.failing() && !was.Receiving && !is.Receiving)
	st.run(&t.Blocked, len(was.Blockers) > 0 && len(is.Blockers) > 0)
	st.run(&t.Idempotent, was.Idempotent && is.Idempotent)
	st.run(&t.Healthy, st.s.Volume.Rebuilds.Count > 0 && st.s.RoleStatus().Working)
	st.run(&t.AwaitingRebuild, st.previous.awaitsRebuild() && st.s.awaitsRebuild())
}

func (t *Timers) advanceHandover(st step) {
	was, is, cause := st.was, st.is, st.s.handoverCause()
	st.run(&t.Handover, cause != "" && cause == st.previous.handoverCause())
	st.run(&t.Draining, was.Draining && is.Draining)
	st.run(&t.SinceLongWrite, len(is.LongWrites) == 0)
	if t.Handover == 0 {
		t.drains, t.deferred, t.SinceLongWrite = 0, false, settleTime
	}
	t.deferred = t.deferred || len(is.LongWrites) > 0 || is.Comparing

	t.Cooldown = max(t.Cooldown-st.elapsed, 0)
	if is.Draining && !was.Draining {
		t.drains++
	}
	if is.Draining {
		t.Cooldown = min(handoverCooldown<<min(max(t.drains-1, 0), 10), longestCooldown)
	}
}

func (m Mysqld) failing() bool { return m.ApplierError != "" || m.ReceiverError != "" }

func (s Snapshot) awaitsPromotion() bool {
	chosen, _ := s.Heard(s.record().Leader)
	return answers(chosen.Server, s.record().Term) && chosen.Server.Backlog().IsEmpty()
}
