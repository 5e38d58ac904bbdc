package mysql

import (
	"context"
	"strings"

	"github.com/pkg/errors"
)

// PrepareReplay replaces every channel with a new one, whose oldest relay log is closed and may be overwritten. mysqld
// would refuse to set up a channel on a file that has no previous-GTIDs event, and would read all of one that has.
func (c *Client) PrepareReplay(ctx context.Context) error {
	if err := c.DropChannel(ctx); err != nil {
		return err
	}
	// A channel needs a host, although the receiver is never started.
	if err := c.exec(ctx, "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_AUTO_POSITION = 0"); err != nil {
		return err
	}
	return c.exec(ctx, "FLUSH LOCAL RELAY LOGS")
}

// Replay starts to apply the relay log of this name.
func (c *Client) Replay(ctx context.Context, relayLog string) error {
	err := c.exec(ctx, "CHANGE REPLICATION SOURCE TO RELAY_LOG_FILE = ?, RELAY_LOG_POS = 4", relayLog)
	if err != nil {
		return err
	}
	return c.StartApplier(ctx)
}

// ApplierIdle reports whether the applier has read all of its relay log, and every worker waits for more.
func (c *Client) ApplierIdle(ctx context.Context) (bool, error) {
	var idle bool
	err := c.local.QueryRowContext(ctx, `SELECT IFNULL(MIN((PROCESSLIST_STATE LIKE '%has read all relay log%'
			OR PROCESSLIST_STATE = 'Waiting for an event from Coordinator') IS TRUE), 0)
		FROM performance_schema.threads WHERE NAME IN ('thread/sql/replica_sql', 'thread/sql/replica_worker')`).Scan(&idle)
	return idle, errors.Wrap(err, "asking what the applier does")
}

// RelaxDurability lets commits return before they are on disk, until mysqld ends. It is for data that a crash voids anyway.
func (c *Client) RelaxDurability(ctx context.Context) error {
	return c.exec(ctx, "SET GLOBAL sync_binlog = 0, GLOBAL innodb_flush_log_at_trx_commit = 0")
}

// PurgeBinlogs leaves one binlog, with no transaction in it.
func (c *Client) PurgeBinlogs(ctx context.Context) error {
	if err := c.exec(ctx, "FLUSH LOCAL BINARY LOGS"); err != nil {
		return err
	}
	var newest string
	err := c.local.QueryRowContext(ctx, "SELECT LOCAL ->> '$.binary_log_file' FROM performance_schema.log_status").Scan(&newest)
	if err != nil {
		return errors.Wrap(err, "finding the newest binlog")
	}
	return c.exec(ctx, "PURGE BINARY LOGS TO ?", newest)
}

// Table is one of the users' tables.
type Table struct {
	// Name is database.table, without quotes.
	Name     string
	InMemory bool
}

// TablesOutsideInnoDB returns every table whose rows a clone leaves out.
func (c *Client) TablesOutsideInnoDB(ctx context.Context) ([]Table, error) {
	return c.tablesWhere(ctx, "ENGINE NOT IN ('InnoDB', 'BLACKHOLE')")
}

// TablesNamedOrInMemory returns the MEMORY tables, and those that have one of these names, which are in lower case.
func (c *Client) TablesNamedOrInMemory(ctx context.Context, names []string) ([]Table, error) {
	args := []any{""}
	for _, name := range names {
		args = append(args, name)
	}
	return c.tablesWhere(ctx, "ENGINE = 'MEMORY' OR CAST(LOWER(CONCAT(TABLE_SCHEMA, '.', TABLE_NAME)) AS BINARY) IN (?"+strings.Repeat(", ?", len(names))+")", args...)
}

func (c *Client) tablesWhere(ctx context.Context, condition string, args ...any) ([]Table, error) {
	tables, err := query(ctx, c, func(t *Table) []any { return []any{&t.Name, &t.InMemory} },
		`SELECT CAST(CONCAT(TABLE_SCHEMA, '.', TABLE_NAME) AS BINARY), ENGINE <=> 'MEMORY' FROM information_schema.TABLES
		WHERE TABLE_TYPE = 'BASE TABLE' AND TABLE_SCHEMA NOT IN ('mysql', 'performance_schema') AND (`+condition+`) ORDER BY 1`, args...)
	return tables, errors.Wrap(err, "listing the tables")
}
