package election

import (
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// settleTime is how long it takes Timers.Recent to include a long write that has ended. Until then, a follower that has
// the whole write still to apply would pass for nearly caught up.
const settleTime = 2*recentPeriod + 250*time.Millisecond

// longWrites lets long statements and transactions finish before a handover, for up to spec.failover.handoverWait.
type longWrites struct {
	self   *self
	spec   *spec
	timers *Timers
}

// allowance is how long a handover lets long writes run.
func (l *longWrites) allowance() time.Duration {
	if !l.spec.Enables(protocol.HandoverWait) {
		return 0
	}
	return l.spec.HandoverWait
}

// delayHandover reports whether the handover should still wait for a long write that is running, or has just ended.
func (l *longWrites) delayHandover() bool {
	return l.timers.Handover < l.allowance() && l.timers.SinceLongWrite < settleTime
}

// closeOverdue closes the writers that have outlasted the allowance. The other clients stay connected, because the
// rollback may take as long again. It acts only for a moment: writers that keep coming back are closed with everyone else.
func (l *longWrites) closeOverdue() Action {
	writers := l.running()
	if len(writers) == 0 || l.timers.Handover >= max(l.allowance(), routingDelay)+time.Second {
		return nil
	}
	return CloseSessions{Sessions: writers, Why: "its write outlasted spec.failover.handoverWait"}
}

// running returns the sessions whose long write is still going forward.
func (l *longWrites) running() []protocol.Session { return l.sessions(false) }

// rollingBack returns the sessions that would keep the server from becoming read-only, and that nothing can hurry.
func (l *longWrites) rollingBack() []protocol.Session { return l.sessions(true) }

func (l *longWrites) sessions(rollingBack bool) []protocol.Session {
	var sessions []protocol.Session
	for _, write := range l.self.mysqld.LongWrites {
		if write.RollingBack == rollingBack {
			sessions = append(sessions, write.Session)
		}
	}
	return sessions
}
