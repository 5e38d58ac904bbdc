package backup

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/storage"
)

// leftoverName matches a part, and a directory store's draft of a part or a manifest.
var leftoverName = regexp.MustCompile(`^(data\.\d+|\.(data\.\d+|manifest\.json)\.\w+)$`)

// Remove deletes a backup. The manifest goes first, so that what an interruption leaves is not taken for one.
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

// Sweep removes what failed backups have left in a history. None may be running.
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

// sweepFolder removes the parts at a path, unless it has a manifest of any kind. What others put there stays.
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
