package binlog

import (
	"io"
	"os"
	"slices"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// Harmless returns those of the wanted transactions that changed no data, schema or account, such as a FLUSH PRIVILEGES
// or an ANALYZE TABLE. It leaves out transactions that have been purged, and those that it does not understand. mysqld
// may be running.
func Harmless(indexPath string, wanted gtid.Set) (gtid.Set, error) {
	paths, err := Files(indexPath)
	if err != nil {
		return gtid.Set{}, err
	}
	var all gtid.Set
	// The search starts at the newest file, because the wanted transactions are almost always there.
	for _, path := range slices.Backward(paths) {
		if wanted.IsEmpty() {
			break
		}
		harmless, earlier, err := harmlessIn(path, wanted)
		if errors.Is(err, os.ErrNotExist) { // The file has just been purged.
			break
		}
		if err != nil {
			return gtid.Set{}, errors.Wrapf(err, "reading %s", path)
		}
		all, wanted = all.Union(harmless), earlier
	}
	return all, nil
}

// harmlessIn is Harmless for one file, which it reads no further than the last wanted transaction. It also returns the
// wanted transactions that came before the file.
func harmlessIn(path string, wanted gtid.Set) (harmless, earlier gtid.Set, err error) {
	file, err := os.Open(path)
	if err != nil {
		return gtid.Set{}, gtid.Set{}, errors.WithStack(err)
	}
	defer closeUnchanged(file)
	scanner, previous, err := ScanFile(file)
	if err != nil {
		return gtid.Set{}, gtid.Set{}, err
	}
	here := wanted.Minus(previous)
	unwanted := notIn(here)
	var found Tally
	for left := here.Count(); left > 0; left-- {
		id, err := scanner.events.skipTo(func(id transactionID) bool { return !unwanted.matches(id) })
		isHarmless := false
		if err == nil {
			isHarmless, err = readHarmless(scanner.events)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return gtid.Set{}, gtid.Set{}, err
		}
		if isHarmless {
			found.Add(Transaction{id: id})
		}
	}
	return found.Take(), wanted.Minus(here), nil
}

// skipTo reads up to and including the GTID event of the next transaction that is wanted.
func (r *reader) skipTo(wanted func(transactionID) bool) (transactionID, error) {
	for {
		e, err := r.next()
		if err != nil {
			return transactionID{}, err
		}
		if !e.startsTransaction() {
			continue
		}
		if id, err := e.transactionID(); err != nil || wanted(id) {
			return id, err
		}
	}
}

// readHarmless reports whether the transaction whose GTID event has just been read is harmless. A compressed
// transaction never is, because mysqld compresses only row changes.
func readHarmless(events *reader) (bool, error) {
	for begun := false; ; begun = true {
		e, err := events.next()
		if err != nil || e.kind != queryEvent {
			return false, err
		}
		statement, err := e.statement()
		switch {
		case err != nil:
			return false, err
		case begun:
			return string(statement) == "COMMIT", nil
		case string(statement) != "BEGIN":
			return isMaintenance(statement) || e.isImplicitTruncate(statement), nil
		}
	}
}
