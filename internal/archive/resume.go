package archive

import (
	"context"
	"slices"
)

// maxResumeTries bounds how many segments' ends resume looks for. Each can cost a scan of a binlog file.
const maxResumeTries = 20

// resume places the cursor, so that the next segment joins what is stored.
//
// Usually the local binlogs have the end of the head. A forced leader may not: with 0-2, 2-5 and 5-9 stored, one that
// has only the first two of those transactions resumes at 2, and starts a branch there. If the local binlogs have no
// stored position at all, the cursor goes to the start of the newest file, and the archive has a gap.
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

// resumePoints returns the stored positions that a segment could start from, best first: the ends of the
// highest-ranked segments, and then the backups. It sorts segments in place.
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
