package election

import "risso.dev/mysql-operator/internal/protocol"

const causeForced = "a person forced a leader"

// force makes this member the only voter because a person asked. It is the one place that gives up the invariant.
func (s Snapshot) force() Action {
	base := s.newestRecord()
	if !s.leaseLost() && !s.foreignVolume() && !base.Stamp().After(s.Lease.Record.Stamp()) {
		base = *s.Lease.Record
	}
	request, ok := s.newRequest(protocol.ForceLeader, base)
	if !ok || request.Pod != s.Pod || s.Lease.Version == "" || s.Stopping || !s.lacksLeader() {
		return nil
	}
	outcome := protocol.Outcome{Request: request, State: protocol.Running}
	var record protocol.Record
	switch {
	case s.Volume.Data == Member:
		record = opened(base, causeForced)
		record.Voters, record.Acks, record.LastLeader = []protocol.Voter{s.voter()}, 0, s.Pod
	case s.leaseLost():
		return nil
	case s.allBlank(base):
		record = s.firstRecord([]protocol.Voter{s.voter()})
		record.Election.Cause = causeForced
	default:
		outcome.State, outcome.Message = protocol.Failed, s.Pod+" has no data, and another member may have. Name one that has"
		return UpdateRecord{Record: withOutcome(revised(base), outcome), Why: "refusing to force an empty member"}
	}
	if s.leaseLost() {
		record.Term += termLeap
	}
	return UpdateRecord{Record: withOutcome(record, outcome), Why: causeForced}
}

// lacksLeader reports whether there has been no working leader for long enough that an election would have made one.
func (s Snapshot) lacksLeader() bool {
	patience := 2 * s.Settings.ElectionTimeout
	if s.leading() == nil {
		return s.Timers.Leaderless >= patience && s.Timers.ReplicationSilence >= patience
	}
	return !s.ownForeignGTIDs().IsEmpty() || s.leaseLost() || !s.canCommit() && s.Timers.Record >= patience
}
