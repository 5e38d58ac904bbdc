package guide

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

const (
	// retryPause follows a stream that has ended, and maxStreams leaves room for the old addresses of replaced pods.
	retryPause = 250 * time.Millisecond
	maxStreams = 4 * protocol.MaxMembers
)

// guide is one proxy's. Only run touches its fields, apart from the atomic one.
type guide struct {
	names     protocol.Names
	namespace string
	agentPort uint16
	lookUp    func(ctx context.Context, host string) ([]string, error)
	haproxy   haproxy
	// pace is how often DNS is asked, and HAProxy told, although nothing has changed.
	pace time.Duration

	// ready is true once an agent has been heard, for as long as HAProxy takes commands. It does not depend on there
	// being a leader, or the Service would refuse the very sessions that are to be held.
	ready atomic.Bool

	heard     routes
	streams   map[netip.Addr]bool
	named     []string
	everHeard bool
	applied   plan
	failure   string
}

// news is a route, or with an error the end of a stream.
type news struct {
	from  netip.Addr
	route protocol.Route
	err   error
	// rested is set once the address may be tried again.
	rested bool
}

func (g *guide) run(ctx context.Context) {
	g.heard, g.streams = routes{}, map[netip.Addr]bool{}
	inbox, named, ticks := make(chan news), make(chan []string), time.Tick(g.pace)
	go g.keepLookingUp(ctx, named)
	for {
		due := false
		select {
		case <-ctx.Done():
			return
		case g.named = <-named:
		case n := <-inbox:
			g.take(n)
		case <-ticks:
			due = true
		}
		g.followAll(ctx, inbox)
		if next := g.heard.plan(); due || next != g.applied {
			g.apply(ctx, next)
		}
	}
}

func (g *guide) take(n news) {
	switch last, wasHeard := g.heard[n.from]; {
	case n.rested:
		delete(g.streams, n.from)
	case n.err == nil:
		g.heard[n.from], g.everHeard = n.route, true
	case wasHeard:
		slog.Warn("lost an agent", "pod", last.Pod, "error", n.err.Error())
		delete(g.heard, n.from)
	}
}

func (g *guide) apply(ctx context.Context, next plan) {
	if next.writer != g.applied.writer {
		slog.Info("routing writes", "pod", g.heard[next.writer].Pod, "held", !next.writer.IsValid())
	}
	err := g.haproxy.apply(ctx, next)
	g.applied = next
	g.ready.Store(err == nil && g.everHeard)
	if err == nil {
		g.failure = ""
	} else if err.Error() != g.failure {
		g.failure = err.Error()
		slog.Warn("guiding HAProxy failed; trying again until it works", "error", g.failure)
	}
}

// keepLookingUp asks for the headless Service, which the pod's search path completes.
func (g *guide) keepLookingUp(ctx context.Context, named chan<- []string) {
	for ctx.Err() == nil {
		call, cancel := context.WithTimeout(ctx, 5*time.Second)
		if addresses, err := g.lookUp(call, g.names.Base()); err == nil { // otherwise the last answer stands
			send(ctx, named, addresses)
		}
		cancel()
		time.Sleep(g.pace)
	}
}

// followAll starts a stream from each address that DNS or an agent names.
func (g *guide) followAll(ctx context.Context, inbox chan<- news) {
	var candidates []string
	for _, route := range g.heard {
		candidates = append(candidates, route.Peers...)
	}
	for _, candidate := range append(candidates, g.named...) {
		if address, err := netip.ParseAddr(candidate); err == nil && address.Zone() == "" && !g.streams[address] && len(g.streams) < maxStreams {
			g.streams[address] = true
			go g.follow(ctx, address, inbox)
		}
	}
}

func (g *guide) follow(ctx context.Context, address netip.Addr, inbox chan<- news) {
	err := route.Follow(ctx, netip.AddrPortFrom(address, g.agentPort).String(), func(heard protocol.Route) error {
		if heard.Namespace != g.namespace || !slices.Contains(g.names.AllPods(), heard.Pod) {
			return errors.New("it is of another cluster")
		}
		send(ctx, inbox, news{from: address, route: heard})
		return nil
	})
	send(ctx, inbox, news{from: address, err: err})
	time.Sleep(retryPause)
	send(ctx, inbox, news{from: address, rested: true})
}

func send[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

func (g *guide) serveProbes(listener net.Listener) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+protocol.ReadinessPath, func(w http.ResponseWriter, _ *http.Request) {
		if !g.ready.Load() {
			http.Error(w, "no agent has been heard yet, or HAProxy takes no commands", http.StatusServiceUnavailable)
		}
	})
	const limit = 10 * time.Second
	err := (&http.Server{Handler: routes, ReadTimeout: limit, WriteTimeout: limit, MaxHeaderBytes: 4 << 10}).Serve(listener)
	slog.Error("stopped serving the probe", "error", err.Error())
}
