package mysql

import (
	"cmp"
	"context"

	"github.com/pkg/errors"
)

// WithArchiveStandIns calls use once for each ARCHIVE table, while two empty ones exist: one of the table's name in a
// database called scratch, and one called scratch in the table's database. Their files show how the server spells both
// names on disk, which no function tells. Nothing is logged. It is for a read-only server that has no clients.
func (c *Client) WithArchiveStandIns(ctx context.Context, scratch string, use func() error) (err error) {
	type table struct{ database, name string }
	tables, err := query(ctx, c, func(t *table) []any { return []any{&t.database, &t.name} },
		"SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE ENGINE = 'ARCHIVE'")
	if err != nil || len(tables) == 0 {
		return errors.Wrap(err, "listing the ARCHIVE tables")
	}
	session, err := c.local.Conn(ctx)
	if err != nil {
		return errors.WithStack(err)
	}
	defer session.Close()
	run := func(statements ...string) error {
		for _, statement := range statements {
			if _, err := session.ExecContext(ctx, statement); err != nil {
				return errors.Wrap(err, statement)
			}
		}
		return nil
	}
	defer func() {
		err = cmp.Or(err, run("DROP DATABASE IF EXISTS "+identifier(scratch)), run("SET GLOBAL super_read_only = ON"))
	}()
	if err := run("SET GLOBAL super_read_only = OFF", "SET sql_require_primary_key = OFF", "CREATE DATABASE "+identifier(scratch)); err != nil {
		return err
	}
	for _, t := range tables {
		namesake, neighbor := identifier(scratch)+"."+identifier(t.name), identifier(t.database)+"."+identifier(scratch)
		const definition = " (n INT) ENGINE = ARCHIVE"
		err := run("CREATE TABLE "+namesake+definition, "CREATE TABLE "+neighbor+definition)
		if err == nil {
			err = use()
		}
		if err := cmp.Or(err, run("DROP TABLE IF EXISTS "+namesake+", "+neighbor)); err != nil {
			return err
		}
	}
	return nil
}
