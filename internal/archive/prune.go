package archive

import (
	"context"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/backup"
	"risso.dev/mysql-operator/internal/storage"
)

// Prune deletes the segments that none of the kept backups needs. If no backup is kept, it deletes nothing.
func Prune(ctx context.Context, store storage.Store, history string, kept []backup.Backup) error {
	segments, err := listSegments(ctx, store, history)
	if err != nil {
		return err
	}
	var keys []string
	for _, segment := range prunable(segments, kept) {
		keys = append(keys, segment.key(history))
	}
	if len(keys) == 0 {
		return nil
	}
	return errors.Wrap(store.Delete(ctx, keys...), "removing old archived binlogs")
}

// prunable returns the segments that end before every kept backup, both by count and by time.
//
// With the segments 0-10, 10-20 and 20-30, a backup at 25 makes the first two prunable. A backup at 20 makes only the
// first prunable: the segment that ends at a backup stays.
//
// The count alone is not enough. A backup at 50, on a branch that a forced leader has abandoned, would remove the
// live branch's segments below 50, although those were written later. The head always stays too, or a longer branch
// that was abandoned would become the head.
func prunable(segments []Segment, kept []backup.Backup) []Segment {
	if len(kept) == 0 {
		return nil
	}
	lowest, oldest := kept[0].GTIDs.Count(), kept[0].Time
	for _, b := range kept {
		lowest, oldest = min(lowest, b.GTIDs.Count()), earlier(oldest, b.Time)
	}
	head := headOf(segments)
	var found []Segment
	for _, segment := range segments {
		if segment.To.Count < lowest && !segment.Newest.After(oldest) && segment != head {
			found = append(found, segment)
		}
	}
	return found
}
