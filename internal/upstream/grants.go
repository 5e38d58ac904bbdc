package upstream

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"
)

// Grant is one line of SHOW GRANTS that gives or takes privileges on the server, a database or a table.
type Grant struct {
	// Revokes is true for a partial revoke.
	Revokes bool
	// Privileges are as MySQL spells them, each with its columns if it has any.
	Privileges []string
	// Database is empty for the whole server, and may be a pattern. Table is empty for a whole database.
	Database, Table string
	GrantOption     bool
}

const quotedName = "(\\*|`(?:[^`]|``)*`)"

var (
	grantLine     = regexp.MustCompile(`(?s)^(GRANT|REVOKE) (.+?) ON ` + quotedName + `\.` + quotedName + ` (?:TO|FROM) .*?( WITH GRANT OPTION)?$`)
	privilegeName = regexp.MustCompile(`[A-Z_][A-Z_ ]*(?:\([^)]*\))?`)
)

// ParseGrant returns false for a grant of a role, of PROXY, or on a routine.
func ParseGrant(line string) (Grant, bool) {
	match := grantLine.FindStringSubmatch(line)
	if match == nil {
		return Grant{}, false
	}
	return Grant{
		Revokes: match[1] == "REVOKE", Privileges: privilegeName.FindAllString(match[2], -1),
		Database: level(match[3]), Table: level(match[4]), GrantOption: match[5] != "",
	}, true
}

// level returns the name in a grant, which is empty for all.
func level(name string) string {
	if name == "*" {
		return ""
	}
	return unquote(name)
}

// Covers reports whether the grant is on all of a database. An empty name stands for the whole server.
func (g Grant) Covers(database string) bool {
	if g.Table != "" || g.Database == "" || database == "" {
		return g.Database == ""
	}
	pattern := strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*").Replace(regexp.QuoteMeta(g.Database))
	return regexp.MustCompile("(?s)^" + pattern + "$").MatchString(database)
}

// grants are the privileges of one session.
type grants []Grant

// ownGrants includes what the session has through its roles.
func ownGrants(ctx context.Context, session Querier) (grants, error) {
	rows, err := Table(ctx, session, "SHOW GRANTS")
	var all grants
	for _, row := range rows {
		for _, line := range row {
			if grant, ok := ParseGrant(line); ok {
				all = append(all, grant)
			}
		}
	}
	return all, errors.Wrap(err, "reading the account's privileges")
}

// lacks returns those of the privileges that the session does not have on all of a database, or on the whole server.
func (gs grants) lacks(database string, privileges ...string) []string {
	return slices.DeleteFunc(slices.Clone(privileges), func(privilege string) bool {
		says := func(revokes bool) bool {
			return slices.ContainsFunc(gs, func(g Grant) bool {
				return g.Revokes == revokes && g.Covers(database) && (slices.Contains(g.Privileges, privilege) || slices.Contains(g.Privileges, "ALL PRIVILEGES"))
			})
		}
		return says(false) && !says(true)
	})
}
