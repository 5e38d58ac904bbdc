package archive

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pkg/errors"
)

// gapFillBudget bounds how long a round fills gaps, because new transactions wait meanwhile.
const gapFillBudget = 15 * time.Second

// gapStarts returns the positions from which a gap before the newest chain could be filled, nearest first. They are
// the backups and the ends of older chains. Positions before the lowest backup are left out: no restore could use
// what follows them, and Prune would delete it again.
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

// fillGaps extends the newest chain backwards, as far as the local binlogs allow.
//
// A gap appears when a segment is lost, or when a leader starts without the binlogs that follow the head. Say that
// there is a backup at 0, and the segments 0-2 of term 1 and 4-6 of term 2. A leader of term 3 that finds both 2 and
// 4 in its binlogs stores 2-4, and the chain is whole again.
//
// The new segment takes term 2, from the segment after the gap. With term 3 it would outrank 4-6 and become the head,
// and a restore to "latest" would stop at 4.
func (a *Archiver) fillGaps(ctx context.Context, p Progress, afterSegment func()) error {
	for deadline := time.Now().Add(gapFillBudget); len(a.segments) > 0; {
		chains := timelineOf(a.segments).chains
		next := *chains[0][0].Segment
		from, to, ok, err := a.findGap(ctx, gapStarts(chains, a.bases), next.From, p)
		if ok {
			ok, err = a.fillGap(ctx, from, uploadScope{to.set, next.Term, p.AsOf}, deadline, afterSegment)
		}
		if errors.As(err, new(unreadableBinlog)) {
			// This error is reported once. Later rounds leave the gap, and report the shorter window.
			a.local.unusable[next.From] = true
		}
		if !ok || err != nil {
			return err
		}
	}
	return nil
}

// findGap locates a gap in the local binlogs: from the first of the starts that they have, to the end. ok is false if
// they lack either side, or if not all transactions up to the end are committed.
func (a *Archiver) findGap(ctx context.Context, starts []Position, end Position, p Progress) (from, to cursor, ok bool, err error) {
	if a.local.unusable[end] {
		return from, to, false, nil
	}
	for _, start := range starts {
		from, ok, err = a.local.find(ctx, start, p.Purged)
		if err != nil {
			return from, to, false, err
		}
		if ok {
			to, ok, err = a.local.find(ctx, end, p.Purged)
			return from, to, ok && p.Committed.Contains(to.set), err
		}
	}
	return from, to, false, nil
}

// fillGap uploads the transactions from a cursor to the end of the scope. It returns true if it finished before the
// deadline.
func (a *Archiver) fillGap(ctx context.Context, from cursor, scope uploadScope, deadline time.Time, afterSegment func()) (bool, error) {
	stream, err := openBinlogStream(a.BinlogIndex, from)
	if err != nil {
		return false, err
	}
	defer stream.close()
	end := positionOf(scope.allowed)
	for {
		segment, stored, err := a.upload(ctx, stream, scope)
		if !stored || time.Now().After(deadline) {
			return false, err
		}
		if segment.To == end {
			return true, nil
		}
		afterSegment()
	}
}
