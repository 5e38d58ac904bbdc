package session

import (
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/gateway/state"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/protocol"
)

// This file holds what the gateway itself asks of a session's server. Nearly every statement replaces the diagnostics of
// the one before, so the gateway asks only when the client cannot tell, or when the session is about to move.

const currentRole = "CURRENT_ROLE()"

// startFollowing reads the settings of a new or reset session, and turns the trackers on.
func (s *Session) startFollowing() error {
	server := s.server.Load()
	defer func() {
		s.unparkable.Store(nil)
		s.lastActive, s.reportsCollected, s.called = time.Now(), time.Now(), false
		s.showPin()
		server.Release()
	}()
	expressions, trackers := []string{"DATABASE()", currentRole}, state.TrackerVariables()
	if err := server.Query(state.Select(expressions, append(trackers, state.Inherited()...))); err != nil {
		return err
	}
	if err := server.Query(state.TrackEverything); err != nil {
		return err
	}
	s.state.Inherit("", make([]string, len(state.Inherited())))
	row, err := s.readRow()
	if row != nil {
		s.state.Inherit(row[0], row[len(expressions)+len(trackers):])
		s.state.ReadRole(row[1])
		s.state.ReadVariables(trackers, row[len(expressions):][:len(trackers)])
	}
	if err != nil {
		return err
	}
	return s.readOK(lexer.OfSetting())
}

// unlessRefused turns the server's refusal of the gateway's own statement into a pin. That happens, for example, to an
// account whose password has expired, and which may do nothing but set a new one.
func (s *Session) unlessRefused(err error) error {
	if refusal := (*wire.Error)(nil); errors.As(err, &refusal) {
		s.state.PinFor(protocol.PinUnknownState)
		return nil
	}
	return err
}

func (s *Session) readOK(effects lexer.Effects) error {
	ok, err := s.server.Load().ReadOK()
	if err == nil {
		s.state.Observe(ok, &effects, 0)
	}
	return s.unlessRefused(err)
}

// readRow returns nil if the server has refused.
func (s *Session) readRow() ([]string, error) {
	rows, end, err := s.server.Load().ReadRows()
	if err != nil || len(rows) != 1 {
		return nil, s.unlessRefused(err)
	}
	s.state.Observe(end, &lexer.Effects{}, 0)
	return rows[0], nil
}

func (s *Session) selectRow(expressions, variables []string) ([]string, error) {
	s.state.Overwrite(lexer.Diagnostics)
	if err := s.server.Load().Query(state.Select(expressions, variables)); err != nil {
		return nil, err
	}
	return s.readRow()
}

func (s *Session) set(sql string) error {
	if err := s.collectReports(); err != nil {
		return err
	}
	s.state.Overwrite(lexer.Warnings | lexer.RowCount)
	if err := s.server.Load().Query(sql); err != nil {
		return err
	}
	return s.readOK(lexer.OfSetting())
}

// collectReports fetches what the trackers have not had room to report. Otherwise the next SET would seem to explain it,
// and a crash would hide it.
func (s *Session) collectReports() error {
	if !s.state.Unreported() {
		return nil
	}
	s.reportsCollected = s.lastActive
	return s.quietly(s.ping)
}

// quietly runs commands that leave ROW_COUNT() at zero, and puts it back if it was -1.
func (s *Session) quietly(ask func() error) error {
	lost, gaveRows := s.state.Lost(lexer.RowCount), s.state.GaveRows()
	err := ask()
	if err == nil && gaveRows {
		err = s.repeatOption()
		s.state.NoteReported()
	}
	s.state.Regain(lexer.RowCount &^ lost)
	return err
}

// repeatOption sets an option to the value that it has. That is the one command whose reply has a status, which keeps the
// warnings, and which leaves ROW_COUNT() at -1.
func (s *Session) repeatOption() error {
	option := []byte{wire.ComSetOption, 1, 0}
	if s.identity.login.Capabilities.Has(wire.MultiStatements) {
		option[1] = 0
	}
	if err := s.server.Load().Command(option); err != nil {
		return err
	}
	return s.readOK(lexer.Effects{})
}

func (s *Session) ping() error {
	if err := s.server.Load().Command([]byte{wire.ComPing}); err != nil {
		return err
	}
	return s.readOK(lexer.Effects{})
}

// readStatus follows an error, which says neither whether a transaction is still open nor what has changed. A procedure's
// reports cannot wait.
func (s *Session) readStatus(called bool) error {
	err := s.repeatOption()
	if err == nil && called {
		err = s.collectReports()
	}
	if err != nil {
		return err
	}
	return s.tidyUp()
}

// tidyUp follows a command, and asks at once whatever the client cannot tell was asked.
func (s *Session) tidyUp() error {
	if s.state.MayBeMistaken() || s.lastActive.Sub(s.reportsCollected) > TidyInterval {
		if err := s.collectReports(); err != nil {
			return err
		}
	}
	if s.state.Stale() && !s.state.HasDiagnostics() {
		return s.quietly(s.refresh)
	}
	return nil
}

// TidyInterval is how long a session rests before Tidy asks anything, and how long a busy one may keep reports back.
const TidyInterval = time.Second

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
			// The server is as good as gone, and nothing of the client's was under way.
			s.state.Overwrite(lexer.Diagnostics)
			server.Lose()
		}
	}()
}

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

// refresh reads the variables that may have changed without a report.
func (s *Session) refresh() error {
	variables, collation := s.state.TakeStale()
	if len(variables) > 0 {
		row, err := s.selectRow(nil, variables)
		if err != nil {
			return err
		}
		s.state.ReadVariables(variables, row)
		if err := s.set(state.TrackEverything); err != nil {
			return err
		}
	}
	if !collation {
		return nil
	}
	if err := s.set(state.ReportCollation); err != nil || !s.state.HasDiagnostics() {
		return err
	}
	// A value that is deprecated has left a warning, which is not the client's.
	if err := s.server.Load().Query("DO 0"); err != nil {
		return err
	}
	return s.readOK(lexer.Effects{})
}

func (s *Session) readInsertID() error {
	if err := s.set("SET SESSION last_insert_id = LAST_INSERT_ID()"); err != nil {
		return err
	}
	if s.state.InsertIDUnread() {
		s.state.PinFor(protocol.PinUnknownState) // A procedure has turned the trackers off.
	}
	return nil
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
