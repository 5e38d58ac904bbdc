package archive

import (
	"context"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/backup"
	"risso.dev/mysql-operator/internal/storage"
)

// Prune removes the segments that none of the kept backups needs. With no backup, it removes nothing.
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

// prunable returns the segments that end before every kept backup, by count and by time.
// The count alone would let a backup of an abandoned branch remove the live one.
// The head stays, or a longer branch that was abandoned would take its place.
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
