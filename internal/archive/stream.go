package archive

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
)

// cursor points between two transactions in the local binlogs.
type cursor struct {
	path string
	// offset is zero at the start of the file.
	offset int64
	// set holds every transaction before the cursor.
	set gtid.Set
}

// unreadableBinlog is the error for a damaged local binlog. Trying again does not help.
type unreadableBinlog struct{ error }

func (u unreadableBinlog) Unwrap() error { return u.error }

// binlogStream reads the local binlogs from a cursor on, while mysqld writes, rotates and purges them.
type binlogStream struct {
	index string
	file  *os.File
	*binlog.Scanner
	// before and since add up to every transaction before the next one. since collects them cheaply, one at a time,
	// until cursor folds them into before.
	before gtid.Set
	since  binlog.Tally
}

// openBinlogStream opens a stream at a cursor, and adds the file's previous GTIDs to the cursor's set. The error
// wraps os.ErrNotExist if the file has been purged.
func openBinlogStream(index string, at cursor) (*binlogStream, error) {
	file, err := os.Open(at.path)
	if err != nil {
		return nil, errors.Wrap(err, "opening a binlog")
	}
	stream := &binlogStream{index: index, file: file}
	scanner, previous, err := binlog.ScanFile(file)
	if err != nil {
		stream.close()
		return nil, stream.unreadable(err)
	}
	if at.offset > 0 {
		scanner.MoveTo(at.offset)
	}
	stream.Scanner, stream.before = scanner, at.set.Union(previous)
	return stream, nil
}

func (stream *binlogStream) close() { _ = stream.file.Close() }

func (stream *binlogStream) unreadable(err error) error {
	return unreadableBinlog{errors.Wrapf(err, "make another member the leader, since this one cannot read its %s", filepath.Base(stream.file.Name()))}
}

func (stream *binlogStream) cursor() cursor {
	stream.before = stream.before.Union(stream.since.Take())
	return cursor{stream.file.Name(), stream.Offset(), stream.before}
}

// peek returns the next transaction of the current file without consuming it, and false at the end of the file.
func (stream *binlogStream) peek() (binlog.Transaction, bool, error) {
	next, err := stream.Peek()
	if err != nil && !errors.Is(err, io.EOF) {
		return next, false, stream.unreadable(err)
	}
	return next, err == nil, nil
}

// consume copies the transaction that peek returned, and moves past it.
func (stream *binlogStream) consume(next binlog.Transaction, to *errorTrackingWriter) error {
	err := stream.Copy(to)
	if to.err != nil {
		return errors.WithStack(to.err)
	}
	if err != nil {
		return stream.unreadable(err)
	}
	stream.since.Add(next)
	return nil
}

// peekAcrossFiles is like peek, but moves on to the next file at the end of the current one. If files in between have
// been purged, the cursor's set grows by their transactions.
func (stream *binlogStream) peekAcrossFiles() (binlog.Transaction, bool, error) {
	for {
		if next, ok, err := stream.peek(); ok || err != nil {
			return next, ok, err
		}
		paths, err := listFiles(stream.index)
		if err != nil {
			return binlog.Transaction{}, false, err
		}
		// If the current file has been purged, Index returns -1, and the oldest remaining file follows.
		following := slices.Index(paths, stream.file.Name()) + 1
		if following == len(paths) {
			return binlog.Transaction{}, false, nil
		}
		// The current file is known to be complete only now that it has a successor. mysqld may have appended to it
		// since the first peek.
		if next, ok, err := stream.peek(); ok || err != nil {
			return next, ok, err
		}
		opened, err := openBinlogStream(stream.index, cursor{path: paths[following], set: stream.cursor().set})
		if err != nil {
			return binlog.Transaction{}, false, err
		}
		stream.close()
		*stream = *opened
	}
}

// listFiles returns the paths of the binlogs, oldest first. It retries briefly, because the index file is missing for
// a moment while mysqld replaces it.
func listFiles(index string) ([]string, error) {
	for attempt := 1; ; attempt++ {
		paths, err := binlog.Files(index)
		if attempt == 5 || !errors.Is(err, os.ErrNotExist) {
			return paths, err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
