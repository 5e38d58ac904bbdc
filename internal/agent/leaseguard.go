package agent

import (
	"context"
	"log/slog"
	"time"

	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/election"
)

// timedSnapshot is what the loop shares with work in the background.
type timedSnapshot struct {
	election.Snapshot
	taken time.Time
	// instance is nil unless mysqld is up. Only its client and its context may be used.
	instance     *instance
	pods         []kube.Pod
	rootPassword string
}

func (a *agent) share(s election.Snapshot, taken time.Time) {
	a.latest.Store(&timedSnapshot{s, taken, a.instance, a.pods, a.inputs.accounts.RootPassword})
}

// guardLease closes a leader whose lease has run out. The loop would too, but on a member that is cut off it may be
// waiting for the API server just then.
func (a *agent) guardLease(ctx context.Context) {
	for pause := idlePace; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		latest := a.latest.Load()
		if latest == nil {
			continue
		}
		s, timeout := latest.Snapshot, latest.Settings.ElectionTimeout
		s.Peers = a.hub.Refresh(s.Peers)
		s.Timers.Unacknowledged += time.Since(latest.taken)
		left := s.LeaseLeft()
		if left > 0 {
			pause = min(left, timeout/2)
			continue
		}
		pause = timeout / 16
		if !s.Mysqld.Offline && !latest.instance.client.GoingOffline() {
			a.closeAtOnce(latest.instance, timeout)
		}
	}
}

func (a *agent) closeAtOnce(in *instance, limit time.Duration) {
	ctx, cancel := context.WithTimeout(in.ctx, limit)
	defer cancel()
	defer a.poke()
	if err := in.client.GoOffline(ctx); err != nil {
		slog.Warn("closing to clients failed", "error", err.Error())
		return
	}
	slog.Info("closed to clients, because its lease has run out")
}
