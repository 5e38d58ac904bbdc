package backup

import (
	"archive/tar"
	"context"
	"io"
	"io/fs"
	"os"

	"github.com/pkg/errors"
	"golang.org/x/sys/unix"
)

const (
	// The group may read and write the files, because a pod's UID can change while its volume stays.
	fileMode      = 0o660
	directoryMode = 0o770

	chunkSize       = 1 << 20
	uncacheInterval = 8 * chunkSize
)

// packer writes a directory's entries to a tar stream.
type packer struct {
	ctx     context.Context
	root    *os.Root
	archive *tar.Writer
	buffer  []byte
	entries int
	size    int64
}

// pack writes a directory as tar.zst, and returns the sum of the files' sizes.
func pack(ctx context.Context, to io.Writer, dir string, skip func(string) bool) (int64, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return 0, errors.Wrap(err, "reading the data")
	}
	defer root.Close()
	compressed, err := newCompressor(to)
	if err != nil {
		return 0, err
	}
	defer compressed.abort()

	p := &packer{ctx: ctx, root: root, archive: tar.NewWriter(compressed), buffer: make([]byte, chunkSize)}
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case skip == nil || !skip(name):
			return errors.Wrap(p.add(name, entry), name)
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
	if err == nil {
		err = p.archive.Close()
	}
	if err == nil {
		err = compressed.finish()
	}
	return p.size, errors.Wrap(err, "packing the data")
}

// add writes one entry. It rejects whatever Extract would reject, so that every stored backup can be restored.
func (p *packer) add(name string, entry fs.DirEntry) error {
	p.entries++
	if p.entries > maxEntries {
		return errors.Errorf("a backup holds at most %d files", maxEntries)
	}
	if !isLocal(name) {
		return errors.Errorf("a name in a backup is UTF-8, and has at most %d bytes", maxNameLength)
	}
	info, err := p.root.Lstat(name)
	if err != nil {
		return err
	}
	if entry.IsDir() {
		return p.archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: directoryMode, ModTime: info.ModTime()})
	}
	if !info.Mode().IsRegular() {
		return errors.New("a backup holds only regular files and folders")
	}
	file, err := p.root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	header := &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: fileMode, ModTime: info.ModTime(), Size: info.Size()}
	if err := p.archive.WriteHeader(header); err != nil {
		return err
	}
	p.size += header.Size
	// The tar writer returns an error if the file has grown or shrunk since its header was written.
	for read := int64(0); p.ctx.Err() == nil; {
		n, err := file.Read(p.buffer)
		if errors.Is(err, io.EOF) {
			return p.archive.Flush()
		} else if err != nil {
			return err
		}
		if _, err := p.archive.Write(p.buffer[:n]); err != nil {
			return err
		}
		read += int64(n)
		if read%uncacheInterval == 0 {
			// Drop the pages: nothing is read twice, and filling the page cache costs more than the reading does.
			_ = unix.Fadvise(int(file.Fd()), 0, read, unix.FADV_DONTNEED)
		}
	}
	return p.ctx.Err()
}
