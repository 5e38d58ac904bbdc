package election

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// handoverCooldown keeps a handover that fails from closing the clients' sessions over and over. It doubles with each
// attempt, up to longestCooldown.
const handoverCooldown, longestCooldown = 5 * time.Second, 5 * time.Minute

// Advance returns the timers for s, which was observed this long after the previous snapshot.
//
// A timer that can end a server or a term runs only if its condition holds in both snapshots. Otherwise an agent that was
// itself held up for ten seconds would count all ten against a server that has only just failed to reply.
func Advance(previous, s Snapshot, elapsed time.Duration) Timers {
	t := previous.Timers
	// The groups of both snapshots see the previous timers, whatever has been advanced so far.
	s.Timers = t
	before, now := newGroups(previous), newGroups(s)
	st := step{elapsed: elapsed}
	if s.Mysqld != nil {
		st.is = *s.Mysqld
		if previous.Mysqld != nil && previous.Mysqld.Run == st.is.Run {
			st.was = *previous.Mysqld
		}
	}
	st.run(&t.Stopping, previous.Stopping)
	t.recentAge += elapsed
	if t.recentAge >= recentPeriod {
		t.Recent, t.nextRecent, t.recentAge = t.nextRecent, st.is.Executed, 0
	}
	t.advanceElection(st, before, now)
	t.advanceStall(st, before, now)
	t.advanceReplication(st, now, s.VolumeFull)
	t.advanceRebuild(st, before, now)
	t.advanceHandover(st, before, now)
	t.advanceStandby(st, now)
	t.advanceRouting(st, s.Routed || now.self.record.LastLeader == s.Pod, s.APIFailing)
	t.applier.advance(st)
	goal, hasGoal := now.throttler.goal()
	t.throttle.advance(st, goal, hasGoal)
	return t
}

func (t *Timers) advanceElection(st step, before, now *groups) {
	was, is, record := st.was, st.is, now.self.record
	_, led := now.peers.servingLeader()
	st.run(&t.SinceLeaderChange, before.self.record.Term == record.Term && before.self.record.Leader == record.Leader)
	st.run(&t.Leaderless, !led && is.Leading == nil)
	st.run(&t.Unpromoted, before.detector.winnerAwaitsPromotion() && now.detector.winnerAwaitsPromotion())
	st.run(&t.Voted, t.SinceLeaderChange > 0 && record.Leader == "" && !now.elector.votesOutstanding())
	heard := is.Following != nil && was.Heartbeats != is.Heartbeats || !was.Received.Contains(is.Received)
	st.run(&t.ReplicationSilence, !heard)
	_, silent := before.detector.leaderSilent()
	st.run(&t.SinceFirstRead, silent && !before.detector.mayBeCutOff())

	switch {
	case was.Leading == nil || is.Leading == nil:
		// A new leader has no acknowledged commit to base its leader lease on.
		t.Unacknowledged = now.spec.ElectionTimeout
	case !was.Executed.Union(was.Pending).Contains(is.Executed) && min(was.Leading.Acks, is.Leading.Acks) >= now.leaderLease.neededBackers():
		// A commit that began after the previous probe has been acknowledged by enough followers.
		t.Unacknowledged = was.Age + st.elapsed
	default:
		t.Unacknowledged += st.elapsed
	}
}

func (t *Timers) advanceStall(st step, before, now *groups) {
	was, is := st.was, st.is
	committed, written := !was.Executed.Equal(is.Executed), was.LogBytes != is.LogBytes
	if committed {
		t.committedBytes = is.LogBytes
	}
	// A commit has not stalled while the logs grow on a follower that has yet to acknowledge it.
	stillReceiving := func(follower protocol.Status) bool {
		earlier, _ := before.peers.heard(follower.Pod)
		return earlier.Server != nil && earlier.Server.LogBytes != follower.Server.LogBytes && !earlier.Server.Held().Contains(is.Pending)
	}
	waiting := is.Leading != nil && !was.Pending.IsEmpty() && !is.Pending.IsEmpty() && !is.Throttle.Hold
	// A commit that outlasts a Release is still being written. Timing it anew keeps the leader from releasing in a tight loop.
	released := was.Releases != is.Releases
	stalled := waiting && !committed && !written && !released && !slices.ContainsFunc(now.followers.acknowledgers(), stillReceiving)
	st.run(&t.Stalled, stalled)
	st.run(&t.StalledAlone, stalled && before.stalls.enoughVotersWork() && now.stalls.enoughVotersWork())
	st.run(&t.Unresponsive, was.Unresponsive && is.Unresponsive && !written)
	st.run(&t.CredentialsFailing, was.CredentialError != "" && is.CredentialError != "")
	st.run(&t.Locked, len(was.Locks) > 0 && len(is.Locks) > 0)
}

func (t *Timers) advanceReplication(st step, now *groups, volumeFull bool) {
	was, is := st.was, st.is
	// Replication that fails for lack of room is no reason to give up the data, because a clone needs as much room.
	st.run(&t.Failing, was.failing() && is.failing() && was.Executed.Equal(is.Executed) && !volumeFull)
	st.run(&t.ApplierStopped, !is.Applying && t.ApplierStopped < threadBackoff)
	st.run(&t.ReceiverStopped, !is.Receiving && t.ReceiverStopped < threadBackoff)
	_, led := now.peers.servingLeader()
	st.run(&t.NotReceiving, led && is.failing() && !was.Receiving && !is.Receiving)
	st.run(&t.Blocked, len(was.Blockers) > 0 && len(is.Blockers) > 0)
	st.run(&t.Idempotent, was.Idempotent && is.Idempotent)
}

func (t *Timers) advanceRebuild(st step, before, now *groups) {
	st.run(&t.Healthy, now.self.volume.Rebuilds.Count > 0 && now.reporter.role().Working)
	st.run(&t.AwaitingRebuild, before.rebuilder.ready() && now.rebuilder.ready())
}

func (t *Timers) advanceHandover(st step, before, now *groups) {
	was, is, cause := st.was, st.is, now.succession.cause()
	st.run(&t.Handover, cause != "" && cause == before.succession.cause())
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

func (t *Timers) advanceStandby(st step, now *groups) {
	leads, channel := st.is.Leading != nil, st.is.Channel
	_, switching := now.promotion.wanted()
	_, forcing := now.promotion.forced()
	st.run(&t.Switching, leads && switching)
	st.run(&t.Forcing, leads && forcing)
	st.run(&t.ChannelStopped, channel.Exists && !channel.Busy && (!channel.Applying || !channel.Receiving) && t.ChannelStopped < threadBackoff)
	st.run(&t.SourceTrouble, now.standby.leads() && now.standby.stalled())
	if leads && st.was.Leading == nil && st.was.Run != "" && now.self.record.Election.Preferred == now.self.pod {
		t.Cooldown = 0 // the last drain has led to this term, so it did not fail
	}
}

// advanceRouting tracks whether clients of the leader Service can reach this pod. routed is true if the Service may point here.
func (t *Timers) advanceRouting(st step, routed, apiFailing bool) {
	st.run(&t.Unrouted, !routed)
	t.wasRouted = t.wasRouted || routed
	t.routingLags = apiFailing && (t.routingLags || t.wasRouted && t.Unrouted < unrouteDelay)
}
