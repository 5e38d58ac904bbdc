package election_test

import (
	"container/heap"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	maxMembers = 7
	// maxPods leaves room for two read replicas, of which the second has replicaDelay.
	maxPods      = maxMembers + 2
	replicaDelay = 4 * time.Second

	electionTimeout = 2 * time.Second
	stallTimeout    = 5 * time.Second
	handoverWait    = 6 * time.Second
	// tick is the period of an idle agent's loop, of heartbeats, and of a receiver's attempts to connect.
	tick = 250 * time.Millisecond
	ms   = time.Millisecond
)

// universe holds the simulated clusters. All that happens in it is an event on one queue, and all chance comes from one seed.
type universe struct {
	rand   *rand.Rand
	now    time.Duration
	events eventQueue
	serial int
	worlds []*world

	payloads int
	byGTID   map[string]*transaction
	// clientWrites holds the writes that any cluster has acknowledged to a client. forced is true once a person has given
	// up the promise that the next cluster to take a write has them all.
	clientWrites []*transaction
	forced       bool

	counts    counts
	violation *violation
	trace     io.Writer
}

// world is one simulated cluster.
type world struct {
	*universe
	name string
	// source is the cluster that this one follows when it is a standby.
	source                              *world
	sourceCutUntil, statementFailsUntil time.Duration
	replicas                            []*member

	members  []*member
	network  network
	api      apiServer
	operator operator
	ledger   ledger
	// routed is the member that the leader Service points at, since routedTerm.
	routed     *member
	routedTerm uint64

	mix      mix
	ablation ablation
	// injectingFaults is true while faults are injected.
	injectingFaults bool
	// probeAge is how old an agent's view of its own mysqld may be.
	probeAge time.Duration
}

// counts says how often each thing happened, so that a run which proves nothing is noticed.
type counts map[string]int

func (c counts) add(other counts) {
	for name, n := range other {
		c[name] += n
	}
}

func newWorld(seed uint64, trace io.Writer) *world {
	u := &universe{rand: rand.New(rand.NewPCG(seed, 0)), counts: counts{}, byGTID: map[string]*transaction{}, trace: trace}
	return u.addWorld("db")
}

func (u *universe) addWorld(name string) *world {
	w := &world{universe: u, name: name}
	w.api = apiServer{w: w, version: "new"}
	w.operator.w = w
	w.ledger = ledger{w: w, lost: map[string]*transactions{}}
	for ordinal := range maxMembers {
		w.members = append(w.members, &member{
			w: w, ordinal: ordinal, pod: protocol.Names(name).Pod(ordinal), disk: &disk{}, bootID: w.newID("boot"),
		})
	}
	u.worlds = append(u.worlds, w)
	return w
}

// addPools gives the cluster one read replica with no delay, and one with.
func (w *world) addPools() {
	w.operator.spec.Pools = []protocol.Pool{{Name: "reports"}, {Name: "delayed", Delay: replicaDelay}}
	for i, pool := range w.operator.spec.Pools {
		m := &member{w: w, ordinal: maxMembers + i, pod: w.name + "-" + pool.Name + "-0", pool: pool.Name, disk: &disk{}, bootID: w.newID("boot")}
		w.replicas = append(w.replicas, m)
		w.every(tick, m.heartbeat)
	}
}

// pods returns the members and the read replicas.
func (w *world) pods() []*member { return slices.Concat(w.members, w.replicas) }

// start creates the cluster and its clients.
func (w *world) start(replicas int) {
	w.operator.spec = protocol.Settings{
		Replicas: replicas, ElectionTimeout: electionTimeout, StallTimeout: stallTimeout, AutoRebuild: true,
		Features: protocol.KnownFeatures(), MaxBacklog: time.Second, HandoverWait: handoverWait, MaxLag: stallTimeout,
	}
	w.every(tick, w.operator.reconcile)
	for _, m := range w.members {
		w.every(tick, m.heartbeat)
	}
	w.keepWriting()
}

// keepWriting sends writes to every server that takes them, whether or not it should.
func (w *world) keepWriting() {
	w.write()
	w.after(w.between(ms, 700*ms), w.keepWriting)
}

func (w *world) write() {
	for _, m := range w.members {
		if server := m.server(); server != nil && server.takesWrites() {
			server.commit(true)
		}
	}
}

func (w *world) member(pod string) *member { return w.members[protocol.Ordinal(pod)] }

func (w *world) after(delay time.Duration, do func()) {
	w.serial++
	heap.Push(&w.events, &event{at: w.now + delay, serial: w.serial, do: do})
}

func (w *world) every(period time.Duration, do func()) {
	var again func()
	again = func() {
		do()
		w.after(period, again)
	}
	w.after(w.between(0, period), again)
}

// runUntil reports whether done came true in time. It checks the invariants after every event.
func (w *world) runUntil(limit time.Duration, done func() bool) bool {
	deadline := w.now + limit
	for w.violation == nil && w.events[0].at <= deadline {
		next := heap.Pop(&w.events).(*event)
		w.now = next.at
		next.do()
		for _, each := range w.worlds {
			each.ledger.check()
		}
		if done() {
			return w.violation == nil
		}
	}
	if w.violation == nil {
		w.now = deadline
	}
	return false
}

func (w *world) runFor(period time.Duration) { w.runUntil(period, func() bool { return false }) }

func (w *world) between(low, high time.Duration) time.Duration {
	return low + time.Duration(w.rand.Int64N(int64(high-low)+1))
}

func (w *world) chance(percent int) bool { return w.rand.IntN(100) < percent }

func pick[T any](w *world, items []T) T { return items[w.rand.IntN(len(items))] }

func (w *world) newID(kind string) string {
	w.serial++
	return fmt.Sprint(kind, w.serial)
}

func (w *world) logf(format string, args ...any) {
	if w.trace != nil {
		fmt.Fprintf(w.trace, "%8.3f %s\n", w.now.Seconds(), fmt.Sprintf(format, args...))
	}
}

type event struct {
	at     time.Duration
	serial int
	do     func()
}

// eventQueue implements heap.Interface. Events of the same instant keep their order.
type eventQueue []*event

func (q eventQueue) Len() int      { return len(q) }
func (q eventQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *eventQueue) Push(x any)   { *q = append(*q, x.(*event)) }

func (q eventQueue) Less(i, j int) bool {
	return q[i].at < q[j].at || q[i].at == q[j].at && q[i].serial < q[j].serial
}

func (q *eventQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
