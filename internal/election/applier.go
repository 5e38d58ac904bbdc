package election

import (
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// blockedGrace spares a short read, also while the leader waits for this applier.
	blockedGrace = 500 * time.Millisecond
	// idempotentSpan bounds the time in which the applier would pass over a mismatch in an InnoDB table too.
	idempotentSpan = time.Minute
)

// keepApplying restarts the applier: a voter must apply what it acknowledged, and some errors pass.
func (s Snapshot) keepApplying() Action {
	if store := s.noteFailedTable(); store != nil {
		return store
	}
	server := s.Mysqld
	emptied := server.ApplierError != "" && server.ApplierFault == EmptiedTable
	switch {
	case emptied && !server.Idempotent:
		return SetIdempotent{On: true}
	case !emptied && server.Idempotent && s.Timers.Idempotent >= idempotentSpan:
		return SetIdempotent{On: false}
	case server.Applying || server.Following == nil && server.Backlog().IsEmpty():
		return nil
	case server.ApplierError == "" || s.Timers.ApplierStopped >= threadRetry:
		return Apply{}
	default:
		return nil
	}
}

// unblockApplier closes the readers whose locks the applier waits for, once that harms more than this member.
func (s Snapshot) unblockApplier() Action {
	if len(s.Mysqld.Blockers) == 0 {
		return nil
	}
	leader, led := s.ServingLeader()
	var why string
	switch {
	case s.record().Leader == s.Pod:
		why = "the new leader must apply its backlog"
	case s.Mysqld.ApplierError != "":
		why = "the applier has failed on it"
	case led && leader.Server.Leading.AwaitsAppliers && s.Timers.Blocked >= blockedGrace:
		why = "the leader has no successor that is current"
	case s.Timers.Blocked >= max(s.Settings.MaxLag, s.Settings.StallTimeout):
		why = "it has done so for longer than spec.services.follower.maxLag"
	default:
		return nil
	}
	return CloseSessions{Sessions: s.Mysqld.Blockers, Why: "its lock blocked replication, and " + why}
}

func (s Snapshot) explainApplier() Action {
	switch server := s.Mysqld; {
	case server.ApplierError != "" && server.ApplierFault != DataDiffers && s.Timers.Failing >= 2*s.Settings.StallTimeout:
		return waitf("its applier keeps failing, and a clone would not remove the cause: %s. It goes on trying", server.ApplierError).
			stalled(protocol.ReasonReplicationFailing)
	case server.ApplierError != "":
		return waitf("its applier has stopped: %s", server.ApplierError)
	case s.Timers.Blocked >= lockNoticeDelay:
		return waitf("its applier waits for a lock of %s", NameSessions(server.Blockers))
	default:
		return nil
	}
}
