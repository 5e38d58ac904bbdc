package binlog

import (
	"bytes"
	"io"

	"github.com/pkg/errors"
)

// stage is how far the reading of a transaction has come. Truncating the binlog undoes a transaction only if it has one
// of these two shapes:
//
//	GTID, BEGIN, (rows query | table map | rows | SAVEPOINT)*, XID
//	GTID, BEGIN, COMMIT
//
// The first is a two-phase commit, which recovery rolls back if the binlog lacks its XID. The second changed nothing.
// In both, all that follows the GTID may be within one compressed event.
//
// For example, an INSERT into a MyISAM table is logged as GTID, BEGIN, table map, rows, COMMIT. It has no XID, and its
// row would stay in the table, so a tail that holds it is not truncated.
type stage int

const (
	identified stage = iota
	begun
	changing
	committed
)

// after returns the stage that the event leads to, or an error that says why the transaction cannot be undone. The
// error never quotes a statement, which may hold a user's data.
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

// afterCompressed is like after, for a compressed event that holds all the rest of its transaction.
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
		case ended: // The compressed event is complete, so this is not a half-written transaction.
			return reached, errors.New("its compressed events have no end")
		case err != nil:
			return reached, errors.Wrap(err, "uncompressing it")
		case reached == committed:
			return reached, errors.New("its compressed events go on after its end")
		}
		reached, err = reached.after(e)
		if err != nil {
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
		// A savepoint changes nothing. ROLLBACK TO is rejected below, because mysqld logs it only if it could not undo
		// every change since the savepoint.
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
