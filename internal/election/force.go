package election

import "risso.dev/mysql-operator/internal/protocol"

const causeForced = "a person forced a leader"

// forcer carries out an administrator's force-leader request. It is the one group that gives up the promise that no
// acknowledged write is lost: writes that only the other voters held are gone.
type forcer struct {
	self      *self
	spec      *spec
	timers    *Timers
	lease     *leaseView
	followers *followerSet
	errant    *errantGTIDs
	recovery  *recovery
}

// forceLeader makes this member the only voter, and opens an election that it will win.
func (f *forcer) forceLeader() Action {
	pod, lost := f.self.pod, f.lease.lost()
	base := f.lease.newestRecord()
	if !lost && !f.lease.foreignVolume() && !base.Stamp().After(f.lease.Record.Stamp()) {
		base = *f.lease.Record
	}
	request, ok := f.spec.newRequest(protocol.ForceLeader, base)
	if !ok || request.Pod != pod || f.lease.Version == "" || f.self.stopping || !f.lacksLeader() {
		return nil
	}
	outcome := protocol.Outcome{Request: request, State: protocol.Running}
	var record protocol.Record
	switch {
	case f.self.volume.Data == Member:
		record = nextTerm(base, causeForced)
		record.Voters, record.Acks, record.LastLeader = []protocol.Voter{f.self.voter}, 0, pod
	case lost:
		return nil
	case f.recovery.allBlank(base):
		record = f.recovery.firstRecord([]protocol.Voter{f.self.voter})
		record.Election.Cause = causeForced
	default:
		outcome.State, outcome.Message = protocol.Failed, pod+" has no data, and another member may have. Name one that has"
		return UpdateRecord{Record: withOutcome(nextRevision(base), outcome), Why: "refusing to force an empty member"}
	}
	if lost {
		record.Term += termLeap
	}
	return UpdateRecord{Record: withOutcome(record, outcome), Why: causeForced}
}

// lacksLeader reports whether the cluster has had no working leader for longer than an election would have taken. A leader
// may also force itself at once, to keep imported transactions or to replace a lost record.
func (f *forcer) lacksLeader() bool {
	timeout := 2 * f.spec.ElectionTimeout
	if f.self.leading() == nil {
		return f.timers.Leaderless >= timeout && f.timers.ReplicationSilence >= timeout
	}
	return !f.errant.foreign().IsEmpty() || f.lease.lost() || !f.followers.canCommit() && f.timers.SinceLeaderChange >= timeout
}
