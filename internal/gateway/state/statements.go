package state

import (
	"maps"
	"slices"
	"sync/atomic"
	"unique"

	"risso.dev/mysql-operator/internal/gateway/lexer"
	"risso.dev/mysql-operator/internal/gateway/wire"
)

// MaxStatementSize is the longest prepared statement that is kept for a move.
const MaxStatementSize = 1 << 20

// Statement is a prepared statement of the binary protocol.
type Statement struct {
	// ServerID is its ID on the current server. It is zero if it could not be prepared there.
	ServerID   uint32
	Parameters int
	Effects    lexer.Effects
	// Settings are those under which it was prepared. They decide what its names and literals mean.
	Settings *Settings

	// Types are the parameters' types, as the client last sent them. Bound is true if the current server has them.
	Types []byte
	Bound bool
	// Charset is character_set_client as of those types. The server reads text parameters in that, whatever is set later.
	Charset string

	// CursorLost is true if its cursor stayed on an earlier server.
	CursorLost, hasCursor bool

	// sql is shared, since the sessions of one application prepare the same statements.
	sql  unique.Handle[string]
	size int64
}

// SQL returns the statement's text.
func (s *Statement) SQL() string { return s.sql.Value() }

// Budget is the memory that all sessions together may use for their prepared statements.
type Budget struct{ left atomic.Int64 }

// NewBudget returns a budget of this many bytes.
func NewBudget(bytes int64) *Budget {
	budget := new(Budget)
	budget.left.Store(bytes)
	return budget
}

// Statements holds a session's prepared statements. The client knows them by IDs of the gateway's, which outlast a move.
type Statements struct {
	Budget *Budget

	byID   map[uint32]*Statement
	lastID uint32
	// open holds the statements that have a cursor, or a parameter that was sent ahead of the execution.
	open map[*Statement]bool
}

// Add returns the client's ID for a statement that the server has prepared. It reports false if the text is not kept,
// in which case the session must not move.
func (s *Statements) Add(statement *Statement, sql []byte) (id uint32, kept bool) {
	if s.byID == nil {
		s.byID = map[uint32]*Statement{}
	}
	size := int64(len(sql))
	if last := s.byID[s.lastID]; last == nil || last.Settings != statement.Settings {
		size += int64(statement.Settings.size())
	}
	for s.lastID++; s.lastID == 0 || s.byID[s.lastID] != nil; {
		s.lastID++
	}
	s.byID[s.lastID] = statement
	if s.Budget.left.Add(-size) < 0 || len(sql) == 0 {
		s.Budget.left.Add(size)
		statement.Settings = nil
		return s.lastID, false
	}
	statement.sql, statement.size = unique.Make(string(sql)), size
	return s.lastID, true
}

// Get returns nil for an ID that the client has made up, or has closed.
func (s *Statements) Get(id uint32) *Statement { return s.byID[id] }

// Remove forgets a statement.
func (s *Statements) Remove(id uint32) {
	if statement := s.byID[id]; statement != nil {
		s.Budget.left.Add(statement.size)
		delete(s.byID, id)
		delete(s.open, statement)
	}
}

// Clear forgets all statements.
func (s *Statements) Clear() {
	for id := range s.byID {
		s.Remove(id)
	}
}

// InOrder returns the statements in the order in which they were prepared.
func (s *Statements) InOrder() []*Statement {
	var all []*Statement
	for _, id := range slices.Sorted(maps.Keys(s.byID)) {
		all = append(all, s.byID[id])
	}
	return all
}

// NoteLongData notes that the server holds a parameter for the statement's next execution.
func (s *Statements) NoteLongData(statement *Statement) {
	statement.hasCursor = false // that execution would close it
	s.setOpen(statement, true)
}

func (s *Statements) setOpen(statement *Statement, open bool) {
	switch {
	case !open:
		delete(s.open, statement)
	case s.open == nil:
		s.open = map[*Statement]bool{statement: true}
	default:
		s.open[statement] = true
	}
}

// NoteCursor takes in the status that ends an execution or a fetch.
func (s *Statements) NoteCursor(statement *Statement, status wire.Status) {
	statement.hasCursor, statement.CursorLost = status.Has(wire.CursorExists) && !status.Has(wire.LastRowSent), false
	s.setOpen(statement, statement.hasCursor)
}

// stopAwaitingCursors follows the end of a transaction. A driver that caches statements never closes a cursor that the
// application has given up, and the session would be busy for good.
func (s *Statements) stopAwaitingCursors() {
	maps.DeleteFunc(s.open, func(statement *Statement, _ bool) bool { return statement.hasCursor })
}

// HasCursor reports whether the server has a cursor, whether or not the client will fetch from it again.
func (s *Statements) HasCursor() bool {
	for _, statement := range s.byID {
		if statement.hasCursor {
			return true
		}
	}
	return false
}

func (s *Statements) busy() bool { return len(s.open) > 0 }

func (s *Statements) detach() {
	for _, statement := range s.byID {
		statement.ServerID, statement.Bound = 0, false
		statement.CursorLost, statement.hasCursor = statement.CursorLost || statement.hasCursor, false
	}
}
