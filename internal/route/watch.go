package route

import (
	"context"
	"log/slog"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// reconnectBackoff is the wait before an address is tried again after its stream has ended.
	reconnectBackoff = 250 * time.Millisecond
	// maxStreams bounds the subscriptions. It leaves room for the old addresses of replaced pods.
	maxStreams = 4 * protocol.MaxMembers
)

// Watcher finds a cluster's agents, and subscribes to each.
//
// It uses DNS only to find one agent, and learns the others from that one. DNS may return a replaced pod's old address
// for half a minute, and a rollout hands the leadership to just such a pod.
type Watcher struct {
	Names     protocol.Names
	Namespace string
	AgentPort uint16
	// Query goes with each subscription.
	Query  url.Values
	LookUp func(ctx context.Context, host string) ([]string, error)
	// Interval is how often DNS is asked.
	Interval time.Duration
}

// watch is one run of a Watcher. Only the goroutine of Run changes its fields. The others send it what they learn.
type watch struct {
	Watcher
	routes Routes
	// streams holds the addresses that have a subscription, or are in their backoff.
	streams map[netip.Addr]bool
	// resolved holds the members' addresses from the last DNS answer.
	resolved []string
	events   chan streamEvent
}

// streamEvent is what a subscription tells the main loop: a new route, or with err set, that the stream has ended.
type streamEvent struct {
	from  netip.Addr
	route protocol.Route
	err   error
	// backoffOver is set once the address may be tried again.
	backoffOver bool
}

// Run calls use with the routes after every message, and with due set at every Interval, until the context ends. use
// must not keep the map.
func (watcher Watcher) Run(ctx context.Context, use func(routes Routes, due bool)) {
	w := &watch{Watcher: watcher, routes: Routes{}, streams: map[netip.Addr]bool{}, events: make(chan streamEvent)}
	resolved, ticks := make(chan []string), time.Tick(w.Interval)
	go w.resolveMembers(ctx, resolved)
	for {
		due := false
		select {
		case <-ctx.Done():
			return
		case w.resolved = <-resolved:
		case event := <-w.events:
			w.handle(event)
		case <-ticks:
			due = true
		}
		w.subscribeAll(ctx)
		use(w.routes, due)
	}
}

func (w *watch) handle(event streamEvent) {
	switch last, wasHeard := w.routes[event.from]; {
	case event.backoffOver:
		delete(w.streams, event.from)
	case event.err == nil:
		w.routes[event.from] = event.route
	case wasHeard:
		slog.Warn("lost an agent", "pod", last.Pod, "error", event.err.Error())
		delete(w.routes, event.from)
	}
}

// resolveMembers looks up the members' headless Service at every interval. The pod's DNS search path completes the
// name.
func (w *watch) resolveMembers(ctx context.Context, resolved chan<- []string) {
	for ctx.Err() == nil {
		call, cancel := context.WithTimeout(ctx, 5*time.Second)
		if addresses, err := w.LookUp(call, w.Names.Base()); err == nil { // After a failure, the last answer stands.
			send(ctx, resolved, addresses)
		}
		cancel()
		time.Sleep(w.Interval)
	}
}

// subscribeAll subscribes to each new address that DNS or an agent has named.
func (w *watch) subscribeAll(ctx context.Context) {
	var candidates []string
	for _, route := range w.routes {
		candidates = append(candidates, route.Peers...)
	}
	for _, candidate := range append(candidates, w.resolved...) {
		if address, err := netip.ParseAddr(candidate); err == nil && address.Zone() == "" && !w.streams[address] && len(w.streams) < maxStreams {
			w.streams[address] = true
			go w.subscribe(ctx, address)
		}
	}
}

// subscribe forwards one agent's routes until its stream ends. It checks whose they are, because a member's old
// address may have gone to a pod of another cluster.
func (w *watch) subscribe(ctx context.Context, address netip.Addr) {
	err := subscribe(ctx, netip.AddrPortFrom(address, w.AgentPort).String(), w.Query, func(latest protocol.Route) error {
		if latest.Namespace != w.Namespace || !slices.Contains(w.Names.AllPods(), latest.Pod) {
			return errors.New("it is of another cluster")
		}
		send(ctx, w.events, streamEvent{from: address, route: latest})
		return nil
	})
	send(ctx, w.events, streamEvent{from: address, err: err})
	time.Sleep(reconnectBackoff)
	send(ctx, w.events, streamEvent{from: address, backoffOver: true})
}

func send[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}
