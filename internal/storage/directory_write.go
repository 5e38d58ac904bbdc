package storage

import (
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/pkg/errors"
)

func (f directoryStore) Put(ctx context.Context, key string, content io.ReaderAt, size int64) (stored Object, err error) {
	if err := CheckKey(key); err != nil {
		return Object{}, err
	}
	err = f.inRoot(ctx, "writing to", func(root *os.Root) error {
		dir := path.Dir(key)
		temp := path.Join(dir, "."+path.Base(key)+"."+rand.Text()[:10])
		err := writeTempFile(ctx, root, temp, content, size)
		if err == nil {
			err = root.Rename(temp, key)
		}
		if err != nil {
			_ = root.Remove(temp)
			removeEmpty(root, dir)
			return err
		}
		if err := syncUpwards(root, dir); err != nil {
			return err
		}
		info, err := root.Lstat(key)
		if err == nil {
			stored = objectOf(key, info)
		}
		return err
	})
	return stored, err
}

func writeTempFile(ctx context.Context, root *os.Root, name string, content io.ReaderAt, size int64) error {
	file, err := create(root, name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := copyContent(ctx, file, content, size); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

// create makes a file and its directories. It retries, because a concurrent Delete may remove a directory that is
// still empty.
func create(root *os.Root, name string) (file *os.File, err error) {
	for range 100 {
		err = root.MkdirAll(path.Dir(name), 0o770)
		if err == nil {
			file, err = root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o660)
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return file, err
}

func (f directoryStore) Delete(ctx context.Context, keys ...string) error {
	if err := checkKeys(keys); err != nil {
		return err
	}
	return f.inRoot(ctx, "deleting from", func(root *os.Root) error {
		dirs := map[string]bool{}
		for _, key := range keys {
			if err := ctx.Err(); err != nil {
				return err
			}
			// ENOTEMPTY means that the key names a directory, so there is no such object.
			if err := root.Remove(key); err != nil && !isAbsent(err) && !errors.Is(err, syscall.ENOTEMPTY) {
				return err
			}
			dirs[path.Dir(key)] = true
		}
		for dir := range dirs {
			removeEmpty(root, dir)
			if err := syncUpwards(root, dir); err != nil {
				return err
			}
		}
		return nil
	})
}

// removeEmpty removes a directory and then its parents, until it meets one that is not empty.
func removeEmpty(root *os.Root, dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		info, err := root.Lstat(dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil || !info.IsDir() {
			return
		}
		if err := root.Remove(dir); err != nil {
			return
		}
	}
}

// syncUpwards syncs a directory and all of its parents, since any of them may be new.
func syncUpwards(root *os.Root, dir string) error {
	for ; ; dir = path.Dir(dir) {
		file, err := root.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err == nil {
			err = file.Sync()
			_ = file.Close()
		}
		// Some network file systems cannot sync a directory, and say so with EINVAL.
		if err != nil && !isAbsent(err) && !errors.Is(err, syscall.EINVAL) {
			return err
		}
		if dir == "." {
			return nil
		}
	}
}
