package binlog

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"regexp"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// Verdict is what a Filter says of a table's rows, or of a statement.
type Verdict int

// The verdicts. A Dispensable change is passed on, but the data is right without it if it cannot be applied.
const (
	Keep Verdict = iota
	Drop
	Dispensable
)

// Filter chooses the changes that a Rewriter passes on.
type Filter interface {
	Rows(database, table string) Verdict
	Statement(Statement) Verdict
}

// Statement is a statement that was logged as text.
type Statement struct {
	// Text may be only the start of a long one.
	Text []byte
	// Database is the session's default, or the subject of a statement on a database. Changes lists the databases that
	// mysqld says the statement changes, and is empty if it does not say.
	Database string
	Changes  []string
}

// Rewriter copies a source's events to a Feed, in constant memory. It waits before each transaction until that may pass,
// and leaves out what its Filter drops. A transaction always keeps its GTID, so a copy's set stays equal to the source's.
type Rewriter struct {
	To *Feed
	// Filter is nil to pass everything on unchanged.
	Filter Filter
	// Await returns once the transaction may pass. It was logged at about this time.
	Await func(id gtid.Set, logged time.Time) error
	// NoteDispensable is told of each transaction that has only Dispensable changes so far, and again with false if it
	// turns out to have another.
	NoteDispensable func(id gtid.Set, is bool)

	format   format
	decoder  *zstd.Decoder
	expanded *bufio.Reader
	current  openTransaction
}

// openTransaction is what a Rewriter knows of the transaction that it is copying.
type openTransaction struct {
	id gtid.Set
	// begun is true after its first statement. emptied is true if an empty transaction has taken its place.
	begun, emptied    bool
	kept, dispensable bool
}

// CopyFile copies a whole binlog.
func (r *Rewriter) CopyFile(file io.Reader) error {
	if _, err := io.CopyN(io.Discard, file, int64(len(magic))); err != nil {
		return errors.Wrap(err, "reading a binlog")
	}
	return r.Copy(file)
}

// Copy copies events until they end.
func (r *Rewriter) Copy(events io.Reader) error {
	from := bufio.NewReaderSize(events, bufferSize)
	for {
		e, err := peekEvent(from, r.format.checksummed)
		if err == io.EOF { //nolint:errorlint // Only a bare io.EOF is the end. A wrapped one is a broken connection.
			return r.To.flush()
		}
		if err == nil {
			err = r.copyEvent(e)
		}
		if err != nil {
			return err
		}
	}
}

// rawEvent is an event that has yet to be consumed.
type rawEvent struct {
	event
	size int64
	// header and the event's body are valid until content is read.
	header  []byte
	content io.Reader
}

func peekEvent(from *bufio.Reader, checksummed bool) (rawEvent, error) {
	header, err := from.Peek(headerSize)
	if err != nil {
		if len(header) > 0 && errors.Is(err, io.EOF) {
			err = errors.WithStack(ErrIncomplete)
		}
		return rawEvent{}, err
	}
	size, trailer := int64(binary.LittleEndian.Uint32(header[sizeAt:])), int64(0)
	if checksummed && eventType(header[typeAt]) != formatDescriptionEvent {
		trailer = checksumSize
	}
	if size < headerSize+trailer {
		return rawEvent{}, errors.New("an event has a damaged header")
	}
	start, err := from.Peek(int(min(size-trailer, bufferSize)))
	if err != nil {
		return rawEvent{}, errors.Wrap(err, "reading an event")
	}
	e := event{kind: eventType(start[typeAt]), body: start[headerSize:], abridged: size-trailer > bufferSize}
	return rawEvent{event: e, size: size, header: start[:headerSize], content: io.LimitReader(from, size)}, nil
}

func (e rawEvent) discard() error {
	_, err := io.CopyN(io.Discard, e.content, e.size)
	return errors.Wrap(err, "reading an event")
}

func (r *Rewriter) copyEvent(e rawEvent) error {
	switch {
	case e.kind == formatDescriptionEvent:
		return r.startFile(e)
	case e.kind == rotateEvent, e.kind == stopEvent, e.kind == previousGTIDsEvent, e.kind == heartbeatEvent, e.kind == secondHeartbeatEvent:
		return e.discard()
	case e.kind == anonymousGTIDEvent:
		return errors.New("the source has logged a transaction without a GTID. Set gtid_mode = ON there")
	case e.startsTransaction():
		return r.startTransaction(e)
	case r.current.emptied:
		return e.discard()
	case e.kind == compressedEvent && r.Filter != nil:
		return r.expand(e)
	}
	ends, err := r.copyChange(e)
	if err != nil || !ends {
		return err
	}
	return r.To.flush()
}

func (r *Rewriter) startFile(e rawEvent) (err error) {
	r.format, err = readFormat(bytes.NewReader(append(append([]byte(magic), e.header...), e.body...)))
	if err != nil {
		return err
	}
	if err := r.To.startFile(r.format); err != nil {
		return err
	}
	return e.discard()
}

func (r *Rewriter) startTransaction(e rawEvent) error {
	id, err := e.transactionID()
	if err != nil {
		return err
	}
	if r.format.preamble == nil {
		return errors.New("the binlog does not start with a format description")
	}
	r.current = openTransaction{id: id.set()}
	if err := r.Await(r.current.id, time.Unix(int64(binary.LittleEndian.Uint32(e.header)), 0)); err != nil {
		return err
	}
	if r.To.full() {
		if err := r.To.startFile(r.format); err != nil {
			return err
		}
	}
	return r.To.send(e.size, e.content)
}

// controlStatement matches the statements that shape a transaction, and change nothing themselves.
var controlStatement = regexp.MustCompile(`^(BEGIN|COMMIT|ROLLBACK|SAVEPOINT|XA)\b`)

// copyChange passes on an event within a transaction, and reports whether it may be the last.
func (r *Rewriter) copyChange(e rawEvent) (mayEnd bool, err error) {
	verdict := Keep
	switch e.kind {
	case tableMapEvent:
		// An applier skips rows for which it has seen no table, as it does under a filter of its own.
		if verdict, err = r.judgeTable(e); err != nil {
			return false, err
		}
	case queryEvent:
		statement, err := e.describeStatement()
		if err != nil {
			return false, err
		}
		first := !r.current.begun
		r.current.begun, mayEnd = true, string(statement.Text) != "BEGIN"
		if r.Filter != nil && !controlStatement.Match(statement.Text) {
			verdict = r.note(r.Filter.Statement(statement))
		}
		if verdict == Drop && first {
			return true, r.sendEmpty(e)
		}
	case xidEvent, xaPrepareEvent, compressedEvent, incidentEvent:
		mayEnd = true
	}
	if verdict == Drop {
		return false, e.discard()
	}
	return mayEnd, r.To.send(e.size, e.content)
}

func (r *Rewriter) judgeTable(e rawEvent) (Verdict, error) {
	if r.Filter == nil {
		return Keep, nil
	}
	body := fields{rest: e.body}
	body.take(8) // The table's ID, and flags.
	database := string(body.take(body.packed()))
	body.take(1)
	table := string(body.take(body.packed()))
	if body.malformed {
		return Keep, errors.New("a table map event is malformed")
	}
	return r.note(r.Filter.Rows(database, table)), nil
}

// note follows whether the whole transaction is dispensable.
func (r *Rewriter) note(verdict Verdict) Verdict {
	t := &r.current
	t.kept = t.kept || verdict == Keep
	if is := !t.kept && (t.dispensable || verdict == Dispensable); is != t.dispensable {
		t.dispensable = is
		r.NoteDispensable(t.id, is)
	}
	return verdict
}

// sendEmpty ends the transaction with no change, in the place of this statement and all that follows it.
func (r *Rewriter) sendEmpty(e rawEvent) error {
	r.current.emptied = true
	for _, text := range []string{"BEGIN", "COMMIT"} {
		event := newEvent(e.header, queryEvent, suppressUseFlag, append(make([]byte, queryFixedSize+len("\x00")), text...), r.format.checksummed)
		if err := r.To.send(int64(len(event)), bytes.NewReader(event)); err != nil {
			return err
		}
	}
	return e.discard()
}
