package mysql

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/mycnf"
)

// Variables returns the server's global variables.
func (c *Client) Variables(ctx context.Context) (mycnf.Variables, error) {
	rows, err := c.upkeep.QueryContext(ctx, "SELECT VARIABLE_NAME, IFNULL(VARIABLE_VALUE, '') FROM performance_schema.global_variables")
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

// IsDynamic finds out by giving a variable the value that it has, since no table says so on every series.
func (c *Client) IsDynamic(ctx context.Context, name string) (bool, error) {
	_, err := c.upkeep.ExecContext(ctx, "SET "+global(name)+" = "+global(name))
	if err != nil && !IsServerError(err) {
		return false, errors.Wrapf(err, "trying %s", name)
	}
	return errorNumber(err) != errReadOnlyVariable, nil
}

// SetGlobal changes a variable until mysqld ends. A refusal may quote the value.
func (c *Client) SetGlobal(ctx context.Context, assignment mycnf.Assignment) error {
	statement := "SET " + global(assignment.Name) + " = "
	if assignment.Default {
		_, err := c.upkeep.ExecContext(ctx, statement+"DEFAULT")
		return errors.Wrapf(err, "setting %s", assignment.Name)
	}
	// Text first, because an enumeration would take a number for a position.
	_, err := c.upkeep.ExecContext(ctx, statement+"?", assignment.Value)
	if errorNumber(err) == errWrongType {
		if whole, parseErr := strconv.ParseUint(assignment.Value, 10, 64); parseErr == nil {
			_, err = c.upkeep.ExecContext(ctx, statement+"?", whole)
		} else if number, parseErr := strconv.ParseFloat(assignment.Value, 64); parseErr == nil {
			_, err = c.upkeep.ExecContext(ctx, statement+"?", number)
		}
	}
	return errors.Wrapf(err, "setting %s", assignment.Name)
}

// AwaitPoolResize returns once InnoDB is not resizing its buffer pool. Until then it refuses another size.
func (c *Client) AwaitPoolResize(ctx context.Context) error {
	const idle, failed = 0, 7
	for {
		var stage int
		err := c.upkeep.QueryRowContext(ctx, `SELECT VARIABLE_VALUE FROM performance_schema.global_status
			WHERE VARIABLE_NAME = 'Innodb_buffer_pool_resize_status_code'`).Scan(&stage)
		switch {
		case err != nil || stage == idle:
			return errors.Wrap(err, "waiting for the buffer pool")
		case stage == failed:
			return errors.New("resizing the buffer pool failed")
		}
		if err := pause(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// global names a variable. That of a component has two parts.
func global(name string) string {
	return "@@GLOBAL." + strings.ReplaceAll(identifier(name), ".", "`.`")
}
