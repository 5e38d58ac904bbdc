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
	"risso.dev/mysql-operator/internal/protocol"
)

// ApplierFault says what kind of error has stopped the applier.
type ApplierFault struct {
	// Transient is true if it says nothing against the server's data, so that a retry may get past it.
	Transient bool
	// RowMismatch is true for a row that is missing, or there already.
	RowMismatch bool
	// NotInnoDB is the table that it failed on, if that cannot roll back. MySQL then counts a transaction that it has
	// applied in part as executed, and a retry goes on after it.
	NotInnoDB protocol.Table
}

// transientErrors come from other sessions, from a lack of memory, room or files, or from a limit in my.cnf.
var transientErrors = []int{
	errLockTimeout, errDeadlock, errInterrupted, errShuttingDown, errAccountCacheLock,
	3058, 3572, 1206, 1614, 1637, // deadlocks on a user lock or in XA; NOWAIT; too many locks or transactions
	3, 5, 1021, 1037, 1038, 1041, 1114, 1135, 1016, // a write that failed; no memory; a full disk or table; no thread or file
	1153, 1197, 1705, 1864, 3161, // max_allowed_packet, the binlog caches, replica_pending_jobs_size_max, disabled_storage_engines
}

// applierError prefers a worker's error, because the coordinator's only points at it.
func (c *Client) applierError(ctx context.Context) (string, ApplierFault, error) {
	var number int
	var message string
	err := c.local.QueryRowContext(ctx, `SELECT number, message FROM (
			SELECT LAST_ERROR_NUMBER number, LAST_ERROR_MESSAGE message, CHANNEL_NAME, 0 place, LAST_ERROR_TIMESTAMP
			FROM performance_schema.replication_applier_status_by_worker UNION ALL
			SELECT LAST_ERROR_NUMBER, LAST_ERROR_MESSAGE, CHANNEL_NAME, 1, LAST_ERROR_TIMESTAMP
			FROM performance_schema.replication_applier_status_by_coordinator
		) errors WHERE CHANNEL_NAME = '' AND number NOT IN (0, ?) ORDER BY place, LAST_ERROR_TIMESTAMP LIMIT 1`, errCoordinatorEnded).
		Scan(&number, &message)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ApplierFault{}, nil
	}
	if err != nil {
		return "", ApplierFault{}, errors.Wrap(err, "reading the applier's error")
	}
	fault := ApplierFault{Transient: slices.Contains(transientErrors, number), RowMismatch: number == errKeyNotFound || number == errDuplicateKey}
	if table := failedTable.FindStringSubmatch(message); table != nil {
		fault.NotInnoDB, err = c.findNotInnoDB(ctx, table[1])
	}
	return excerpt(number, message), fault, err
}

var failedTable = regexp.MustCompile(`Could not execute \w+ event on table (.+?); `)

// findNotInnoDB takes a database and a table with a dot between them, either of which may have dots of its own.
func (c *Client) findNotInnoDB(ctx context.Context, name string) (protocol.Table, error) {
	for at, character := range name {
		if character != '.' {
			continue
		}
		table := protocol.Table{Name: identifier(name[:at]) + "." + identifier(name[at+1:])}
		err := c.local.QueryRowContext(ctx, `SELECT ENGINE FROM information_schema.TABLES
			WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND ENGINE != 'InnoDB'`, name[:at], name[at+1:]).Scan(&table.Engine)
		if !errors.Is(err, sql.ErrNoRows) {
			return table, errors.Wrap(err, "looking up a table's engine")
		}
	}
	return protocol.Table{}, nil
}

// SetIdempotent has the applier pass over rows that are missing and overwrite those that are there, in every table.
func (c *Client) SetIdempotent(ctx context.Context, on bool) error {
	if on {
		return c.exec(ctx, "SET GLOBAL replica_exec_mode = IDEMPOTENT")
	}
	return c.exec(ctx, "SET GLOBAL replica_exec_mode = STRICT")
}

var workerPreamble = regexp.MustCompile(`^Worker \d+ failed executing transaction ('[^']*') at [^;]*; `)

// excerpt makes a replication error fit for status: short, the same on each retry, and without the user's statement.
func excerpt(number int, message string) string {
	const limit = 300
	message, _, _ = strings.Cut(workerPreamble.ReplaceAllString(message, "transaction $1: "), " Query: ")
	return fmt.Sprintf("error %d: %s", number, clip.Text(message, limit))
}
