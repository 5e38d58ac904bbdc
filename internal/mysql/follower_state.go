package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// Replica is a snapshot of the replication channel.
type Replica struct {
	// Received holds the transactions that have arrived completely in the relay log.
	Received gtid.Set
	// Receiving is true while the receiver runs, and Connected while it is also connected to the source.
	Receiving, Connected bool
	// Heartbeats counts the heartbeats received from the source.
	Heartbeats uint64
	// SourceError is set if the receiver has stopped because the source would not send what this server needs, such as
	// binlogs that it has purged.
	SourceError string
	Applying    bool
	// ApplierError is the error that stopped the applier, if any.
	ApplierError string
	// ApplierFault classifies ApplierError.
	ApplierFault ApplierFault
}

// state returns nil if the server has no replication channel.
func (f *Follower) state(ctx context.Context) (*Replica, error) {
	var replica Replica
	var received, receiverMessage string
	var receiverErrno int
	err := f.conn.local.QueryRowContext(ctx, `SELECT c.RECEIVED_TRANSACTION_SET, c.SERVICE_STATE != 'OFF', c.SERVICE_STATE = 'ON',
		c.COUNT_RECEIVED_HEARTBEATS, c.LAST_ERROR_NUMBER, c.LAST_ERROR_MESSAGE,
		(SELECT SERVICE_STATE = 'ON' FROM performance_schema.replication_applier_status WHERE CHANNEL_NAME = c.CHANNEL_NAME) IS TRUE
		FROM performance_schema.replication_connection_status c WHERE CHANNEL_NAME = ?`, f.channel).
		Scan(&received, &replica.Receiving, &replica.Connected, &replica.Heartbeats, &receiverErrno, &receiverMessage, &replica.Applying)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, errors.Wrap(err, "reading the state of replication")
	}
	if receiverErrno == errSourceRefused && !replica.Receiving {
		replica.SourceError = summarizeError(receiverErrno, receiverMessage)
	}
	if !replica.Applying {
		replica.ApplierError, replica.ApplierFault, err = f.applierError(ctx)
		if err != nil {
			return nil, err
		}
	}
	replica.Received, err = gtid.Parse(received)
	return &replica, err
}

// ApplierFault says what kind of error has stopped the applier.
type ApplierFault struct {
	// Transient is true if the error does not suggest that the server's data is wrong, so a retry may succeed.
	Transient bool
	// RowMismatch is true if a row to change was missing, or a row to insert already existed.
	RowMismatch bool
	// NotInnoDB is the table that the applier failed on, if that table's engine cannot roll back. MySQL then marks the
	// partly applied transaction as executed, so a retry continues after it.
	NotInnoDB protocol.Table
	// Transaction is the one that failed, if the error names it.
	Transaction gtid.Set
	// Unreadable is true if the relay log is damaged.
	Unreadable bool
}

// transientErrors are caused by other sessions, by a lack of memory, disk space or files, or by a limit in my.cnf.
var transientErrors = []int{
	errLockTimeout, errDeadlock, errInterrupted, errShuttingDown, errAccountCacheLock,
	3058, 3572, 1206, 1614, 1637, // deadlocks on a user lock or in XA; NOWAIT; too many locks or transactions
	3, 5, 1021, 1037, 1038, 1041, 1114, 1135, 1016, // a write that failed; no memory; a full disk or table; no thread or file
	1153, 1197, 1705, 1864, 3161, // max_allowed_packet, the binlog caches, replica_pending_jobs_size_max, disabled_storage_engines
}

// applierError returns the error that stopped the applier. It prefers a worker's error, because the coordinator's error
// only refers to the worker's.
func (f *Follower) applierError(ctx context.Context) (string, ApplierFault, error) {
	var number int
	var message string
	err := f.conn.local.QueryRowContext(ctx, `SELECT number, message FROM (
			SELECT LAST_ERROR_NUMBER number, LAST_ERROR_MESSAGE message, CHANNEL_NAME, 0 place, LAST_ERROR_TIMESTAMP
			FROM performance_schema.replication_applier_status_by_worker UNION ALL
			SELECT LAST_ERROR_NUMBER, LAST_ERROR_MESSAGE, CHANNEL_NAME, 1, LAST_ERROR_TIMESTAMP
			FROM performance_schema.replication_applier_status_by_coordinator
		) errors WHERE CHANNEL_NAME = ? AND number NOT IN (0, ?) ORDER BY place, LAST_ERROR_TIMESTAMP LIMIT 1`, f.channel, errCoordinatorEnded).
		Scan(&number, &message)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ApplierFault{}, nil
	}
	if err != nil {
		return "", ApplierFault{}, errors.Wrap(err, "reading the applier's error")
	}
	fault := ApplierFault{Transient: slices.Contains(transientErrors, number), RowMismatch: number == errKeyNotFound || number == errDuplicateKey}
	fault.Unreadable = number == errRelayLogRead
	if named := workerPreamble.FindStringSubmatch(message); named != nil {
		fault.Transaction, _ = gtid.Parse(strings.Trim(named[1], "'")) // one without a GTID is called ANONYMOUS
	}
	if table := failedTable.FindStringSubmatch(message); table != nil {
		fault.NotInnoDB, err = f.findNotInnoDB(ctx, table[1])
	}
	return summarizeError(number, message), fault, err
}

var failedTable = regexp.MustCompile(`Could not execute \w+ event on table (.+?); `)

// findNotInnoDB looks up "database.table", and returns the table if its engine is not InnoDB. Either name may contain
// dots, so it tries each dot as the separator.
func (f *Follower) findNotInnoDB(ctx context.Context, name string) (protocol.Table, error) {
	for at, character := range name {
		if character != '.' {
			continue
		}
		table := protocol.Table{Name: identifier(name[:at]) + "." + identifier(name[at+1:])}
		err := f.conn.local.QueryRowContext(ctx, `SELECT ENGINE FROM information_schema.TABLES
			WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND ENGINE != 'InnoDB'`, name[:at], name[at+1:]).Scan(&table.Engine)
		if !errors.Is(err, sql.ErrNoRows) {
			return table, errors.Wrap(err, "looking up a table's engine")
		}
	}
	return protocol.Table{}, nil
}

var workerPreamble = regexp.MustCompile(`^Worker \d+ failed executing transaction ('[^']*') at [^;]*; `)

// summarizeError makes a replication error suitable for the cluster's status. The result is short, is the same on each
// retry, and does not quote the user's statement.
func summarizeError(number int, message string) string {
	const limit = 300
	message, _, _ = strings.Cut(workerPreamble.ReplaceAllString(message, "transaction $1: "), " Query: ")
	return fmt.Sprintf("error %d: %s", number, clip.Text(message, limit))
}
