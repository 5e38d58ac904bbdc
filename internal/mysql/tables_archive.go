package mysql

import (
	"cmp"
	"context"

	"github.com/pkg/errors"
)

// WithArchiveStandIns lets the caller find out where each ARCHIVE table's file belongs, which no SQL function tells.
// For each such table it creates two empty stand-ins, calls use, and drops them again.
//
// For example, the stand-ins for shop.log are scratch.log and shop.scratch. The file of the first shows how the server
// spells the table's name on disk, and that of the second how it spells the database's.
//
// Nothing is logged. The server must be read-only, and have no clients.
func (t *Tables) WithArchiveStandIns(ctx context.Context, scratch string, use func() error) (err error) {
	type table struct{ database, name string }
	tables, err := query(ctx, t.conn.background, func(row *table) []any { return []any{&row.database, &row.name} },
		"SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE ENGINE = 'ARCHIVE'")
	if err != nil || len(tables) == 0 {
		return errors.Wrap(err, "listing the ARCHIVE tables")
	}
	session, err := t.conn.local.Conn(ctx)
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
	for _, row := range tables {
		namesake, neighbor := identifier(scratch)+"."+identifier(row.name), identifier(row.database)+"."+identifier(scratch)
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
