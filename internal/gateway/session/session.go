// Package session serves one client of the gateway, from its login to its end.
//
// One goroutine reads a command, sends it to the session's server, and passes the reply back (command.go, reply.go).
// Between transactions it may first wait for a member, and log in there (move.go, restore.go). It holds the session's
// lock from when it has read a command until it has answered, except while it waits for a member. So whoever else gets
// the lock finds no statement under way, and may use the server's connection. That is how an idle session is parked,
// and how it learns that its server is gone (attachment.go).
//
// Invariant: a command is sent once. Whatever goes wrong after its first byte has left, the session is closed.
package session

import (
	"context"
	"crypto/rsa"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/gateway/socket"
	"risso.dev/mysql-operator/internal/gateway/state"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/protocol"
)

// Host is what all the sessions of a gateway share.
type Host struct {
	Members *members.Directory
	Hangups *socket.Watcher
	Budget  *state.Budget
	Metrics *metrics.Gateway
	Limits  Limits
	// ClientTLS is for the clients' connections. ServerTLS returns that for a server's, up to this version of TLS.
	ClientTLS *tls.Config
	ServerTLS func(maxVersion uint16) *tls.Config
	// RSAKey is for the passwords of clients without TLS.
	RSAKey func() (*rsa.PrivateKey, error)
}

// Limits are the times that a session may take.
type Limits struct {
	// Login runs from the greeting to the end of the login.
	Login time.Duration
	// LoginHold and CommandHold are how long a new connection and a command wait for a member.
	LoginHold, CommandHold time.Duration
}

// Session is one client's connection.
type Session struct {
	host *Host
	port members.Port
	// id is the connection's ID in the greeting. It stays the same when the session moves.
	id     uint32
	socket *net.TCPConn
	client *wire.Conn
	// ctx ends when the client hangs up, or the session is closed.
	ctx    context.Context
	cancel context.CancelFunc

	// These are read without the lock. server is changed only under it, and is nil between two members.
	server   atomic.Pointer[attachment]
	shownPin atomic.Pointer[protocol.Pin]
	// awaitsReply is true once a command has been sent whole.
	awaitsReply atomic.Bool
	// unparkable is set while the session cannot be parked at all. It says since when.
	unparkable atomic.Pointer[time.Time]

	lock     sync.Mutex
	identity identity
	state    state.State
	// held is true while a command waits for a member. lastActive is when the last one ended.
	held       bool
	lastActive time.Time
	// betweenCommands is true while the server is waiting for the start of a command.
	betweenCommands bool
	loginDeadline   time.Time
	// reportsCollected is when the gateway last asked for reports that a reply had no room for.
	reportsCollected time.Time
	// called is true if a procedure has run since the last audit.
	called bool
	// moved is true if the server is not the one that greeted the client.
	moved bool
	// leaveAfter spaces out the attempts to leave a member that still works.
	leaveAfter time.Time
	// expiry is the session's wait_timeout, while no server keeps that.
	expiry *time.Timer

	// These belong to the session's goroutine, and are kept only to spare allocations.
	lexer   lexer.Lexer
	effects lexer.Effects
	scratch [64]byte
}

// The IDs in greetings are far above those that mysqld is likely to reach, and fit into a signed integer of 32 bits.
const lowestID = 1 << 30

// New returns the session of a client that has just connected.
func New(ctx context.Context, host *Host, port members.Port, conn *net.TCPConn) *Session {
	s := &Session{host: host, port: port, id: lowestID + rand.Uint32N(lowestID), socket: conn, client: wire.NewConn(socket.Direct(conn))}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.state.Statements.Budget = host.Budget
	return s
}

// Serve returns when the session has ended. It calls loggedIn once, as soon as the login is over, however that went.
func (s *Session) Serve(loggedIn func()) {
	loggedIn = sync.OnceFunc(loggedIn)
	defer loggedIn()
	defer s.release()
	unwatch, err := s.host.Hangups.Watch(s.socket, s.clientHungUp)
	if err == nil {
		defer unwatch()
		err = s.locked(func() error { return s.logIn(loggedIn) })
	}
	for err == nil {
		err = s.serveCommand()
	}
}

// locked runs a step under the session's lock. If that fails, the session has ended before anyone else gets the lock, so
// nobody finds it half logged in, or in the middle of a command.
func (s *Session) locked(step func() error) (err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	defer func() {
		// One session's bug must not take the others with it.
		if cause := recover(); cause != nil {
			slog.Error("a session has panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			err, s.betweenCommands = io.EOF, false
		}
		if err != nil {
			s.end(err)
		}
	}()
	return step()
}

func (s *Session) release() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.end(io.EOF)
	s.state.Statements.Clear()
	s.stopExpiry()
	clear(s.identity.password)
}

// clientHungUp passes the client's hang-up on to a server that is at work, so that it stops waiting for locks.
func (s *Session) clientHungUp() {
	s.cancel()
	if server := s.server.Load(); server != nil && s.awaitsReply.Load() {
		_ = server.Socket.CloseWrite() // it may be closed already
	}
}

// Close ends the session, whatever it is doing. Any goroutine may call it.
func (s *Session) Close() {
	s.cancel()
	_ = s.socket.Close()
	if server := s.server.Load(); server != nil {
		server.Close()
	}
}

// CloseIfIdle ends the session if it has been between transactions for this long.
func (s *Session) CloseIfIdle(idle time.Duration) {
	if !s.lock.TryLock() {
		return
	}
	defer s.lock.Unlock()
	if s.LoggedIn() && !s.held && !s.state.Busy() && time.Since(s.lastActive) >= idle {
		s.end(io.EOF)
	}
}

// Port returns the port that the client has connected to.
func (s *Session) Port() members.Port { return s.port }

// LoggedIn reports whether the login is over.
func (s *Session) LoggedIn() bool { return s.shownPin.Load() != nil }

// Pin returns why the session cannot move, as of its last statement and the last audit.
func (s *Session) Pin() protocol.Pin {
	if pin := s.shownPin.Load(); pin != nil && *pin != "" {
		return *pin
	}
	if server := s.server.Load(); server != nil {
		hidden, _ := server.link.Hidden()
		return hidden
	}
	return ""
}

func (s *Session) showPin() {
	if shown := s.shownPin.Load(); shown == nil || *shown != s.state.Pin() {
		s.shownPin.Store(new(s.state.Pin()))
	}
}

// closure is the error with which the gateway gives a session up. The client is told nothing: a closed connection is
// what drivers and pools know how to handle.
type closure struct {
	reason metrics.Closure
	detail string
}

func (c *closure) Error() string { return c.detail }

// end closes the session under its lock, and records why if that is the gateway's doing.
func (s *Session) end(err error) {
	var closed *closure
	if errors.As(err, &closed) && s.ctx.Err() == nil {
		s.host.Metrics.Closed(closed.reason)
		slog.Info("closed a session", "reason", string(closed.reason), "detail", closed.detail,
			"user", s.identity.login.User, "client", s.socket.RemoteAddr().String())
	}
	s.dropServer()
	s.Close()
}
