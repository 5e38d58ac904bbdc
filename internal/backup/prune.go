package backup

import (
	"context"
	"slices"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/storage"
)

// Pruned is the outcome of Prune.
type Pruned struct {
	// Kept is every backup that remains and has a sound manifest, oldest first.
	Kept []Backup
	// Before is the directory of the oldest automatic backup that was kept. It is empty while there are too few good ones.
	Before string
	// Damaged lists the directories that were found damaged and remain, sorted.
	Damaged []string
}

// Prune removes the automatic backups that are older than the newest keep good automatic ones. It removes nothing
// unless it could judge those, and never a backup whose manifest it cannot read.
func Prune(ctx context.Context, store storage.Store, history string, keep int) (Pruned, error) {
	if err := checkHistory(history); err != nil {
		return Pruned{}, err
	}
	if keep < 1 {
		return Pruned{}, errors.Errorf("at least one backup must be kept, not %d", keep)
	}
	backups, damaged, err := readManifests(ctx, store, history)
	if err != nil {
		return Pruned{}, err
	}
	// Judging may mean a download, so it stops at the oldest that is to be kept. With too few good ones, all are.
	pruned, oldest := Pruned{Damaged: damaged}, 0
	for index, b := range slices.Backward(backups) {
		if !b.Automatic {
			continue
		}
		if err := verifyParts(ctx, store, b); isDamaged(err) {
			pruned.Damaged = append(pruned.Damaged, baseName(b.Path))
		} else if err != nil {
			return Pruned{}, err
		} else if keep--; keep == 0 {
			oldest, pruned.Before = index, baseName(b.Path)
			break
		}
	}
	slices.Sort(pruned.Damaged)

	for index, b := range backups {
		if index >= oldest || !b.Automatic {
			pruned.Kept = append(pruned.Kept, b)
		} else if err := Remove(ctx, store, b.Path); err != nil {
			return Pruned{}, err
		}
	}
	return pruned, nil
}

// verifyParts trusts a part whose size and tag are as written. A copied bucket or volume has other tags, so such a part is read.
func verifyParts(ctx context.Context, store storage.Store, b Backup) error {
	objects, err := listByKey(ctx, store, b.Path)
	if err != nil {
		return err
	}
	var buffer []byte
	for index, part := range b.Parts {
		object := objects[partKey(b.Path, index)]
		if object.Size != part.Size {
			return Damagedf("%s is missing, or has the wrong size", partKey(b.Path, index))
		}
		if object.Tag != part.Tag || part.Tag == "" {
			if buffer, err = fetchPart(ctx, store, b, index, buffer); err != nil {
				return err
			}
		}
	}
	return nil
}
