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

// maxSavedBytes limits the size of the directory of saved transactions. The oldest files are removed first.
var maxSavedBytes int64 = 256 << 20

// Rewind truncates the last binlog before the first transaction that keep rejects, so that crash recovery rolls that
// transaction and the later ones back. Package binlog explains when that is safe. mysqld must not be running.
//
// It returns the transactions that it removed, and the file that it saved them to, which is "" if they could not be
// saved. After an error the binlog is unchanged.
func (v *Volume) Rewind(keep func(gtid.Set) bool) (removed gtid.Set, savedTo string, err error) {
	last, err := binlog.Last(v.BinlogIndex())
	if err != nil {
		return gtid.Set{}, "", err
	}
	tail, err := binlog.FindTail(last, keep)
	if err != nil || tail.GTIDs.IsEmpty() {
		return gtid.Set{}, "", err
	}
	// The rewind goes on even if the transactions cannot be saved. No client saw them succeed, and the only alternative
	// is to clone the member.
	savedTo, err = v.saveTail(last, tail)
	if err != nil {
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

// Harmless returns those of the errant transactions that changed no data, schema or account, so that empty transactions
// can stand in for them on the other members. It leaves out any that the binlogs no longer hold. mysqld may be running.
func (v *Volume) Harmless(errant gtid.Set) (gtid.Set, error) {
	return binlog.Harmless(v.BinlogIndex(), errant)
}

// SaveDiverged copies the diverged transactions to a file outside the data directory, before a rebuild wipes that. It
// returns those that it saved, which excludes any that the binlogs no longer hold.
func (v *Volume) SaveDiverged(diverged gtid.Set) (saved gtid.Set, savedTo string, err error) {
	savedTo, err = v.save("diverged", func(to io.Writer) (err error) {
		saved, err = binlog.Collect(v.BinlogIndex(), diverged, maxSavedBytes, to)
		return err
	})
	return saved, savedTo, err
}

func (v *Volume) save(kind string, write func(io.Writer) error) (string, error) {
	directory := v.agentPath("saved")
	if err := os.MkdirAll(directory, 0o770); err != nil {
		return "", errors.WithStack(err)
	}
	path := filepath.Join(directory, time.Now().UTC().Format("20060102T150405.000Z")+"-"+kind+".binlog")
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o660)
	if err != nil {
		return "", errors.WithStack(err)
	}
	defer file.Close()
	err = write(&cappedWriter{file, maxSavedBytes})
	if err == nil {
		err = errors.WithStack(file.Sync())
	}
	if err != nil {
		_ = os.Remove(path) // the next save prunes it otherwise
		return "", err
	}
	return path, prune(directory)
}

// prune removes the oldest files until the rest fit in maxSavedBytes, and syncs the directory.
func prune(directory string) error {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return errors.WithStack(err)
	}
	var total int64
	for _, entry := range slices.Backward(entries) {
		info, err := entry.Info()
		if err != nil {
			return errors.WithStack(err)
		}
		total += info.Size()
		if total > maxSavedBytes {
			if err := os.RemoveAll(filepath.Join(directory, entry.Name())); err != nil {
				return errors.WithStack(err)
			}
		}
	}
	return durable.Sync(directory)
}

// cappedWriter fails once more than room bytes have been written to it.
type cappedWriter struct {
	to   io.Writer
	room int64
}

func (w *cappedWriter) Write(part []byte) (int, error) {
	w.room -= int64(len(part))
	if w.room < 0 {
		return 0, tooMuchToSave()
	}
	return w.to.Write(part)
}

func tooMuchToSave() error {
	return errors.Errorf("there are over %d MiB of transactions to save", maxSavedBytes>>20)
}
