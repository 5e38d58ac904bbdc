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

// Extract writes a backup's files into a directory, which must be empty or missing, and syncs them. It writes nothing
// outside that directory. After a failure the directory may hold some of the files. If progress is not nil, it is
// called after each part with the stored bytes done so far.
func Extract(ctx context.Context, store storage.Store, b Backup, dir string, progress func(done, total int64)) error {
	if err := b.validate(); err != nil {
		return Damagedf("the manifest of %s is damaged: %v", b.Path, err)
	}
	root, err := openEmpty(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	// The downloader and the unpacker share a pipe, and the first error of either is returned. The pipe is closed
	// only after the group has recorded that error. Otherwise the unpacker would see its stream end early when the
	// storage fails, and call the backup damaged.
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

// download starts workers that fetch parts in parallel, and write them to the pipe in order. It closes the pipe after
// the last part.
func download(ctx context.Context, group *errgroup.Group, store storage.Store, b Backup, to *io.PipeWriter, progress func(done, total int64)) {
	// The workers pass a token round, and only its holder writes. The token is the number of bytes written so far.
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
				content, err = fetchPart(ctx, store, b, index, content)
				if err != nil {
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

// fetchPart downloads a part, and verifies its size and checksum. It reuses buffer if that is large enough.
func fetchPart(ctx context.Context, store storage.Store, b Backup, index int, buffer []byte) ([]byte, error) {
	part := b.Parts[index]
	damaged := func(how string) error {
		return Damagedf("the backup %s is damaged: %s %s", b.Path, partName(index), how)
	}
	// The extra byte reveals a part that is too long.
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

// fill reads until the buffer is full or the stream ends. io.ReadFull would not do, because it gives the same error
// for a short object as for a broken connection.
func fill(from io.Reader, buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = from.Read(buffer[filled:])
		filled += n
	}
	if err == io.EOF { // Only a bare io.EOF is the object's end. A wrapped one is a broken connection.
		return filled, nil
	}
	return filled, errors.WithStack(err)
}
