package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/mysql"
)

// incompleteTables tracks the tables whose rows a restore cannot bring back in full, because they are not InnoDB
// tables or once were not.
//
// A clone copies only InnoDB's data, so a MyISAM table is empty in the backup. An archived UPDATE of one of its older
// rows then finds no row. Failing there would make the whole database unrestorable, so the applier skips the row, and
// the restore ends with a warning that names the table. A skipped row in a table that has always been InnoDB means
// that the backup and the archive disagree, and fails the restore.
type incompleteTables struct {
	skippedRows
	// emptied lists the tables that the backup has without their rows.
	emptied []string
	// tables collects, from the relay logs, the renames and the tables that are not transactional.
	tables binlog.Tables
}

func newIncompleteTables(log io.Writer) *incompleteTables {
	return &incompleteTables{skippedRows: skippedRows{log: log, firstByTable: map[string]string{}}}
}

// readBackup notes which tables of the backup are not InnoDB tables. Call it before the replay.
func (c *incompleteTables) readBackup(ctx context.Context, in *instance) error {
	tables, err := queryServer(ctx, in, in.client.Tables.TablesOutsideInnoDB)
	for _, table := range tables {
		c.emptied = append(c.emptied, strings.ToLower(table.Name))
	}
	return err
}

// readRelayLog notes what a relay log says about tables. Call it before that log is applied.
func (c *incompleteTables) readRelayLog(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.WithStack(err)
	}
	defer file.Close()
	return errors.Wrap(c.tables.Read(file), "reading the relay log")
}

// everOutsideInnoDB returns the tables in which a row may be skipped, under every name that they have had.
func (c *incompleteTables) everOutsideInnoDB() map[string]bool {
	return c.tables.WithNewNames(slices.AppendSeq(slices.Clone(c.emptied), maps.Keys(c.tables.NonTransactional))...)
}

// requireOthersExact fails if the applier has skipped a row in any other table. It sees only what mysqld has logged
// so far, so call it once more after mysqld has ended.
func (c *incompleteTables) requireOthersExact() error {
	first, sawNotes := c.found()
	if !sawNotes {
		return finalf("mysqld's log has no notes, so the replay cannot be checked. Remove what filters the error log from mysqlConf")
	}
	excused := c.everOutsideInnoDB()
	for _, table := range slices.Sorted(maps.Keys(first)) {
		if !excused[table] {
			return finalf("a transaction of the archive cannot be applied (%s: a row of %s is missing, or is there already). %s",
				cmp.Or(first[table], "its GTID is unknown"), cmp.Or(table, "a table"), restoreEarlierAdvice)
		}
	}
	return nil
}

// suspectTables returns the tables that exist after the replay and may be incomplete.
func (c *incompleteTables) suspectTables(ctx context.Context, in *instance) ([]mysql.Table, error) {
	suspects := c.everOutsideInnoDB()
	return queryServer(ctx, in, func(ctx context.Context) ([]mysql.Table, error) {
		return in.client.Tables.TablesNamedOrInMemory(ctx, slices.Collect(maps.Keys(suspects)))
	})
}

// warning names the suspects that do lack rows, and is empty if none does. Call it after mysqld has ended. That
// empties the MEMORY tables, so those are always named.
func (c *incompleteTables) warning(suspects []mysql.Table) string {
	const maxNamed = 20
	first, _ := c.found()
	lacking := c.tables.WithNewNames(slices.AppendSeq(slices.Clone(c.emptied), maps.Keys(first))...)
	var names []string
	for _, table := range suspects {
		if table.InMemory || lacking[strings.ToLower(table.Name)] {
			names = append(names, table.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	if more := len(names) - maxNamed; more > 0 {
		names = append(names[:maxNamed], fmt.Sprintf("and %d more", more))
	}
	return "the rows of these tables are incomplete, because they are or were not InnoDB's: " + strings.Join(names, ", ")
}
