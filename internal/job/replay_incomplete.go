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

// incompleteTables follows the tables whose rows a restore cannot make whole, because they are or were not InnoDB's.
// A change that does not fit is passed over in those, and fails the restore in any other.
type incompleteTables struct {
	skippedRows
	// emptied are the tables that the backup has without their rows.
	emptied []string
	tables  binlog.Tables
}

func newIncompleteTables(log io.Writer) *incompleteTables {
	return &incompleteTables{skippedRows: skippedRows{log: log, firstByTable: map[string]string{}}}
}

// readBackup must come before the replay.
func (c *incompleteTables) readBackup(ctx context.Context, in *instance) error {
	tables, err := queryServer(ctx, in, in.client.TablesOutsideInnoDB)
	for _, table := range tables {
		c.emptied = append(c.emptied, strings.ToLower(table.Name))
	}
	return err
}

// readRelayLog must come before that is applied.
func (c *incompleteTables) readRelayLog(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.WithStack(err)
	}
	defer file.Close()
	return errors.Wrap(c.tables.Read(file), "reading the relay log")
}

func (c *incompleteTables) everOutsideInnoDB() map[string]bool {
	return c.tables.WithNewNames(slices.AppendSeq(slices.Clone(c.emptied), maps.Keys(c.tables.NonTransactional))...)
}

// requireOthersExact judges what mysqld has logged so far, which is everything once it has ended.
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

// suspectTables returns the tables that may turn out to be incomplete, as they are after the replay.
func (c *incompleteTables) suspectTables(ctx context.Context, in *instance) ([]mysql.Table, error) {
	suspects := c.everOutsideInnoDB()
	return queryServer(ctx, in, func(ctx context.Context) ([]mysql.Table, error) {
		return in.client.TablesNamedOrInMemory(ctx, slices.Collect(maps.Keys(suspects)))
	})
}

// warning is empty if every table is whole. mysqld must have ended, which has emptied the MEMORY tables.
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
