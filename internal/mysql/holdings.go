package mysql

import (
	"context"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/privilege"
)

// scope is what a grant is on, as the grant tables have it. An empty part means all.
type scope struct{ database, table string }

func (s scope) level() privilege.Level { return privilege.LevelOf(s.database, s.table) }

func (s scope) String() string {
	part := func(name string) string {
		if name == "" {
			return "*"
		}
		return identifier(name)
	}
	return part(s.database) + "." + part(s.table)
}

// holding is all that one account may do.
type holding struct {
	// privileges says of each one that is held whether it can be passed on.
	privileges map[scope]map[string]bool
	// others has what no declaration can ask for, each as it would follow REVOKE.
	others []string
	// shutOut is set while the account must not read the binlog.
	shutOut bool
}

// holdings has each account's, by the name that information_schema gives it.
type holdings map[string]holding

func (h holdings) of(user, host string) holding { return h["'"+user+"'@'"+host+"'"] }

// noPrivilege is how information_schema shows a scope on which nothing is held but, perhaps, the grant option.
const noPrivilege = "USAGE"

type grantRow struct {
	kind, grantee string
	scope
	// name is the privilege, and object the column, routine or host that goes with it.
	name, object string
	grantable    bool
}

// holdings reads every account's at once, because information_schema goes through all of them for each query.
func (c *Client) holdings(ctx context.Context) (holdings, error) {
	const grantee = `CONCAT('''', user, '''@''', host, '''')`
	all := holdings{}
	for _, source := range []string{
		`'', grantee, '', '', privilege_type, '', is_grantable = 'YES' FROM information_schema.user_privileges`,
		`'', grantee, table_schema, '', privilege_type, '', is_grantable = 'YES' FROM information_schema.schema_privileges`,
		`'', grantee, table_schema, table_name, privilege_type, '', is_grantable = 'YES' FROM information_schema.table_privileges`,
		`'COLUMN', grantee, table_schema, table_name, privilege_type, column_name, 0 FROM information_schema.column_privileges`,
		`routine_type, ` + grantee + `, db, routine_name, proc_priv, '', 0 FROM mysql.procs_priv WHERE proc_priv != ''`,
		`'PROXY', ` + grantee + `, '', '', proxied_user, proxied_host, 0 FROM mysql.proxies_priv`,
		// The roles come last: an account is marked before it is shut out, so a privilege is never missing without the mark.
		`'ROLE', CONCAT('''', to_user, '''@''', to_host, ''''), '', '', from_user, from_host, 0 FROM mysql.role_edges`,
	} {
		rows, err := query(ctx, c, func(r *grantRow) []any {
			return []any{&r.kind, &r.grantee, &r.database, &r.table, &r.name, &r.object, &r.grantable}
		}, "SELECT "+source)
		if err != nil {
			return nil, errors.Wrap(err, "listing the grants")
		}
		for _, row := range rows {
			all[row.grantee] = all[row.grantee].with(row)
		}
	}
	return all, nil
}

func (h holding) with(row grantRow) holding {
	switch row.kind {
	case "":
		if h.privileges == nil {
			h.privileges = map[scope]map[string]bool{}
		}
		if h.privileges[row.scope] == nil {
			h.privileges[row.scope] = map[string]bool{}
		}
		h.privileges[row.scope][row.name] = row.grantable || h.privileges[row.scope][row.name] // a dynamic one can stand twice
	case "COLUMN":
		h.others = append(h.others, row.name+" ("+identifier(row.object)+") ON "+row.String())
	case "PROXY":
		h.others = append(h.others, "PROXY ON "+login{user: row.name, host: row.object}.account())
	case "ROLE":
		if role := mark(row.name); role.isKnown() {
			h.shutOut = h.shutOut || role == shutOut
			break
		}
		h.others = append(h.others, login{user: row.name, host: row.object}.account())
	default: // a kind of routine
		h.others = append(h.others, strings.Replace(row.name, "Grant", "GRANT OPTION", 1)+" ON "+row.kind+" "+row.String())
	}
	return h
}
