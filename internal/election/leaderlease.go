package election

import (
	"math"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// A leader that has been replaced can acknowledge no write. It could still answer reads, and say OK to a write that
// changes no row. So it stays open to clients only on a lease, which its followers renew by hearing it.
//
// A follower backs the leader for electionTimeout after it last heard it. The leader counts on that for 7/8 of the
// time, from when it sent what the follower is known to have heard, and it needs `acks` backers. An election needs
// `voters - acks` members that back it no more, which leaves it at most `acks - 1`.
//
// With three members and a timeout of 2 s: the leader sends a heartbeat at 0, both followers echo it, and then it is
// cut off. It closes at 1.75 s. The followers heard it at 0 or later, so neither elects before 2 s.
//
// This assumes that clocks run at about the same rate, and that the leader's agent and mysqld act within the last eighth.

// LeaseLeft returns for how much longer the leader may be open to clients, unless it hears from its followers.
func (s Snapshot) LeaseLeft() time.Duration {
	needed := s.neededBackers()
	if needed == 0 || !s.Settings.Enables(protocol.LeaderLease) {
		return math.MaxInt64
	}
	var ages []time.Duration
	for _, grant := range s.leading().Credentials {
		// One that has seen a later term backs nobody, whatever it hears.
		peer := s.peer(grant.Voter.Pod)
		if grant.Acknowledges && s.record().HasVoter(grant.Voter) && peer.Status != nil &&
			(peer.Status.Record == nil || peer.Status.Record.Term <= s.leading().Term) {
			ages = append(ages, peer.Unconfirmed)
		}
	}
	// An acknowledged commit shows as much as an echo does, also where the followers' agents are starved.
	age := s.Timers.Unacknowledged
	if slices.Sort(ages); len(ages) >= needed {
		age = min(age, ages[needed-1])
	}
	return s.Settings.ElectionTimeout*7/8 - age
}

// neededBackers allows for a swap that raises acks, which may have landed without the leader's knowing.
func (s Snapshot) neededBackers() int {
	if s.leading() == nil {
		return 0
	}
	return max(s.record().Acks, min(s.leading().Acks, protocol.SettledAcks(len(s.record().Voters))))
}

// backsLastLeader reports whether, in an open election, the last leader may still count on this member.
func (s Snapshot) backsLastLeader() bool {
	record := s.record()
	// Only a leader that is closed opens an election for a preferred member.
	if !s.Settings.Enables(protocol.LeaderLease) || record.Leader != "" || record.LastLeader == "" || record.LastLeader == s.Pod ||
		record.Election.Preferred != "" {
		return false
	}
	last := s.peer(record.LastLeader)
	if last.Refused || last.Status != nil && stoppedLeading(*last.Status, record) {
		return false
	}
	return max(last.Silence, s.Timers.Record) < s.Settings.ElectionTimeout || s.Timers.ReplicationSilence < s.Settings.ElectionTimeout
}

// stoppedLeading reports whether this status of the last leader shows that it serves nobody until it wins again.
func stoppedLeading(last protocol.Status, open protocol.Record) bool {
	switch {
	case !open.HasVoter(last.Voter()):
		return true
	case last.Record == nil:
		return false
	case last.Server == nil:
		return last.Record.Term >= open.Term || last.Record.Term == open.Term-1 && last.Record.Leader == last.Pod
	default:
		return last.Record.Term >= open.Term && (last.Server.Leading == nil || last.Server.Leading.Drained)
	}
}

// lastLeaderClosed reports whether the answers show that the last leader has no lease left.
func (s Snapshot) lastLeaderClosed(ballot []protocol.Status) bool {
	return slices.Contains(pods(ballot), s.record().LastLeader) ||
		count(ballot, func(member protocol.Status) bool { return !member.BacksLastLeader }) >= s.record().Quorum()
}
