package members

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/gateway/backend"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/sleep"
)

// parking is the gateway's work on the requests of one member's agent.
type parking struct {
	// asked and cancel belong to the directory's goroutine.
	asked  uint64
	cancel context.CancelFunc
	done   atomic.Uint64
}

// followParking starts on a new request, and gives up one that was withdrawn.
func (m *Member) followParking(view *View) {
	p, request := &m.parking, view.parking(m)
	if request.ID == p.asked {
		return
	}
	if p.cancel != nil {
		p.cancel()
	}
	p.asked, p.cancel = request.ID, nil
	if request.ID == 0 {
		return
	}
	ctx, cancel := context.WithCancel(m.ctx)
	p.cancel = cancel
	go func() {
		var all sync.WaitGroup
		grace := view.Route(m).Settings.HandoverGrace
		for _, member := range view.named(request) {
			all.Go(func() { member.park(ctx, grace) })
		}
		// A leader that names only its successor is next.
		if !slices.Contains(request.Pods, m.Pod) {
			all.Go(func() { m.shed(ctx, grace) })
		}
		all.Wait()
		if ctx.Err() == nil {
			p.done.Store(request.ID)
			_ = m.agent.checkIn(ctx, request.ID) // keepCheckingIn repeats it
		}
	}()
}

// shed ends the connections of idle sessions while the leader still takes writes. It would otherwise have to close them
// within the pause, and a thousand take it half a second. One at a time, they leave room for the busy sessions.
func (m *Member) shed(ctx context.Context, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	go func() {
		defer cancel()
		for _, link := range m.allLinks() {
			if ctx.Err() == nil {
				link.occupant.Rest()
			}
		}
	}()
	<-ctx.Done()
}

// park waits until every session of the member is between transactions, or the grace is over. The view already keeps
// them from beginning new ones, so the audit that follows sees all that they will ever hold here.
func (m *Member) park(ctx context.Context, grace time.Duration) {
	// A session is waited for at least this long, because the gateway may have a question for the server.
	const leastGrace, interval = 100 * time.Millisecond, 2 * time.Millisecond
	links, start := m.allLinks(), time.Now()
	if len(links) == 0 {
		return
	}
	grace = max(grace, leastGrace)
	// A handover names its successor twice. Those readers have had their grace, and the writers are waiting now.
	if m.drained.Load() {
		grace = 5 * interval
	}
	waiting, stop := context.WithTimeout(ctx, grace)
	defer stop()
	var busy atomic.Int64
	busy.Store(int64(len(links)))
	for _, link := range links {
		go func() {
			for !link.occupant.Park() {
				if sleep.For(waiting, interval) != nil {
					return
				}
			}
			if busy.Add(-1) == 0 {
				stop()
			}
		}()
	}
	<-waiting.Done()
	if ctx.Err() != nil {
		return
	}
	if err := m.Audit(ctx); err != nil {
		slog.Warn("the agent's audit failed, so recently used sessions will be closed", "pod", m.Pod, "error", err.Error())
	}
	m.drained.Store(ctx.Err() == nil)
	slog.Info("parked the sessions", "pod", m.Pod, "sessions", len(links), "busy", busy.Load(), "seconds", time.Since(start).Seconds())
}

// keepCheckingIn tells the agent that this gateway is worth waiting for. A stream to a lost node stays open for minutes.
func (m *Member) keepCheckingIn() {
	for {
		err := m.agent.checkIn(m.ctx, m.parking.done.Load()) // the loss of its route is logged
		m.greets.Store(err != nil && m.serverGreets())
		if sleep.For(m.ctx, protocol.CheckInInterval) != nil {
			return
		}
	}
}

func (m *Member) serverGreets() bool {
	ctx, cancel := context.WithTimeout(m.ctx, time.Second)
	defer cancel()
	server, err := backend.Dial(ctx, m.Server)
	if err == nil {
		server.Close()
	}
	return err == nil
}
