package backup

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/storage"
)

const manifestName = "manifest.json"

// Backup is a stored backup.
type Backup struct {
	// Path is <namespace>/<cluster>/<history>/<backup>.
	Path string
	Manifest
}

func partName(index int) string { return fmt.Sprintf("data.%06d", index+1) }

func partKey(path string, index int) string { return path + "/" + partName(index) }

func manifestKey(path string) string { return path + "/" + manifestName }

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// IsReserved reports whether a directory of a history is not a backup. The binlog archive is such a directory.
func IsReserved(dir string) bool { return strings.HasPrefix(dir, "_") }

// checkPath requires the path of exactly one backup, so that a deletion cannot reach a whole history or its archive.
func checkPath(path string) error {
	if storage.CheckKey(path) != nil || strings.Count(path, "/") != 3 || IsReserved(baseName(path)) {
		return errors.Errorf("%.200q is no backup's path, which is <namespace>/<cluster>/<history>/<backup>", path)
	}
	return nil
}

func checkHistory(history string) error {
	if storage.CheckKey(history) != nil || strings.Count(history, "/") != 2 {
		return errors.Errorf("%.200q is no history's path, which is <namespace>/<cluster>/<history>", history)
	}
	return nil
}

// Read returns the backup at a path, or storage.ErrNotFound if it has no manifest. It does not look at the parts.
func Read(ctx context.Context, store storage.Store, path string) (Backup, error) {
	file, err := store.Open(ctx, manifestKey(path))
	if err != nil {
		return Backup{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxManifestSize+1))
	if err != nil {
		return Backup{}, errors.WithStack(err)
	}
	manifest, err := decode(content)
	if isDamaged(err) {
		return Backup{}, errors.Wrapf(err, "the manifest of %s is damaged", path)
	} else if err != nil {
		return Backup{}, errors.Wrapf(err, "the manifest of %s", path)
	}
	return Backup{Path: path, Manifest: manifest}, nil
}

// List returns a history's backups, oldest first. It leaves out those whose manifest is damaged.
func List(ctx context.Context, store storage.Store, history string) ([]Backup, error) {
	backups, _, err := readManifests(ctx, store, history)
	return backups, err
}

// readManifests is like List, but also returns the names of the directories whose manifest is damaged.
func readManifests(ctx context.Context, store storage.Store, history string) (backups []Backup, damaged []string, err error) {
	dirs, err := store.Directories(ctx, history)
	if err != nil {
		return nil, nil, err
	}
	for _, dir := range dirs {
		if IsReserved(dir) {
			continue
		}
		b, err := Read(ctx, store, history+"/"+dir)
		if isDamaged(err) { // The damage may have happened in transit, so read it once more.
			b, err = Read(ctx, store, history+"/"+dir)
		}
		switch {
		case err == nil:
			backups = append(backups, b)
		case isDamaged(err):
			damaged = append(damaged, dir)
		case !errors.Is(err, storage.ErrNotFound):
			return nil, nil, err
		}
	}
	return backups, damaged, nil
}

// listByKey returns the objects below a path, indexed by key.
func listByKey(ctx context.Context, store storage.Store, path string) (map[string]storage.Object, error) {
	objects, err := store.List(ctx, path)
	byKey := make(map[string]storage.Object, len(objects))
	for _, object := range objects {
		byKey[object.Key] = object
	}
	return byKey, err
}
