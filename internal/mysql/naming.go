package mysql

import (
	"context"
	"strings"

	"github.com/pkg/errors"
)

// naming is how a server reads the names of databases and tables.
type naming struct{ foldsCase, literalGrants bool }

func (c *Client) naming(ctx context.Context) (n naming, err error) {
	err = c.upkeep.QueryRowContext(ctx, "SELECT @@lower_case_table_names > 0, @@partial_revokes").Scan(&n.foldsCase, &n.literalGrants)
	return n, errors.Wrap(err, "reading how the server takes names")
}

// stored returns a name as the server keeps it.
func (n naming) stored(name string) string {
	if n.foldsCase {
		return strings.ToLower(name)
	}
	return name
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, `_`, `\_`, `%`, `\%`)

// pattern keeps a database's name from matching others in a grant on all of its tables.
func (n naming) pattern(database string) string {
	if n.literalGrants {
		return database
	}
	return patternEscaper.Replace(database)
}
