package election

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// settleTime is how long after a long write has ended Timers.Recent includes it. Until then, a follower that has all of
// it still to apply would pass for nearly caught up.
const settleTime = 2*recentPeriod + 250*time.Millisecond

// handoverWait is how long this handover lets long writes run. A stopping pod has only its grace period.
func (s Snapshot) handoverWait() time.Duration {
	if !s.Settings.Enables(protocol.HandoverWait) {
		return 0
	}
	return s.Settings.HandoverWait
}

// switchoverPatience allows a successor as long again to apply a write that the leader has waited for.
func (s Snapshot) switchoverPatience() time.Duration {
	if s.Timers.deferred {
		return handoverPatience + 2*s.handoverWait()
	}
	return handoverPatience
}

// endLongWrites closes those that have outlasted the wait, and nobody else, since their rollback may take as long again.
// It does so only for a moment: writers that keep coming back are closed with everyone else.
func (s Snapshot) endLongWrites() Action {
	writers := s.longWriters(false)
	if len(writers) == 0 || s.Timers.Handover >= max(s.handoverWait(), routingDelay)+time.Second {
		return nil
	}
	return CloseSessions{Sessions: writers, Why: "its write outlasted spec.failover.handoverWait"}
}

// rollbacks returns the sessions that would keep the server from becoming read-only, and that nothing can hurry.
func (s Snapshot) rollbacks() []protocol.Session { return s.longWriters(true) }

func (s Snapshot) longWriters(rollingBack bool) []protocol.Session {
	var sessions []protocol.Session
	for _, write := range s.Mysqld.LongWrites {
		if write.RollingBack == rollingBack {
			sessions = append(sessions, write.Session)
		}
	}
	return sessions
}

func (s Snapshot) explainHandover() Action {
	if s.handoverCause() == "" || s.Timers.Handover < routingDelay {
		return nil
	}
	if obstacle := s.onlyCopyObstacle(); obstacle != "" {
		return waitf("does not hand over, although %s: %s", s.handoverCause(), obstacle).stalled(protocol.ReasonMembersDiffer)
	}
	wait := s.handoverWait()
	if s.Stopping {
		wait = min(wait, handoverPatience)
	}
	switch writers := s.longWriters(false); {
	case !s.canHandOver():
		return nil
	case len(s.rollbacks()) > 0:
		return waitf("waits to hand over until %s has rolled back", NameSessions(s.rollbacks()))
	case len(writers) > 0:
		return waitf("waits to hand over until the write of %s has ended, for at most %s", NameSessions(writers), wait)
	case s.Mysqld.Comparing:
		return waitf("waits to hand over until it knows whether writes with the binlog off have reached only this member")
	case !slices.ContainsFunc(s.successors(), s.nearlyCaughtUp):
		return waitf("waits to hand over until %s has caught up", s.successors()[0].Pod)
	default:
		return nil
	}
}
