package members

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// Directory keeps the view current. It is safe for concurrent use.
type Directory struct {
	watcher   route.Watcher
	mysqlPort uint16
	// name is how the agents know this run of the gateway.
	name string
	// A bare transport follows no redirects, and ignores HTTP_PROXY.
	agents *http.Transport

	view  atomic.Pointer[View]
	heard atomic.Bool
}

// NewDirectory returns a directory that knows no member until it runs.
func NewDirectory(watcher route.Watcher, mysqlPort uint16) *Directory {
	d := &Directory{watcher: watcher, mysqlPort: mysqlPort, name: rand.Text()}
	d.watcher.Query = url.Values{protocol.GatewayParameter: {d.name}}
	d.agents = &http.Transport{MaxResponseHeaderBytes: 4 << 10, IdleConnTimeout: 5 * time.Second}
	d.view.Store(&View{Replaced: make(chan struct{})})
	return d
}

// View returns the newest view.
func (d *Directory) View() *View { return d.view.Load() }

// HasHeard reports whether any agent has ever sent a route.
func (d *Directory) HasHeard() bool { return d.heard.Load() }

// Run follows the agents until the context ends.
func (d *Directory) Run(ctx context.Context) {
	d.watcher.Run(ctx, func(heard route.Routes, _ bool) { d.update(ctx, heard) })
}

// update publishes a view, and only then acts on it. So a session that attaches too late to be parked or dropped finds
// that out from the view, before it sends anything.
func (d *Directory) update(ctx context.Context, heard route.Routes) {
	last := d.View()
	view := last.next(heard, time.Now(), func(address netip.Addr, r protocol.Route) *Member { return d.admit(ctx, address, r) })
	for member, c := range view.members {
		member.note(c)
	}
	d.view.Store(view)
	close(last.Replaced)
	if len(heard) > 0 {
		d.heard.Store(true)
	}
	if writers := view.targets[Write]; !slices.Equal(writers, last.targets[Write]) {
		slog.Info("routing writes", "pod", podOf(writers), "held", len(writers) == 0)
	}

	for member := range last.members {
		c, exists := view.members[member]
		if !exists || c.overdue || view.term != last.term {
			member.dropLost(view)
		}
		if !exists {
			member.retire()
		}
	}
	for member := range view.members {
		member.followParking(view)
	}
}

func podOf(members []*Member) string {
	if len(members) == 0 {
		return ""
	}
	return members[0].Pod
}

func (d *Directory) admit(ctx context.Context, address netip.Addr, r protocol.Route) *Member {
	m := &Member{
		Pod: r.Pod, Server: netip.AddrPortFrom(address, d.mysqlPort), address: address, run: runOf(r), links: map[*Link]bool{},
		agent: agent{transport: d.agents, hostPort: netip.AddrPortFrom(address, d.watcher.AgentPort).String(), gateway: d.name},
	}
	m.auditor.turn = make(chan struct{}, 1)
	m.ctx, m.retire = context.WithCancel(ctx)
	if m.run != "" {
		go m.keepCheckingIn()
		go m.keepAuditing()
	}
	return m
}

// Interrupted tells why a member has closed a connection. It is true if the member was closing all of them, and false
// if it meant this one, as with KILL. News of the former may come a little after the hang-up, so this waits for it.
func (d *Directory) Interrupted(ctx context.Context, link *Link) bool {
	const before, after = 500 * time.Millisecond, 2 * time.Second
	since, limit := max(clock()-before, link.attached), time.After(after)
	for {
		view := d.View()
		if advice := view.Advise(link); advice > Leave || link.Member.interrupted.after(since) {
			return true
		}
		select {
		case <-view.Replaced:
		case <-limit:
			return false
		case <-ctx.Done():
			return false
		}
	}
}
