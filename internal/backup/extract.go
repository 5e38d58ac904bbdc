package backup

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/pkg/errors"
	"golang.org/x/sync/errgroup"

	"risso.dev/mysql-operator/internal/durable"
	"risso.dev/mysql-operator/internal/storage"
)

// Extract writes a backup's files durably into an empty or missing directory, and nowhere else. After a failure the
// directory holds some of them. progress, which may be nil, is told the stored bytes done after each part.
func Extract(ctx context.Context, store storage.Store, b Backup, dir string, progress func(done, total int64)) error {
	if err := b.validate(); err != nil {
		return Damagedf("the manifest of %s is damaged: %v", b.Path, err)
	}
	root, err := openEmpty(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	// The first failure is the one returned. A side that fails leaves the pipe open until the group knows of it, so
	// the other never takes a failed storage for a stream that ends early.
	group, ctx := errgroup.WithContext(ctx)
	from, to := io.Pipe()
	context.AfterFunc(ctx, func() { to.CloseWithError(ctx.Err()) })
	download(ctx, group, store, b, to, progress)
	group.Go(func() error {
		err := unpack(ctx, from, root, b.DataSize)
		if isDamaged(err) {
			return errors.Wrapf(err, "the backup %s is damaged", b.Path)
		}
		return errors.Wrapf(err, "writing to %s", dir)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return durable.Sync(filepath.Dir(filepath.Clean(dir)))
}

func openEmpty(dir string) (*os.Root, error) {
	if err := os.MkdirAll(dir, directoryMode); err != nil {
		return nil, errors.WithStack(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, errors.WithStack(err)
	}
	if len(entries) > 0 {
		return nil, errors.Errorf("%s is not empty, and a restore overwrites nothing", dir)
	}
	root, err := os.OpenRoot(dir)
	return root, errors.WithStack(err)
}

// download starts workers that fetch parts side by side and write them in order. It closes the pipe after the last.
func download(ctx context.Context, group *errgroup.Group, store storage.Store, b Backup, to *io.PipeWriter, progress func(done, total int64)) {
	// The count of bytes done goes round as the right to write.
	var turns [partsInMemory]chan int64
	for worker := range turns {
		turns[worker] = make(chan int64, 1)
	}
	turns[0] <- 0
	total := b.StoredSize()
	for worker := range turns {
		group.Go(func() (err error) {
			var content []byte
			for index := worker; index < len(b.Parts); index += len(turns) {
				if content, err = fetchPart(ctx, store, b, index, content); err != nil {
					return err
				}
				var done int64
				select {
				case <-ctx.Done():
					return errors.WithStack(ctx.Err())
				case done = <-turns[worker]:
				}
				if _, err := to.Write(content); err != nil {
					return errors.WithStack(ctx.Err())
				}
				done += int64(len(content))
				if progress != nil {
					progress(done, total)
				}
				if done == total {
					return errors.WithStack(to.Close())
				}
				turns[(worker+1)%len(turns)] <- done
			}
			return nil
		})
	}
}

// fetchPart returns a part whose checksum is right, in buffer if that is large enough.
func fetchPart(ctx context.Context, store storage.Store, b Backup, index int, buffer []byte) ([]byte, error) {
	part := b.Parts[index]
	damaged := func(how string) error {
		return Damagedf("the backup %s is damaged: %s %s", b.Path, partName(index), how)
	}
	// One byte more shows a part that is too long.
	buffer = slices.Grow(buffer[:0], int(part.Size)+1)[:part.Size+1]
	err := retry(ctx, func() error {
		file, err := store.Open(ctx, partKey(b.Path, index))
		if errors.Is(err, storage.ErrNotFound) {
			return damaged("is missing")
		} else if err != nil {
			return err
		}
		defer file.Close()
		switch n, err := fill(file, buffer); {
		case err != nil:
			return err
		case int64(n) != part.Size:
			return damaged("has the wrong size")
		case digest(buffer[:n]) != part.SHA256:
			return damaged("does not match its checksum")
		}
		return nil
	})
	return buffer[:part.Size], err
}

// fill reads until the buffer is full or the stream ends. Unlike io.ReadFull, it tells an end from a broken stream.
func fill(from io.Reader, buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = from.Read(buffer[filled:])
		filled += n
	}
	if errors.Is(err, io.EOF) {
		return filled, nil
	}
	return filled, errors.WithStack(err)
}
