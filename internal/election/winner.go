package election

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// yieldDelay is about what a second election takes, so a winner with a shorter backlog does better to apply it.
const yieldDelay = 300 * time.Millisecond

// winner takes a member from having won an election to having a writable server.
type winner struct {
	self        *self
	spec        *spec
	timers      *Timers
	peers       *roster
	lease       *leaseView
	followers   *followerSet
	applier     *applier
	credentials *credentials
}

// takeOver promotes the winner once it has applied all that it holds. Only the run of mysqld that voted may be promoted,
// so a winner whose mysqld has restarted opens another election.
func (w *winner) takeOver() Action {
	record, server := w.self.record, w.self.mysqld
	switch {
	case !votedIn(&server.Server, record.Term) || server.UUID != record.Lineage.ServerUUID || !server.Held().Contains(record.Lineage.GTIDs):
		return openElection(record, "mysqld restarted on "+w.self.pod)
	case server.Backlog().IsEmpty():
		admissions := w.credentials.admissions(&protocol.Leading{})
		return w.lease.afterConfirming(Promote{
			Term: record.Term, Acks: w.followers.leastAcks(), Admissions: admissions,
			ReadOnly: record.Access.Mode != protocol.Writable, Sign: record.Access.Sign(),
		})
	case server.ApplierError != "" && (server.ApplierFault == DataDiffers || w.timers.Failing >= w.spec.StallTimeout):
		return openElection(record, w.self.pod+" could not apply its backlog")
	}
	return firstOrWait(w.applier.keepRunning, w.applier.unblock, w.yieldToCurrentMember, w.explain)
}

// yieldToCurrentMember opens an election for a member that has applied everything while the winner has not. Often that
// member is the last leader: it restarts in seconds, and a statement that took it a second can take an applier minutes.
//
// The winner has served nobody, so this is an election like any other, and loses nothing.
func (w *winner) yieldToCurrentMember() Action {
	record := w.self.record
	if w.timers.SinceLeaderChange < yieldDelay || !w.peers.quorumRuns() {
		return nil
	}
	current := slices.DeleteFunc(w.peers.runningVoters(), func(peer protocol.Status) bool {
		return !votedIn(peer.Server, record.Term) || peer.Stopping || peer.Server.Unresponsive ||
			!peer.Server.Executed.Contains(record.Lineage.GTIDs) || !record.Lineage.Errant(peer.Server.Held()).IsEmpty() ||
			versionOf(peer.Server).Compare(versionOf(&w.self.mysqld.Server)) > 0 || len(onlyOn(w.self.basicStatus(), peer)) > 0
	})
	if len(current) == 0 {
		return nil
	}
	successor := slices.MinFunc(current, w.spec.compareAsLeaders).Pod
	next := nextTerm(record, record.Election.Cause+"; "+successor+" was current before "+w.self.pod)
	next.Election.Preferred, next.Election.Since, next.Election.Yielded = successor, record.Election.Since, true
	return UpdateRecord{Record: next, Why: "yielding to " + successor + ", which has applied everything"}
}

func (w *winner) explain() Action {
	if w.timers.SinceLeaderChange < voteGrace {
		return nil
	}
	return waitf("is the new leader, and is applying its backlog before it takes writes")
}
