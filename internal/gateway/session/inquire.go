package session

import (
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/state"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/protocol"
)

// This file holds what the gateway itself asks of a session's server, and tidy.go says when.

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
	s.state.DropWarnings()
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
