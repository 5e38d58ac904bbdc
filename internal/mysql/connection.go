package mysql

import (
	"context"
	"database/sql"
	"strings"

	driver "github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"
)

// connection is what the groups of a Client share: three pools of sessions, all logged in as the agent.
type connection struct {
	// local is for statements that affect only this server, so its sessions have the binlog off.
	local *sql.DB
	// logged is for statements that must replicate. It keeps no idle session, because its users change session settings
	// such as gtid_next.
	logged *sql.DB
	// background is like local, but for background tasks. They have their own pool so that they cannot take the
	// sessions that a failover needs.
	background *sql.DB
	// config is how the pools reach the server, without their session settings.
	config *driver.Config
}

// keptSessions is the size of the local pool: one session for the agent's loop, one for the guard of the leader's
// lease, and one for a statement that waits. They count towards max_connections.
const keptSessions = 3

func connect(address, password string) (*connection, error) {
	config := driver.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd = "tcp", address, agentUser, password
	// The server is on the same host, so its certificate needs no check. TLS is still needed, because
	// require_secure_transport applies to local TCP connections too.
	config.TLSConfig = "skip-verify"
	config.InterpolateParams = true
	config.Logger = &driver.NopLogger{}
	if err := config.Apply(driver.Charset("utf8mb4", "")); err != nil {
		return nil, errors.Wrap(err, "configuring the connection")
	}
	local, err := openPool(config, "OFF")
	if err != nil {
		return nil, err
	}
	logged, err := openPool(config, "ON")
	if err != nil {
		return nil, err
	}
	background, err := openPool(config, "OFF")
	if err != nil {
		return nil, err
	}
	// A new login can block behind a commit that is waiting. The sessions that would end that wait therefore stay open.
	local.SetMaxOpenConns(keptSessions)
	local.SetMaxIdleConns(keptSessions)
	logged.SetMaxIdleConns(0)
	// Several periodic tasks are often due in the same turn. With fewer sessions, an idle agent would keep logging in.
	background.SetMaxIdleConns(3)
	return &connection{local: local, logged: logged, background: background, config: config}, nil
}

func openPool(config *driver.Config, logBin string) (*sql.DB, error) {
	config = config.Clone()
	// These override whatever the user's my.cnf sets.
	config.Params = map[string]string{
		"sql_log_bin":            logBin,
		"transaction_read_only":  "OFF",
		"group_concat_max_len":   "1048576",
		"sql_mode":               "''",
		"autocommit":             "ON",
		"completion_type":        "'NO_CHAIN'",
		"sql_select_limit":       "18446744073709551615",
		"max_execution_time":     "0",
		"wait_timeout":           "31536000",
		"lock_wait_timeout":      "1",
		"min_examined_row_limit": "1000000", // keeps these sessions out of the slow log
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, errors.Wrap(err, "configuring the connection")
	}
	return sql.OpenDB(connector), nil
}

// exec runs a statement with the binlog off. Its error quotes the statement but never the arguments, which may be
// passwords.
func (c *connection) exec(ctx context.Context, statement string, args ...any) error {
	_, err := c.local.ExecContext(ctx, statement, args...)
	return errors.Wrap(err, statement)
}

// execLogged runs statements that replicate, in order, and stops at the first that fails.
func (c *connection) execLogged(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if _, err := c.logged.ExecContext(ctx, statement); err != nil {
			return errors.Wrap(err, statement)
		}
	}
	return nil
}

// maxRows limits how many rows one query may return, since users decide how large some system tables are.
const maxRows = 200_000

// query returns all the rows of a result. columns returns where each column goes in a Row, as for Scan.
func query[Row any](ctx context.Context, pool *sql.DB, columns func(*Row) []any, statement string, args ...any) ([]Row, error) {
	rows, err := pool.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, errors.WithStack(err)
	}
	defer rows.Close()
	var all []Row
	for rows.Next() {
		var row Row
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, errors.WithStack(err)
		}
		all = append(all, row)
		if len(all) > maxRows {
			return nil, errors.Errorf("the server has more than %d of them", maxRows)
		}
	}
	return all, errors.WithStack(rows.Err())
}

// names returns a result that has a single column of text. It uses the background pool.
func (c *connection) names(ctx context.Context, statement string) ([]string, error) {
	return query(ctx, c.background, func(name *string) []any { return []any{name} }, statement)
}

// identifier quotes a name for use in a statement.
func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// inList returns the placeholders and the arguments for an IN. SQL allows no empty list, so for no values it returns a
// list that matches nothing.
func inList[T string | uint64](values []T) (list string, args []any) {
	for _, value := range values {
		args = append(args, value)
	}
	if len(args) == 0 {
		return "(NULL)", nil
	}
	return "(?" + strings.Repeat(", ?", len(args)-1) + ")", args
}
