package election

import (
	"fmt"
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// detector is the failure detector: it decides when the leader should be replaced, and opens the election. A wrong
// suspicion costs an election, and never a write.
type detector struct {
	self     *self
	spec     *spec
	timers   *Timers
	timeouts *timeouts
	peers    *roster
	quorum   *quorum
}

// suspicion says why the leader should be replaced. It is empty if the member has no such reason.
func (d *detector) suspicion() string {
	record := d.self.record
	if record.Leader == "" || d.self.isLeader() {
		return ""
	}
	leader, heard := d.peers.heard(record.Leader)
	peer := d.peers.peer(record.Leader)
	switch {
	case record.Leader == d.self.pod:
		return d.self.pod + " lost its data"
	case peer.Refused:
		return "the agent of " + record.Leader + " ended"
	case !heard:
		// A leader whose agent is silent is left alone while its mysqld still replicates.
		if min(peer.Silence, d.timers.ReplicationSilence) >= d.spec.ElectionTimeout {
			return fmt.Sprintf("%s was silent for %s", record.Leader, d.spec.ElectionTimeout)
		}
	case !record.HasVoter(leader.Voter()):
		return record.Leader + " lost its data"
	case leadsIn(leader.Server, record.Term):
		// The leader serves.
	case votedIn(leader.Server, record.Term):
		if d.timers.Unpromoted >= d.timeouts.stall() {
			return record.Leader + " was chosen and did not take over"
		}
	// The leader's status shows neither a vote nor a promotion. The watch on the Lease can outrun the stream of statuses,
	// so a status that does not know of the win may just be from before the leader voted.
	case knowsWinner(leader, record.Term) || d.timers.SinceLeaderChange >= d.spec.ElectionTimeout:
		return "mysqld stopped on " + record.Leader
	}
	return ""
}

// knowsWinner reports whether a member has saved a record from after the election of this term.
func knowsWinner(member protocol.Status, term uint64) bool {
	return member.Record != nil && (member.Record.Term > term || member.Record.Term == term && member.Record.Leader != "")
}

// winnerAwaitsPromotion reports whether another member has been chosen and has nothing left to apply, but does not lead yet.
func (d *detector) winnerAwaitsPromotion() bool {
	chosen, _ := d.peers.heard(d.self.record.Leader)
	return votedIn(chosen.Server, d.self.record.Term) && chosen.Server.Backlog().IsEmpty()
}

// replaceLeader opens an election, but only if enough voters share the suspicion to finish one. A member that is merely
// cut off must not depose a leader that works.
func (d *detector) replaceLeader() Action {
	record, cause := d.self.record, d.suspicion()
	if cause == "" || d.self.stopping || !d.self.isVoter() {
		return nil
	}
	agreeing := slices.DeleteFunc(d.peers.runningVoters(), func(peer protocol.Status) bool { return peer.Suspects != record.Term })
	if 1+len(agreeing) >= record.Quorum() {
		return openElection(record, cause)
	}
	return nil
}

// explain says why no election has been opened although the member suspects the leader.
func (d *detector) explain() Action {
	record, cause := d.self.record, d.suspicion()
	if cause == "" {
		return nil
	}
	absent := absentVoters(record, append(d.peers.runningVoters(), d.self.basicStatus()))
	if needed := record.Quorum() - (len(record.Voters) - len(absent)); needed > 0 {
		return d.quorum.awaitQuorum(cause, absent, needed)
	}
	return waitf("%s, but too few of the others agree", cause)
}
