package election

import (
	"fmt"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// readReplica is the part of a member of a pool. It votes in no election, and no other member knows of it.
//
// Invariant: no failover changes what a read replica holds. It reads the leader through the relay, as a standby does, so it
// gets only what the leader has committed. It therefore needs no fence, and keeps its relay log from one leader to the next.
//
// For example: a replica with a delay of an hour has the last hour in its relay log. Had it received a write that the next
// leader lacks, it would have to drop that log, and the new leader, if it is a recent clone, could not send the hour again.
type readReplica struct {
	self     *self
	spec     *spec
	timers   *Timers
	peers    *roster
	tables   *tableCopies
	joiner   *joiner
	upstream *upstream
	applier  *applier
}

func (r *readReplica) delay() time.Duration {
	pool, _ := r.spec.Pool(r.self.pool)
	return pool.Delay
}

// gate returns what the relay may pass on. A replica whose applier has failed would only fill its volume.
func (r *readReplica) gate() protocol.Gate {
	return protocol.Gate{
		Open:   r.upstream.diverged().IsEmpty() && r.timers.Failing < r.spec.StallTimeout,
		Server: r.self.record.Lineage.ServerUUID, Unbounded: true, Harmless: r.upstream.harmless(),
	}
}

// start starts mysqld. A replica has no tail to rewind.
func (r *readReplica) start() Action {
	switch r.self.process {
	case Up:
		return nil
	case Busy:
		return Wait{}
	default:
		return Start{}
	}
}

func (r *readReplica) noteHarmless() Action {
	harmless, volume := r.upstream.newlyHarmless(), r.self.volume
	if harmless.IsEmpty() {
		return nil
	}
	volume.Harmless = volume.Harmless.Union(harmless)
	return StoreVolume{Volume: volume, Why: "transactions of its own changed no data"}
}

// respectHold leaves a delayed replica alone whose applier an administrator has stopped, to keep a mistake from being applied.
// The agent never stops it and leaves it so, and MySQL does that only with an error.
func (r *readReplica) respectHold() Action {
	server := r.self.mysqld
	if r.delay() == 0 || server.Following == nil || server.Applying || server.ApplierError != "" || server.Delay != r.delay() {
		return nil
	}
	return waitf("its applier has been stopped. It stays so until you run START REPLICA SQL_THREAD, change the delay, or mysqld restarts")
}

// unblock spares a delayed replica's readers, since one may be dumping the table whose DROP it holds up.
func (r *readReplica) unblock() Action {
	if r.delay() > 0 {
		return nil
	}
	return r.applier.unblock()
}

// follow points mysqld at the relay. It drops a relay log that is damaged, or that holds what a forced leader has abandoned.
func (r *readReplica) follow() Action {
	server := r.self.mysqld
	state, seen := r.upstream.current()
	switch {
	case seen && (!state.Executed.Union(r.self.record.Lineage.Expected).Contains(server.Backlog()) || server.RelayLogDamaged):
		return FollowRelay{Delay: r.delay(), Afresh: true}
	case server.Following == nil || server.Delay != r.delay() || !server.Receiving && r.timers.ReceiverStopped >= threadBackoff:
		return FollowRelay{Delay: r.delay()}
	default:
		return nil
	}
}

// needsRebuild says why only a clone can make the replica follow again. It is empty if it needs none.
func (r *readReplica) needsRebuild() string {
	server := r.self.mysqld
	if server == nil {
		if r.joiner.unstartable {
			return "mysqld does not start on its data"
		}
		return ""
	}
	switch diverged := r.upstream.diverged(); {
	case !diverged.IsEmpty():
		return "it holds transactions that the leader does not: " + brief(diverged)
	case !r.upstream.purged(server.Held()).IsEmpty():
		return "it needs binlogs that the leader has purged"
	case server.ApplierError != "" && server.ApplierFault == DataDiffers && r.timers.Failing >= r.spec.StallTimeout:
		return "its applier keeps failing: " + server.ApplierError
	default:
		return r.tables.convertedLoss()
	}
}

// keepsData says why a replica that needs a rebuild is not given one. It is empty if nothing speaks against it.
func (r *readReplica) keepsData() string {
	rebuilds := r.self.volume.Rebuilds
	switch {
	case r.delay() > 0:
		return "a clone would erase its delay"
	case !r.spec.AutoRebuild:
		return "spec.failover.autoRebuild is off"
	case rebuilds.Term == r.self.record.Term && rebuilds.Count >= maxRebuilds:
		return fmt.Sprintf("%d clones under this leader did not help", maxRebuilds)
	default:
		return ""
	}
}

// giveUpData begins a rebuild, once there is a leader to be cloned from.
func (r *readReplica) giveUpData() Action {
	why, volume := r.needsRebuild(), r.self.volume
	if _, led := r.peers.servingLeader(); why == "" || !led || r.keepsData() != "" || r.self.process == Busy {
		return nil
	}
	if volume.Rebuilds.Term != r.self.record.Term {
		volume.Rebuilds = Rebuilds{Term: r.self.record.Term}
	}
	volume.Rebuilds.Count++
	next := volume.Cleared()
	if r.self.mysqld != nil {
		next = volume.givenUp(r.upstream.diverged())
	}
	return StoreVolume{Volume: next, Why: "rebuilding, because " + why}
}

func (r *readReplica) explain() Action {
	why, source := r.needsRebuild(), r.self.mysqld.Source
	switch _, connected := r.upstream.current(); {
	case why != "" && r.keepsData() != "":
		return waitf("%s. It keeps its data, because %s. To have it cloned, delete its claim and its pod", why, r.keepsData()).
			needsAdministrator(protocol.ReasonRebuildNeeded)
	case why != "":
		return waitf("%s. It can be rebuilt once a leader serves", why)
	case !connected && source.Failure != "":
		return waitf("cannot read the leader's binlog: %s", source.Failure)
	case !connected:
		return waitf("is connecting to the leader")
	default:
		return nil
	}
}

// role returns the replica's role status. A delayed one that has diverged stays open, since its rows are what it is kept for.
func (r *readReplica) role() RoleStatus {
	server := r.self.mysqld
	if !r.upstream.diverged().IsEmpty() && r.delay() == 0 {
		return RoleStatus{Role: protocol.Diverged}
	}
	_, connected := r.upstream.current()
	return RoleStatus{Role: protocol.Replica, Working: connected && server.Applying && server.ApplierError == "" && !server.Unresponsive && r.needsRebuild() == ""}
}
