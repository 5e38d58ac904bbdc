package binlog

import (
	"bytes"
	"io"
	"os"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// Extract writes the tail as a binlog of its own that mysqlbinlog can read: the magic number, the format description
// and the tail's complete transactions. It writes nothing if the tail is empty.
func Extract(path string, tail Tail, to io.Writer) error {
	if tail.GTIDs.IsEmpty() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return errors.Wrap(err, "opening the binlog")
	}
	defer closeUnchanged(file)
	extract, err := tail.confirm(file)
	if err == nil {
		_, err = io.Copy(to, extract)
	}
	return errors.Wrapf(err, "saving the tail of %s", path)
}

// Truncate removes the tail from the file, and syncs the file. It does nothing if the tail is empty, and fails if the
// file no longer ends with exactly this tail. mysqld must not be running.
func Truncate(path string, tail Tail) error {
	if tail.GTIDs.IsEmpty() {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return errors.Wrap(err, "opening the binlog")
	}
	defer closeUnchanged(file)
	_, err = tail.confirm(file)
	if err == nil {
		err = requireNeverRecovered(path)
	}
	if err != nil {
		return errors.Wrapf(err, "cannot cut %s", path)
	}
	if err := file.Truncate(tail.Offset); err != nil {
		return errors.Wrap(err, "cutting the binlog")
	}
	return errors.Wrap(file.Sync(), "making the cut durable")
}

// confirm reads the tail again, so that an outdated Tail, or one from another file, does no harm. It returns the tail
// as a binlog of its own.
func (t Tail) confirm(file io.ReaderAt) (io.Reader, error) {
	events, err := newReader(file)
	if err != nil {
		return nil, err
	}
	if t.Offset < int64(len(events.preamble)) {
		return nil, errors.Errorf("no transaction can start at byte %d", t.Offset)
	}
	found, end, err := readTail(events, t.Offset, func(gtid.Set) bool { return false })
	if err != nil {
		return nil, err
	}
	if !found.Equal(t.GTIDs) {
		return nil, errors.Errorf("from byte %d it holds %q, not %q", t.Offset, found, t.GTIDs)
	}
	return io.MultiReader(bytes.NewReader(events.preamble), io.NewSectionReader(file, t.Offset, end-t.Offset)), nil
}
