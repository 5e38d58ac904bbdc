package election

import "risso.dev/mysql-operator/internal/protocol"

// fitness judges whether this member's data can follow the leader, or needs a rebuild. The rebuilder acts on that.
type fitness struct {
	self   *self
	spec   *spec
	timers *Timers
	peers  *roster
	errant *errantGTIDs
	tables *tableCopies
}

// needsRebuild says why only a rebuild can make this member a follower. It is empty if the member needs none.
func (f *fitness) needsRebuild() string {
	if f.rebuildRequested() {
		return "a person asked for a rebuild"
	}
	if fault := f.fault(); fault != "" {
		return fault
	}
	return f.tables.convertedLoss()
}

// fault returns a reason for a rebuild of the kind that may come back after the rebuild.
func (f *fitness) fault() string {
	if diverged := f.errant.diverged(); !diverged.IsEmpty() {
		return "it holds transactions that the leader does not: " + brief(diverged)
	}
	if why := f.cannotReceive(); why != "" {
		return why
	}
	_, led := f.peers.servingLeader()
	server := f.self.mysqld
	if led && server != nil && server.ApplierError != "" && server.ApplierFault == DataDiffers && f.timers.Failing >= f.spec.StallTimeout {
		return "its applier keeps failing: " + server.ApplierError
	}
	return ""
}

// cannotReceive says why the leader cannot send this member what it lacks, if that is so.
func (f *fitness) cannotReceive() string {
	record, server := f.self.record, f.self.mysqld
	leader, ok := f.peers.servingLeader()
	if !ok || server == nil {
		return ""
	}
	following := followsIn(&server.Server, record.Term)
	connected := following && server.Following.Connected
	switch {
	case !connected && !server.Held().Contains(record.Lineage.WithoutErrant(leader.Server.Purged)):
		return "it needs binlogs that the leader has purged"
	// MySQL keeps the receiver's last error. Unless the member follows in this term, that error is from an earlier leader.
	case following && f.timers.Failing >= f.spec.StallTimeout:
		return server.ReceiverError
	default:
		return ""
	}
}

// canFollow reports whether the member may receive, and so keep a copy of each write, whatever else is wrong with it. A
// member begins to follow only if every change that it holds is the leader's. A later errant transaction does not stop it.
func (f *fitness) canFollow() bool {
	return f.self.mysqld != nil && f.cannotReceive() == "" &&
		(followsIn(&f.self.mysqld.Server, f.self.record.Term) || f.errant.all().Minus(f.errant.harmless()).IsEmpty())
}

// receiverDown reports whether a failing follower has had no receiver for a long time. The follower goes on trying to
// start one, but the leader must not keep it as a voter in the hope of its acknowledgements.
func (f *fitness) receiverDown() bool { return f.timers.NotReceiving >= f.spec.StallTimeout }

// rebuildRequested reports whether an administrator has asked for a rebuild of this member.
func (f *fitness) rebuildRequested() bool {
	return f.self.record.Leader != f.self.pod && rebuildRequestedOf(f.self.record, f.self.voter.ID)
}

// rebuildRequestedOf reports whether the leader has accepted a request to rebuild this copy of the data.
func rebuildRequestedOf(record protocol.Record, voterID string) bool {
	outcome, ok := record.Outcome(protocol.Rebuild)
	return ok && outcome.State == protocol.Running && outcome.VoterID != "" && outcome.VoterID == voterID
}
