package election

import (
	"cmp"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// elect takes part in an open election. It has no chair: every voter answers, and the one that finds itself the
// winner records that.
func (s Snapshot) elect() Action {
	record := s.record()
	if !answers(&s.Mysqld.Server, record.Term) {
		return Fence{Term: record.Term}
	}
	if action := cmp.Or(s.keepApplying(), s.unblockApplier()); action != nil {
		return action
	}
	ballot := s.ballot()
	if len(ballot)+s.excused(ballot) < record.Quorum() {
		return s.awaitAnswers(ballot)
	}
	if !s.lastLeaderClosed(ballot) {
		return Wait{}
	}
	// Nobody holds more than the last leader, so its chosen successor need hear no other.
	appointed := record.Election.Preferred == s.Pod && slices.Contains(pods(ballot), record.LastLeader)
	if !appointed && s.Timers.Record < answerGrace && slices.ContainsFunc(s.runningVoters(), s.aboutToAnswer) {
		return Wait{}
	}
	candidates := s.candidates(ballot)
	if len(candidates) == 0 {
		return waitf("none of %s both holds every write and can apply it", strings.Join(pods(ballot), ", "))
	}
	// The best candidate may hear too few of the others to know that it is.
	overdue := s.Timers.Record >= s.Settings.ElectionTimeout && slices.Contains(pods(candidates), s.Pod)
	if candidates[0].Pod != s.Pod && !overdue {
		return Wait{}
	}
	// Its readers could block its applier, and once it leads they would take what they read for current.
	if !s.Mysqld.Offline {
		return CloseToClients{Why: "it is about to lead"}
	}
	record = revised(record)
	record.Leader, record.LastLeader = s.Pod, s.Pod
	record.Lineage = protocol.Lineage{GTIDs: s.Mysqld.Vote.Held, ServerUUID: s.Mysqld.UUID}
	return UpdateRecord{Record: record, Why: "winning the election"}
}

// answered returns the voters that have answered in this term.
func (s Snapshot) answered() []protocol.Status {
	record := s.record()
	return slices.DeleteFunc(append(s.present(), s.Status()), func(member protocol.Status) bool {
		return !record.HasVoter(member.Voter()) || !answers(member.Server, record.Term)
	})
}

// ballot returns the answers that count. One that may have lost relay log counts only beside the last leader's, which
// holds every acknowledged write.
func (s Snapshot) ballot() []protocol.Status {
	record, ballot := s.record(), s.answered()
	if record.LastLeader == "" || slices.Contains(pods(ballot), record.LastLeader) {
		return ballot
	}
	return slices.DeleteFunc(ballot, func(member protocol.Status) bool { return member.RelayLogSuspect })
}

// excused returns how many voters need not answer. Beside the last leader, those whose data is gone are not missed.
func (s Snapshot) excused(ballot []protocol.Status) int {
	if !slices.Contains(pods(ballot), s.record().LastLeader) {
		return 0
	}
	return count(s.record().Voters, s.wiped)
}

// aboutToAnswer leaves out a leader that has not drained, because that must restart before it can answer.
func (s Snapshot) aboutToAnswer(voter protocol.Status) bool {
	leading := voter.Server.Leading
	return !answers(voter.Server, s.record().Term) && (leading == nil || leading.Drained)
}

// candidates returns the members that hold all of the lineage that any answer holds, best first.
func (s Snapshot) candidates(ballot []protocol.Status) []protocol.Status {
	record := s.record()
	var required gtid.Set
	for _, member := range ballot {
		required = required.Union(record.Lineage.WithoutErrant(member.Server.Vote.Held))
	}
	candidates := slices.DeleteFunc(slices.Clone(ballot), func(member protocol.Status) bool {
		return cannotApply(member) || !member.Server.Vote.Held.Contains(required)
	})
	inside := func(m protocol.Status) bool { return record.Lineage.Errant(m.Server.Vote.Held).IsEmpty() }
	preferred := func(m protocol.Status) bool { return m.Pod == record.Election.Preferred }
	whole := func(m protocol.Status) bool {
		return !slices.ContainsFunc(ballot, func(other protocol.Status) bool { return len(onlyOn(other, m)) > 0 })
	}
	incumbent := func(m protocol.Status) bool { return m.Pod == record.LastLeader }
	slices.SortFunc(candidates, func(a, b protocol.Status) int {
		return cmp.Or(
			favor(inside(a), inside(b)),
			favor(!a.Stopping, !b.Stopping),
			favor(preferred(a), preferred(b)),
			favor(whole(a), whole(b)),
			s.compareSuccessors(a, b),
			favor(incumbent(a), incumbent(b)),
			cmp.Compare(a.Server.Vote.Backlog, b.Server.Vote.Backlog),
			cmp.Compare(a.Pod, b.Pod),
		)
	})
	return candidates
}

func cannotApply(member protocol.Status) bool {
	return member.Server.ApplierError != "" && !member.Server.Backlog().IsEmpty()
}

// compareSuccessors puts the oldest MySQL first, because a newer one can follow it, and then the pods that are staying.
func (s Snapshot) compareSuccessors(a, b protocol.Status) int {
	return cmp.Or(
		versionOf(a.Server).Compare(versionOf(b.Server)),
		favor(!s.scaledIn(a.Pod), !s.scaledIn(b.Pod)),
		favor(!s.cordoned(a.Pod), !s.cordoned(b.Pod)),
	)
}

// favor sorts true before false.
func favor(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

func pods(members []protocol.Status) []string {
	names := make([]string, len(members))
	for i, member := range members {
		names[i] = member.Pod
	}
	slices.Sort(names)
	return names
}
