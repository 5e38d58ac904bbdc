// Package lexer finds out what SQL may do to its session that the server's session trackers do not report.
//
// It does not parse. It looks at each statement's first words and at a few functions, outside strings and comments.
// In doubt it says that there is an effect, which costs a session its move and never its state. It cannot see into a
// stored program: the agents' audit does that.
package lexer

import "risso.dev/mysql-operator/internal/protocol"

// Results are what a session remembers of earlier statements.
type Results uint8

// The kinds of result.
const (
	Warnings Results = 1 << iota
	RowCount
	FoundRows
	InsertID

	// Diagnostics are the results that almost any statement replaces.
	Diagnostics = Warnings | RowCount | FoundRows
)

// Savepoint says what a command leaves of the savepoints. With autocommit off, MySQL keeps a savepoint without
// reporting a transaction.
type Savepoint byte

// The values of Savepoint.
const (
	SavepointsUnchanged Savepoint = iota
	SavepointSet
	SavepointsCleared
)

// Effects describes one command, which may have several statements.
type Effects struct {
	// Pin is empty unless the command may leave state that cannot be carried.
	Pin protocol.Pin
	// Reads are the results of earlier commands that this one may read.
	Reads Results
	// Selects is true if it replaces FoundRows, and SetsInsertID if it may change InsertID without saying so.
	Selects, SetsInsertID bool
	// Calls is true if it calls a procedure.
	Calls bool
	// Hinted is true if it has optimizer hints, which may set a variable for one statement.
	Hinted    bool
	Savepoint Savepoint

	// Assigned holds the names to which SET assigns, in lower case.
	Assigned []string
	// Collates is true if it may choose a collation in a way that the trackers do not report.
	Collates bool
	// Kill is set if the command is nothing but KILL with a number.
	Kill *Kill

	// settings has a bit for each of the first results that is known to come from a statement such as SET or USE.
	settings uint64
}

// Kill is a KILL statement.
type Kill struct {
	ID        uint32
	QueryOnly bool
}

// ChangesSettings reports whether the command's result with this index comes from a statement whose job is to change
// variables or the schema. Only then is a change that the trackers report sure to be all that has changed.
func (e *Effects) ChangesSettings(result int) bool { return e.settings>>result&1 != 0 }

// ChangesAnySettings reports whether that holds for any result.
func (e *Effects) ChangesAnySettings() bool { return e.settings != 0 }

// OfSetting returns the effects of a command that only changes a setting.
func OfSetting() Effects { return Effects{settings: 1} }

// Lexer reads one command.
type Lexer struct {
	tokenizer tokenizer
	reader    reader
}

// Reset starts a new command.
func (l *Lexer) Reset(dialect Dialect) { *l = Lexer{tokenizer: tokenizer{dialect: dialect}} }

// Read takes the next part of the command.
func (l *Lexer) Read(part []byte) {
	for _, b := range part {
		l.tokenizer.feed(b, &l.reader)
	}
}

// End returns what the command may do.
func (l *Lexer) End() Effects {
	l.tokenizer.feed('\n', &l.reader)
	l.reader.endStatement()
	return l.reader.effects
}
