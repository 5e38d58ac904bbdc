package election

import (
	"fmt"
	"time"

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
	lease    *leaseView
	quorum   *quorum
}

// suspicion says why the leader should be replaced. It is empty if the member has no such reason.
func (d *detector) suspicion() string {
	record := d.self.record
	if record.Leader == "" || d.self.isLeader() {
		return ""
	}
	leader, heard := d.peers.heard(record.Leader)
	switch {
	case record.Leader == d.self.pod:
		return d.self.pod + " lost its data"
	case d.peers.peer(record.Leader).Refused:
		return "the agent of " + record.Leader + " ended"
	case !heard:
		if _, silent := d.leaderSilent(); silent {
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

// leaderSilent reports whether silence is the cause to suspect the leader, and how long that has been so. A leader whose
// agent is silent is left alone while its mysqld still replicates.
func (d *detector) leaderSilent() (suspectedFor time.Duration, silent bool) {
	leader := d.peers.peer(d.self.record.Leader)
	suspectedFor = min(leader.Silence, d.timers.ReplicationSilence) - d.spec.ElectionTimeout
	return suspectedFor, suspectedFor >= 0 && !leader.Refused && leader.Pod != d.self.pod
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
	cause := d.suspicion()
	switch {
	case cause == "" || !d.hasSupport():
		return nil
	case d.mayBeCutOff() && !d.lease.BackingOff:
		return ReadLease{}
	case d.mayBeCutOff() || d.mayHaveBeenCutOff():
		return nil
	default:
		return openElection(d.self.record, cause)
	}
}

// hasSupport reports whether this member and the voters that suspect the leader too could finish an election.
func (d *detector) hasSupport() bool {
	record := d.self.record
	agreeing := count(d.peers.runningVoters(), func(peer protocol.Status) bool { return peer.Suspects == record.Term })
	return d.self.isVoter() && !d.self.stopping && 1+agreeing >= record.Quorum()
}

// mayBeCutOff reports whether the leader is silent and the member has not read the Lease since it began to suspect it.
//
// Followers that are cut off together agree with each other, and in a cluster of two the follower needs nobody's agreement.
// So the member first shows with a read that its own network works. It cannot simply try to open the election, because
// that update could wait in the network, and land once all is well again.
func (d *detector) mayBeCutOff() bool {
	suspectedFor, silent := d.leaderSilent()
	return silent && d.lease.SinceRead > suspectedFor
}

// mayHaveBeenCutOff reports whether that read came late, and the leader has not had another election timeout to be heard.
//
// For example: m-1 is cut off at 0 s, and suspects m-0 from 2 s on. The network heals at 16 s, and the read succeeds at
// once, but the stream from m-0 takes until 17 s to connect again. So m-1 opens no election before 18 s. If it is m-0 that
// is lost, the read succeeds just after 2 s, and the election follows at once.
func (d *detector) mayHaveBeenCutOff() bool {
	suspectedFor, silent := d.leaderSilent()
	// Only the first read counts, or an API server that keeps failing could put the election off for ever. The timer starts
	// one turn after that read.
	sinceRead := max(d.timers.SinceFirstRead, d.lease.SinceRead)
	late := suspectedFor-sinceRead >= d.spec.ElectionTimeout/2
	return silent && late && sinceRead < d.spec.ElectionTimeout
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
	if d.hasSupport() && (d.mayBeCutOff() || d.mayHaveBeenCutOff()) {
		return waitf("%s, but it may be this member that was cut off", cause)
	}
	return waitf("%s, but too few of the others agree", cause)
}
