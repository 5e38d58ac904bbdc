package mysql

import (
	"context"
	"slices"

	"github.com/pkg/errors"
)

// UnloggedWrites reads the signs that a user has written with sql_log_bin off, which would make the members differ.
// MySQL keeps no record of such writes, so these are indirect counts from performance_schema. Package agent/unlogged
// draws the conclusions.
type UnloggedWrites struct {
	conn *connection
}

// Activity counts statements that have finished. Only a change in a count means anything.
type Activity struct {
	// Settings counts SET statements, and Definitions counts statements that may have been DDL.
	Settings, Definitions uint64
	// Prepared counts prepared statements, and Nested counts statements within stored programs. The server may keep no
	// digest of either kind.
	Prepared, Nested uint64
	// Rows counts the rows that the statements changed.
	Rows uint64
}

// activityColumns computes an Activity from a summary table of statements by event name. Those tables do not show what
// kind of statement a prepared one is, so each counts as possible DDL.
const activityColumns = `IFNULL(SUM(IF(EVENT_NAME = 'statement/sql/set_option', COUNT_STAR, 0)), 0),
	IFNULL(SUM(IF(COUNT_STAR > 0 AND EVENT_NAME RLIKE '/((create|alter|drop|rename)_.*|truncate|import|execute_sql|Execute|stmt)$', COUNT_STAR, 0)), 0),
	IFNULL(SUM(IF(EVENT_NAME IN ('statement/sql/execute_sql', 'statement/com/Execute'), COUNT_STAR, 0)), 0),
	IFNULL(SUM(IF(EVENT_NAME = 'statement/sp/stmt', COUNT_STAR, 0)), 0),
	IFNULL(SUM(SUM_ROWS_AFFECTED), 0)`

func (a *Activity) columns() []any {
	return []any{&a.Settings, &a.Definitions, &a.Prepared, &a.Nested, &a.Rows}
}

// BinlogAdmins lists the users that may turn the binlog off, by a grant of their own or through a role. It leaves out
// the system accounts.
func (u *UnloggedWrites) BinlogAdmins(ctx context.Context) ([]string, error) {
	users, err := u.conn.names(ctx, `WITH RECURSIVE admins (name) AS (
		SELECT User FROM mysql.user WHERE Super_priv = 'Y'
		UNION SELECT USER FROM mysql.global_grants WHERE PRIV IN ('SYSTEM_VARIABLES_ADMIN', 'SESSION_VARIABLES_ADMIN')
		UNION SELECT TO_USER FROM mysql.role_edges JOIN admins ON FROM_USER = name
	) SELECT name FROM admins WHERE name NOT IN ('mysql.session', 'mysql.sys', 'mysql.infoschema')`)
	return slices.DeleteFunc(users, isSystemAccount), errors.Wrap(err, "listing the users that may turn the binlog off")
}

// ActivityOf counts the statements of these users, including those of sessions that have ended.
func (u *UnloggedWrites) ActivityOf(ctx context.Context, users []string) (a Activity, err error) {
	list, args := inList(users)
	err = u.conn.background.QueryRowContext(ctx, "SELECT "+activityColumns+
		" FROM performance_schema.events_statements_summary_by_user_by_event_name WHERE USER IN "+list, args...).Scan(a.columns()...)
	return a, errors.Wrap(err, "counting statements")
}

// BinlogSwitches counts the statements that have set sql_log_bin, to either value.
type BinlogSwitches struct {
	// Seen is that count, as far as the table of digests shows it.
	Seen uint64
	// Undigested counts the statements of any kind for which the table of digests had no room.
	Undigested uint64
	// Blind is set if my.cnf has turned digests off.
	Blind bool
}

// BinlogSwitches counts those statements. It reads every digest, which is too costly to do each second on a busy
// server.
func (u *UnloggedWrites) BinlogSwitches(ctx context.Context) (s BinlogSwitches, err error) {
	// The agent's own sessions set sql_log_bin too. The query recognizes them because they set min_examined_row_limit
	// in the same statement.
	err = u.conn.background.QueryRowContext(ctx, `SELECT
		IFNULL(SUM(IF(DIGEST_TEXT LIKE 'SET %' AND LOWER(DIGEST_TEXT) LIKE '%sql_log_bin%' AND DIGEST_TEXT NOT LIKE '%min_examined_row_limit%',
			COUNT_STAR - SUM_ERRORS, 0)), 0),
		IFNULL(SUM(IF(DIGEST IS NULL, COUNT_STAR, 0)), 0),
		IFNULL(MAX(DIGEST_TEXT), '') = '' OR EXISTS (SELECT * FROM performance_schema.setup_consumers WHERE NAME = 'statements_digest' AND ENABLED = 'NO')
		FROM performance_schema.events_statements_summary_by_digest`).Scan(&s.Seen, &s.Undigested, &s.Blind)
	return s, errors.Wrap(err, "reading the digests of statements")
}

// IndirectSettings counts the SET statements of all users that were prepared, or ran within a stored program. A direct
// SET also counts for the moment that it is running.
func (u *UnloggedWrites) IndirectSettings(ctx context.Context) (int64, error) {
	var name string
	var all, direct int64
	err := u.conn.background.QueryRowContext(ctx, "SHOW GLOBAL STATUS LIKE 'Com_set_option'").Scan(&name, &all)
	if err == nil {
		err = u.conn.background.QueryRowContext(ctx, `SELECT COUNT_STAR FROM performance_schema.events_statements_summary_global_by_event_name
			WHERE EVENT_NAME = 'statement/sql/set_option'`).Scan(&direct)
	}
	return all - direct, errors.Wrap(err, "counting SET statements")
}

// ProgramsSwitchBinlog reports whether a user's procedure or event mentions sql_log_bin.
func (u *UnloggedWrites) ProgramsSwitchBinlog(ctx context.Context) (found bool, err error) {
	err = u.conn.background.QueryRowContext(ctx, `SELECT
		EXISTS (SELECT * FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA <> 'sys' AND LOWER(ROUTINE_DEFINITION) LIKE '%sql_log_bin%') OR
		EXISTS (SELECT * FROM information_schema.EVENTS WHERE LOWER(EVENT_DEFINITION) LIKE '%sql_log_bin%')`).Scan(&found)
	return found, errors.Wrap(err, "searching the stored programs")
}

// UnloggedThreads lists the sessions of these users that have the binlog off, by their ids in the performance schema.
func (u *UnloggedWrites) UnloggedThreads(ctx context.Context, users []string) ([]uint64, error) {
	list, args := inList(users)
	threads, err := query(ctx, u.conn.background, func(id *uint64) []any { return []any{id} },
		`SELECT t.THREAD_ID FROM performance_schema.threads t STRAIGHT_JOIN performance_schema.variables_by_thread v ON v.THREAD_ID = t.THREAD_ID
		WHERE t.PROCESSLIST_USER IN `+list+" AND VARIABLE_NAME = 'sql_log_bin' AND VARIABLE_VALUE = 'OFF'", args...)
	return threads, errors.Wrap(err, "listing the sessions that have the binlog off")
}

// ThreadActivity is the Activity of one session.
type ThreadActivity struct {
	Activity
	Thread uint64
	// Running is true while the session runs a statement.
	Running bool
	// Transaction distinguishes the open transaction from the session's earlier ones. It is zero if none is open.
	Transaction uint64
}

// ActivityOfThreads returns the activity of each of these sessions. It leaves out sessions that have ended.
func (u *UnloggedWrites) ActivityOfThreads(ctx context.Context, threads []uint64) ([]ThreadActivity, error) {
	list, args := inList(threads)
	all, err := query(ctx, u.conn.background, func(a *ThreadActivity) []any { return append(a.columns(), &a.Thread, &a.Running, &a.Transaction) },
		"SELECT "+activityColumns+`, t.THREAD_ID, MAX(NOT PROCESSLIST_COMMAND <=> 'Sleep'),
			(SELECT IFNULL(MAX(EVENT_ID), 0) FROM performance_schema.events_transactions_current x WHERE x.THREAD_ID = t.THREAD_ID AND STATE = 'ACTIVE')
		FROM performance_schema.threads t STRAIGHT_JOIN performance_schema.events_statements_summary_by_thread_by_event_name s ON s.THREAD_ID = t.THREAD_ID
		WHERE t.THREAD_ID IN `+list+" GROUP BY t.THREAD_ID", args...)
	return all, errors.Wrap(err, "counting the statements of sessions")
}
