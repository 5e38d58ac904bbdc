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
	// maxListed bounds the entries of one listing, and so the memory that it takes.
	maxListed = 2_000_000
)

// ErrNotFound means that the storage works, and has no such object.
var ErrNotFound = errors.New("not found in the storage")

// Object describes a stored object.
type Object struct {
	Key  string
	Size int64
	// Tag is an opaque value, such as an ETag, that changes when the content is replaced.
	Tag string
}

// Store holds objects under keys such as "a/b/c", in which each slash ends a directory's name. The directory "" is
// the top. A Store is safe for concurrent use.
//
// Its errors go into a cluster's status, so one cause must give the same text on every attempt. A text with a request
// id or a local port would make each retry update the status.
type Store interface {
	// Put stores the whole content durably. If it fails, it stores no partial object.
	Put(ctx context.Context, key string, content io.ReaderAt, size int64) (Object, error)
	// Open returns an object's content, or ErrNotFound if there is no such object. Reads fail once the context ends.
	Open(ctx context.Context, key string) (io.ReadCloser, error)
	// List returns all objects below a directory, at any depth, sorted by key.
	List(ctx context.Context, dir string) ([]Object, error)
	// ListAfter is like List, for the objects whose name within the directory sorts after this one.
	ListAfter(ctx context.Context, dir, name string) ([]Object, error)
	// Directories returns the names of a directory's direct subdirectories, sorted. Some servers still list a
	// directory after its last object has been deleted.
	Directories(ctx context.Context, dir string) ([]string, error)
	// Delete removes the objects, in any order. A missing object is not an error.
	Delete(ctx context.Context, keys ...string) error
}

// CheckKey rejects a key that could lead out of the storage, such as "../x", or that is a second spelling of another
// key, such as "a//b".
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

// withSlash returns the prefix that the keys below a directory share.
func withSlash(dir string) string {
	if dir == "" {
		return ""
	}
	return dir + "/"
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

// contextReader fails once its context has ended.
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
