package mysql

import (
	"context"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// Tables lists the users' tables, mostly to find those that do not use InnoDB. A clone copies the definition of such a
// table, and none of its rows.
type Tables struct {
	conn *connection
}

// NotInnoDB lists the tables that store rows of their own and whose rows a clone leaves out. It does not open any
// table.
func (t *Tables) NotInnoDB(ctx context.Context) ([]protocol.Table, error) {
	type row struct{ database, table, engine string }
	rows, err := query(ctx, t.conn.background, func(r *row) []any { return []any{&r.database, &r.table, &r.engine} },
		`SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE FROM information_schema.TABLES
		WHERE ENGINE NOT IN ('InnoDB', 'BLACKHOLE', 'FEDERATED', 'MRG_MYISAM', 'PERFORMANCE_SCHEMA') AND TABLE_SCHEMA != 'mysql' ORDER BY 1, 2`)
	var tables []protocol.Table
	for _, r := range rows {
		tables = append(tables, protocol.Table{Name: identifier(r.database) + "." + identifier(r.table), Engine: r.engine})
	}
	return tables, errors.Wrap(err, "listing the tables that are not InnoDB's")
}

// InnoDBAmong returns those of the names that belong to InnoDB tables. The names are spelled as in protocol.Table.
func (t *Tables) InnoDBAmong(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	list, args := inList(names)
	found, err := query(ctx, t.conn.background, func(name *string) []any { return []any{name} },
		"SELECT CAST(CONCAT('`', REPLACE(TABLE_SCHEMA, '`', '``'), '`.`', REPLACE(TABLE_NAME, '`', '``'), '`') AS BINARY) AS name "+
			"FROM information_schema.TABLES WHERE ENGINE = 'InnoDB' HAVING name IN "+list, args...)
	return found, errors.Wrap(err, "looking for tables that were converted to InnoDB")
}

// UnclonedTables names the first few tables whose rows a clone leaves out, because they do not use InnoDB.
func (t *Tables) UnclonedTables(ctx context.Context) ([]string, error) {
	names, err := t.conn.names(ctx, `SELECT CAST(CONCAT(TABLE_SCHEMA, '.', TABLE_NAME) AS BINARY) FROM information_schema.TABLES
		WHERE TABLE_TYPE = 'BASE TABLE' AND ENGINE NOT IN ('InnoDB', 'BLACKHOLE')
		AND TABLE_SCHEMA NOT IN ('mysql', 'performance_schema') ORDER BY 1 LIMIT 5`)
	return names, errors.Wrap(err, "listing the tables")
}

// EncryptedTablespaces names the first few tablespaces that cannot be read without a keyring.
func (t *Tables) EncryptedTablespaces(ctx context.Context) ([]string, error) {
	names, err := t.conn.names(ctx, `SELECT NAME FROM information_schema.INNODB_TABLESPACES WHERE ENCRYPTION = 'Y' ORDER BY 1 LIMIT 5`)
	return names, errors.Wrap(err, "listing the tablespaces")
}

// Table is one of the users' tables.
type Table struct {
	// Name is database.table, without quotes.
	Name     string
	InMemory bool
}

// TablesOutsideInnoDB returns every table whose rows a clone leaves out.
func (t *Tables) TablesOutsideInnoDB(ctx context.Context) ([]Table, error) {
	return t.tablesWhere(ctx, "ENGINE NOT IN ('InnoDB', 'BLACKHOLE')")
}

// TablesNamedOrInMemory returns the MEMORY tables, and the tables with one of these names. Each name is database.table
// in lower case.
func (t *Tables) TablesNamedOrInMemory(ctx context.Context, names []string) ([]Table, error) {
	list, args := inList(append([]string{""}, names...))
	return t.tablesWhere(ctx, "ENGINE = 'MEMORY' OR CAST(LOWER(CONCAT(TABLE_SCHEMA, '.', TABLE_NAME)) AS BINARY) IN "+list, args...)
}

func (t *Tables) tablesWhere(ctx context.Context, condition string, args ...any) ([]Table, error) {
	tables, err := query(ctx, t.conn.background, func(row *Table) []any { return []any{&row.Name, &row.InMemory} },
		`SELECT CAST(CONCAT(TABLE_SCHEMA, '.', TABLE_NAME) AS BINARY), ENGINE <=> 'MEMORY' FROM information_schema.TABLES
		WHERE TABLE_TYPE = 'BASE TABLE' AND TABLE_SCHEMA NOT IN ('mysql', 'performance_schema') AND (`+condition+`) ORDER BY 1`, args...)
	return tables, errors.Wrap(err, "listing the tables")
}
