package backup

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/storage"
)

// leftoverName matches the name of a part, and of a directory store's temporary file for a part or a manifest.
var leftoverName = regexp.MustCompile(`^(data\.\d+|\.(data\.\d+|manifest\.json)\.\w+)$`)

// Remove deletes a backup. It deletes the manifest first, so that an interruption leaves only loose parts, which
// nothing takes for a backup.
func Remove(ctx context.Context, store storage.Store, path string) error {
	if err := checkPath(path); err != nil {
		return err
	}
	if err := store.Delete(ctx, manifestKey(path)); err != nil {
		return err
	}
	objects, err := listByKey(ctx, store, path)
	if err != nil {
		return err
	}
	return store.Delete(ctx, slices.Collect(maps.Keys(objects))...)
}

// Sweep deletes the parts that failed backups have left in a history. No backup may be running, because its parts
// look the same until its manifest is written.
func Sweep(ctx context.Context, store storage.Store, history string) error {
	if err := checkHistory(history); err != nil {
		return err
	}
	dirs, err := store.Directories(ctx, history)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if IsReserved(dir) {
			continue
		}
		if _, err := sweepDirectory(ctx, store, history+"/"+dir); err != nil {
			return err
		}
	}
	return nil
}

// sweepDirectory deletes the parts at a path, unless there is a manifest, even a damaged one. Objects with other
// names are not ours, and stay.
func sweepDirectory(ctx context.Context, store storage.Store, path string) (hasManifest bool, err error) {
	objects, err := store.List(ctx, path)
	if err != nil {
		return false, err
	}
	var keys []string
	for _, object := range objects {
		if object.Key == manifestKey(path) {
			return true, nil
		}
		if leftoverName.MatchString(strings.TrimPrefix(object.Key, path+"/")) {
			keys = append(keys, object.Key)
		}
	}
	return false, store.Delete(ctx, keys...)
}
