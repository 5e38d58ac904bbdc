package election

import (
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// elector takes part in an open election. Nobody chairs it. A vote names no candidate: it says what the voter holds. Every
// member ranks the votes by itself, and the one that finds itself the best records its win. If two members try that,
// compare-and-swap lets only one succeed.
//
// Invariant: a member is fenced before it votes. It stops its receiver and syncs its relay log, so its vote shows all that
// it has acknowledged or will ever acknowledge to the old leader, and a reboot cannot take that away.
//
// For example: m-1 and m-2 both vote with writes 1-10, while the old leader m-0 still runs. If the receiver of m-2 ran on,
// it could acknowledge write 11 after the vote, and m-1 would win without a write that a client saw succeed.
type elector struct {
	self       *self
	spec       *spec
	timers     *Timers
	peers      *roster
	quorum     *quorum
	applier    *applier
	modes      *modeChanges
	candidates *candidates
}

// elect votes, and then claims the win if this member should lead. own is the status that the peers see of this member.
func (e *elector) elect(own protocol.Status) Action {
	record := e.self.record
	if !votedIn(&e.self.mysqld.Server, record.Term) {
		return Fence{Term: record.Term}
	}
	if action := first(e.applier.keepRunning, e.applier.unblock); action != nil {
		return action
	}
	votes := e.quorum.votes(own)
	ballot := e.quorum.ballot(votes)
	inGrace := e.timers.SinceLeaderChange < voteGrace
	if !e.quorum.reached(ballot) {
		if inGrace {
			return Wait{}
		}
		return e.quorum.awaitVotes(votes, ballot)
	}
	if !lastLeaderClosed(record, ballot) {
		return Wait{}
	}
	// Nobody holds more than the last leader, so once that has voted, the successor that it chose need wait for no other vote.
	// That is not so in a standby, where an earlier leader may have had more of the source's transactions.
	appointed := record.Election.Preferred == e.self.pod && includesPod(ballot, record.LastLeader) && record.Lineage.Expected.IsEmpty()
	if !appointed && inGrace && e.votesOutstanding() {
		return Wait{}
	}
	ranked := e.candidates.ranked(ballot)
	if len(ranked) == 0 {
		return waitf("none of %s both holds every write and can apply it", strings.Join(pods(ballot), ", "))
	}
	// The best candidate may hear too few votes to know that it is the best. After a timeout, any candidate may win.
	overdue := e.timers.SinceLeaderChange >= e.spec.ElectionTimeout && includesPod(ranked, e.self.pod)
	if ranked[0].Pod != e.self.pod && !overdue {
		return Wait{}
	}
	return e.claimWin()
}

// claimWin records this member as the leader, and what it voted with as the new lineage.
func (e *elector) claimWin() Action {
	server := e.self.mysqld
	// Readers could block the applier, and once the member leads they would take what they read to be current.
	if !server.Offline {
		return CloseToClients{Why: "it is about to lead"}
	}
	record := nextRevision(e.self.record)
	record.Leader, record.LastLeader = e.self.pod, e.self.pod
	record.Lineage.GTIDs, record.Lineage.ServerUUID = server.Vote.Held, server.UUID
	if record.Access.Mode != protocol.Standby {
		record.Lineage.Expected, record.Lineage.SourceUUID = gtid.Set{}, ""
	}
	return UpdateRecord{Record: e.modes.tightened(record), Why: "winning the election"}
}

// votesOutstanding reports whether a running voter is about to vote. A leader that has not drained is not, because its
// mysqld must restart first.
func (e *elector) votesOutstanding() bool {
	return slices.ContainsFunc(e.peers.runningVoters(), func(voter protocol.Status) bool {
		leading := voter.Server.Leading
		return !votedIn(voter.Server, e.self.record.Term) && (leading == nil || leading.Drained)
	})
}
