package binlog

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/durable"
)

// recoveryNote is the name of a file beside the binlogs. It identifies the binlog that was the newest when mysqld last
// started.
const recoveryNote = "risso-recovered-binlog"

// BeforeStart must succeed before every start of mysqld, and after any Truncate. It durably notes which binlog this
// start will recover, and FindTail and Truncate then decline to truncate that file.
//
// Invariant: a binlog is never truncated once mysqld has been started on it. Recovery commits the binlog's prepared
// transactions without giving InnoDB their GTIDs, and only afterwards clears the file's in-use flag. For example,
// recovery commits A:99-100, and mysqld is killed before it clears the flag. The file looks untouched, but truncating
// it now would keep the rows of A:99-100 and remove them from gtid_executed. No later check could find those rows.
func BeforeStart(indexPath string) error {
	path, err := Last(indexPath)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	identity, err := identify(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = durable.Replace(notePath(path), identity)
	}
	return errors.Wrapf(err, "noting that mysqld will recover %s", path)
}

func requireNeverRecovered(path string) error {
	noted, err := os.ReadFile(notePath(path))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return errors.WithStack(err)
	}
	identity, err := identify(path)
	if err == nil && bytes.Equal(noted, identity) {
		return errors.New("mysqld has been started on the file, and its recovery may have committed the tail")
	}
	return err
}

func notePath(binlogPath string) string { return filepath.Join(filepath.Dir(binlogPath), recoveryNote) }

// identify returns what identifies a binlog: its name, its creation time and its server ID. The name alone is not
// enough, because the numbering starts again after a clone.
func identify(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.WithStack(err)
	}
	defer closeUnchanged(file)
	start, err := io.ReadAll(io.LimitReader(file, int64(len(magic)+sizeAt)))
	return append([]byte(filepath.Base(path)+"\n"), start...), errors.WithStack(err)
}
