package binlog

import (
	"bytes"
	"io"

	"github.com/pkg/errors"
)

// Tables is what relay logs have said about tables. Names are those of TableName. The zero value is ready for use.
type Tables struct {
	// NonTransactional has those whose rows were changed while they were not InnoDB's.
	NonTransactional map[string]bool
	renames          map[string]map[string]bool
}

// Read takes in a relay log that a RelayWriter made.
func (t *Tables) Read(relayLog io.Reader) error {
	events, err := newStreamReader(relayLog)
	if err != nil {
		return err
	}
	if t.renames == nil {
		t.NonTransactional, t.renames = map[string]bool{}, map[string]map[string]bool{}
	}
	// changed has the open transaction's tables. A compressed transaction is always InnoDB's, and is passed over.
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
	// InnoDB's changes end with an XID instead, and enforce_gtid_consistency keeps the two kinds apart.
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

// WithNewNames adds every name that one of these tables may have been given.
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

// TableName is database.table in lower case, since a statement may spell it otherwise than the server does.
func TableName(database, table []byte) string {
	return string(bytes.ToLower(database)) + "." + string(bytes.ToLower(table))
}

func (e *event) mappedTable() string {
	const idAndFlagsSize = 8
	body := fields{rest: e.body}
	body.take(idAndFlagsSize)
	database := body.take(body.packed())
	body.uint8() // The zero that ends it.
	return TableName(database, body.take(body.packed()))
}

// nextOfSeveralFiles is next for a stream in which each file's format description says whether checksums follow.
func (r *reader) nextOfSeveralFiles() (*event, error) {
	for {
		start, _ := r.buffer.Peek(headerSize) // next meets the same error.
		if len(start) < headerSize || eventType(start[typeAt]) != formatDescriptionEvent {
			return r.next()
		}
		start, _ = r.buffer.Peek(maxFormatSize) // readFormat refuses too little.
		format, err := readFormat(bytes.NewReader(append([]byte(magic), start...)))
		if err != nil {
			return nil, err
		}
		if r.format, r.trailerSize = format, 0; format.checksummed {
			r.trailerSize = checksumSize
		}
		size := len(format.preamble) - len(magic)
		r.current.end += int64(size)
		if _, err := r.take(size); err != nil {
			return nil, errors.WithStack(err)
		}
	}
}
