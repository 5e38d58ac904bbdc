// Package gateway is a MySQL proxy that keeps its clients' sessions open when the leader changes.
//
// Each client has one connection to one member. The gateway follows what the session holds. When that member goes, it
// logs in to the next with the client's password, restores the state, and sends the next command there. It never sends
// a command twice, and closes a session whose state it cannot restore.
//
// This package accepts the clients, and drains them. Each part below uses only those further down.
//
//	session   one client: its login, its commands, and its move
//	members   where sessions may go, and the parking of a member's sessions before a handover
//	backend   a connection to mysqld
//	state     what a session holds, and whether that can be carried
//	lexer     what a statement may do that the server does not report
//	wire      MySQL's protocol
//	socket    reads and writes cheaply, and notices closed sockets
package gateway

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/backend"
	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/gateway/session"
	"risso.dev/mysql-operator/internal/gateway/socket"
	"risso.dev/mysql-operator/internal/gateway/state"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
	"risso.dev/mysql-operator/internal/sleep"
)

// Config says where a gateway finds things.
type Config struct {
	Pod       string
	Watcher   route.Watcher
	MysqlPort uint16
	// TLSDir holds the files of the gateway's Secret.
	TLSDir string
	Limits Limits
}

// Limits bound what clients can make a gateway hold.
type Limits struct {
	session.Limits
	// Sessions limits all connections, and Logins those that have not logged in.
	Sessions, Logins int
	// StatementBytes limits the prepared statements that are kept for moves.
	StatementBytes int64
}

// LimitsFor returns the limits of a gateway with this much memory, which may have this many files open.
func LimitsFor(memory, files int64) Limits {
	// An idle session takes less than half of this. One that has had large messages keeps larger buffers in TLS.
	const reserve, perSession = 32 << 20, 80 << 10
	// A session has two sockets. The other files are for the agents, the probes, and the clients that are turned away.
	const otherFiles = 128
	statements := memory / 8
	sessions := min(max(memory-statements-reserve, reserve)/perSession, (files-otherFiles)/2)
	return Limits{
		Limits:   session.Limits{Login: backend.CallTimeout, LoginHold: 30 * time.Second, CommandHold: 2 * time.Minute},
		Sessions: int(sessions), Logins: 1024, StatementBytes: statements,
	}
}

// Gateway is safe for concurrent use.
type Gateway struct {
	host   *session.Host
	limits Limits

	lock     sync.Mutex
	sessions map[*session.Session]bool
	logins   int
}

// Start returns a gateway that follows the agents. Its sessions and its tasks end with the context.
func Start(ctx context.Context, config Config) (*Gateway, error) {
	certificates, err := watchCertificates(ctx, config.TLSDir)
	if err != nil {
		return nil, err
	}
	hangups, err := socket.NewWatcher()
	if err != nil {
		return nil, err
	}
	g := &Gateway{limits: config.Limits, sessions: map[*session.Session]bool{}}
	g.host = &session.Host{
		Members: members.NewDirectory(config.Watcher, config.MysqlPort), Hangups: hangups,
		Budget: state.NewBudget(config.Limits.StatementBytes), Limits: config.Limits.Limits,
		Metrics:   metrics.NewGateway(config.Watcher.Namespace, string(config.Watcher.Names), config.Pod, g.sample),
		ClientTLS: certificates.forClients(), ServerTLS: certificates.forServers,
		RSAKey: sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) }),
	}
	go g.host.Members.Run(ctx)
	go g.keepTidying(ctx)
	context.AfterFunc(ctx, func() {
		g.closeAll()
		_ = hangups.Close()
	})
	return g, nil
}

func (g *Gateway) keepTidying(ctx context.Context) {
	for sleep.For(ctx, session.TidyInterval) == nil {
		for _, s := range g.all() {
			s.Tidy()
		}
	}
}

// Serve accepts the clients of one port, until the listener is closed.
func (g *Gateway) Serve(ctx context.Context, listener *net.TCPListener, port members.Port) {
	for {
		conn, err := listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			slog.Warn("accepting a client failed", "error", err.Error())
			time.Sleep(time.Second)
			continue
		}
		_ = conn.SetKeepAliveConfig(backend.KeepAlive) // it fails only if the client is gone
		s, limit := g.admit(ctx, conn, port)
		if s == nil {
			session.TurnAway(conn, limit)
			continue
		}
		go func() {
			defer g.remove(s)
			s.Serve(g.noteLogin)
		}()
	}
}

// admit returns a new session, or else names the limit that it would exceed.
func (g *Gateway) admit(ctx context.Context, conn *net.TCPConn, port members.Port) (*session.Session, string) {
	g.lock.Lock()
	defer g.lock.Unlock()
	switch {
	case len(g.sessions) >= g.limits.Sessions:
		g.host.Metrics.Refused(metrics.LimitSessions)
		return nil, fmt.Sprintf("this pod has the memory and the files for %d. Raise spec.gateway.replicas, or the limit in spec.gateway.resources", g.limits.Sessions)
	case g.logins >= g.limits.Logins:
		g.host.Metrics.Refused(metrics.LimitLogins)
		return nil, fmt.Sprintf("the limit is %d that have not logged in", g.limits.Logins)
	}
	s := session.New(ctx, g.host, port, conn)
	g.sessions[s] = true
	g.logins++
	return s, ""
}

func (g *Gateway) noteLogin() {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.logins--
}

func (g *Gateway) remove(s *session.Session) {
	g.lock.Lock()
	defer g.lock.Unlock()
	delete(g.sessions, s)
}

func (g *Gateway) all() []*session.Session {
	g.lock.Lock()
	defer g.lock.Unlock()
	return slices.Collect(maps.Keys(g.sessions))
}

func (g *Gateway) closeAll() {
	for _, s := range g.all() {
		s.Close()
	}
}

// Drain closes every session within the limit, each at a moment when its client is least likely to mind. The listeners
// must be closed.
//
// Most pools check a connection that has been idle for a while, and replace it without an error. So for the first half of
// the time, only such sessions are closed. Then any is that is between transactions, and at the end all the others.
func (g *Gateway) Drain(ctx context.Context, limit time.Duration) {
	const longIdle, interval = time.Second, 10 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer g.closeAll()
	for start := time.Now(); sleep.For(ctx, interval) == nil; {
		sessions, idle := g.all(), longIdle
		if len(sessions) == 0 {
			return
		}
		if time.Since(start) > limit/2 {
			idle = 0
		}
		for _, s := range sessions {
			s.CloseIfIdle(idle)
		}
	}
}

func (g *Gateway) sample() metrics.GatewaySample {
	sample := metrics.GatewaySample{ByPort: map[string]int{string(members.Write): 0, string(members.Read): 0}, MaxSessions: g.limits.Sessions}
	sample.Pinned = map[protocol.Pin]int{}
	for _, s := range g.all() {
		if !s.LoggedIn() {
			continue
		}
		sample.Sessions++
		sample.ByPort[string(s.Port())]++
		if pin := s.Pin(); pin != "" {
			sample.Pinned[pin]++
		}
	}
	return sample
}
