package mysql

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/pkg/errors"
)

// Activity counts statements that have ended. Only a change in a count has a meaning.
type Activity struct {
	// Settings counts those that were a SET, and Definitions those that may have been DDL.
	Settings, Definitions uint64
	// Prepared counts prepared statements, and Nested those within stored programs. Neither kind need have a digest.
	Prepared, Nested uint64
	// Rows counts the rows that they changed.
	Rows uint64
}

// activity sums up a table of statements by event name. A prepared statement is counted without its kind.
const activity = `IFNULL(SUM(IF(EVENT_NAME = 'statement/sql/set_option', COUNT_STAR, 0)), 0),
	IFNULL(SUM(IF(COUNT_STAR > 0 AND EVENT_NAME RLIKE '/((create|alter|drop|rename)_.*|truncate|import|execute_sql|Execute|stmt)$', COUNT_STAR, 0)), 0),
	IFNULL(SUM(IF(EVENT_NAME IN ('statement/sql/execute_sql', 'statement/com/Execute'), COUNT_STAR, 0)), 0),
	IFNULL(SUM(IF(EVENT_NAME = 'statement/sp/stmt', COUNT_STAR, 0)), 0),
	IFNULL(SUM(SUM_ROWS_AFFECTED), 0)`

func (a *Activity) columns() []any {
	return []any{&a.Settings, &a.Definitions, &a.Prepared, &a.Nested, &a.Rows}
}

// BackgroundPool returns the pool for work in the background. A session whose settings were changed must not go back into it.
func (c *Client) BackgroundPool() *sql.DB { return c.upkeep }

// BinlogAdmins lists the users, other than the product's own, that may turn the binlog off: by a grant, or through a role.
func (c *Client) BinlogAdmins(ctx context.Context) ([]string, error) {
	users, err := c.names(ctx, `WITH RECURSIVE admins (name) AS (
		SELECT User FROM mysql.user WHERE Super_priv = 'Y'
		UNION SELECT USER FROM mysql.global_grants WHERE PRIV IN ('SYSTEM_VARIABLES_ADMIN', 'SESSION_VARIABLES_ADMIN')
		UNION SELECT TO_USER FROM mysql.role_edges JOIN admins ON FROM_USER = name
	) SELECT name FROM admins WHERE name NOT IN ('mysql.session', 'mysql.sys', 'mysql.infoschema')`)
	return slices.DeleteFunc(users, isSystemAccount), errors.Wrap(err, "listing the users that may turn the binlog off")
}

// ActivityOf counts for these users, including their sessions that have ended.
func (c *Client) ActivityOf(ctx context.Context, users []string) (a Activity, err error) {
	list, args := inList(users)
	err = c.upkeep.QueryRowContext(ctx, "SELECT "+activity+
		" FROM performance_schema.events_statements_summary_by_user_by_event_name WHERE USER IN "+list, args...).Scan(a.columns()...)
	return a, errors.Wrap(err, "counting statements")
}

// BinlogSwitches counts the statements that have set sql_log_bin, to either value.
type BinlogSwitches struct {
	Seen uint64
	// Undigested counts the statements of any kind for which the table of digests had no room.
	Undigested uint64
	// Blind is set if my.cnf has turned digests off.
	Blind bool
}

// BinlogSwitches reads every digest, so it is not for every second of a busy server.
func (c *Client) BinlogSwitches(ctx context.Context) (s BinlogSwitches, err error) {
	// The agent's own sessions set min_examined_row_limit in the same statement.
	err = c.upkeep.QueryRowContext(ctx, `SELECT
		IFNULL(SUM(IF(DIGEST_TEXT LIKE 'SET %' AND LOWER(DIGEST_TEXT) LIKE '%sql_log_bin%' AND DIGEST_TEXT NOT LIKE '%min_examined_row_limit%',
			COUNT_STAR - SUM_ERRORS, 0)), 0),
		IFNULL(SUM(IF(DIGEST IS NULL, COUNT_STAR, 0)), 0),
		IFNULL(MAX(DIGEST_TEXT), '') = '' OR EXISTS (SELECT * FROM performance_schema.setup_consumers WHERE NAME = 'statements_digest' AND ENABLED = 'NO')
		FROM performance_schema.events_statements_summary_by_digest`).Scan(&s.Seen, &s.Undigested, &s.Blind)
	return s, errors.Wrap(err, "reading the digests of statements")
}

// IndirectSettings counts everyone's SET statements that were prepared, or within a stored program. One that is running
// counts too, for that moment.
func (c *Client) IndirectSettings(ctx context.Context) (int64, error) {
	var name string
	var all, direct int64
	err := c.upkeep.QueryRowContext(ctx, "SHOW GLOBAL STATUS LIKE 'Com_set_option'").Scan(&name, &all)
	if err == nil {
		err = c.upkeep.QueryRowContext(ctx, `SELECT COUNT_STAR FROM performance_schema.events_statements_summary_global_by_event_name
			WHERE EVENT_NAME = 'statement/sql/set_option'`).Scan(&direct)
	}
	return all - direct, errors.Wrap(err, "counting SET statements")
}

// ProgramsSwitchBinlog reports whether a user's procedure or event mentions sql_log_bin.
func (c *Client) ProgramsSwitchBinlog(ctx context.Context) (found bool, err error) {
	err = c.upkeep.QueryRowContext(ctx, `SELECT
		EXISTS (SELECT * FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA <> 'sys' AND LOWER(ROUTINE_DEFINITION) LIKE '%sql_log_bin%') OR
		EXISTS (SELECT * FROM information_schema.EVENTS WHERE LOWER(EVENT_DEFINITION) LIKE '%sql_log_bin%')`).Scan(&found)
	return found, errors.Wrap(err, "searching the stored programs")
}

// UnloggedThreads lists the sessions of these users that have the binlog off, by their ids in the performance schema.
func (c *Client) UnloggedThreads(ctx context.Context, users []string) ([]uint64, error) {
	list, args := inList(users)
	threads, err := query(ctx, c, func(id *uint64) []any { return []any{id} },
		`SELECT t.THREAD_ID FROM performance_schema.threads t STRAIGHT_JOIN performance_schema.variables_by_thread v ON v.THREAD_ID = t.THREAD_ID
		WHERE t.PROCESSLIST_USER IN `+list+" AND VARIABLE_NAME = 'sql_log_bin' AND VARIABLE_VALUE = 'OFF'", args...)
	return threads, errors.Wrap(err, "listing the sessions that have the binlog off")
}

// ThreadActivity is the Activity of one session.
type ThreadActivity struct {
	Activity
	Thread uint64
	// Running is set during a statement.
	Running bool
	// Transaction tells the open transaction from the session's others. It is zero if there is none.
	Transaction uint64
}

// ActivityOfThreads leaves out those that have ended.
func (c *Client) ActivityOfThreads(ctx context.Context, threads []uint64) ([]ThreadActivity, error) {
	list, args := inList(threads)
	all, err := query(ctx, c, func(a *ThreadActivity) []any { return append(a.columns(), &a.Thread, &a.Running, &a.Transaction) },
		"SELECT "+activity+`, t.THREAD_ID, MAX(NOT PROCESSLIST_COMMAND <=> 'Sleep'),
			(SELECT IFNULL(MAX(EVENT_ID), 0) FROM performance_schema.events_transactions_current x WHERE x.THREAD_ID = t.THREAD_ID AND STATE = 'ACTIVE')
		FROM performance_schema.threads t STRAIGHT_JOIN performance_schema.events_statements_summary_by_thread_by_event_name s ON s.THREAD_ID = t.THREAD_ID
		WHERE t.THREAD_ID IN `+list+" GROUP BY t.THREAD_ID", args...)
	return all, errors.Wrap(err, "counting the statements of sessions")
}

// inList returns the placeholders and arguments for an IN, which SQL does not allow to be empty.
func inList[T string | uint64](values []T) (list string, args []any) {
	for _, value := range values {
		args = append(args, value)
	}
	if len(args) == 0 {
		return "(NULL)", nil
	}
	return "(?" + strings.Repeat(", ?", len(args)-1) + ")", args
}
