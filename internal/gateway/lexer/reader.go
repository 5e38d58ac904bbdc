package lexer

import (
	"strconv"
	"strings"

	"risso.dev/mysql-operator/internal/protocol"
)

// maxAssigned limits the names that one command makes the gateway remember.
const maxAssigned = 128

// reader turns tokens into Effects.
type reader struct {
	effects Effects
	// index counts the statements that have ended.
	index int
	// resultsUnclear is true once it is not known which result belongs to which statement. A procedure may give any
	// number of results, and the semicolons in a definition end no statement.
	resultsUnclear bool
	statement
}

// statement is what the reader keeps within one statement.
type statement struct {
	verb verb
	// words and tokens count what has been read.
	words, tokens int
	// last is the previous token if that was a word, and lastSymbol if it was a symbol.
	last       [maxWord]byte
	lastLength int
	lastSymbol byte
	// inSystemVariable is true from @@ to the end of the name, and sawUserVariable after any single @.
	inSystemVariable, sawUserVariable bool
	// depth counts open parentheses, and inValue is true to the right of an assignment's equals sign.
	depth   int
	inValue bool
	// insertIDOpenedAt numbers the token that last opened the arguments of LAST_INSERT_ID.
	insertIDOpenedAt int
	// toSavepoint is true for ROLLBACK TO.
	toSavepoint bool
	kill        Kill
}

// verb is a statement's first word, if that matters.
type verb byte

const (
	otherVerb verb = iota
	selectVerb
	setVerb
	showVerb
	createVerb
	dropVerb
	accountVerb
	lockVerb
	flushVerb
	endVerb
	killVerb
)

func (r *reader) pin(pin protocol.Pin) {
	if r.effects.Pin == "" || pin.OutlastsReset() {
		r.effects.Pin = pin
	}
}

// reads notes a use of results. A later statement of the command reads those of the statement before it.
func (r *reader) reads(results Results) {
	if r.index > 0 {
		results &^= Warnings | RowCount
	}
	if r.effects.Selects {
		results &^= FoundRows
	}
	r.effects.Reads |= results
}

func (r *reader) changesSettings() {
	if !r.resultsUnclear {
		r.effects.settings |= 1 << r.index
	}
}

func (r *reader) token(kind tokenKind, content []byte) {
	if kind == hint {
		r.effects.Hinted = true
		return
	}
	if kind == symbol && content[0] == ';' {
		r.endStatement()
		return
	}
	r.effects.Kill = nil
	r.tokens++
	if r.lastSymbol == '@' && !r.inSystemVariable && kind != symbol {
		r.userVariable()
	}
	var lastSymbol byte
	var lastLength int
	switch kind {
	case word:
		r.word(content)
		lastLength = copy(r.last[:], content)
	case symbol:
		r.symbol(content[0])
		lastSymbol = content[0]
	}
	// The colon of := keeps the name before it.
	if lastSymbol != ':' {
		r.lastLength = lastLength
	}
	r.lastSymbol = lastSymbol
}

// userVariable follows a single @. In statements on accounts, that only stands between a user and a host.
func (r *reader) userVariable() {
	r.sawUserVariable = true
	if r.verb != accountVerb && r.verb != showVerb && r.verb != createVerb && r.verb != dropVerb {
		r.pin(protocol.PinUserVariable)
	}
}

func (r *reader) word(w []byte) {
	r.words++
	switch {
	case r.inSystemVariable && (r.lastSymbol == '@' || r.lastSymbol == '.'):
		r.systemVariable(w)
	case r.words == 1:
		r.firstWord(w)
	default:
		r.inSystemVariable = false
		r.laterWord(w)
	}
}

func (r *reader) firstWord(w []byte) {
	switch string(w) {
	case "SELECT", "WITH":
		r.verb = selectVerb
	case "SET":
		r.verb = setVerb
		r.changesSettings()
	case "USE":
		r.changesSettings()
	case "SHOW":
		r.verb = showVerb
	case "GET":
		r.reads(Warnings | RowCount)
	case "CREATE", "ALTER":
		r.verb, r.resultsUnclear, r.effects.SetsInsertID = createVerb, true, true
	case "LOAD":
		r.effects.SetsInsertID = true
	case "DROP":
		r.verb = dropVerb
	case "GRANT", "REVOKE", "RENAME":
		r.verb = accountVerb
	case "CALL":
		r.effects.Calls, r.effects.SetsInsertID, r.resultsUnclear = true, true, true
		r.reads(InsertID)
	case "PREPARE", "EXECUTE":
		r.resultsUnclear = true
		r.pin(protocol.PinTextPrepare)
	case "HANDLER":
		r.pin(protocol.PinHandler)
	case "XA":
		r.pin(protocol.PinXA)
	case "BINLOG":
		r.pin(protocol.PinReplication)
	case "LOCK":
		r.verb = lockVerb
	case "FLUSH":
		r.verb = flushVerb
	case "SAVEPOINT":
		r.effects.Savepoint = SavepointSet
	case "COMMIT", "ROLLBACK":
		r.verb = endVerb
	case "KILL":
		r.verb = killVerb
	}
}

func (r *reader) laterWord(w []byte) {
	second := r.words == 2
	switch r.verb {
	case setVerb:
		r.wordOfSet(w)
	case showVerb:
		if string(w) == "WARNINGS" || string(w) == "ERRORS" {
			r.reads(Warnings)
		}
	case createVerb:
		if second && string(w) == "TEMPORARY" {
			r.pin(protocol.PinTemporaryTable)
		}
	case dropVerb:
		// Dropping the current schema leaves the session with none.
		if second && (string(w) == "DATABASE" || string(w) == "SCHEMA") {
			r.changesSettings()
		}
	case lockVerb:
		if second && string(w) == "INSTANCE" {
			r.pin(protocol.PinInstanceLock)
		}
	case flushVerb:
		if string(w) == "LOCK" || string(w) == "EXPORT" {
			r.pin(protocol.PinInstanceLock)
		}
	case endVerb:
		r.toSavepoint = r.toSavepoint || string(w) == "TO"
	case killVerb:
		r.wordOfKill(w)
	}
}

func (r *reader) wordOfSet(w []byte) {
	switch second := r.words == 2; {
	case second && (string(w) == "ROLE" || string(w) == "RESOURCE"):
		r.pin(protocol.PinRole)
	case second && string(w) == "PASSWORD", r.words == 3 && string(w) == "ROLE":
		r.verb = accountVerb
	case string(w) == "COLLATE" || string(w) == "CHARACTER" || string(w) == "CHAR" || string(w) == "CHARSET":
		r.effects.Collates = true
	}
}

func (r *reader) wordOfKill(w []byte) {
	if r.words == 2 && (string(w) == "QUERY" || string(w) == "CONNECTION") {
		r.kill.QueryOnly = string(w) == "QUERY"
		return
	}
	id, err := strconv.ParseUint(string(w), 10, 32)
	if err != nil || r.index > 0 || r.tokens != r.words || r.kill.ID != 0 {
		r.verb = otherVerb
		return
	}
	r.kill.ID = uint32(id)
	r.effects.Kill = new(r.kill)
}

func (r *reader) systemVariable(name []byte) {
	switch string(name) {
	case "WARNING_COUNT", "ERROR_COUNT":
		r.reads(Warnings)
	case "LAST_INSERT_ID", "IDENTITY":
		r.reads(InsertID)
	case "PSEUDO_THREAD_ID":
		r.pin(protocol.PinConnectionID)
	}
}

func (r *reader) symbol(s byte) {
	r.inSystemVariable = s == '@' && r.lastSymbol == '@' || s == '.' && r.inSystemVariable
	switch s {
	case '(':
		r.depth++
		r.function(r.last[:r.lastLength])
	case ')':
		r.depth--
		// With an argument, the function only sets the ID.
		if r.insertIDOpenedAt == r.tokens-1 && r.insertIDOpenedAt > 0 {
			r.reads(InsertID)
		}
	case ',':
		r.inValue = r.inValue && r.depth > 0
	case '=':
		if r.lastSymbol == ':' && r.sawUserVariable {
			r.pin(protocol.PinUserVariable)
		}
		if r.verb == setVerb && !r.inValue {
			r.inValue = true
			r.assign(r.last[:r.lastLength])
		}
	}
}

func (r *reader) assign(name []byte) {
	if len(r.effects.Assigned) == maxAssigned {
		r.pin(protocol.PinSystemVariable)
		return
	}
	r.effects.Assigned = append(r.effects.Assigned, strings.ToLower(string(name)))
}

func (r *reader) function(name []byte) {
	switch string(name) {
	case "GET_LOCK", "SERVICE_GET_READ_LOCKS", "SERVICE_GET_WRITE_LOCKS":
		r.pin(protocol.PinNamedLock)
	case "CONNECTION_ID", "PS_CURRENT_THREAD_ID":
		r.pin(protocol.PinConnectionID)
	case "LAST_INSERT_ID":
		r.effects.SetsInsertID, r.insertIDOpenedAt = true, r.tokens
	case "ROW_COUNT":
		r.reads(RowCount)
	case "FOUND_ROWS":
		r.reads(FoundRows)
	}
}

func (r *reader) endStatement() {
	switch {
	case r.tokens == 0:
		return
	case r.verb == selectVerb:
		r.effects.Selects = true
	case r.verb == endVerb && !r.toSavepoint:
		r.effects.Savepoint = SavepointsCleared
	}
	r.index++
	r.statement = statement{}
}
