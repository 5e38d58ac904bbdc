package mysql

import (
	"context"
	"database/sql"

	"github.com/pkg/errors"
)

// maxRows bounds what is read of tables that users fill.
const maxRows = 200_000

// query reads rows on the connections for upkeep. The function gives the place of each column in a row.
func query[Row any](ctx context.Context, c *Client, columns func(*Row) []any, statement string, args ...any) ([]Row, error) {
	return queryOn(ctx, c.upkeep, columns, statement, args...)
}

func queryOn[Row any](ctx context.Context, pool *sql.DB, columns func(*Row) []any, statement string, args ...any) ([]Row, error) {
	rows, err := pool.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, errors.WithStack(err)
	}
	defer rows.Close()
	var all []Row
	for rows.Next() {
		var row Row
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, errors.WithStack(err)
		}
		if all = append(all, row); len(all) > maxRows {
			return nil, errors.Errorf("the server has more than %d of them", maxRows)
		}
	}
	return all, errors.WithStack(rows.Err())
}

// names reads the only column of a result.
func (c *Client) names(ctx context.Context, statement string) ([]string, error) {
	return query(ctx, c, func(name *string) []any { return []any{name} }, statement)
}
