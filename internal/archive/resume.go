package archive

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pkg/errors"
)

const (
	// maxResumeTries bounds the scans for where a branch left the archive.
	maxResumeTries = 20
	// gapFillBudget bounds how long filling a gap keeps new transactions waiting.
	gapFillBudget = 15 * time.Second
)

// resume places the cursor at the best stored position that the local binlogs have.
func (a *Archiver) resume(ctx context.Context, p Progress) error {
	for _, position := range resumePoints(a.segments, a.bases) {
		at, ok, err := a.local.find(ctx, position, p.Purged)
		if err != nil {
			return err
		}
		if ok {
			a.cursor, a.detached = &at, false
			return nil
		}
	}
	at, err := a.local.newestStart(p.Purged)
	if err != nil {
		return err
	}
	a.cursor, a.detached = &at, true
	return nil
}

// resumePoints returns the best first. It sorts segments.
func resumePoints(segments []Segment, bases []baseBackup) []Position {
	slices.SortFunc(segments, byRank)
	var points []Position
	for _, segment := range slices.Backward(segments[max(0, len(segments)-maxResumeTries):]) {
		points = append(points, segment.To)
	}
	for _, b := range bases {
		points = append(points, b.at)
	}
	return points
}

// gapStarts returns where a chain that extends the newest run backwards could start, nearest first.
// What lies before the lowest backup is of no use, and would only be pruned again.
func gapStarts(chains []chain, bases []baseBackup) []Position {
	var points []Position
	lowest := chains[0].start().Count
	for _, b := range bases {
		if b.at.Count < chains[0].start().Count {
			points, lowest = append(points, b.at), min(lowest, b.at.Count)
		}
	}
	for _, older := range chains[1:] {
		if end := older.end(); lowest <= end.Count && end.Count < chains[0].start().Count {
			points = append(points, end)
		}
	}
	slices.SortStableFunc(points, func(a, b Position) int { return cmp.Compare(b.Count, a.Count) })
	return points
}

// fillGaps extends the newest run backwards, as far as the local binlogs allow.
func (a *Archiver) fillGaps(ctx context.Context, p Progress, afterSegment func()) error {
	for deadline := time.Now().Add(gapFillBudget); len(a.segments) > 0; {
		chains := timelineOf(a.segments).chains
		next := *chains[0][0].Segment
		from, to, ok, err := a.findGap(ctx, gapStarts(chains, a.bases), next.From, p)
		if ok {
			// With the leader's own term, the old transactions would outrank the head, and pass for the latest.
			ok, err = a.fillGap(ctx, from, uploadScope{to.set, next.Term, p.AsOf}, deadline, afterSegment)
		}
		if errors.As(err, new(unreadableBinlog)) {
			a.local.unusable[next.From] = true // The report gives the shorter window from now on.
		}
		if !ok || err != nil {
			return err
		}
	}
	return nil
}

// findGap returns the first of the starts from which secured local transactions lead to the end.
func (a *Archiver) findGap(ctx context.Context, starts []Position, end Position, p Progress) (from, to cursor, ok bool, err error) {
	if a.local.unusable[end] {
		return from, to, false, nil
	}
	for _, start := range starts {
		if from, ok, err = a.local.find(ctx, start, p.Purged); err != nil {
			return from, to, false, err
		}
		if ok {
			to, ok, err = a.local.find(ctx, end, p.Purged)
			return from, to, ok && p.Secured.Contains(to.set), err
		}
	}
	return from, to, false, nil
}

// fillGap returns true if it has uploaded all that is allowed, with time to spare.
func (a *Archiver) fillGap(ctx context.Context, from cursor, scope uploadScope, deadline time.Time, afterSegment func()) (bool, error) {
	stream, err := openBinlogStream(a.BinlogIndex, from)
	if err != nil {
		return false, err
	}
	defer stream.close()
	for end := positionOf(scope.allowed); ; afterSegment() {
		segment, stored, err := a.upload(ctx, stream, scope)
		if !stored || time.Now().After(deadline) {
			return false, err
		}
		if segment.To == end {
			return true, nil
		}
	}
}
