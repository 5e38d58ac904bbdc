package archive

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
)

// localBinlogs finds positions in this member's binlogs.
type localBinlogs struct {
	// index is the path of mysqld's binlog index file.
	index string
	// unusable holds the positions that are not worth another scan: they are on another branch, or a damaged binlog
	// leads up to them.
	unusable map[Position]bool
}

// find returns the cursor at a position, and false if the local binlogs do not have that position. It needs
// gtid_purged because, after a clone or an import, a file's previous-GTIDs event lists only a part of what came
// before the file.
func (l *localBinlogs) find(ctx context.Context, want Position, purged gtid.Set) (cursor, bool, error) {
	if l.unusable[want] || want.Count < purged.Count() {
		return cursor{}, false, nil
	}
	paths, err := listFiles(l.index)
	if err != nil {
		return cursor{}, false, err
	}
	for _, path := range slices.Backward(paths) {
		stream, err := openBinlogStream(l.index, cursor{path: path, set: purged})
		if errors.Is(err, os.ErrNotExist) {
			break
		}
		if err != nil {
			return cursor{}, false, err
		}
		if stream.before.Count() > want.Count {
			stream.close()
			continue
		}
		at, ok, err := stream.skip(ctx, want.Count-stream.before.Count())
		stream.close()
		if ok && positionOf(at.set) != want {
			l.unusable[want], ok = true, false
		}
		return at, ok, err
	}
	return cursor{}, false, nil
}

// skip moves past count transactions. It returns false if the current file does not have that many whole ones.
func (stream *binlogStream) skip(ctx context.Context, count int64) (cursor, bool, error) {
	nowhere := &errorTrackingWriter{ctx: ctx, to: io.Discard}
	for range count {
		next, ok, err := stream.peek()
		if !ok {
			return cursor{}, false, err
		}
		err = stream.consume(next, nowhere)
		if errors.Is(err, binlog.ErrIncomplete) {
			return cursor{}, false, nil
		}
		if err != nil {
			return cursor{}, false, err
		}
	}
	return stream.cursor(), true, nil
}

// newestStart returns the cursor at the start of the newest binlog file.
func (l *localBinlogs) newestStart(purged gtid.Set) (cursor, error) {
	paths, err := listFiles(l.index)
	if err != nil {
		return cursor{}, err
	}
	stream, err := openBinlogStream(l.index, cursor{path: paths[len(paths)-1], set: purged})
	if err != nil {
		return cursor{}, err
	}
	defer stream.close()
	return stream.cursor(), nil
}
