package storage_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/pkg/errors"
	"golang.org/x/sync/errgroup"

	"risso.dev/mysql-operator/internal/storage"
	"risso.dev/mysql-operator/internal/testkit"
)

func wantEntries(t *testing.T, dir string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != want {
		t.Errorf("%s holds %v, %v; want %d entries", dir, entries, err, want)
	}
}

func TestEmptyDirectoriesAreRemoved(t *testing.T) {
	root := t.TempDir()
	store := storage.NewDirectory(root)
	put(t, store, "a/b/c/1", "x")
	put(t, store, "a/2", "x")
	testkit.Check(t, store.Delete(t.Context(), "a/b/c/1"))
	wantEntries(t, root+"/a", 1)
	testkit.Check(t, store.Delete(t.Context(), "a/2"))
	wantEntries(t, root, 0)
}

func TestPutSurvivesTheRemovalOfEmptyDirectories(t *testing.T) {
	store := storage.NewDirectory(t.TempDir())
	var group errgroup.Group
	for worker := range 4 {
		group.Go(func() error {
			key := fmt.Sprint("a/b/c/", worker)
			for range 50 {
				if _, err := store.Put(t.Context(), key, strings.NewReader("x"), 1); err != nil {
					return err
				}
				if err := store.Delete(t.Context(), key); err != nil {
					return err
				}
			}
			return nil
		})
	}
	testkit.Check(t, group.Wait())
}

func TestLinksDoNotLeadOut(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	testkit.Check(t, os.WriteFile(outside+"/x", []byte("mine"), 0o600))
	testkit.Check(t, os.Symlink(outside, root+"/link"))
	store := storage.NewDirectory(root)
	for _, call := range calls(t.Context(), store, "link/x") {
		wantError(t, call(), "escapes")
	}
	wantKeys(t, store, "")
	wantContent(t, storage.NewDirectory(outside), "x", "mine")
}

func TestAPipeIsNoObject(t *testing.T) {
	root := t.TempDir()
	testkit.Check(t, syscall.Mkfifo(root+"/pipe", 0o600))
	store := storage.NewDirectory(root)
	if _, err := store.Open(t.Context(), "pipe"); !errors.Is(err, storage.ErrNotFound) {
		t.Error(err)
	}
	wantKeys(t, store, "")
	wantKeys(t, store, "pipe")
}

func TestAMissingRootIsAFailure(t *testing.T) {
	for name, call := range calls(t.Context(), storage.NewDirectory(filepath.Join(t.TempDir(), "unmounted")), "x") {
		if err := call(); err == nil || errors.Is(err, storage.ErrNotFound) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// fillsUp stands in for a full disk, which only root could mount.
type fillsUp struct{}

func (fillsUp) ReadAt(p []byte, offset int64) (int, error) {
	if offset > 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func TestAFullVolumeIsNamedAndLeftClean(t *testing.T) {
	root := t.TempDir()
	_, err := storage.NewDirectory(root).Put(t.Context(), "a/b/x", fillsUp{}, 1<<20)
	wantError(t, err, "the volume is full")
	wantEntries(t, root, 0)
}
