package archive

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
)

// errand says what may go into segments.
type errand struct {
	// allowed is Progress.Secured, or a part of it.
	allowed gtid.Set
	term    uint64
	// asOf was noted before the binlog is read.
	asOf time.Time
}

// upload stores the next segment, and returns false if no allowed transaction follows. It leaves the tape at the next one.
func (a *Archiver) upload(ctx context.Context, t *tape, e errand) (Segment, bool, error) {
	allowed := binlog.In(e.allowed)
	next, ok, err := t.advance()
	if !ok || !allowed(next) || !e.allowed.Contains(t.cursor().set) {
		return Segment{}, false, err
	}
	spool, err := newSpool(a.TempDir)
	if err != nil {
		return Segment{}, false, err
	}
	defer func() { _ = spool.Close() }()

	segment := Segment{From: positionOf(t.cursor().set), Term: e.term}
	newest, err := t.pack(ctx, spool, allowed, cmp.Or(a.segmentSize, segmentSize))
	if err != nil {
		return Segment{}, false, err
	}
	reached := t.cursor().set
	segment.To = positionOf(reached)
	segment.Newest = later(newest, a.imported).Add(time.Second - 1).Truncate(time.Second).UTC()

	until := e.asOf
	if next, ok, err = t.advance(); err != nil {
		return Segment{}, false, err
	}
	if !t.cursor().set.Equal(reached) { // What followed has been purged, and may have committed at once.
		until = earlier(until, newest.Add(-time.Microsecond))
	} else if ok {
		until = earlier(until, next.Time.Add(-time.Microsecond))
	}
	segment.Until = until.Truncate(time.Second).UTC()
	if _, valid := parseSegment(segment.Name()); !valid {
		return Segment{}, false, t.damage(errors.New("it holds only transactions that count as purged"))
	}

	size, err := spool.Seek(0, io.SeekCurrent)
	if err == nil {
		_, err = a.Store.Put(ctx, segment.key(a.history), spool, size)
	}
	if err != nil {
		// The name would make the text differ from one attempt to the next, and a status with it.
		return Segment{}, false, errors.Errorf("storing a binlog: %s", withoutName(err, segment))
	}
	a.segments = append(a.segments, segment)
	return segment, true, nil
}

func withoutName(err error, segment Segment) string {
	return strings.ReplaceAll(err.Error(), segment.Name(), "*"+segmentSuffix)
}

// newSpool returns a file without a name, so that a kill leaves nothing behind.
func newSpool(folder string) (*os.File, error) {
	file, err := os.CreateTemp(folder, "segment")
	if err != nil {
		return nil, spoolFailure(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, spoolFailure(err)
	}
	return file, nil
}

// spoolFailure leaves out the file's random name.
func spoolFailure(err error) error {
	if failure := new(os.PathError); errors.As(err, &failure) {
		return errors.Wrapf(failure.Err, "compressing a binlog into %s", filepath.Dir(failure.Path))
	}
	return errors.WithStack(err)
}

// pack compresses allowed transactions of the current file, and returns their latest commit time.
func (t *tape) pack(ctx context.Context, to io.Writer, allowed func(binlog.Transaction) bool, size int64) (newest time.Time, err error) {
	encoder, err := zstd.NewWriter(to, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithWindowSize(windowSize), zstd.WithEncoderCRC(true))
	if err != nil {
		return newest, errors.WithStack(err)
	}
	sink := &watchedWriter{ctx: ctx, to: encoder}
	if _, err := sink.Write(t.Preamble()); err != nil {
		return newest, spoolFailure(err)
	}
	for limit := t.Offset() + size; t.Offset() < limit; {
		next, ok, err := t.peek()
		if err != nil {
			return newest, err
		}
		if !ok || !allowed(next) {
			break
		}
		if err := t.take(next, sink); sink.err != nil {
			return newest, spoolFailure(sink.err)
		} else if err != nil {
			return newest, err
		}
		newest = later(newest, next.Time)
	}
	return newest, spoolFailure(encoder.Close())
}
