package election

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// This file holds the questions that an agent asks of a snapshot, apart from Next and Advance. No rule calls them.

// Status returns what the member tells its peers. A leader's status holds every follower's replication credential, and
// the caller must send each peer only its own.
func (s Snapshot) Status() protocol.Status { return newGroups(s).reporter.status() }

// RoleStatus returns the member's role, and whether it is working in that role.
func (s Snapshot) RoleStatus() RoleStatus { return newGroups(s).reporter.role() }

// Heard returns the status of a peer that this member has heard from within the election timeout.
func (s Snapshot) Heard(pod string) (protocol.Status, bool) { return newGroups(s).peers.heard(pod) }

// ServingLeader returns the status of the record's leader, if that is another member and it has been promoted.
func (s Snapshot) ServingLeader() (protocol.Status, bool) { return newGroups(s).peers.servingLeader() }

// LeaderLeaseLeft returns how much longer the leader may stay open to clients, unless its followers renew its leader lease.
func (s Snapshot) LeaderLeaseLeft() time.Duration { return newGroups(s).leaderLease.left() }

// StallTimeout is how long mysqld may take over a change of role, or over any reply. It is longer on a slow disk.
func (s Snapshot) StallTimeout() time.Duration { return newGroups(s).timeouts.stall() }

// WantsLeaderService reports whether the leader Service should point at this member.
func (s Snapshot) WantsLeaderService() bool { return newGroups(s).clients.wantsLeaderService() }

// Successor returns the follower that a leader would hand over to now, or nothing.
func (s Snapshot) Successor() string {
	if succession := newGroups(s).succession; succession.canHandOver() {
		return succession.successors()[0].Pod
	}
	return ""
}

// OutOfTimeToPark reports whether a stopping pod needs the rest of its grace period to stop mysqld.
func (s Snapshot) OutOfTimeToPark() bool {
	return s.Stopping && s.Timers.Stopping >= stopLimit-5*time.Second
}

// RoutingLags reports whether clients of the leader Service may reach this former leader for longer than usual.
func (s Snapshot) RoutingLags() bool { return s.Timers.routingLags }

// Slowed reports whether this leader delays or holds commits, or has just done so.
func (s Snapshot) Slowed() bool { return newGroups(s).throttler.slowed() }

// Backlog estimates the work in the member's relay log. It is zero while the applier keeps up.
func (s Snapshot) Backlog() protocol.Backlog { return s.Timers.applier.backlog(s.Mysqld) }

// Committed returns the transactions on a leader that no election can undo, because enough voters hold them. The age
// says how long ago its followers were last known to follow it: until then, no other leader had committed anything.
func (s Snapshot) Committed() (committed gtid.Set, age time.Duration, ok bool) {
	return newGroups(s).archiving.committed()
}

// BinlogsLeaderLacks returns the transactions that the leader has no binlogs of, if this member follows that leader and
// can supply some of them.
func (s Snapshot) BinlogsLeaderLacks() (purged gtid.Set, ok bool) {
	return newGroups(s).archiving.binlogsLeaderLacks()
}

// Gate returns what the member's relay may pass on. It returns false if the member is to have no relay.
func (s Snapshot) Gate() (protocol.Gate, bool) {
	switch g := newGroups(s); {
	case g.standby.leads():
		return g.standby.gate(), true
	case s.Pool != "" && s.Mysqld != nil && s.Volume.Data == Member:
		return g.replica.gate(), true
	default:
		return protocol.Gate{}, false
	}
}

// Claims reports whether the member should ask its source for the right to write.
func (s Snapshot) Claims() bool { return newGroups(s).promotion.claims() }

// AwaitsSource reports whether a promotion is waiting for what the next look at the source may show.
func (s Snapshot) AwaitsSource() bool {
	g := newGroups(s)
	return g.standby.leads() && g.promotion.asked()
}

// Standby returns how replication from the source goes, or nil unless the member leads a standby.
func (s Snapshot) Standby() *protocol.StandbyReport {
	g := newGroups(s)
	if !g.standby.leads() {
		return nil
	}
	report := g.standby.trouble()
	if state := s.Mysqld.Source.State; state != nil {
		report.SourceVersion = state.Version
	}
	return &report
}

// KeepsOwnAccounts reports whether the member must keep its accounts by itself, with the binlog off. A read-only cluster
// logs nothing of its own, so that it holds no transaction that its source or its successor lacks.
func (s Snapshot) KeepsOwnAccounts() bool {
	if s.Mysqld != nil && s.Mysqld.Leading != nil {
		return s.Mysqld.Leading.ReadOnly
	}
	// The logged changes come first, or the applier would find them made already.
	record := s.Volume.Record
	return s.Mysqld != nil && s.Volume.Data == Member && record.Access.Mode != protocol.Writable && record.Leader != "" &&
		s.Mysqld.Executed.Contains(record.Lineage.GTIDs)
}

// MayProvision reports whether the leader should check its accounts. A leader whose commits wait for a clone must do so
// although it is not working, because no clone begins until then. The check writes nothing if the accounts are in place.
func (s Snapshot) MayProvision() bool {
	g := newGroups(s)
	return g.reporter.role().Working || g.followers.commitsBlockClone()
}

// Concerns returns the kinds of client activity that the agent should look for.
func (s Snapshot) Concerns() Concerns {
	if s.Mysqld == nil {
		return Concerns{}
	}
	return Concerns{
		Blockers: s.Mysqld.Applying && s.Timers.applier.behind ||
			s.Mysqld.Channel.Applying && s.Mysqld.Source.Lag >= recentPeriod && !s.Mysqld.Executed.Contains(s.Mysqld.Channel.Received),
		Locks:      s.Mysqld.Leading != nil,
		LongWrites: newGroups(s).succession.cause() != "" && s.Settings.Enables(protocol.HandoverWait),
	}
}

// Tables returns the tables that the member reports as having fewer copies than the rest.
func (s Snapshot) Tables() protocol.Tables {
	tables := s.Volume.tables()
	if s.Mysqld != nil && s.Mysqld.Inventory != nil {
		tables.NotInnoDB = firstTables(s.Mysqld.Inventory.NotInnoDB)
	}
	return tables
}

// AfterRead returns the member's view of the Lease once the ReadLease that was decided on s has succeeded.
func (s Snapshot) AfterRead(version string, record *protocol.Record) Lease {
	return newGroups(s).lease.afterRead(version, record)
}
