package election

import (
	"math"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// leaderLease limits how long a leader stays open to clients without hearing from its followers.
//
// Invariant: a leader has closed to clients before its successor is chosen. A leader that has been replaced can
// acknowledge no write, but it could still serve stale reads, and say OK to a write that changes no row. So it stays open
// only on a lease, which its followers renew by hearing it.
//
// A follower backs the leader for electionTimeout after it last heard the leader. The leader relies on that for 7/8 of
// the time, counted from when it sent what the follower is known to have heard, and it needs `acks` backers. An election
// needs `voters - acks` members that no longer back the leader, which leaves the leader at most `acks - 1`.
//
// For example, with three members and a timeout of 2 s: the leader sends a heartbeat at 0, both followers echo it, and then
// the leader is cut off. It closes at 1.75 s. The followers heard it at 0 or later, so neither is elected before 2 s.
//
// This assumes that clocks run at about the same rate, and that the leader's agent and mysqld act within the last eighth.
type leaderLease struct {
	self   *self
	spec   *spec
	timers *Timers
	peers  *roster
}

// left returns how much longer the leader may stay open to clients, unless it hears from its followers.
func (l *leaderLease) left() time.Duration {
	needed := l.neededBackers()
	if needed == 0 || !l.spec.Enables(protocol.LeaderLease) {
		return math.MaxInt64
	}
	leading := l.self.leading()
	var ages []time.Duration
	for _, credential := range leading.Credentials {
		// A follower that has seen a later term does not back this leader, whatever it hears.
		peer := l.peers.peer(credential.Voter.Pod)
		if credential.Acknowledges && l.self.record.HasVoter(credential.Voter) && peer.Status != nil &&
			(peer.Status.Record == nil || peer.Status.Record.Term <= leading.Term) {
			ages = append(ages, peer.Unconfirmed)
		}
	}
	slices.Sort(ages)
	// An acknowledged commit renews the lease as an echo does, which helps when the followers' agents are starved of CPU.
	age := l.timers.Unacknowledged
	if len(ages) >= needed {
		age = min(age, ages[needed-1])
	}
	return l.spec.ElectionTimeout*7/8 - age
}

// neededBackers returns how many followers must back the leader. It can be more than the record's acks, because an update
// that raises acks may have landed without the leader's knowledge.
func (l *leaderLease) neededBackers() int {
	leading, record := l.self.leading(), l.self.record
	if leading == nil {
		return 0
	}
	return max(record.Acks, min(leading.Acks, protocol.SettledAcks(len(record.Voters))))
}

// backsLastLeader reports whether, in an open election, the last leader may still rely on this member for its lease.
// A handover is no exception. The leader closes before it opens that election, but if the API server does not answer, it
// takes clients again, and its update may still land.
func (l *leaderLease) backsLastLeader() bool {
	record := l.self.record
	if !l.spec.Enables(protocol.LeaderLease) || record.Leader != "" || record.LastLeader == "" || record.LastLeader == l.self.pod {
		return false
	}
	last := l.peers.peer(record.LastLeader)
	if last.Refused || last.Status != nil && stoppedLeading(*last.Status, record) {
		return false
	}
	return max(last.Silence, l.timers.SinceLeaderChange) < l.spec.ElectionTimeout || l.timers.ReplicationSilence < l.spec.ElectionTimeout
}

// stoppedLeading reports whether this status of the last leader shows that it serves nobody until it wins again. open is
// the record of the open election.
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

// lastLeaderClosed reports whether a ballot shows that the last leader has no lease left.
func lastLeaderClosed(record protocol.Record, ballot []protocol.Status) bool {
	return includesPod(ballot, record.LastLeader) ||
		count(ballot, func(member protocol.Status) bool { return !member.BacksLastLeader }) >= record.Quorum()
}
