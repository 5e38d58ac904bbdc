package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// takeOver promotes the winner once it has applied all that it holds.
func (s Snapshot) takeOver() Action {
	record, server := s.record(), &s.Mysqld.Server
	switch {
	case !answers(server, record.Term) || server.UUID != record.Lineage.ServerUUID || !server.Held().Contains(record.Lineage.GTIDs):
		return s.open("mysqld restarted on " + s.Pod)
	case server.Backlog().IsEmpty():
		return s.relax(Promote{Term: record.Term, Acks: s.leastAcks(), Admissions: s.admissions(&protocol.Leading{})})
	case server.ApplierError != "" && (s.Mysqld.ApplierFault == DataDiffers || s.Timers.Failing >= s.Settings.StallTimeout):
		return s.open(s.Pod + " could not apply its backlog")
	}
	return s.first(Snapshot.keepApplying, Snapshot.unblockApplier, Snapshot.yieldToCurrentMember, Snapshot.explainWinner)
}

// yieldToCurrentMember lets a member lead that has applied everything while the winner has not. Often that is the last
// leader: it restarts in seconds, and what took it a second to run can take an applier minutes.
//
// The winner has served nobody, so this is an election like any other, and loses nothing.
func (s Snapshot) yieldToCurrentMember() Action {
	record := s.record()
	if s.Timers.Record < yieldDelay || 1+len(s.runningVoters()) < record.Quorum() {
		return nil
	}
	current := slices.DeleteFunc(s.runningVoters(), func(peer protocol.Status) bool {
		return !answers(peer.Server, record.Term) || peer.Stopping || peer.Server.Unresponsive ||
			!peer.Server.Executed.Contains(record.Lineage.GTIDs) || !record.Lineage.Errant(peer.Server.Held()).IsEmpty() ||
			versionOf(peer.Server).Compare(versionOf(&s.Mysqld.Server)) > 0 || len(onlyOn(s.rows(), peer)) > 0
	})
	if len(current) == 0 {
		return nil
	}
	successor := slices.MinFunc(current, s.compareSuccessors).Pod
	next := opened(record, record.Election.Cause+"; "+successor+" was current before "+s.Pod)
	next.Election.Preferred, next.Election.Since, next.Election.Yielded = successor, record.Election.Since, true
	return UpdateRecord{Record: next, Why: "yielding to " + successor + ", which has applied everything"}
}

func (s Snapshot) explainWinner() Action {
	if s.Timers.Record < answerGrace {
		return nil
	}
	return waitf("is the new leader, and is applying its backlog before it takes writes")
}
