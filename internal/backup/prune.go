package backup

import (
	"context"
	"slices"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/storage"
)

// Pruned is the outcome of Prune.
type Pruned struct {
	// Kept lists every remaining backup whose manifest is intact, oldest first.
	Kept []Backup
	// Before names the directory of the oldest automatic backup that was kept: all automatic backups before it have
	// been deleted. It is empty if there are fewer intact automatic backups than were to be kept.
	Before string
	// Damaged lists the directories that were found damaged and remain, sorted.
	Damaged []string
}

// Prune applies retention to a history. It finds the newest keep automatic backups that are intact, and deletes the
// automatic backups that are older than all of those.
//
// A damaged backup does not count, so it never pushes out an intact one. With keep = 2, oldest first:
//
//	A  automatic           deleted
//	B  manual              kept, as every manual backup is
//	C  automatic           kept, the second intact one
//	D  automatic, damaged  kept, and reported
//	E  automatic           kept, the first intact one
//
// When in doubt, Prune deletes nothing: if the storage fails while the backups are checked, or if a manifest has a
// newer format. It never deletes a backup whose manifest it cannot read.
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
	// Checking a backup may mean downloading it, so the loop stops at the oldest one to keep. If too few are intact,
	// oldest stays 0 and every backup is kept.
	pruned, oldest := Pruned{Damaged: damaged}, 0
	for index, b := range slices.Backward(backups) {
		if !b.Automatic {
			continue
		}
		err := verifyParts(ctx, store, b)
		if isDamaged(err) {
			pruned.Damaged = append(pruned.Damaged, baseName(b.Path))
			continue
		}
		if err != nil {
			return Pruned{}, err
		}
		keep--
		if keep == 0 {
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

// verifyParts checks that every part of a backup is intact. It trusts a part whose size and tag match the manifest.
// It downloads a part with another tag, because copying a bucket or a volume changes the tags and not the content.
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
			buffer, err = fetchPart(ctx, store, b, index, buffer)
			if err != nil {
				return err
			}
		}
	}
	return nil
}
