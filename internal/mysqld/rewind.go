package mysqld

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/durable"
	"risso.dev/mysql-operator/internal/gtid"
)

// maxSavedBytes bounds the folder of saved transactions. The oldest files go first.
var maxSavedBytes int64 = 256 << 20

// Rewind cuts the transactions that keep refuses off the last binlog, so that crash recovery rolls them back, and
// returns them with the file that they were saved to, or "" if they could not be. mysqld must not run.
// After an error the binlog is as it was.
func (v *Volume) Rewind(keep func(gtid.Set) bool) (cut gtid.Set, savedTo string, err error) {
	last, err := binlog.Last(v.BinlogIndex())
	if err != nil {
		return gtid.Set{}, "", err
	}
	tail, err := binlog.FindTail(last, keep)
	if err != nil || tail.GTIDs.IsEmpty() {
		return gtid.Set{}, "", err
	}
	// No client saw them succeed, so a copy is not worth the clone that keeping them would cost.
	if savedTo, err = v.saveTail(last, tail); err != nil {
		slog.Warn("the transactions that are cut could not be saved", "error", err.Error())
	}
	if err := binlog.Truncate(last, tail); err != nil {
		return gtid.Set{}, "", err
	}
	return tail.GTIDs, savedTo, nil
}

func (v *Volume) saveTail(path string, tail binlog.Tail) (string, error) {
	if tail.Size > maxSavedBytes {
		return "", tooMuchToSave()
	}
	return v.save("rewound", func(to io.Writer) error { return binlog.Extract(path, tail, to) })
}

// Harmless returns those of these transactions that changed no data, schema or account, so that empty ones can stand
// for them on other members. What the binlogs no longer hold is not among them. mysqld may run.
func (v *Volume) Harmless(errant gtid.Set) (gtid.Set, error) {
	return binlog.Harmless(v.BinlogIndex(), errant)
}

// SaveDiverged copies those of these transactions that the binlogs still hold out of the data folder.
func (v *Volume) SaveDiverged(diverged gtid.Set) (saved gtid.Set, savedTo string, err error) {
	savedTo, err = v.save("diverged", func(to io.Writer) (err error) {
		saved, err = binlog.Collect(v.BinlogIndex(), diverged, maxSavedBytes, to)
		return err
	})
	return saved, savedTo, err
}

func (v *Volume) save(kind string, write func(io.Writer) error) (string, error) {
	folder := v.own("saved")
	if err := os.MkdirAll(folder, 0o770); err != nil {
		return "", errors.WithStack(err)
	}
	path := filepath.Join(folder, time.Now().UTC().Format("20060102T150405.000Z")+"-"+kind+".binlog")
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o660)
	if err != nil {
		return "", errors.WithStack(err)
	}
	defer file.Close()
	if err = write(&cappedWriter{file, maxSavedBytes}); err == nil {
		err = errors.WithStack(file.Sync())
	}
	if err != nil {
		_ = os.Remove(path) // the next save prunes it otherwise
		return "", err
	}
	return path, prune(folder)
}

// prune removes the oldest files beyond the bound, and makes the folder's entries durable.
func prune(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return errors.WithStack(err)
	}
	var total int64
	for _, entry := range slices.Backward(entries) {
		info, err := entry.Info()
		if err != nil {
			return errors.WithStack(err)
		}
		if total += info.Size(); total > maxSavedBytes {
			if err := os.RemoveAll(filepath.Join(folder, entry.Name())); err != nil {
				return errors.WithStack(err)
			}
		}
	}
	return durable.Sync(folder)
}

type cappedWriter struct {
	to   io.Writer
	room int64
}

func (w *cappedWriter) Write(part []byte) (int, error) {
	if w.room -= int64(len(part)); w.room < 0 {
		return 0, tooMuchToSave()
	}
	return w.to.Write(part)
}

func tooMuchToSave() error {
	return errors.Errorf("there are over %d MiB of transactions to save", maxSavedBytes>>20)
}
