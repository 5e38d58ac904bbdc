// Package binlog reads MySQL's binary logs. It has three uses:
//
//   - Rewinding a former leader, with [FindTail], [Extract] and [Truncate].
//   - Examining and saving errant transactions, with [Harmless] and [Collect].
//   - Archiving and replaying binlogs, with [Scanner], [RelayWriter] and [Tables].
//
// # Why a binlog may be truncated
//
// A leader commits in this order: InnoDB prepares the transaction, mysqld syncs it to the binlog, a follower
// acknowledges it, and InnoDB commits it. After a crash, recovery commits each prepared transaction that is in the
// binlog, and rolls back the others. So removing a prepared transaction from the end of the binlog undoes it.
//
// For example, leader A logs A:1-100, and is killed while A:99-100 wait for an acknowledgement. No client has seen
// those two succeed, and the new leader has only A:1-98. If A simply started, recovery would commit them, and A would
// need a clone. Instead the agent truncates the binlog before A:99. Recovery rolls both back, and A rejoins with
// A:1-98.
//
// The binlog does not say whether InnoDB has already committed a transaction. If it has, truncating undoes nothing, but
// InnoDB keeps the GTID. So whether a rewind succeeded or was declined, the caller must start the server and check
// gtid_executed. That check is sound only if [BeforeStart] is called before every start.
package binlog

import (
	"io"
	"os"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// maxTailTransactions limits the memory for a tail's GTIDs. It is the highest max_connections. Each waiting commit
// holds a session, so a longer tail must contain committed transactions.
const maxTailTransactions = 100_000

// Tail is the end of a binlog, from the first transaction that is not to be kept.
type Tail struct {
	// Offset is where the tail starts in the file. Size is the size of its complete transactions.
	Offset, Size int64
	// GTIDs is empty if there is nothing to truncate. It leaves out a half-written transaction at the end of the file.
	// That one never committed, and mysqld drops it whether or not the file is truncated.
	GTIDs gtid.Set
}

// FindTail finds the tail of a binlog, and changes nothing. If the tail cannot be truncated safely, it returns an error
// that says why.
//
// keep reports whether all the transactions of a set are to be kept, as gtid.Set.Contains does. It is called with
// ranges, which may reach past the transactions in the file.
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
	kept := newRangeCache(keep)
	for {
		e, err := events.next()
		switch {
		case err != nil:
			return 0, err
		case e.startsTransaction():
			if id, err := e.transactionID(); err != nil || !kept.matches(id) {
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

// requireEarlierFilesKept fails if an earlier binlog holds a transaction that is not kept. Such a server needs a
// rebuild anyway, so truncating would be useless. If the event cannot be decoded, the caller's check of gtid_executed
// covers that case.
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

// readTail returns the complete transactions from offset on, and the offset at which they end. It fails unless
// truncating would undo all of them.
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

// readReversible reads one transaction of a tail, and fails unless truncating would undo it. It returns io.EOF if no
// complete transaction is left.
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
	id, err = e.transactionID()
	if err != nil {
		return id, err
	}
	if keep(id.set()) {
		return id, errors.Errorf("transaction %s is kept, but follows one that is not", id.set())
	}
	for reached := identified; reached != committed; {
		e, err = events.next()
		if err != nil {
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
