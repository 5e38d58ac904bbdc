package session

import (
	"cmp"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/metrics"
)

// advisesLogin is the worst advice under which a member is still sent new work.
const advisesLogin = members.Leave

// awaitServer returns once the session has a server that may be sent a command, which reads these earlier results.
func (s *Session) awaitServer(reads lexer.Results) error {
	if server := s.server.Load(); server != nil && !server.ended.Load() && s.host.Members.View().Advise(server.link) == members.Use {
		server.parked = false
		return nil
	}
	hold := s.newHold(s.host.Limits.CommandHold)
	defer hold.end()
	for {
		view := s.host.Members.View()
		if s.server.Load() != nil {
			if stays, err := s.stayOrLeave(view, reads); stays || err != nil {
				return err
			}
		}
		if member := view.Pick(s.port); member != nil && s.server.Load() == nil {
			hold.cause = s.resume(view, member)
			if hold.cause == nil {
				continue // The member may have been parked meanwhile.
			}
			if !mayPass(hold.cause) {
				return &closure{metrics.ClosedRestoreFailed, "it could not be restored on " + member.Pod + ": " + hold.cause.Error()}
			}
		}
		if err := hold.wait(view); errors.Is(err, errHeldTooLong) {
			s.host.Metrics.Refused(metrics.LimitHold)
			if err := s.client.Discard(); err != nil {
				return err
			}
			return s.refuse(hold.refusal(connectionError))
		} else if err != nil {
			return err
		}
	}
}

// stayOrLeave reports whether the command may go to the session's present server. If not, the session has either left
// that server, or must wait.
func (s *Session) stayOrLeave(view *members.View, reads lexer.Results) (stays bool, err error) {
	server := s.server.Load()
	advice := view.Advise(server.link)
	switch {
	case advice == members.Lost:
		return false, s.abandon()
	case server.ended.Load():
		return false, s.serverHungUp()
	case advice == members.Use || s.state.Busy():
		return true, nil
	case advice != members.Unreachable && reads&lexer.Diagnostics != 0 && !server.parked:
		// Only this server has the answer.
		return true, nil
	case s.Pin() != "":
		// A reader will be closed whether or not it waits, and the handover may be some time off.
		return advice == members.Leave || advice == members.Parked && s.port == members.Read, nil
	case view.Pick(s.port) == nil:
		return advice == members.Leave, nil
	case advice == members.Unreachable:
		if s.obstacle() == nil {
			s.detach()
		}
		return false, nil
	}
	err = s.leave()
	return advice == members.Leave && s.server.Load() != nil, err
}

// leave detaches the session from a member that still works, if it proves to be free to go.
func (s *Session) leave() error {
	const backoff = 5 * time.Second
	if time.Now().Before(s.leaveAfter) || s.state.Statements.HasCursor() {
		return nil
	}
	if err := s.settle(); err != nil {
		return unverified(err)
	}
	link := s.server.Load().link
	_, audited := link.Hidden()
	if (audited || link.Member.Audit(s.ctx) == nil) && s.obstacle() == nil {
		s.detach()
	} else {
		s.leaveAfter = time.Now().Add(backoff)
	}
	return nil
}

// abandon gives up a server that is gone. The session goes on without one, or must be closed.
func (s *Session) abandon() error {
	if err := s.obstacle(); err != nil {
		return err
	}
	s.detach()
	return nil
}

// obstacle says why the session cannot do without its server, or returns nil.
//
// After a parking, everything must have been checked. A crash leaves no time for that, and closing every session that was
// used in the last second would defeat the purpose. So then only a procedure counts as likely to have hidden something.
func (s *Session) obstacle() error {
	link := s.server.Load().link
	hidden, audited := link.Hidden()
	switch pin := cmp.Or(s.state.Pin(), hidden); {
	case pin != "":
		return &closure{metrics.ClosedPinned, string(pin)}
	case s.state.Busy():
		return &closure{metrics.ClosedInTransaction, "it had a transaction, a table lock or a cursor open"}
	case s.state.Stale(), s.called && !audited, link.Planned() && (!audited || !s.state.Settled()):
		return unverified(errors.New("its last statement came too late"))
	default:
		return nil
	}
}

func unverified(cause error) error {
	return &closure{metrics.ClosedUnverified, "the gateway could not check what it holds: " + cause.Error()}
}

func (s *Session) detach() {
	s.dropServer()
	s.state.Detach()
	s.called = false
	s.expiry = time.AfterFunc(time.Until(s.lastActive.Add(s.state.Settings().WaitTimeout())), func() {
		s.lock.Lock()
		defer s.lock.Unlock()
		if s.server.Load() == nil && !s.held {
			s.Close()
		}
	})
}

func (s *Session) stopExpiry() {
	if s.expiry != nil {
		s.expiry.Stop()
		s.expiry = nil
	}
}

// mayPass reports whether another attempt to resume could succeed.
func mayPass(err error) bool {
	var refusal *wire.Error
	if !errors.As(err, &refusal) {
		return !errors.Is(err, errCannotRestore)
	}
	switch refusal.Code {
	case errTooManyConnections, errServerShutdown, errOfflineMode, errTooManyForUser, errUserLimitReached:
		return true
	default:
		return false
	}
}
