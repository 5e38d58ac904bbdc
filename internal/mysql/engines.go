package mysql

import (
	"context"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// NotInnoDB lists the tables whose rows a clone leaves out. It opens none of them.
func (c *Client) NotInnoDB(ctx context.Context) ([]protocol.Table, error) {
	type row struct{ database, table, engine string }
	rows, err := query(ctx, c, func(r *row) []any { return []any{&r.database, &r.table, &r.engine} },
		`SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE FROM information_schema.TABLES
		WHERE ENGINE NOT IN ('InnoDB', 'BLACKHOLE', 'FEDERATED', 'MRG_MYISAM', 'PERFORMANCE_SCHEMA') AND TABLE_SCHEMA != 'mysql' ORDER BY 1, 2`)
	var tables []protocol.Table
	for _, r := range rows {
		tables = append(tables, protocol.Table{Name: identifier(r.database) + "." + identifier(r.table), Engine: r.engine})
	}
	return tables, errors.Wrap(err, "listing the tables that are not InnoDB's")
}

// InnoDBAmong returns those of these names, spelt as in protocol.Table, that InnoDB's tables have.
func (c *Client) InnoDBAmong(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	args := make([]any, len(names))
	for i, name := range names {
		args[i] = name
	}
	found, err := query(ctx, c, func(name *string) []any { return []any{name} },
		"SELECT CAST(CONCAT('`', REPLACE(TABLE_SCHEMA, '`', '``'), '`.`', REPLACE(TABLE_NAME, '`', '``'), '`') AS BINARY) AS name "+
			"FROM information_schema.TABLES WHERE ENGINE = 'InnoDB' HAVING name IN (?"+strings.Repeat(", ?", len(names)-1)+")", args...)
	return found, errors.Wrap(err, "looking for tables that were converted to InnoDB")
}

// IsClone reports whether the server's data directory began as a clone.
func (c *Client) IsClone(ctx context.Context) (bool, error) {
	var isClone bool
	err := c.upkeep.QueryRowContext(ctx, `SELECT COUNT(*) > 0 FROM performance_schema.clone_status
		WHERE STATE = 'Completed' AND DESTINATION = 'LOCAL INSTANCE'`).Scan(&isClone)
	return isClone, errors.Wrap(err, "asking whether the data is a clone")
}
