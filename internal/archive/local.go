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

// localBinlogs finds positions in the local binlogs.
type localBinlogs struct {
	index string
	// unusable are positions that a scan has shown to be of another branch.
	unusable map[Position]bool
}

// find needs gtid_purged, because after a clone or an import a file's previous GTIDs are not all that came before it.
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

// skip returns false if the file does not have that many whole transactions.
func (stream *binlogStream) skip(ctx context.Context, count int64) (cursor, bool, error) {
	nowhere := &errorTrackingWriter{ctx: ctx, to: io.Discard}
	for range count {
		next, ok, err := stream.peek()
		if !ok {
			return cursor{}, false, err
		}
		if err := stream.consume(next, nowhere); errors.Is(err, binlog.ErrIncomplete) {
			return cursor{}, false, nil
		} else if err != nil {
			return cursor{}, false, err
		}
	}
	return stream.cursor(), true, nil
}

// newestStart returns the start of the newest file.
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
