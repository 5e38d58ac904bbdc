package state

import (
	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/wire"
)

// results follows what the server remembers of the session's earlier statements.
//
// The ID in an OK is not LAST_INSERT_ID(): it is also set by an insert with an explicit ID, and it is not set by a
// procedure. So the gateway has to ask. That replaces ROW_COUNT() and the warnings, so it asks only before a move.
type results struct {
	// lost are those on which the server would now give a wrong answer.
	lost lexer.Results
	// warnings is how many the last statement has left, and rowCount is its ROW_COUNT() if it gave no rows.
	warnings uint16
	rowCount uint64
	gaveRows bool
	// insertID is LAST_INSERT_ID(), unless that may have changed since it was read.
	insertID       uint64
	insertIDUnread bool
	// asked is true once the client has read diagnostics with a statement.
	asked bool
}

func (r *results) begin(effects *lexer.Effects) {
	r.lost &^= lexer.Warnings | lexer.RowCount
	// SHOW WARNINGS keeps the list, although its own reply counts none.
	if effects.Reads&lexer.Warnings == 0 {
		r.warnings = 0
	}
	r.insertIDUnread = r.insertIDUnread || effects.SetsInsertID
	r.asked = r.asked || effects.Reads&lexer.Diagnostics != 0
}

func (r *results) observe(ok wire.OK) {
	r.warnings, r.rowCount, r.gaveRows = max(r.warnings, ok.Warnings), ok.AffectedRows, ok.Header == wire.HeaderEOF
	r.insertIDUnread = r.insertIDUnread || ok.InsertID != 0
}

// readInsertID takes in the server's LAST_INSERT_ID(). A lost one was restored as zero, so any other value is newer.
func (r *results) readInsertID(id uint64) {
	r.insertID, r.insertIDUnread = id, false
	if id != 0 {
		r.lost &^= lexer.InsertID
	}
}

// Prepared notes the warnings with which the server has prepared a statement.
func (s *State) Prepared(warnings uint16) { s.results.warnings = max(s.results.warnings, warnings) }

// Lost returns those of these results that the session can no longer be given.
func (s *State) Lost(results lexer.Results) lexer.Results { return s.results.lost & results }

// InsertIDUnread reports whether LAST_INSERT_ID() may have changed since the gateway last read it.
func (s *State) InsertIDUnread() bool { return s.results.insertIDUnread }

// InsertID returns the LAST_INSERT_ID() to restore.
func (s *State) InsertID() uint64 { return s.results.insertID }

// MayAskForDiagnostics reports whether the client is likely to follow its last statement with a question about it.
func (s *State) MayAskForDiagnostics() bool { return s.results.asked || s.results.warnings > 0 }

// HasDiagnostics reports whether the last statement has left what no other can bring back: warnings, or a count of rows.
func (s *State) HasDiagnostics() bool { return s.results.warnings > 0 || s.results.rowCount > 0 }

// GaveRows reports whether ROW_COUNT() is -1, as it is after rows.
func (s *State) GaveRows() bool { return s.results.gaveRows }

// Overwrite notes that the gateway is about to run a statement of its own, which replaces these results.
func (s *State) Overwrite(results lexer.Results) {
	if s.results.warnings == 0 {
		results &^= lexer.Warnings
	}
	if s.results.rowCount == 0 && !s.results.gaveRows && results&lexer.FoundRows == 0 {
		results &^= lexer.RowCount // it is zero, and a SET leaves it so
	}
	s.results.lost |= results
	if results&lexer.Warnings != 0 {
		s.DropWarnings()
	}
}

// HasWarnings reports whether the server has warnings or an error to show.
func (s *State) HasWarnings() bool { return s.results.warnings > 0 }

// DropWarnings notes that the next statement replaces warnings that are not the client's.
func (s *State) DropWarnings() { s.results.warnings = 0 }

// Regain notes that the gateway's statements have left these results as they were after all.
func (s *State) Regain(results lexer.Results) { s.results.lost &^= results }

// Detach notes that the session has left its server, with whatever the gateway had not read.
func (s *State) Detach() {
	s.Overwrite(lexer.Diagnostics)
	if s.results.insertIDUnread {
		s.results.lost |= lexer.InsertID
		s.results.insertID, s.results.insertIDUnread = 0, false
	}
	s.unreported, s.roleUnread, s.role = false, false, ""
	s.Statements.detach()
}
