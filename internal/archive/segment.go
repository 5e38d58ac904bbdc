// Package archive copies a leader's binlog to a storage, and plans and reads a restore to any moment from there.
//
// All members log the same transactions in the same order, so a place in a history is a GTID set, and its size
// orders places. A segment holds the transactions between two places, and its name all that planning needs.
package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/storage"
)

const (
	segmentDirectory = "_binlogs"
	segmentSuffix    = ".binlog.zst"
	timeLayout       = "20060102T150405Z"
	digestLength     = 16

	// segmentSize is the raw size from which a segment takes no further transaction.
	segmentSize = 64 << 20
	// zstdWindowSize is how far back the compression looks, and so what a reader must hold.
	zstdWindowSize = 4 << 20
)

// Position stands for a GTID set.
type Position struct {
	Count int64
	// Digest is the start of the SHA-256 of the set's text.
	Digest string
}

func positionOf(set gtid.Set) Position {
	sum := sha256.Sum256([]byte(set.String()))
	return Position{set.Count(), hex.EncodeToString(sum[:digestLength/2])}
}

// Segment is one stored object: a zstd frame of a binlog with the transactions between From and To.
type Segment struct {
	From, To Position
	// Term ranks branches. It is that of the leader that stored it, or for one that fills a gap, that of what follows.
	Term uint64
	// Newest is a whole second after which none of its transactions committed.
	Newest time.Time
	// Until is a whole second: every transaction that committed by then is at or before To. Under steady
	// writes it is before Newest.
	Until time.Time
}

// Name returns the object's name within its directory.
func (s Segment) Name() string {
	return fmt.Sprintf("%016d-%016d-%d-%s-%s-%s-%s%s", s.From.Count, s.To.Count, s.Term,
		s.Newest.UTC().Format(timeLayout), s.Until.UTC().Format(timeLayout), s.From.Digest, s.To.Digest, segmentSuffix)
}

func (s Segment) key(history string) string { return history + "/" + segmentDirectory + "/" + s.Name() }

// outranks reports whether s is the better guess at where the history went on.
func (s Segment) outranks(other Segment) bool { return byRank(s, other) > 0 }

// parseSegment accepts only what Name returns.
func parseSegment(name string) (Segment, bool) {
	parts := strings.SplitN(strings.TrimSuffix(name, segmentSuffix), "-", 8)
	if len(parts) != 7 || !isDigest(parts[5]) || !isDigest(parts[6]) {
		return Segment{}, false
	}
	// A part that does not parse is spelled differently by Name.
	s := Segment{From: Position{Digest: strings.Clone(parts[5])}, To: Position{Digest: strings.Clone(parts[6])}}
	s.From.Count, _ = strconv.ParseInt(parts[0], 10, 64)
	s.To.Count, _ = strconv.ParseInt(parts[1], 10, 64)
	s.Term, _ = strconv.ParseUint(parts[2], 10, 64)
	s.Newest, _ = time.Parse(timeLayout, parts[3])
	s.Until, _ = time.Parse(timeLayout, parts[4])
	return s, s.From.Count < s.To.Count && s.Name() == name
}

func isDigest(text string) bool {
	return len(text) == digestLength && strings.Trim(text, "0123456789abcdef") == ""
}

// listSegments ignores foreign names.
func listSegments(ctx context.Context, store storage.Store, history string) ([]Segment, error) {
	dir := history + "/" + segmentDirectory
	objects, err := store.List(ctx, dir)
	if err != nil {
		return nil, errors.Wrap(err, "listing the archived binlogs")
	}
	segments := make([]Segment, 0, len(objects))
	for _, object := range objects {
		if segment, ok := parseSegment(strings.TrimPrefix(object.Key, dir+"/")); ok {
			segments = append(segments, segment)
		}
	}
	return segments, nil
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
