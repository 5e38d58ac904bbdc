package agent

import (
	"context"
	"time"
)

const strayPace = time.Second

// strays is a former leader's watch for writers that were sent to it late. After an outage of the API server, kube-proxy
// can lag far longer than unrouteDelay, and a pool does not give up a session because its writes are refused.
type strays struct {
	// running is set during a look, which alone uses refusals.
	running  chan error
	looked   time.Time
	refusals uint64
}

// closeStrays spares members that have never led: whoever writes there did not come through the leader Service.
func (a *agent) closeStrays(in *instance) {
	watch := &in.strays
	select {
	case err := <-watch.running:
		if watch.running, watch.looked = nil, time.Now(); err != nil {
			a.journal.warnOnce("looking for writers on a follower failed", err)
		}
	default:
	}
	if a.lastRouted.IsZero() || in.state.Offline || watch.running != nil || time.Since(watch.looked) < strayPace {
		return
	}
	watch.running = a.inBackground(in, func(ctx context.Context) (err error) {
		watch.refusals, err = in.client.CloseRefusedWriters(ctx, watch.refusals)
		return err
	})
}

// recallRouting is for an agent that restarts in a pod that led, since the pod keeps its address.
func (a *agent) recallRouting() {
	if record := a.volume.Record; record != nil && record.LastLeader == a.pod {
		a.lastRouted = time.Now()
	}
}
