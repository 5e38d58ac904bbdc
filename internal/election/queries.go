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
		Blockers:   s.Mysqld.Applying && s.Timers.applier.behind,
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
