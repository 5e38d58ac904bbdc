package storage

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/pkg/errors"
)

// NewDirectory returns a store that keeps each object as a file below root, which must exist when the store is used.
// It follows no symbolic link out of root.
//
// An object is written to a temporary file, ".NAME.RANDOM", and then renamed. Listings include temporary files, so
// that those of a killed process can be deleted. A call ends with its context, unless it is blocked in the kernel, as
// on a hard NFS mount whose server is down.
func NewDirectory(root string) Store { return directoryStore{root: root, maxListed: maxListed} }

type directoryStore struct {
	root      string
	maxListed int
}

// inRoot opens the root and calls work. It describes a failure without file names, which differ between attempts.
func (f directoryStore) inRoot(ctx context.Context, doing string, work func(*os.Root) error) error {
	if err := ctx.Err(); err != nil {
		return errors.WithStack(err)
	}
	root, err := os.OpenRoot(f.root)
	if err == nil {
		defer root.Close()
		err = work(root)
	}
	var code syscall.Errno
	switch {
	case err == nil || errors.Is(err, ErrNotFound):
		return err
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		errors.As(err, &code)
		return errors.Wrapf(code, "%s %s: the volume is full, so enlarge it or keep fewer backups", doing, f.root)
	case errors.As(err, &code):
		err = code
	}
	return errors.Wrapf(err, "%s %s", doing, f.root)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func objectOf(key string, info fs.FileInfo) Object {
	return Object{Key: key, Size: info.Size(), Tag: fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())}
}

func (f directoryStore) Open(ctx context.Context, key string) (content io.ReadCloser, err error) {
	if err := CheckKey(key); err != nil {
		return nil, err
	}
	err = f.inRoot(ctx, "reading from", func(root *os.Root) error {
		// Without O_NONBLOCK, opening a named pipe would block for ever.
		file, err := root.OpenFile(key, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if isAbsent(err) {
			return notFound(key)
		} else if err != nil {
			return err
		}
		info, err := file.Stat()
		if err == nil && !info.Mode().IsRegular() {
			err = notFound(key)
		}
		if err != nil {
			_ = file.Close()
			return err
		}
		content = struct {
			io.Reader
			io.Closer
		}{contextReader{ctx, file}, file}
		return nil
	})
	return content, err
}

func (f directoryStore) ListAfter(ctx context.Context, dir, name string) ([]Object, error) {
	objects, err := f.List(ctx, dir)
	return slices.DeleteFunc(objects, func(object Object) bool { return object.Key <= withSlash(dir)+name }), err
}

func (f directoryStore) List(ctx context.Context, dir string) ([]Object, error) {
	if err := checkDirectory(dir); err != nil {
		return nil, err
	}
	var objects []Object
	err := f.inRoot(ctx, "listing", func(root *os.Root) error {
		for pending := []string{dir}; len(pending) > 0; pending = pending[1:] {
			err := f.entries(ctx, root, pending[0], func(info fs.FileInfo) {
				if key := path.Join(pending[0], info.Name()); info.IsDir() {
					pending = append(pending, key)
				} else if info.Mode().IsRegular() {
					objects = append(objects, objectOf(key, info))
				}
			})
			if err != nil {
				return err
			}
			if len(objects)+len(pending)-1 > f.maxListed {
				return tooMany(dir, f.maxListed)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	sortByKey(objects)
	return objects, nil
}

func (f directoryStore) Directories(ctx context.Context, dir string) ([]string, error) {
	if err := checkDirectory(dir); err != nil {
		return nil, err
	}
	var names []string
	err := f.inRoot(ctx, "listing", func(root *os.Root) error {
		return f.entries(ctx, root, dir, func(info fs.FileInfo) {
			if info.IsDir() {
				names = append(names, info.Name())
			}
		})
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	return names, nil
}

// entries visits a directory's direct entries, except those whose path is not a valid key. A missing directory counts
// as empty.
func (f directoryStore) entries(ctx context.Context, root *os.Root, dir string, visit func(fs.FileInfo)) error {
	file, err := root.OpenFile(path.Clean(dir), os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if isAbsent(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	for count := 0; count <= f.maxListed; {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch, err := file.Readdir(1000)
		if errors.Is(err, io.EOF) || isAbsent(err) {
			return nil
		} else if err != nil {
			return err
		}
		count += len(batch)
		for _, info := range batch {
			// Skip a volume's lost+found, which only root may read.
			if key := path.Join(dir, info.Name()); key != "lost+found" && CheckKey(key) == nil {
				visit(info)
			}
		}
	}
	return tooMany(dir, f.maxListed)
}
