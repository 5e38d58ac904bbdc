package election

import (
	"fmt"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// slowestSync is the least, in bytes a second, that a working disk is taken to sync. A sync shows no progress.
const slowestSync = 8 << 20

// StallTimeout is how long mysqld may take over a change of role, or any answer. A promotion syncs about four times as
// often as storing the state does, and where every disk is slow, another leader would do no better.
func (s Snapshot) StallTimeout() time.Duration {
	const ordinarySync = 250 * time.Millisecond
	return s.Settings.StallTimeout + 6*min(max(s.SyncTime-ordinarySync, 0), s.Settings.StallTimeout)
}

// commitPatience adds the time to sync what the waiting commits have written.
func (s Snapshot) commitPatience() time.Duration {
	return s.StallTimeout() + time.Duration(max(s.Mysqld.LogBytes-s.Timers.committedBytes, 0)/slowestSync)*time.Second
}

// resignIfStalled ends a leader that cannot commit although the voters are there, for then the fault may be its own.
// One without its followers keeps waiting: no other could do better.
func (s Snapshot) resignIfStalled() Action {
	if s.Timers.StalledAlone < s.commitPatience() {
		return nil
	}
	return Kill{Why: fmt.Sprintf("it could not commit for %s", s.Settings.StallTimeout), AtFault: true}
}

// nudge is the mild cure for a stall. A follower that connects again does not acknowledge what it has received before,
// but its acknowledgement of a later transaction covers that too.
func (s Snapshot) nudge() Action {
	if s.Timers.Stalled < time.Second || !s.canCommit() || s.Mysqld.Barrier == BarrierPending {
		return nil
	}
	return PassBarrier{}
}

// hasItsFollowers reports whether enough voters work for the leader to commit, and for another to be elected.
func (s Snapshot) hasItsFollowers() bool {
	others := count(s.runningVoters(), func(peer protocol.Status) bool {
		return (peer.NeedsRebuild == "" || peer.CanFollow) && !peer.Server.Unresponsive
	})
	return others > 0 && others >= s.leastAcks() && 1+others >= s.record().Quorum()
}

func (t *Timers) advanceStall(st step) {
	was, is := st.was, st.is
	committed, written := !was.Executed.Equal(is.Executed), was.LogBytes != is.LogBytes
	if committed {
		t.committedBytes = is.LogBytes
	}
	waiting := is.Leading != nil && !was.Pending.IsEmpty() && !is.Pending.IsEmpty() && !is.Throttle.Hold
	stalled := waiting && !committed && !written && !st.followerReceives()
	st.run(&t.Stalled, stalled)
	st.run(&t.StalledAlone, stalled && st.previous.hasItsFollowers() && st.s.hasItsFollowers())
	st.run(&t.Unresponsive, was.Unresponsive && is.Unresponsive && !written)
	st.run(&t.CredentialsFailing, was.CredentialError != "" && is.CredentialError != "")
	st.run(&t.Locked, len(was.Locks) > 0 && len(is.Locks) > 0)
}

// followerReceives reports whether the logs have grown on a follower that has yet to acknowledge a waiting commit.
func (st step) followerReceives() bool {
	return slices.ContainsFunc(st.s.acknowledgers(), func(peer protocol.Status) bool {
		before, _ := st.previous.Heard(peer.Pod)
		return before.Server != nil && before.Server.LogBytes != peer.Server.LogBytes && !before.Server.Held().Contains(st.is.Pending)
	})
}
