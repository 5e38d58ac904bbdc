package election

import "risso.dev/mysql-operator/internal/protocol"

// modeChanges takes the cluster from one protocol.Mode to another.
//
// Invariant: a term is writable from its start to its end, or never, and a standby ends only with its term. So the leader
// drains, and opens an election with the new mode in the record. Whoever wins is promoted in that mode, and every member is
// checked against the lineage afresh.
//
// For example: m-0 leads a standby, and m-2 has a:11 from an earlier leader, which m-0 has not received. The source is lost,
// and the standby is forced. Had m-0 simply become writable, m-2 would have gone on following with a row that m-0 lacks. In
// the election m-2 wins, and a:11 is saved.
type modeChanges struct {
	self       *self
	spec       *spec
	timers     *Timers
	peers      *roster
	lease      *leaseView
	followers  *followerSet
	errant     *errantGTIDs
	promotion  *promotion
	succession *succession
	// nonce becomes the ClaimID of a new standby.
	nonce string
}

// tightened returns the record with the intent's mode, if that lets fewer write. This needs no check, so a winner does it too.
func (m *modeChanges) tightened(record protocol.Record) protocol.Record {
	intent, differs := m.spec.newIntent(record)
	if !differs || loosens(record.Access.Mode, intent.Mode) {
		return record
	}
	record.Access.Mode, record.Access.Edit = intent.Mode, intent.Edit
	if intent.Mode == protocol.Standby {
		record.Access.ClaimID = m.nonce
		record.Lineage.Expected = record.Lineage.WithoutErrant(m.self.mysqld.Executed)
	}
	return record
}

// opened returns the record of a cluster that has the right to write, in the intent's mode.
func (m *modeChanges) opened(record protocol.Record, intent protocol.Intent) protocol.Record {
	if request, forced := m.promotion.forced(); forced {
		record = withOutcome(record, protocol.Outcome{Request: request, State: protocol.Succeeded, Message: "the cluster was opened. " + m.promotion.loss()})
	}
	record.Access = protocol.Access{Mode: intent.Mode, Edit: intent.Edit, Harmless: record.Access.Harmless, UnloggedAccounts: true}
	return record
}

// ready reports whether the mode is to change, and an election for that could finish.
func (m *modeChanges) ready() bool {
	_, differs := m.promotion.wanted()
	return differs && m.peers.quorumRuns() && m.errant.foreign().IsEmpty() && (!m.promotion.asked() || m.promotion.obstacle() == "")
}

// begin drains the leader for a change of mode. A read-only cluster becomes a standby without that.
func (m *modeChanges) begin() Action {
	intent, differs := m.promotion.wanted()
	switch {
	case differs && m.self.record.Access.Mode == protocol.ReadOnly && intent.Mode == protocol.Standby:
		return m.lease.unlessBackingOff(UpdateRecord{Record: m.tightened(nextRevision(m.self.record)), Why: "becoming a standby"})
	case !differs && intent.Edit.After(m.self.record.Access.Edit) && intent.Mode != protocol.Writable:
		// The mode has been asked for again. A member with the settings from in between must not act on those.
		record := nextRevision(m.self.record)
		record.Access.Edit = intent.Edit
		return m.lease.unlessBackingOff(UpdateRecord{Record: record, Why: "noting that the mode stays"})
	case !m.ready() || !m.followers.canCommit() || m.lease.Stale || m.self.stopping || m.timers.Cooldown > 0:
		return nil
	default:
		return Drain{}
	}
}

// finish opens the election. It leaves a leader that has not drained to the handover, which takes clients again.
func (m *modeChanges) finish() Action {
	intent, differs := m.promotion.wanted()
	switch {
	case !differs || m.self.stopping || !m.self.leading().Drained || m.timers.Draining >= drainLimit:
		return nil
	case !m.ready() && m.succession.cause() != "":
		return nil // the drain is a handover's, which need not wait for a promotion
	case !m.ready():
		return Wait{}
	}
	record := nextTerm(m.self.record, causeOfMode[intent.Mode])
	record.Election.Preferred = m.self.pod
	if m.promotion.asked() {
		record = m.opened(record, intent)
	}
	return UpdateRecord{Record: m.tightened(record), Why: "opening an election: " + record.Election.Cause}
}

var causeOfMode = map[protocol.Mode]string{
	protocol.Writable: "the cluster is to take writes",
	protocol.ReadOnly: "the cluster is to be read-only",
	protocol.Standby:  "the cluster is to be a standby",
}

// noteAccountsLogged ends what the last opening has left to do.
func (m *modeChanges) noteAccountsLogged() Action {
	if !m.self.record.Access.UnloggedAccounts || !m.self.mysqld.AccountsLogged {
		return nil
	}
	record := nextRevision(m.self.record)
	record.Access.UnloggedAccounts = false
	return m.lease.unlessBackingOff(UpdateRecord{Record: record, Why: "the accounts are in the binlog"})
}

// explain says why a cluster that is to be read-only still takes writes.
func (m *modeChanges) explain() Action {
	if _, differs := m.promotion.wanted(); !differs || m.promotion.asked() || m.timers.Switching < lockNoticeDelay {
		return nil
	}
	if !m.peers.quorumRuns() {
		return waitf("still takes writes, because too few voters are there for the election that makes the cluster read-only")
	}
	return waitf("still takes writes, because a write or a lock has kept it from becoming read-only. It tries again")
}
