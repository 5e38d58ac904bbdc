package relay

import (
	"context"
	"io"
	"time"

	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/upstream"
)

const (
	// The source is looked at after idleInterval, or after busyInterval if a transaction or a promotion waits for that. One
	// look covers all that has committed since the last, so a busy source gets no more queries than that.
	idleInterval, busyInterval = 250 * time.Millisecond, 20 * time.Millisecond
	// A source that keeps refusing the login is asked less often, because some lock an account for that.
	reconnectPause, refusedPause = 250 * time.Millisecond, 5 * time.Second
)

// watch keeps the source's state current.
func (r *Relay) watch(server upstream.Server) {
	for r.ctx.Err() == nil {
		message, err := r.watchSession(server)
		pause := reconnectPause
		if err != nil {
			message = server.Explain(err)
		}
		if upstream.Refused(err) {
			pause = refusedPause
		}
		r.update(func() { r.lookFailure = failure{message: message} })
		_ = task.Sleep(r.ctx, pause) // the loop's condition checks the context
	}
}

// watchSession returns an error, or else why the server that it has reached is no use. The next session may reach another.
func (r *Relay) watchSession(server upstream.Server) (string, error) {
	lookout, err := server.Look(r.ctx)
	if err != nil {
		return "", err
	}
	defer lookout.Close()
	for {
		began := time.Now()
		state, err := lookout.State(r.ctx)
		if err != nil {
			return "", err
		}
		if _, known := state.Committed(); !known {
			return upstream.WhyNothingCommitted(server, state), nil
		}
		r.noteState(state, began, began)
		if err := task.Sleep(r.ctx, busyInterval); err != nil {
			return "", err
		}
		if orders, _, _ := r.current(); !orders.Hurry {
			select {
			case <-r.lookNow:
			case <-time.After(idleInterval - busyInterval):
			}
		}
	}
}

// readServer copies the source's binlog until that fails.
func (p *passage) readServer() failure {
	r := p.relay
	server := upstream.Server{SourceServer: *r.config.Source.Server}
	orders, state, _ := r.current()
	if state == nil {
		return failure{}
	}
	var err error
	if p.held, err = r.config.Held(p.ctx); err != nil {
		return failure{message: err.Error()}
	}
	// The election rules say what is wrong in these two cases. The source would only refuse, and log that each time.
	if wanted := p.held.Union(orders.Gate.Harmless); !wanted.Contains(state.Purged) || !state.Executed.Union(orders.Gate.Harmless).Contains(p.held) {
		return failure{}
	}
	ctx, end := context.WithCancel(p.ctx)
	defer end()
	dump, err := server.Dump(ctx, upstream.DumpRequest{Held: p.held.Union(orders.Gate.Harmless.Intersect(state.Executed))})
	if err != nil {
		return failure{message: server.Explain(err)}
	}
	defer dump.Close()
	p.server, p.changed = dump.ServerUUID, nil
	go r.endWithServer(ctx, end, dump.ServerUUID)
	return failure{message: server.Explain(p.rewriter.Copy(&firstBytes{Reader: dump, arrived: func() { r.noteReadFailure(failure{}) }}))}
}

// endWithServer ends a dump once another server answers for the source. A server that was lost would only fall silent.
func (r *Relay) endWithServer(ctx context.Context, end func(), uuid string) {
	for {
		_, state, changed := r.current()
		if state.UUID != uuid {
			end()
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// firstBytes tells when the source has begun to send, which shows that it has accepted the request.
type firstBytes struct {
	io.Reader
	arrived func()
}

func (f *firstBytes) Read(to []byte) (int, error) {
	n, err := f.Reader.Read(to)
	if n > 0 && f.arrived != nil {
		f.arrived()
		f.arrived = nil
	}
	return n, err
}

// keepClaiming shows the claim to the source for as long as the orders have one.
func (r *Relay) keepClaiming(server upstream.Server) {
	for r.ctx.Err() == nil {
		orders, state, changed := r.current()
		if orders.Claim == nil || state == nil {
			select {
			case <-changed:
			case <-r.ctx.Done():
			}
			continue
		}
		r.claim(server, orders.Claim, *state)
	}
}

// claim holds one session for about as long as the source's agent needs to see it. A failure shows in the watch too.
func (r *Relay) claim(server upstream.Server, claim *protocol.Claim, state protocol.SourceState) {
	ctx, cancel := context.WithTimeout(r.ctx, upstream.CallTimeout)
	defer cancel()
	if dump, err := server.Dump(ctx, upstream.DumpRequest{Held: state.Executed, Claim: claim}); err == nil {
		defer dump.Close()
	}
	_ = task.Sleep(ctx, time.Second)
}
