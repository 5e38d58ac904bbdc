package binlog

import (
	"bytes"
	"io"

	"github.com/pkg/errors"
)

// Tables collects what relay logs reveal about tables: which are not transactional, and how they were renamed. Names
// are spelled as by TableName. The zero value is ready for use.
type Tables struct {
	// NonTransactional holds the tables whose rows were changed while their engine was not InnoDB.
	NonTransactional map[string]bool
	// renames maps a table's name to every name that it was renamed to.
	renames map[string]map[string]bool
}

// Read adds what it finds in a relay log that a RelayWriter made.
func (t *Tables) Read(relayLog io.Reader) error {
	events, err := newStreamReader(relayLog)
	if err != nil {
		return err
	}
	if t.renames == nil {
		t.NonTransactional, t.renames = map[string]bool{}, map[string]map[string]bool{}
	}
	// changed holds the tables of the current transaction. A compressed transaction is skipped, because it only ever
	// changes InnoDB tables.
	for changed := map[string]bool{}; ; {
		e, err := events.nextOfSeveralFiles()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case e.startsTransaction():
			clear(changed)
		case e.kind == tableMapEvent:
			changed[e.mappedTable()] = true
		case e.kind == queryEvent:
			err = t.noteQuery(e, changed)
		}
		if err != nil {
			return err
		}
	}
}

func (t *Tables) noteQuery(e *event, changed map[string]bool) error {
	statement, err := e.statement()
	if err != nil {
		return err
	}
	// A transaction on InnoDB tables ends with an XID event, and not with one of these statements.
	// enforce_gtid_consistency keeps a transaction from changing both kinds of table.
	if string(statement) == "COMMIT" || string(statement) == "ROLLBACK" {
		for name := range changed {
			t.NonTransactional[name] = true
		}
		return nil
	}
	databaseEnd := len(e.body) - len(statement) - len("\x00")
	database := e.body[databaseEnd-int(e.body[querySchemaSizeAt]) : databaseEnd]
	for _, r := range renamesIn(statement, database) {
		if t.renames[r.from] == nil {
			t.renames[r.from] = map[string]bool{}
		}
		t.renames[r.from][r.to] = true
	}
	return nil
}

// WithNewNames returns these names, and every name that one of the tables may have been renamed to.
func (t *Tables) WithNewNames(names ...string) map[string]bool {
	all := map[string]bool{}
	for queue := append([]string(nil), names...); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !all[name] {
			all[name] = true
			for next := range t.renames[name] {
				queue = append(queue, next)
			}
		}
	}
	return all
}

// TableName returns database.table in lower case, because a statement may use another letter case than the server does.
func TableName(database, table []byte) string {
	return string(bytes.ToLower(database)) + "." + string(bytes.ToLower(table))
}

func (e *event) mappedTable() string {
	const idAndFlagsSize = 8
	body := fields{rest: e.body}
	body.take(idAndFlagsSize)
	database := body.take(body.packed())
	body.uint8() // The zero byte that ends the database's name.
	return TableName(database, body.take(body.packed()))
}

// nextOfSeveralFiles is next for a stream that joins several files. It takes up each file's format description, which
// says whether the following events have checksums.
func (r *reader) nextOfSeveralFiles() (*event, error) {
	for {
		start, _ := r.buffer.Peek(headerSize) // On an error, next fails in the same way.
		if len(start) < headerSize || eventType(start[typeAt]) != formatDescriptionEvent {
			return r.next()
		}
		start, _ = r.buffer.Peek(maxFormatSize) // readFormat fails if this is too short.
		format, err := readFormat(bytes.NewReader(append([]byte(magic), start...)))
		if err != nil {
			return nil, err
		}
		r.setFormat(format)
		size := len(format.preamble) - len(magic)
		r.current.end += int64(size)
		if _, err := r.take(size); err != nil {
			return nil, errors.WithStack(err)
		}
	}
}
