package mysql

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/mycnf"
	"risso.dev/mysql-operator/internal/sleep"
)

// Config reads and changes the settings of the running server. No change outlasts a restart.
type Config struct {
	conn *connection
}

// Variables returns the server's global variables.
func (c *Config) Variables(ctx context.Context) (mycnf.Variables, error) {
	rows, err := c.conn.background.QueryContext(ctx, "SELECT VARIABLE_NAME, IFNULL(VARIABLE_VALUE, '') FROM performance_schema.global_variables")
	if err != nil {
		return nil, errors.Wrap(err, "reading the variables")
	}
	defer rows.Close()
	variables := mycnf.Variables{}
	for rows.Next() {
		var name, value string
		if err := rows.Scan(&name, &value); err != nil {
			return nil, errors.Wrap(err, "reading the variables")
		}
		variables[name] = value
	}
	return variables, errors.Wrap(rows.Err(), "reading the variables")
}

// IsDynamic reports whether a variable can be changed while the server runs. No system table says so on every series,
// so it tries to set the variable to its current value.
func (c *Config) IsDynamic(ctx context.Context, name string) (bool, error) {
	_, err := c.conn.background.ExecContext(ctx, "SET "+global(name)+" = "+global(name))
	if err != nil && !IsServerError(err) {
		return false, errors.Wrapf(err, "trying %s", name)
	}
	return errorNumber(err) != errReadOnlyVariable, nil
}

// SetGlobal changes a variable until mysqld exits. If the server rejects the value, the error may quote it.
func (c *Config) SetGlobal(ctx context.Context, assignment mycnf.Assignment) error {
	statement := "SET " + global(assignment.Name) + " = "
	if assignment.Default {
		_, err := c.conn.background.ExecContext(ctx, statement+"DEFAULT")
		return errors.Wrapf(err, "setting %s", assignment.Name)
	}
	// The value is tried as a string first, because an enumeration would take a number as the position of one of its
	// values.
	_, err := c.conn.background.ExecContext(ctx, statement+"?", assignment.Value)
	if errorNumber(err) == errWrongType {
		if whole, parseErr := strconv.ParseUint(assignment.Value, 10, 64); parseErr == nil {
			_, err = c.conn.background.ExecContext(ctx, statement+"?", whole)
		} else if number, parseErr := strconv.ParseFloat(assignment.Value, 64); parseErr == nil {
			_, err = c.conn.background.ExecContext(ctx, statement+"?", number)
		}
	}
	return errors.Wrapf(err, "setting %s", assignment.Name)
}

// AwaitPoolResize returns once InnoDB has finished resizing its buffer pool. Until then, InnoDB rejects another size.
func (c *Config) AwaitPoolResize(ctx context.Context) error {
	const idle, failed = 0, 7
	for {
		var stage int
		err := c.conn.background.QueryRowContext(ctx, `SELECT VARIABLE_VALUE FROM performance_schema.global_status
			WHERE VARIABLE_NAME = 'Innodb_buffer_pool_resize_status_code'`).Scan(&stage)
		switch {
		case err != nil || stage == idle:
			return errors.Wrap(err, "waiting for the buffer pool")
		case stage == failed:
			return errors.New("resizing the buffer pool failed")
		}
		if err := sleep.For(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// global spells a global variable for a statement. The name of a component's variable has two parts, and each is
// quoted.
func global(name string) string {
	return "@@GLOBAL." + strings.ReplaceAll(identifier(name), ".", "`.`")
}

// ReloadTLS makes new connections use the certificate files as they are now.
func (c *Config) ReloadTLS(ctx context.Context) error {
	return c.conn.exec(ctx, "ALTER INSTANCE RELOAD TLS")
}

// RelaxDurability lets commits return before they are on disk, until mysqld exits. It is for data that would be
// discarded after a crash anyway, as during a restore.
func (c *Config) RelaxDurability(ctx context.Context) error {
	return c.conn.exec(ctx, "SET GLOBAL sync_binlog = 0, GLOBAL innodb_flush_log_at_trx_commit = 0")
}
