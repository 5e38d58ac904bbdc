package election

import (
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// blockedGrace is how long a reader may block the applier even while the leader is waiting for that applier.
	blockedGrace = 500 * time.Millisecond
	// idempotentSpan is how long the applier stays idempotent. It is short, because in that mode the applier would skip a
	// mismatch in an InnoDB table too.
	idempotentSpan = time.Minute
)

// applier keeps MySQL's applier going with repairs that are milder than a rebuild. Its rules run on followers, on voters
// in an election and on the winner, because a voter must apply what it has acknowledged.
type applier struct {
	self   *self
	spec   *spec
	timers *Timers
	peers  *roster
	tables *tableCopies
}

// keepRunning starts an applier that has stopped. It does so after an error too, because some errors pass.
func (a *applier) keepRunning() Action {
	if store := a.tables.noteFailedTable(); store != nil {
		return store
	}
	server := a.self.mysqld
	emptied := server.ApplierError != "" && server.ApplierFault == EmptiedTable
	switch {
	case emptied && !server.Idempotent:
		return SetIdempotent{On: true}
	case !emptied && server.Idempotent && a.timers.Idempotent >= idempotentSpan:
		return SetIdempotent{On: false}
	case server.Applying || server.Following == nil && server.Backlog().IsEmpty():
		return nil
	case server.ApplierError == "" || a.timers.ApplierStopped >= threadBackoff:
		return Apply{}
	default:
		return nil
	}
}

// unblock closes the readers whose locks the applier waits for, once the wait does more harm than a little lag.
func (a *applier) unblock() Action {
	server := a.self.mysqld
	if len(server.Blockers) == 0 {
		return nil
	}
	leader, led := a.peers.servingLeader()
	var why string
	switch {
	case a.self.record.Leader == a.self.pod:
		why = "the new leader must apply its backlog"
	case server.ApplierError != "":
		why = "the applier has failed on it"
	case led && leader.Server.Leading.AwaitsAppliers && a.self.pool == "" && a.timers.Blocked >= blockedGrace:
		why = "the leader has no successor that is current"
	case a.timers.Blocked >= max(a.spec.MaxLag, a.spec.StallTimeout):
		why = "it has done so for longer than spec.services.follower.maxLag"
	default:
		return nil
	}
	return CloseSessions{Sessions: server.Blockers, Why: "its lock blocked replication, and " + why}
}

// explain says that the applier has failed, or is blocked.
func (a *applier) explain() Action {
	switch server := a.self.mysqld; {
	case server.ApplierError != "" && server.ApplierFault != DataDiffers && a.timers.Failing >= 2*a.spec.StallTimeout:
		return waitf("its applier keeps failing, and a clone would not remove the cause: %s. It goes on trying", server.ApplierError).
			needsAdministrator(protocol.ReasonReplicationFailing)
	case server.ApplierError != "":
		return waitf("its applier has stopped: %s", server.ApplierError)
	case a.timers.Blocked >= lockNoticeDelay:
		return waitf("its applier waits for a lock of %s", NameSessions(server.Blockers))
	default:
		return nil
	}
}
