package mysql

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/pkg/errors"
)

// TableMark is a value that changes whenever a table's rows do, and that can be read without reading the rows.
type TableMark struct {
	Database, Table, Engine string
	// Writes counts the rows written. It is valid only if Counted is true.
	Writes  uint64
	Counted bool
	// Storage changes when DDL replaces the rows, as TRUNCATE does. It is zero if the server does not show that for the
	// table.
	Storage uint64
}

// TableMarks returns a mark for each of the users' tables.
func (t *Tables) TableMarks(ctx context.Context) ([]TableMark, error) {
	marks, err := query(ctx, t.conn.background, func(m *TableMark) []any { return []any{&m.Database, &m.Table, &m.Engine, &m.Counted} },
		`SELECT TABLE_SCHEMA, TABLE_NAME, IFNULL(ENGINE, ''),
			EXISTS (SELECT * FROM performance_schema.setup_instruments WHERE NAME = 'wait/io/table/sql/handler' AND ENABLED = 'YES') AND
			NOT EXISTS (SELECT * FROM performance_schema.global_status WHERE VARIABLE_VALUE <> '0' AND
				VARIABLE_NAME IN ('Performance_schema_table_instances_lost', 'Performance_schema_table_handles_lost', 'Performance_schema_index_stat_lost'))
		FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE' AND TABLE_SCHEMA NOT IN ('mysql', 'sys', 'performance_schema')`)
	if err != nil {
		return nil, errors.Wrap(err, "listing tables")
	}
	writes, err := t.sumByTable(ctx, func(name string) string { return name }, `SELECT OBJECT_SCHEMA, OBJECT_NAME, COUNT_WRITE
		FROM performance_schema.table_io_waits_summary_by_table WHERE OBJECT_TYPE = 'TABLE' AND COUNT_WRITE > 0`)
	if err != nil {
		return nil, errors.Wrap(err, "counting the writes to tables")
	}
	storage, err := t.sumByTable(ctx, fromFileName,
		"SELECT SUBSTRING_INDEX(NAME, '/', 1), SUBSTRING_INDEX(NAME, '/', -1), CRC32(CONCAT(NAME, ' ', TABLE_ID, ' ', SPACE)) FROM information_schema.INNODB_TABLES")
	if err != nil {
		return nil, errors.Wrap(err, "listing InnoDB's tables")
	}
	for i, mark := range marks {
		name := [2]string{mark.Database, mark.Table}
		marks[i].Writes, marks[i].Storage = writes[name], storage[name]
	}
	return marks, nil
}

// sumByTable runs a query for a database, a table and a number, and adds up each table's numbers. spell converts the
// names in the result to those that SQL uses.
func (t *Tables) sumByTable(ctx context.Context, spell func(string) string, statement string) (map[[2]string]uint64, error) {
	type row struct {
		database, table string
		number          uint64
	}
	rows, err := query(ctx, t.conn.background, func(r *row) []any { return []any{&r.database, &r.table, &r.number} }, statement)
	sums := map[[2]string]uint64{}
	for _, r := range rows {
		sums[[2]string{spell(r.database), spell(r.table)}] += r.number
	}
	return sums, err
}

var escapedRune = regexp.MustCompile(`@[0-9a-f]{4}`)

// fromFileName decodes InnoDB's file name for a database or a table, and drops any partition suffix. Accented letters
// use another encoding, which is not decoded, so the Storage of such a table stays unknown.
func fromFileName(name string) string {
	name, _, _ = strings.Cut(name, "#p#")
	return escapedRune.ReplaceAllStringFunc(name, func(code string) string {
		point, _ := strconv.ParseUint(code[1:], 16, 16) // the pattern allows nothing else
		return string(rune(point))
	})
}
