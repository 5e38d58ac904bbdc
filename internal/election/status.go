package election

import "risso.dev/mysql-operator/internal/protocol"

// RoleStatus is a member's part in the cluster, as administrators and Services see it.
type RoleStatus struct {
	Role protocol.Role
	// Working is true for a leader that can commit, and for a voter that replicates.
	Working bool
}

// reporter gathers the other groups' findings into what the member says about itself. It has no rules.
type reporter struct {
	self        *self
	timers      *Timers
	timeouts    *timeouts
	lease       *leaseView
	followers   *followerSet
	leaderLease *leaderLease
	errant      *errantGTIDs
	fitness     *fitness
	rebuilder   *rebuilder
	detector    *detector
	replica     *readReplica
	throttler   *throttler
}

// status returns what the member tells its peers.
func (r *reporter) status() protocol.Status {
	status := r.self.basicStatus()
	if r.self.mysqld != nil {
		server := r.self.mysqld.Server
		if server.Leading != nil && r.throttler.awaitsAppliers() {
			leading := *server.Leading
			leading.AwaitsAppliers, server.Leading = true, &leading
		}
		status.Server, status.Backlog = &server, r.timers.applier.backlog(r.self.mysqld)
	}
	if r.lease.lost() {
		status.LostLease = r.lease.Version
	}
	// The remaining fields are judgements against the record, so the member makes them only if its record is current.
	if !r.lease.hasCurrentRecord() || r.self.pool != "" {
		return status
	}
	status.NeedsRebuild = r.fitness.needsRebuild()
	status.CanFollow = status.NeedsRebuild != "" && r.fitness.canFollow() && !r.fitness.receiverDown()
	status.AwaitsRebuild = r.rebuilder.ready()
	status.Harmless = r.errant.harmless()
	status.BacksLastLeader = r.leaderLease.backsLastLeader()
	if r.detector.suspicion() != "" {
		status.Suspects = r.self.record.Term
	}
	return status
}

// role returns the member's role status. A server counts as not working halfway to the timeout at which it is killed.
func (r *reporter) role() RoleStatus {
	data, server := r.self.volume.Data, r.self.mysqld
	unresponsive := r.timers.Unresponsive >= r.timeouts.stall()/2
	switch {
	case data == Unrecognized || r.lease.foreignVolume():
		return RoleStatus{Role: protocol.Unknown}
	case data != Member:
		return RoleStatus{Role: protocol.Joining}
	case server == nil:
		return RoleStatus{Role: protocol.Unknown}
	case r.self.pool != "":
		return r.replica.role()
	case r.self.isLeader():
		stalled := r.timers.Stalled >= r.timeouts.commit()/2
		working := r.followers.canCommit() && !server.Leading.Closed && !server.Draining && !stalled && !unresponsive
		return RoleStatus{Role: protocol.Leader, Working: working}
	case !r.errant.diverged().IsEmpty():
		return RoleStatus{Role: protocol.Diverged}
	case !r.self.isVoter():
		return RoleStatus{Role: protocol.Joining}
	default:
		working := replicates(r.status(), r.self.record.Term) && r.detector.suspicion() == "" && !unresponsive
		return RoleStatus{Role: protocol.Follower, Working: working}
	}
}
