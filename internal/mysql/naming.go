package mysql

import (
	"context"
	"strings"

	"github.com/pkg/errors"
)

// naming is how a server treats the names of databases and tables. foldsCase is true if it stores them in lower case.
// literalGrants is true if "_" and "%" in a grant's database name are not wildcards.
type naming struct{ foldsCase, literalGrants bool }

func (u *Users) naming(ctx context.Context) (n naming, err error) {
	err = u.conn.background.QueryRowContext(ctx, "SELECT @@lower_case_table_names > 0, @@partial_revokes").Scan(&n.foldsCase, &n.literalGrants)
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

// pattern spells a database's name for a grant on all of its tables, so that it matches no other database.
func (n naming) pattern(database string) string {
	if n.literalGrants {
		return database
	}
	return patternEscaper.Replace(database)
}
