// Package storage keeps objects in an S3 bucket or in a directory.
package storage

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/pkg/errors"
)

const (
	maxKeyLength = 1024
	maxListed    = 2_000_000
)

// ErrNotFound means that the storage works, and has no such object.
var ErrNotFound = errors.New("not found in the storage")

// Object is what a listing tells of a stored object.
type Object struct {
	Key  string
	Size int64
	// Tag changes when the content is replaced.
	Tag string
}

// Store is a place for objects, safe for concurrent use. Its errors read the same on each attempt, so that they can
// stand in a status. Where a directory is asked for, "" is the top.
type Store interface {
	// Put stores the whole content durably, or nothing.
	Put(ctx context.Context, key string, content io.ReaderAt, size int64) (Object, error)
	// Open returns ErrNotFound at once if the object is missing. The context also governs the reading.
	Open(ctx context.Context, key string) (io.ReadCloser, error)
	// List returns everything below a directory, sorted by key.
	List(ctx context.Context, dir string) ([]Object, error)
	// Folders returns the names of a directory's direct subdirectories, sorted. Some servers go on naming an emptied one.
	Directories(ctx context.Context, dir string) ([]string, error)
	// Delete removes the objects in any order. A missing one is no error.
	Delete(ctx context.Context, keys ...string) error
}

// CheckKey refuses a key that could lead out of the storage, or that has two spellings.
func CheckKey(key string) error {
	if len(key) > maxKeyLength {
		return errors.Errorf("a path in the storage has at most %d bytes", maxKeyLength)
	}
	if key == "." || !fs.ValidPath(key) || strings.ContainsRune(key, 0) {
		return errors.Errorf(`%q is no path in the storage: join names with single slashes, without "." or ".."`, key)
	}
	return nil
}

func checkKeys(keys []string) error {
	for _, key := range keys {
		if err := CheckKey(key); err != nil {
			return err
		}
	}
	return nil
}

func checkDirectory(dir string) error {
	if dir == "" {
		return nil
	}
	return CheckKey(dir)
}

func notFound(key string) error { return errors.Wrap(ErrNotFound, key) }

func tooMany(dir string, limit int) error {
	return errors.Errorf("%q holds more than %d objects: remove what is no longer needed", dir, limit)
}

func sortByKey(objects []Object) {
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
}

// copyContent copies exactly size bytes, and gives up once the context ends.
func copyContent(ctx context.Context, to io.Writer, content io.ReaderAt, size int64) error {
	if size < 0 {
		return errors.Errorf("an object cannot have %d bytes", size)
	}
	from := contextReader{ctx, io.NewSectionReader(content, 0, size)}
	copied, err := io.CopyBuffer(struct{ io.Writer }{to}, from, make([]byte, min(size+1, 128<<10)))
	if err == nil && copied < size {
		return errors.Errorf("the content ends after %d of %d bytes", copied, size)
	}
	return errors.WithStack(err)
}

type contextReader struct {
	ctx  context.Context
	from io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.from.Read(p)
}
