package backup

import (
	"archive/tar"
	"context"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/klauspost/compress/zstd"
	"github.com/pkg/errors"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const (
	// maxOverhead bounds the bytes of one entry's headers and padding, and the bytes after the last entry.
	maxOverhead   = 64 << 10
	parallelSyncs = 16
)

// unpacker writes the entries of an untrusted tar stream: whoever can write to the storage can forge one. It accepts
// only regular files and directories below the root, ignores stored modes, and writes no more than the manifest says.
type unpacker struct {
	ctx     context.Context
	root    *os.Root
	stream  *io.LimitedReader
	archive *tar.Reader
	buffer  []byte
	// left is how many more bytes the manifest allows.
	left  int64
	dirs  []string
	syncs errgroup.Group
}

func isLocal(name string) bool {
	return len(name) <= maxNameLength && name != "." && fs.ValidPath(name) && !strings.ContainsRune(name, 0)
}

// unpack writes a tar.zst stream into root. The sizes of its files must add up to exactly size.
func unpack(ctx context.Context, from io.Reader, root *os.Root, size int64) error {
	plain, err := zstd.NewReader(from, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderLowmem(false))
	if err != nil {
		return errors.WithStack(err)
	}
	// Close waits for a pending read from the pipe, and that read ends only after this function has returned its
	// error. So Close must not block the return.
	defer func() { go plain.Close() }()
	u := &unpacker{ctx: ctx, root: root, stream: &io.LimitedReader{R: plain}, buffer: make([]byte, chunkSize), left: size}
	u.archive = tar.NewReader(u.stream)
	u.syncs.SetLimit(parallelSyncs)
	err = u.entries()
	if failed := u.syncs.Wait(); err == nil {
		err = failed
	}
	return err
}

func (u *unpacker) entries() error {
	for count := 1; ; count++ {
		if err := u.ctx.Err(); err != nil {
			return err
		}
		u.stream.N = maxOverhead
		header, err := u.archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return u.finish()
		case err != nil:
			return u.unreadable(err)
		case count > maxEntries:
			return Damagedf("it has more than %d entries", maxEntries)
		}
		if err := u.entry(header); err != nil {
			return err
		}
	}
}

func (u *unpacker) unreadable(err error) error {
	if u.ctx.Err() != nil {
		return u.ctx.Err()
	}
	return Damagedf("its content cannot be unpacked: %.200s", err)
}

func (u *unpacker) entry(header *tar.Header) (err error) {
	name := strings.TrimSuffix(header.Name, "/")
	switch {
	case !isLocal(name):
		return Damagedf("the entry %.200q is no plain name inside the data folder", header.Name)
	case header.Typeflag == tar.TypeDir:
		err = u.directory(name)
	case header.Typeflag != tar.TypeReg:
		return Damagedf("the entry %.200q is neither a regular file nor a folder", name)
	case header.Size > u.left:
		return Damagedf("with the entry %.200q it holds more data than its manifest says", name)
	default:
		err = u.file(name, header.Size)
	}
	for _, code := range []syscall.Errno{syscall.EEXIST, syscall.ENOENT, syscall.ENOTDIR, syscall.ENAMETOOLONG} {
		if errors.Is(err, code) {
			return Damagedf("the entry %.200q comes twice, before its folder, or with too long a name", name)
		}
	}
	return err
}

func (u *unpacker) directory(name string) error {
	if err := u.root.Mkdir(name, directoryMode); err != nil {
		return err
	}
	u.dirs = append(u.dirs, name)
	info, err := u.root.Lstat(name)
	if err != nil || info.Mode().Perm() == directoryMode {
		return err
	}
	// Keep the setgid bit, through which a volume passes its group on to new files.
	return u.root.Chmod(name, info.Mode()&fs.ModeSetgid|directoryMode)
}

func (u *unpacker) file(name string, size int64) error {
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	defer u.syncs.Go(func() error { return syncAndClose(file) })
	u.left -= size
	u.stream.N = size
	for offset := int64(0); offset < size; offset += chunkSize {
		if err := u.ctx.Err(); err != nil {
			return err
		}
		chunk := u.buffer[:min(size-offset, chunkSize)]
		if _, err := io.ReadFull(u.archive, chunk); err != nil {
			return u.unreadable(err)
		}
		if _, err := file.Write(chunk); err != nil {
			return err
		}
		// Start writing to disk while the rest arrives, so that the final sync has little to do. This is only a hint.
		_ = unix.SyncFileRange(int(file.Fd()), offset, int64(len(chunk)), unix.SYNC_FILE_RANGE_WRITE)
	}
	return file.Chmod(fileMode)
}

func (u *unpacker) finish() error {
	// Reading to the end checks zstd's own checksum.
	if _, err := io.Copy(io.Discard, u.stream); err != nil {
		return u.unreadable(err)
	}
	if u.stream.N == 0 {
		return Damagedf("it goes on after its last entry")
	}
	if u.left > 0 {
		return Damagedf("it holds %d bytes less than its manifest says", u.left)
	}
	for _, name := range append(u.dirs, ".") {
		dir, err := u.root.Open(name)
		if err != nil {
			return err
		}
		u.syncs.Go(func() error { return syncAndClose(dir) })
	}
	return nil
}

func syncAndClose(file *os.File) error {
	defer file.Close()
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}
