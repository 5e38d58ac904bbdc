package seed

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/upstream"
)

// execAll has no deadline, because building an index can take any time. The Job has one.
func execAll(ctx context.Context, session *sql.Conn, statements ...string) error {
	for _, statement := range statements {
		if _, err := session.ExecContext(ctx, statement); err != nil {
			return errors.WithStack(err)
		}
	}
	return nil
}

const errNoSuchTable = 1146

// readOnlyOption is in the definition of a database that takes no writes. It has to wait until the rows are in.
const readOnlyOption = " /* READ ONLY = 1 */"

func (c *copier) createTables(ctx context.Context) error {
	c.Progress("creating the tables")
	catalog := c.snapshot.catalog
	for _, database := range catalog.databases {
		if err := execAll(ctx, c.targets[0], database.create); err != nil {
			return errors.Wrapf(err, "creating the database %s", upstream.Identifier(database.name))
		}
	}
	made := map[string]bool{"": true}
	for _, t := range catalog.tables {
		if space := t.generalTablespace(); !made[space] {
			made[space] = true
			if err := execAll(ctx, c.targets[0], "CREATE TABLESPACE "+space); err != nil {
				return errors.Wrapf(err, "creating the tablespace %s", space)
			}
		}
	}
	return inParallel(ctx, c.Workers, catalog.tables, func(ctx context.Context, worker int, t *table) error {
		return errors.Wrapf(execAll(ctx, c.targets[worker], use(t.database), t.split().create), "creating the table %s", t)
	})
}

// addKeys adds the foreign keys last and one table at a time, because each needs its parent's index.
func (c *copier) addKeys(ctx context.Context) error {
	tables := slices.SortedFunc(slices.Values(c.snapshot.catalog.tables), func(a, b *table) int { return cmp.Compare(b.bytes, a.bytes) })
	add := func(ctx context.Context, worker int, t *table, items []string) error {
		if len(items) == 0 {
			return nil
		}
		err := execAll(ctx, c.targets[worker], use(t.database), "ALTER TABLE "+t.String()+" ADD "+strings.Join(items, ", ADD "))
		return errors.Wrapf(err, "adding the keys of %s", t)
	}
	var begun atomic.Int64
	err := inParallel(ctx, c.Workers, tables, func(ctx context.Context, worker int, t *table) error {
		c.Progress(fmt.Sprintf("building indexes: table %d of %d", begun.Add(1), len(tables)))
		if err := add(ctx, worker, t, t.split().keys); err != nil {
			return err
		}
		// The members get their statistics with their clones, and nothing has computed any during the load.
		return execAll(ctx, c.targets[worker], "ANALYZE LOCAL TABLE "+t.String())
	})
	for _, t := range tables {
		if err == nil {
			err = add(ctx, 0, t, t.split().foreignKeys)
		}
	}
	return err
}

// createPrograms comes before the rows, so that a definition which this release refuses is found in seconds.
func (c *copier) createPrograms(ctx context.Context) error {
	catalog := c.snapshot.catalog
	for _, p := range slices.Concat(catalog.routines, catalog.events) {
		if err := c.create(ctx, p); err != nil {
			return err
		}
	}
	// A view can be created only after those that it reads, so each round creates the ones that it can.
	for left := catalog.views; len(left) > 0; {
		var failed []program
		var failure error
		for _, view := range left {
			if err := c.create(ctx, view); err != nil {
				// A view that misses another is no cause, unless all of them do.
				if failed = append(failed, view); failure == nil || upstream.ErrorNumber(failure) == errNoSuchTable {
					failure = err
				}
			}
		}
		if len(failed) == len(left) {
			return errors.Wrap(failure, "a view does not work, so repair or drop it on the source")
		}
		left = failed
	}
	return nil
}

// createTriggers comes after the rows, which have had the triggers' effects on the source already.
func (c *copier) createTriggers(ctx context.Context) error {
	for _, trigger := range c.snapshot.catalog.triggers {
		if err := c.create(ctx, trigger); err != nil {
			return err
		}
	}
	for _, database := range c.snapshot.catalog.databases {
		if strings.HasSuffix(database.create, readOnlyOption) {
			if err := execAll(ctx, c.targets[0], "ALTER DATABASE "+upstream.Identifier(database.name)+" READ ONLY = 1"); err != nil {
				return err
			}
		}
	}
	return nil
}

// removedModes are the values of sql_mode that 5.7 has and 8.0 refuses. Those that stand for others are listed with them.
var removedModes = []string{
	"NO_AUTO_CREATE_USER", "NO_FIELD_OPTIONS", "NO_KEY_OPTIONS", "NO_TABLE_OPTIONS", "DB2", "MAXDB", "MSSQL", "MYSQL323", "MYSQL40", "ORACLE", "POSTGRESQL",
}

// create makes a program under the settings that it was made with, since it keeps those for whenever it runs.
func (c *copier) create(ctx context.Context, p program) error {
	session, database := c.targets[0], upstream.Identifier(p.database)
	modes := slices.DeleteFunc(strings.Split(p.sqlMode, ","), func(mode string) bool { return slices.Contains(removedModes, mode) })
	before, after := []string{use(p.database)}, []string{"SET NAMES utf8mb4", "SET sql_mode = " + loadingMode + ", time_zone = '+00:00'"}
	for _, d := range c.snapshot.catalog.databases {
		if d.name == p.database && p.inDatabase != "" && p.inDatabase != d.collation {
			before = append(before, "ALTER DATABASE "+database+" COLLATE "+upstream.Identifier(p.inDatabase))
			after = append(after, "ALTER DATABASE "+database+" COLLATE "+upstream.Identifier(d.collation))
		}
	}
	err := execAll(ctx, session, before...)
	if err == nil {
		_, err = session.ExecContext(ctx, "SET sql_mode = ?, time_zone = ?, collation_connection = ?, character_set_client = ?",
			strings.Join(modes, ","), cmp.Or(p.timeZone, "+00:00"), p.collation, p.characterSet)
	}
	if err == nil {
		err = execAll(ctx, session, p.create)
	}
	return errors.Wrapf(cmp.Or(err, execAll(ctx, session, after...)), "creating the %s %s", strings.ToLower(p.kind), p)
}
