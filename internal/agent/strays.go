package agent

import (
	"context"
	"time"
)

const strayPace = time.Second

// strays is a follower's watch for writers that were sent to it late. After an outage of the API server, the leader Service
// can lag for longer than a former leader stays closed, and a pool does not give up a session because its writes are refused.
type strays struct {
	// running is set during a look, which alone uses refusals.
	running  chan error
	looked   time.Time
	refusals uint64
}

// closeStrays runs on every follower, since an agent that has restarted cannot know whether its address once led.
func (a *agent) closeStrays(in *instance) {
	watch := &in.strays
	select {
	case err := <-watch.running:
		if watch.running, watch.looked = nil, time.Now(); err != nil {
			a.journal.warnOnce("looking for writers on a follower failed", err)
		}
	default:
	}
	if in.state.Offline || watch.running != nil || time.Since(watch.looked) < strayPace {
		return
	}
	watch.running = a.inBackground(in, func(ctx context.Context) (err error) {
		watch.refusals, err = in.client.CloseRefusedWriters(ctx, watch.refusals)
		return err
	})
}
