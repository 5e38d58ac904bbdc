package relay

import (
	"context"
	"sync"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/archive"
	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/upstream"
)

// Config is what a Relay works with.
type Config struct {
	Source protocol.Source
	// Filtered is true for a standby. A read replica applies everything.
	Filtered, FoldsCase bool
	// Held asks mysqld what it has executed or received.
	Held    func(context.Context) (gtid.Set, error)
	Memory  *Memory
	TempDir string
	// Wake is called when the election rules may have something to do.
	Wake func()
}

// Orders is what the agent's loop tells the relay in each turn.
type Orders struct {
	Gate protocol.Gate
	// Claim is nil unless the relay is to ask for the source's right to write.
	Claim *protocol.Claim
	// Hurry makes the relay look at the source more often, while a promotion waits for it.
	Hurry bool
	// Managed lists the users whose accounts the standby keeps itself.
	Managed []string
}

// Relay follows one source. Any goroutine may call its methods.
type Relay struct {
	config Config
	ctx    context.Context
	// Stop ends the relay, and mysqld's session with it.
	Stop context.CancelFunc
	// lookNow cuts short the wait for the next look at the source.
	lookNow task.Signal
	// serving admits one session at a time.
	serving sync.Mutex

	lock   sync.Mutex
	orders Orders
	// changed is closed, and replaced, when orders or state change.
	changed chan struct{}
	state   *protocol.SourceState
	more    bool
	// lookedAt is when the look that gave state began, and quietSince when one first gave that set.
	lookedAt, quietSince time.Time
	// lookFailure and readFailure say what has gone wrong with the source's state and with its binlog.
	lookFailure, readFailure failure
}

// failure is zero if all is well. reason is set if only an administrator can help.
type failure struct{ message, reason string }

// Start begins to watch the source, and takes the port over from any earlier relay.
func (p *Port) Start(ctx context.Context, config Config) *Relay {
	r := &Relay{config: config, lookNow: task.NewSignal(), changed: make(chan struct{}), lookedAt: time.Now()}
	r.ctx, r.Stop = context.WithCancel(ctx)
	if server := config.Source.Server; server != nil {
		go r.watch(upstream.Server{SourceServer: *server})
		go r.keepClaiming(upstream.Server{SourceServer: *server})
	}
	p.current.Store(r)
	return r
}

// update changes the relay's state, and tells whoever waits for that.
func (r *Relay) update(change func()) {
	r.lock.Lock()
	defer r.lock.Unlock()
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

// Order replaces the orders.
func (r *Relay) Order(orders Orders) {
	r.update(func() {
		if orders.Hurry && !r.orders.Hurry {
			r.lookNow.Wake()
		}
		r.orders = orders
	})
}

func (r *Relay) current() (Orders, *protocol.SourceState, <-chan struct{}) {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.orders, r.state, r.changed
}

// View returns what is known of the source, for a server that has executed this set.
func (r *Relay) View(executed gtid.Set) election.Source {
	r.lock.Lock()
	defer r.lock.Unlock()
	behind, caughtUpOnce := r.config.Memory.lagOf(executed.Union(r.orders.Gate.Harmless))
	failed := r.lookFailure
	if failed == (failure{}) {
		failed = r.readFailure
	}
	return election.Source{
		State: r.state, Age: time.Since(r.lookedAt), Quiet: r.lookedAt.Sub(r.quietSince),
		Lag: behind, CaughtUpOnce: caughtUpOnce,
		Archive: r.config.Source.Archive != nil, More: r.more, Failure: failed.message, Reason: failed.reason,
	}
}

// noteState records a look that began at this time. The source had nothing beyond that state at asOf.
func (r *Relay) noteState(state protocol.SourceState, began, asOf time.Time) {
	isNews := false
	r.update(func() {
		old := r.state
		if old == nil || !old.Executed.Equal(state.Executed) || old.ReadOnly != state.ReadOnly {
			r.quietSince = began
		}
		// The loop is not woken for each of a busy source's commits.
		isNews = old == nil || old.UUID != state.UUID || r.orders.Hurry && state.ReadOnly || r.lookFailure != failure{}
		r.state, r.lookedAt, r.lookFailure = &state, began, failure{}
		if !asOf.IsZero() {
			r.config.Memory.noteSource(asOf, state.Executed)
		}
	})
	if isNews {
		r.config.Wake()
	}
}

func (r *Relay) noteReadFailure(failed failure) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.readFailure = failed
}

// serve feeds one session of mysqld's. It returns false if it has sent no transaction, so that the next relay can take the
// session over. Otherwise the session must end, which makes mysqld discard half of a transaction.
func (r *Relay) serve(session context.Context, feed *binlog.Feed, hangUp func()) (used bool) {
	const retryPause = 200 * time.Millisecond
	r.serving.Lock()
	defer r.serving.Unlock()
	ctx, end := context.WithCancel(r.ctx)
	defer end()
	defer context.AfterFunc(session, end)()
	p := &passage{relay: r, ctx: ctx, hangUp: hangUp}
	p.rewriter = &binlog.Rewriter{To: feed, Await: p.await, NoteDispensable: r.config.Memory.noteDispensable}
	if r.config.Filtered {
		filter := upstream.Filter{FoldsCase: r.config.FoldsCase, Managed: func() []string {
			orders, _, _ := r.current()
			return orders.Managed
		}}
		if server := r.config.Source.Server; server != nil {
			filter.Databases = server.Databases
		}
		p.rewriter.Filter = filter
	}
	read := p.readServer
	if r.config.Source.Archive != nil {
		read = p.readArchive
	}
	for failures := 0; ctx.Err() == nil && !p.used; failures++ {
		if failed := read(); ctx.Err() == nil && failed != (failure{}) {
			r.noteReadFailure(failed)
		}
		if !p.used {
			_ = task.Sleep(ctx, retryPause<<min(failures/5, 4)) // the loop's condition checks the context
		}
	}
	return p.used
}

// passage is the way from the source into one session of mysqld's.
type passage struct {
	relay    *Relay
	ctx      context.Context
	rewriter *binlog.Rewriter
	hangUp   func()
	used     bool
	// archive outlasts a failure to read it.
	archive *archive.Follower
	// held is what mysqld had when the binlog was asked for, and server is the UUID of the server that sends it.
	held   gtid.Set
	server string
	// passes is what the gate allowed when changed was new.
	passes  gtid.Set
	changed <-chan struct{}
	// asked is the last transaction that the loop was woken for.
	asked string
}

var errOtherServer = errors.New("another server has taken the source's place")

// await returns once the gate passes this transaction.
func (p *passage) await(id gtid.Set, logged time.Time) error {
	r := p.relay
	if !p.used {
		r.config.Memory.noteMissing(logged)
	}
	for {
		select {
		case <-p.changed:
			p.changed = nil
		default:
		}
		if p.changed == nil {
			orders, state, changed := r.current()
			if state != nil && state.UUID != p.server {
				return errOtherServer
			}
			if p.passes, p.changed = (gtid.Set{}), changed; state != nil {
				p.passes = orders.Gate.Passes(*state, p.held)
				if orders.Gate.Open && state.Executed.Contains(id) && !p.passes.Contains(id) && !orders.Gate.Within.Contains(id) && p.asked != id.String() {
					p.asked = id.String()
					r.config.Wake() // the record has to expect it first
				}
			}
		}
		if p.passes.Contains(id) {
			p.use()
			return nil
		}
		if _, state, _ := r.current(); state == nil || !state.Executed.Contains(id) {
			r.lookNow.Wake()
		}
		select {
		case <-p.changed:
		case <-p.ctx.Done():
			return p.ctx.Err()
		}
	}
}

// use notes that mysqld is about to get a transaction. From then on the passage may be stuck in a write, which only closing
// the socket ends.
func (p *passage) use() {
	if !p.used {
		p.used = true
		context.AfterFunc(p.ctx, p.hangUp)
	}
}
