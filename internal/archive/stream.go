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

// cursor is a place between two transactions in the local binlogs.
type cursor struct {
	path string
	// offset is zero at the start of the file.
	offset int64
	// set is all that comes before.
	set gtid.Set
}

// unreadableBinlog is a local binlog that is damaged, so that trying again is of no use.
type unreadableBinlog struct{ error }

func (u unreadableBinlog) Unwrap() error { return u.error }

// binlogStream reads the local binlogs from a cursor on, while mysqld writes, rotates and purges them.
type binlogStream struct {
	index string
	file  *os.File
	*binlog.Scanner
	// before and since add up to all that comes before the next transaction.
	before gtid.Set
	since  binlog.Tally
}

// openBinlogStream adds the file's previous GTIDs to the cursor's set. Its error wraps os.ErrNotExist if the file was purged.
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

// peek returns the next transaction of this file, if it has one.
func (stream *binlogStream) peek() (binlog.Transaction, bool, error) {
	next, err := stream.Peek()
	if err != nil && !errors.Is(err, io.EOF) {
		return next, false, stream.unreadable(err)
	}
	return next, err == nil, nil
}

// consume consumes the transaction that peek returned.
func (stream *binlogStream) consume(next binlog.Transaction, to *errorTrackingWriter) error {
	if err := stream.Copy(to); to.err != nil {
		return errors.WithStack(to.err)
	} else if err != nil {
		return stream.unreadable(err)
	}
	stream.since.Add(next)
	return nil
}

// peekAcrossFiles is peek across files. If some between them are missing, the cursor's set grows.
func (stream *binlogStream) peekAcrossFiles() (binlog.Transaction, bool, error) {
	for {
		if next, ok, err := stream.peek(); ok || err != nil {
			return next, ok, err
		}
		paths, err := listFiles(stream.index)
		if err != nil {
			return binlog.Transaction{}, false, err
		}
		// If this file has been purged, the oldest that is left follows.
		following := slices.Index(paths, stream.file.Name()) + 1
		if following == len(paths) {
			return binlog.Transaction{}, false, nil
		}
		// Only now is it certain that this file is complete.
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

// listFiles allows for the moment in which mysqld replaces its index, and there is none.
func listFiles(index string) ([]string, error) {
	for attempt := 1; ; attempt++ {
		paths, err := binlog.Files(index)
		if attempt == 5 || !errors.Is(err, os.ErrNotExist) {
			return paths, err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
