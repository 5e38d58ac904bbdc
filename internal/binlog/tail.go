// Package binlog reads MySQL's binary logs, and rewinds a killed server by cutting transactions off
// the last one, so that crash recovery rolls them back.
//
// The file does not say whether InnoDB has already committed a transaction. If it has, a cut
// undoes nothing, but InnoDB keeps the GTID. So after a rewind, or a refusal, the caller must
// start the server and check gtid_executed. That check is sound only if BeforeStart precedes
// every start.
package binlog

import (
	"io"
	"os"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// maxTailTransactions bounds the memory for a tail's GTIDs. Every commit that waits holds a
// session, and this is the highest max_connections, so a longer tail has been committed.
const maxTailTransactions = 100_000

// Tail is the end of a binlog, from the first transaction that is not kept.
type Tail struct {
	// Size is that of its whole transactions.
	Offset, Size int64
	// GTIDs is empty if there is nothing to cut. It lacks a transaction that is half-written at
	// the end of the file, which never committed, and which mysqld drops with or without a cut.
	GTIDs gtid.Set
}

// FindTail only reads. It returns an error that says why if the tail cannot be cut safely.
//
// keep answers whether all of a set is kept, as gtid.Set.Contains does. It is asked about ranges,
// which may reach past the transactions in the file.
func FindTail(path string, keep func(gtid.Set) bool) (Tail, error) {
	file, err := os.Open(path)
	if err != nil {
		return Tail{}, errors.Wrap(err, "opening the binlog")
	}
	defer closeUnchanged(file)
	tail, err := findTail(file, keep)
	if err == nil && !tail.GTIDs.IsEmpty() {
		err = requireNeverRecovered(path)
	}
	if err != nil {
		return Tail{}, errors.Wrapf(err, "cannot rewind %s", path)
	}
	return tail, nil
}

func findTail(file io.ReaderAt, keep func(gtid.Set) bool) (Tail, error) {
	events, err := newReader(file)
	if err != nil {
		return Tail{}, err
	}
	offset, err := skipKept(events, keep)
	if errors.Is(err, io.EOF) {
		return Tail{}, nil
	}
	if err != nil {
		return Tail{}, err
	}
	gtids, end, err := readTail(events, offset, keep)
	if err != nil || gtids.IsEmpty() {
		return Tail{}, err
	}
	return Tail{Offset: offset, Size: end - offset, GTIDs: gtids}, nil
}

// skipKept returns the offset of the first transaction that is not kept, or io.EOF.
func skipKept(events *reader, keep func(gtid.Set) bool) (int64, error) {
	keeper := newKeeper(keep)
	for {
		e, err := events.next()
		switch {
		case err != nil:
			return 0, err
		case e.startsTransaction():
			if id, err := e.transactionID(); err != nil || !keeper.keeps(id) {
				return e.offset, err
			}
		case e.kind == previousGTIDsEvent:
			if err := requireEarlierFilesKept(e, keep); err != nil {
				return 0, err
			}
		case e.kind == anonymousGTIDEvent:
			return 0, errors.Errorf("the transaction at byte %d has no GTID", e.offset)
		case e.kind > newestKnownEvent && !e.ignorable:
			// It might be a new way to start a transaction.
			return 0, errors.Errorf("the event at byte %d is of unknown type %d", e.offset, e.kind)
		}
	}
}

// requireEarlierFilesKept spares a server that must be rebuilt anyway a useless cut.
// What it cannot decode is left to the check of gtid_executed.
func requireEarlierFilesKept(e *event, keep func(gtid.Set) bool) error {
	ranges, decoded := e.previousGTIDs()
	if !decoded {
		return nil
	}
	for _, earlier := range ranges {
		if !keep(earlier) {
			return errors.Errorf("not all of %s is kept, and it was committed before this file", earlier)
		}
	}
	return nil
}

// readTail returns the whole transactions from offset on and where they end, if all can be cut.
func readTail(events *reader, offset int64, keep func(gtid.Set) bool) (gtid.Set, int64, error) {
	if !events.inUse {
		return gtid.Set{}, 0, errors.New("mysqld has closed or recovered the file, so its transactions are committed")
	}
	events.seek(offset)
	var gtids gtid.Builder
	end := offset
	for range maxTailTransactions + 1 {
		id, err := readReversible(events, keep)
		if errors.Is(err, io.EOF) {
			return gtids.Build(), end, nil
		}
		if err != nil {
			return gtid.Set{}, 0, err
		}
		uuid, tag := id.names()
		gtids.Add(uuid, tag, id.number)
		end = events.current.end
	}
	return gtid.Set{}, 0, errors.Errorf("over %d transactions are not kept, more than can have been waiting to commit", maxTailTransactions)
}

// readReversible reads one transaction of a tail. It returns io.EOF if there is no whole one.
func readReversible(events *reader, keep func(gtid.Set) bool) (id transactionID, err error) {
	e, err := events.next()
	switch {
	case err != nil:
		return id, err
	case e.kind == rotateEvent || e.kind == stopEvent:
		return id, errors.New("mysqld was closing the file, so its transactions are committed")
	case !e.startsTransaction():
		return id, errors.Errorf("the event of type %d at byte %d does not start a transaction with a GTID", e.kind, e.offset)
	}
	if id, err = e.transactionID(); err != nil {
		return id, err
	}
	if keep(id.set()) {
		return id, errors.Errorf("transaction %s is kept, but follows one that is not", id.set())
	}
	for reached := identified; reached != committed; {
		if e, err = events.next(); err != nil {
			return id, err
		}
		if e.kind == compressedEvent && reached == identified {
			reached, err = afterCompressed(events, e)
		} else {
			reached, err = reached.after(e)
		}
		if err != nil {
			return id, errors.Wrapf(err, "transaction %s", id.set())
		}
	}
	return id, nil
}
