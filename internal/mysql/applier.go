package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"
)

// ApplierFault says what kind of error has stopped the applier.
type ApplierFault struct {
	// Transient is true if it says nothing against the server's data, so that a retry may get past it.
	Transient bool
	// NotInnoDB is true for a row that is missing, or there already, in a table of another engine.
	NotInnoDB bool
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
	found := ApplierFault{Transient: slices.Contains(transientErrors, number)}
	if table := failedTable.FindStringSubmatch(message); table != nil && (number == errKeyNotFound || number == errDuplicateKey) {
		found.NotInnoDB, err = c.isNotInnoDB(ctx, table[1])
	}
	return excerpt(number, message), found, err
}

var failedTable = regexp.MustCompile(`Could not execute \w+ event on table (.+?); (?:Can't find record|Duplicate entry)`)

// isNotInnoDB takes a database and a table with a dot between them, either of which may have dots of its own.
func (c *Client) isNotInnoDB(ctx context.Context, name string) (bool, error) {
	for at, character := range name {
		if character != '.' {
			continue
		}
		var found bool
		err := c.local.QueryRowContext(ctx, `SELECT COUNT(*) > 0 FROM information_schema.TABLES
			WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND ENGINE != 'InnoDB'`, name[:at], name[at+1:]).Scan(&found)
		if found || err != nil {
			return found, errors.Wrap(err, "looking up a table's engine")
		}
	}
	return false, nil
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
	return fmt.Sprintf("error %d: %s", number, clip(message, limit))
}
