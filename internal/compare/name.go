package compare

import (
	"cmp"
	"strings"
)

// Name names a table or a view. With an empty Table it names the database itself, for which only its existence is
// compared.
type Name struct{ Database, Table string }

// String spells the name as SQL does.
func (n Name) String() string {
	if n.Table == "" {
		return identifier(n.Database)
	}
	return identifier(n.Database) + "." + identifier(n.Table)
}

// Order sorts names, with each database before its tables.
func Order(a, b Name) int {
	return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Table, b.Table))
}

// ParseName reads database.table, or a database alone. A part that contains a dot or a backtick must be in backticks,
// as in SQL.
func ParseName(text string) (name Name, ok bool) {
	name.Database, text = cutIdentifier(text)
	text, hasTable := strings.CutPrefix(text, ".")
	if hasTable {
		name.Table, text = cutIdentifier(text)
	}
	return name, text == "" && name.Database != "" && hasTable == (name.Table != "")
}

func cutIdentifier(text string) (name, rest string) {
	if !strings.HasPrefix(text, "`") {
		end := strings.IndexAny(text+".", ".`")
		return text[:end], text[end:]
	}
	for rest = text; strings.HasPrefix(rest, "`"); {
		part, after, closed := strings.Cut(rest[1:], "`")
		if !closed {
			return "", text
		}
		name, rest = name+"`"+part, after
	}
	return name[1:], rest
}

func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
