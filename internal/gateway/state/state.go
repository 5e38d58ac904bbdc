// Package state is what the gateway knows of one session's state on the server: what it can carry to another member,
// what it must wait for, and what pins the session. It does no I/O.
//
// Invariant: a session that moves has, on its new member, everything that it can still ask for. So whatever cannot be
// carried is in one of three classes:
//
//   - It makes the session busy, like a transaction. The session moves once that has ended.
//   - It pins the session, like a temporary table. The session is closed with its member.
//   - It is marked as lost, like the last statement's warnings. The session moves, and is closed if it asks for that.
//
// For example, a session inserts a row, and its member crashes before the gateway has read LAST_INSERT_ID(). The session
// goes on. If it then asks for LAST_INSERT_ID(), it is closed rather than told 0. If it first inserts another row that
// gets an ID, nothing is lost any more.
package state

import (
	"bytes"
	"cmp"

	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/protocol"
)

// State belongs to one session. Its zero value is that of a session whose settings have not been read yet.
type State struct {
	Statements Statements
	// Trackers is what the client has asked the server to report.
	Trackers Trackers

	settings *Settings
	dialect  lexer.Dialect
	stale    stale
	// unreported is true if the last result had no room for the trackers' reports, so that the server still holds them.
	unreported bool
	// hinted is true if the next report may come from an optimizer hint that has set a variable for one statement.
	hinted bool

	pin protocol.Pin
	// role is CURRENT_ROLE() as of the login. A procedure can change that unseen, and then roleUnread is true.
	role       string
	roleUnread bool

	status wire.Status
	// tablesLocked is true under LOCK TABLES, and nextTransactionSet after SET TRANSACTION, until that transaction ends.
	tablesLocked, nextTransactionSet, savepoint bool

	results results
}

// Pin returns why the session cannot move, or nothing.
func (s *State) Pin() protocol.Pin { return s.pin }

// PinFor pins the session. The first reason stays, unless the new one lasts longer.
func (s *State) PinFor(pin protocol.Pin) {
	if s.pin == "" || pin.OutlastsReset() && !s.pin.OutlastsReset() {
		s.pin = pin
	}
}

// Busy reports whether the session is within a transaction, or within something else that ends as soon.
func (s *State) Busy() bool {
	return s.status.Has(wire.InTransaction) || s.tablesLocked || s.nextTransactionSet || s.savepoint || s.Statements.busy()
}

// Autocommits reports whether autocommit is on.
func (s *State) Autocommits() bool { return s.status.Has(wire.Autocommit) }

// Dialect returns how the server will read the next command.
func (s *State) Dialect() lexer.Dialect {
	dialect := s.dialect
	dialect.NoBackslashEscapes = s.status.Has(wire.NoBackslashEscapes)
	return dialect
}

// Settings returns the current schema and variables.
func (s *State) Settings() *Settings { return s.settings }

// Reset forgets all that a reset of the connection ends.
func (s *State) Reset() {
	s.Statements.Clear()
	kept := State{role: s.role, roleUnread: s.roleUnread, Statements: s.Statements}
	if s.pin.OutlastsReset() {
		kept.pin = s.pin
	}
	*s = kept
}

// Restart forgets everything, for a new login on the same connection.
func (s *State) Restart() {
	s.Statements.Clear()
	*s = State{Statements: s.Statements}
}

// Begin notes that the server has been sent SQL to run. It assumes the worst, since a statement that fails halfway
// may have had its effects.
func (s *State) Begin(effects *lexer.Effects) {
	s.PinFor(effects.Pin)
	s.roleUnread, s.hinted = s.roleUnread || effects.Calls, (s.hinted || effects.Hinted) && !effects.Calls
	s.savepoint = s.savepoint || effects.Savepoint == lexer.SavepointSet
	s.results.begin(effects)
	s.stale.begin(effects)
}

// Observe takes in the OK that ends the result with this index.
func (s *State) Observe(ok wire.OK, effects *lexer.Effects, result int) {
	if s.status.Has(wire.InTransaction) && !ok.Status.Has(wire.InTransaction) && effects.Savepoint != lexer.SavepointSet {
		s.savepoint = false
	}
	s.status, s.unreported = ok.Status, ok.Classic
	s.results.observe(ok)
	var changed, assigned bool
	var edit settingsEdit
	for change := range ok.Changes.All() {
		switch change.Tracker {
		case wire.TrackVariable:
			if string(change.Name) != "statement_id" { // every statement reports that one
				assigned = true
				s.noteVariable(&edit, string(change.Name), string(change.Value))
			}
		case wire.TrackSchema:
			edit.schema = new(string(change.Value))
		case wire.TrackStateChange:
			changed = true
		case wire.TrackCharacteristics:
			s.nextTransactionSet = len(change.Value) > 0
		case wire.TrackTransaction:
			s.tablesLocked = bytes.HasSuffix(change.Value, []byte("L"))
		}
	}
	s.stale.observe(&edit, effects)
	s.apply(edit)
	if changed && !effects.ChangesSettings(result) && (!s.hinted || !assigned) {
		s.PinFor(protocol.PinUnknownState)
	}
	s.hinted = s.hinted && (ok.Classic || ok.Status.Has(wire.MoreResults))
	if effects.Calls && ok.Header == wire.HeaderEOF {
		s.results.lost &^= lexer.FoundRows
	}
}

// End notes that a command's last result has succeeded.
func (s *State) End(effects *lexer.Effects) {
	if effects.Savepoint == lexer.SavepointsCleared || s.status.Has(wire.Autocommit) {
		s.savepoint = false
	}
	if effects.Savepoint == lexer.SavepointsCleared {
		s.Statements.stopAwaitingCursors()
	}
	if effects.Selects {
		s.results.lost &^= lexer.FoundRows
	}
}

// Fail notes that a command has ended in an error. An error has no status, so the caller must ask for that next.
func (s *State) Fail() {
	s.unreported = true
	s.results.warnings, s.results.insertIDUnread = 1, true
}

// MayBeMistaken reports whether the session counts as busy only by a report that may be out of date.
func (s *State) MayBeMistaken() bool {
	return s.unreported && s.nextTransactionSet && !s.status.Has(wire.InTransaction)
}

// Unreported reports whether the server may hold reports that the gateway has not seen.
func (s *State) Unreported() bool { return s.unreported }

// NoteReported notes that the server can have found nothing new since its last whole OK.
func (s *State) NoteReported() { s.unreported = false }

// Settled reports whether the gateway has read all that it can of the session.
func (s *State) Settled() bool {
	return !s.unreported && !s.Stale() && !s.roleUnread && !s.results.insertIDUnread
}

// RoleUnread reports whether a procedure may have changed the session's roles.
func (s *State) RoleUnread() bool { return s.roleUnread }

// ReadRole takes in CURRENT_ROLE().
func (s *State) ReadRole(role string) {
	if s.roleUnread && role != cmp.Or(s.role, role) {
		s.PinFor(protocol.PinRole)
	}
	s.role, s.roleUnread = role, false
}
