// Package durable writes files so that they survive a crash or a power loss of the host.
package durable

import (
	"os"
	"path/filepath"

	"github.com/pkg/errors"
)

// Replace writes a file atomically: whenever the host goes down, the file has either its old content or the new. The
// file is writable by its group, so that a pod can still use it if the pod's UID changes.
func Replace(path string, content []byte) error {
	draft := path + ".new"
	if err := os.WriteFile(draft, content, 0o660); err != nil {
		return errors.WithStack(err)
	}
	if err := Sync(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return errors.WithStack(err)
	}
	return Sync(filepath.Dir(path))
}

// Sync returns once a file's content, or a directory's entries, are on disk.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.WithStack(err)
	}
	defer file.Close()
	return errors.WithStack(file.Sync())
}
