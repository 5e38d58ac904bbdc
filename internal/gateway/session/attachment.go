package session

import (
	"io"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/gateway/backend"
	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/gateway/wire"
)

const (
	// unparkableWait is how long a parking waits for a login, or for a connection whose commands the gateway cannot see.
	// That is enough for a client that connects for each request.
	unparkableWait = time.Second
	// followUpWait is how long a parking waits for a statement such as SHOW WARNINGS, where one is likely.
	followUpWait = 50 * time.Millisecond
	// slowClientTimeout is how long a client may go on with a command whose server has hung up.
	slowClientTimeout = time.Minute
)

// attachment is a session's connection to one member. Other goroutines reach the session through it.
type attachment struct {
	*backend.Conn
	session *Session
	link    *members.Link
	unwatch func()
	// connected is true once Conn is set, and ended once the server has hung up or was given up.
	connected, ended atomic.Bool
	// parked is true, under the session's lock, if the session has been readied for a move since its last command.
	parked bool
}

// attach connects to a member, under the session's lock.
func (s *Session) attach(view *members.View, member *members.Member) (err error) {
	a := &attachment{session: s}
	// The link comes first, so that sessions that connect together are spread over the followers.
	a.link = view.Attach(member, s.port, a)
	if a.Conn, err = backend.Dial(s.ctx, member.Server); err != nil {
		a.link.Detach()
		return err
	}
	a.link.Identify(a.Greeting.ID)
	a.connected.Store(true)
	if a.unwatch, err = s.host.Hangups.Watch(a.Socket, a.hungUp); err != nil {
		a.link.Detach()
		a.Close()
		return err
	}
	s.server.Store(a)
	return nil
}

// dropServer ends the session's connection to its member, if it has one.
func (s *Session) dropServer() {
	a := s.server.Swap(nil)
	if a == nil {
		return
	}
	a.unwatch()
	a.link.Detach()
	// After part of a command, a goodbye would be read as the rest of it.
	if a.ended.Swap(true) || !s.betweenCommands {
		a.Close()
	} else {
		a.Quit()
	}
}

// Park implements members.Occupant.
func (a *attachment) Park() bool {
	s := a.session
	if since := s.unparkable.Load(); since != nil {
		return time.Since(*since) > unparkableWait || a.ended.Load()
	}
	if !s.lock.TryLock() {
		return a.ended.Load()
	}
	defer s.lock.Unlock()
	switch {
	case s.server.Load() != a:
		return true
	case s.state.Busy(), !s.held && s.state.MayAskForDiagnostics() && time.Since(s.lastActive) < followUpWait:
		return false
	}
	if err := s.settle(); err != nil {
		s.end(unverified(err))
	}
	a.parked = true
	return true
}

// Rest implements members.Occupant. The session logs in again with its next command, wherever the leader is by then.
func (a *attachment) Rest() {
	s := a.session
	if !s.lock.TryLock() {
		return
	}
	defer s.lock.Unlock()
	if s.server.Load() != a || !s.betweenCommands || s.held || s.state.Busy() || s.Pin() != "" || s.state.HasWarnings() ||
		time.Since(s.lastActive) < TidyInterval {
		return
	}
	if err := s.leave(); err != nil {
		s.end(err)
	}
}

// Lose implements members.Occupant.
func (a *attachment) Lose() {
	if a.connected.Load() && !a.ended.Swap(true) {
		a.Close()
		go a.whenIdle(a.session.abandon)
	}
}

func (a *attachment) hungUp() {
	if !a.ended.Swap(true) {
		go a.whenIdle(a.session.serverHungUp)
	}
}

// whenIdle runs decide under the session's lock, if the session still has this attachment by then. A command that is under
// way fails by itself, as soon as it needs the server.
func (a *attachment) whenIdle(decide func() error) {
	s := a.session
	if !s.lock.TryLock() {
		stuck := time.AfterFunc(slowClientTimeout, func() {
			if s.server.Load() == a {
				s.Close()
			}
		})
		s.lock.Lock()
		stuck.Stop()
	}
	defer s.lock.Unlock()
	if s.server.Load() != a || s.ctx.Err() != nil {
		return
	}
	if err := decide(); err != nil {
		s.end(err)
	}
}

// serverHungUp keeps an idle session open if its member was closing all sessions. If the member meant this one, as with
// KILL or wait_timeout, then the client is closed as it would be without the gateway.
func (s *Session) serverHungUp() error {
	const headerSize = 4
	server := s.server.Load()
	server.Limit(time.Second)
	var buffer [512]byte
	n, _ := server.Read(buffer[:]) // most often there is nothing but the end
	if farewell := buffer[:n]; n > headerSize && wire.ParseError(farewell[headerSize:]).Code == errIdleTimeout {
		_ = s.socket.SetWriteDeadline(time.Now().Add(time.Second))
		_ = s.client.Send(farewell)
		return io.EOF
	}
	if !s.host.Members.Interrupted(s.ctx, server.link) {
		return io.EOF
	}
	return s.abandon()
}
