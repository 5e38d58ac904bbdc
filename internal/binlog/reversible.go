package binlog

import (
	"bytes"
	"io"

	"github.com/pkg/errors"
)

// stage is how far a transaction has come in one of the two shapes that a cut undoes:
//
//	GTID, BEGIN, (rows query | table map | rows | SAVEPOINT)*, XID
//	GTID, BEGIN, COMMIT
//
// The first is a two-phase commit, which recovery rolls back when the binlog lacks its XID.
// The second changed nothing. All that follows the GTID may be within one compressed event.
type stage int

const (
	identified stage = iota
	begun
	changing
	committed
)

// after returns the stage that the event leads to, or why the transaction cannot be undone.
// The error never quotes a statement, which may hold a user's data.
func (s stage) after(e *event) (stage, error) {
	switch e.kind {
	case queryEvent:
		statement, err := e.statement()
		if err != nil {
			return s, err
		}
		return s.afterStatement(statement)
	case rowsQueryEvent, tableMapEvent, writeRowsEvent, updateRowsEvent, partialUpdateRowsEvent, deleteRowsEvent:
		return changing, s.requireBegun()
	case xidEvent:
		return committed, s.requireBegun()
	case incidentEvent:
		return s, errors.New("it reports an incident, so changes may be missing from the binlog")
	case gtidEvent, taggedGTIDEvent:
		return s, errors.New("it has no end")
	default:
		return s, errors.Errorf("it holds an event of type %d, which is not a row change", e.kind)
	}
}

// afterCompressed is after for an event that holds all the rest of its transaction.
func afterCompressed(events *reader, compressed *event) (stage, error) {
	within, err := events.unpack(compressed)
	if err != nil {
		return identified, err
	}
	for reached := identified; ; {
		e, err := within.next()
		switch ended := errors.Is(err, io.EOF); {
		case ended && reached == committed:
			return committed, nil
		case ended: // The event is whole, so this is no half-written transaction.
			return reached, errors.New("its compressed events have no end")
		case err != nil:
			return reached, errors.Wrap(err, "uncompressing it")
		case reached == committed:
			return reached, errors.New("its compressed events go on after its end")
		}
		if reached, err = reached.after(e); err != nil {
			return reached, err
		}
	}
}

func (s stage) afterStatement(statement []byte) (stage, error) {
	switch {
	case s == identified && string(statement) == "BEGIN":
		return begun, nil
	case s == begun && string(statement) == "COMMIT":
		return committed, nil
	case bytes.HasPrefix(statement, []byte("SAVEPOINT ")):
		// It changes nothing. mysqld logs a ROLLBACK TO only if it could not undo everything since.
		return changing, s.requireBegun()
	case string(statement) == "COMMIT", bytes.HasPrefix(statement, []byte("ROLLBACK")):
		return s, errors.New("it changed a table that cannot roll back")
	case bytes.HasPrefix(statement, []byte("XA ")):
		return s, errors.New("it is part of an XA transaction")
	default:
		return s, errors.New("it holds DDL or another statement that is not logged as rows")
	}
}

func (s stage) requireBegun() error {
	if s == identified {
		return errors.New("it has no BEGIN")
	}
	return nil
}
