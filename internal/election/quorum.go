package election

import (
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/protocol"
)

// quorum decides which votes count and whether they are enough. If they are not, it names the missing members.
//
// Invariant: every quorum includes a voter that holds each acknowledged write. With semi-synchronous replication, a write
// succeeds only once the leader and `acks` followers hold it, which makes `acks + 1` voters. An election needs the votes
// of `voters - acks`. The two numbers add up to more than there are voters, so the two sets share a member.
//
// For example: there are five voters, and acks is 2. A write has succeeded on m-0, m-1 and m-2. Only m-3 and m-4 lack
// it, and an election needs three votes, so at least one vote shows the write. Those three voters have also stopped
// following, which leaves the old leader at most one follower: too few for another write to succeed.
type quorum struct {
	self  *self
	peers *roster
}

// votes returns the voters that have voted in this term. own is this member's status.
func (q *quorum) votes(own protocol.Status) []protocol.Status {
	record := q.self.record
	return slices.DeleteFunc(append(q.peers.present(), own), func(member protocol.Status) bool {
		return !record.HasVoter(member.Voter()) || !votedIn(member.Server, record.Term)
	})
}

// ballot returns the votes that count.
//
// Invariant: a vote from a host that has rebooted counts only if the last leader votes too. A follower acknowledges
// before its relay log is synced, so after a reboot its relay log is suspect: it may lack a write that it acknowledged.
// The last leader's binlog is synced, and holds every acknowledged write.
//
// For example: of three voters, the leader m-0 and m-1 hold write 11. The host of m-1 reboots and loses it, and m-0 goes
// down. m-1 and m-2 would be a quorum, and neither shows write 11. So the election waits for m-0.
func (q *quorum) ballot(votes []protocol.Status) []protocol.Status {
	if last := q.self.record.LastLeader; last == "" || includesPod(votes, last) {
		return votes
	}
	return slices.DeleteFunc(slices.Clone(votes), func(member protocol.Status) bool { return member.RelayLogSuspect })
}

// reached reports whether a ballot is enough to choose a leader. Once the last leader has voted, the voters whose data
// is gone count as having voted too, because they held no write that the last leader lacks.
func (q *quorum) reached(ballot []protocol.Status) bool {
	record, excused := q.self.record, 0
	if includesPod(ballot, record.LastLeader) {
		excused = count(record.Voters, q.peers.wiped)
	}
	return len(ballot)+excused >= record.Quorum()
}

// awaitVotes names the members that an open election still needs.
func (q *quorum) awaitVotes(votes, ballot []protocol.Status) Wait {
	record := q.self.record
	absent, needed := absentVoters(record, votes), record.Quorum()-len(ballot)
	if len(votes) == len(ballot) {
		return q.awaitQuorum("an election is open", absent, needed)
	}
	// Some votes do not count because of a suspect relay log. The last leader's vote would make them count.
	const situation = "a host went down, which may have cost relay log"
	last := slices.IndexFunc(absent, q.isIntactLastLeader)
	switch withLast := record.Quorum() - len(votes); {
	case last < 0:
		return q.awaitQuorum(situation, absent, needed)
	case withLast <= 1:
		return q.awaitQuorum(situation, absent[last:last+1], 1)
	default:
		return q.awaitQuorum(situation, absent, withLast)
	}
}

// awaitQuorum is awaitVoters for an election, which can do without the wiped voters if the last leader still has its data.
func (q *quorum) awaitQuorum(situation string, absent []protocol.Voter, needed int) Wait {
	record := q.self.record
	away := slices.DeleteFunc(slices.Clone(absent), q.peers.wiped)
	switch {
	case !slices.ContainsFunc(record.Voters, q.isIntactLastLeader) || len(away) >= needed:
		return q.awaitVoters(situation, record, absent, needed)
	case len(away) == 0:
		return Wait{}
	default:
		return q.awaitVoters(situation, record, away, len(away))
	}
}

func (q *quorum) isIntactLastLeader(voter protocol.Voter) bool {
	return voter.Pod == q.self.record.LastLeader && !q.peers.wiped(voter)
}

// awaitVoters says how many of the absent voters are needed. If too many of them are wiped, the quorum is lost.
func (q *quorum) awaitVoters(situation string, record protocol.Record, absent []protocol.Voter, needed int) Wait {
	var away, wiped []string
	for _, voter := range absent {
		if q.peers.wiped(voter) {
			wiped = append(wiped, voter.Pod)
		} else {
			away = append(away, voter.Pod)
		}
	}
	var wait Wait
	switch {
	case len(away) < needed:
		wait = waitf("%s, and the data of %s is gone, so no member can prove that it holds every write. Bring the old "+
			"volumes back, or ask for force-leader and accept that writes may be lost", situation, strings.Join(wiped, ", ")).
			needsAdministrator(protocol.ReasonQuorumLost)
	case len(away) == needed:
		wait = waitf("%s, and a leader cannot be chosen without %s", situation, strings.Join(away, " and "))
	default:
		wait = waitf("%s, and a leader cannot be chosen without %d of %s", situation, needed, strings.Join(away, ", "))
	}
	wait.Needs = record.VoterPods()
	return wait
}

// absentVoters returns the record's voters that are not among these members.
func absentVoters(record protocol.Record, members []protocol.Status) []protocol.Voter {
	return slices.DeleteFunc(slices.Clone(record.Voters), func(voter protocol.Voter) bool {
		return slices.ContainsFunc(members, func(member protocol.Status) bool { return member.Voter() == voter })
	})
}
