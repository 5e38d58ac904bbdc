package session

import (
	"time"

	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/gateway/wire"
)

// This file says when the gateway asks a session's server what it does not know. Nearly every statement replaces the
// diagnostics of the one before, so it asks only when the client cannot tell, or when the session is about to move.

// TidyInterval is how long a session rests before Tidy asks anything, and how long a busy one may keep reports back.
const TidyInterval = time.Second

// catchUp comes before a command, and asks whatever must be known before that runs.
func (s *Session) catchUp(c *command) error {
	if s.state.Lost(c.effects.Reads) == lexer.InsertID && s.state.InsertIDUnread() {
		return s.readInsertID()
	}
	if c.effects.Reads&lexer.Diagnostics != 0 || c.kind != wire.ComQuery && c.kind != wire.ComPrepare && c.kind != wire.ComExecute && c.kind != wire.ComInitDB {
		return nil
	}
	if s.state.Stale() {
		return s.refresh()
	}
	if c.unread || c.effects.ChangesAnySettings() {
		return s.collectReports()
	}
	return nil
}

// readStatus follows an error, which says neither whether a transaction is still open nor what has changed. A procedure's
// reports cannot wait.
func (s *Session) readStatus(called bool) error {
	err := s.repeatOption()
	if err == nil && called {
		err = s.collectReports()
	}
	switch {
	case err == nil:
		return s.tidyUp()
	case called || !s.state.Autocommits():
		return unverified(err)
	default:
		s.noteServerGone() // Under autocommit, a statement that fails begins no transaction.
		return nil
	}
}

// tidyUp follows a command, and asks at once whatever the client cannot tell was asked.
func (s *Session) tidyUp() error {
	if s.state.MayBeMistaken() || s.lastActive.Sub(s.reportsCollected) > TidyInterval {
		if err := s.collectReports(); err != nil {
			s.noteServerGone()
			return nil
		}
	}
	if s.state.Stale() && !s.state.HasDiagnostics() {
		return s.quietly(s.refresh)
	}
	return nil
}

// Tidy asks what it can of a session that has come to rest, as far as the client cannot tell. A crash leaves no time for
// that. It does not block.
func (s *Session) Tidy() {
	if !s.lock.TryLock() {
		return
	}
	server := s.server.Load()
	readsID := s.state.InsertIDUnread() && !s.state.HasDiagnostics()
	if server == nil || !s.betweenCommands || s.held || s.state.Pin() != "" || s.state.Busy() || !readsID && !s.state.Unreported() ||
		time.Since(s.lastActive) < TidyInterval || server.ended.Load() || s.host.Members.View().Advise(server.link) != members.Use {
		s.lock.Unlock()
		return
	}
	go func() {
		defer s.lock.Unlock()
		defer s.showPin()
		defer server.Release()
		err := s.collectReports()
		if err == nil && readsID {
			err = s.quietly(s.readInsertID)
		}
		if err != nil {
			s.noteServerGone()
		}
	}()
}

// settle reads all that a move needs, at the cost of the diagnostics.
func (s *Session) settle() error {
	if s.state.Pin() != "" || s.state.Settled() {
		return nil
	}
	defer s.showPin()
	defer s.server.Load().Release()
	if s.state.Stale() {
		if err := s.refresh(); err != nil {
			return err
		}
	}
	if s.state.RoleUnread() {
		row, err := s.selectRow([]string{currentRole}, nil)
		if row == nil {
			return err
		}
		s.state.ReadRole(row[0])
	}
	if s.state.InsertIDUnread() {
		return s.readInsertID()
	}
	return s.collectReports()
}

// noteServerGone is for a question that has failed while the client was waiting for nothing. The session then fares as if
// the server had hung up a moment earlier.
func (s *Session) noteServerGone() {
	s.state.Overwrite(lexer.Diagnostics)
	server := s.server.Load()
	server.Close()
	server.hungUp()
}
