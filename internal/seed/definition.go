package seed

import (
	"regexp"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/upstream"
)

// leastSortedBytes is the size from which it pays to add a table's indexes after its rows.
const leastSortedBytes = 8 << 20

// parts is a table's definition, split into what comes before its rows and what comes after.
type parts struct {
	create            string
	keys, foreignKeys []string
}

var (
	foreignKey = regexp.MustCompile("^CONSTRAINT `(?:[^`]|``)*` FOREIGN KEY ")
	tablespace = regexp.MustCompile("\n\\) /\\*!50100 TABLESPACE (`(?:[^`]|``)*`) \\*/")
)

// split relies on SHOW CREATE TABLE, which puts each column and each key on a line of its own. Only plain indexes are put
// off. MySQL lists those last and in their order, so the finished table has the same definition.
func (t *table) split() parts {
	head, rest, _ := strings.Cut(t.create, " (\n")
	body, tail, found := strings.Cut(rest, "\n)")
	lines := strings.Split(body, ",\n")
	// A line break within a name or an expression would mislead it.
	if !found || strings.Count(body, "\n") != len(lines)-1 || slices.ContainsFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "  ") }) {
		return parts{create: t.create}
	}
	// An AUTO_INCREMENT column must have its index from the start.
	sorts := t.bytes >= leastSortedBytes && !slices.ContainsFunc(t.columns, func(c column) bool { return c.autoIncrements && c != t.splitter })
	var p parts
	var kept []string
	for _, line := range lines {
		switch item := line[2:]; {
		case sorts && strings.HasPrefix(item, "KEY `"):
			p.keys = append(p.keys, item)
		case foreignKey.MatchString(item):
			p.foreignKeys = append(p.foreignKeys, item)
		default:
			kept = append(kept, line)
		}
	}
	p.create = head + " (\n" + strings.Join(kept, ",\n") + "\n)" + tail
	return p
}

// generalTablespace returns the quoted name of the tablespace that must exist before the table does, if there is one.
func (t *table) generalTablespace() string {
	if match := tablespace.FindStringSubmatch(t.create); match != nil && !strings.HasPrefix(match[1], "`innodb_") {
		return match[1]
	}
	return ""
}

func use(database string) string { return "USE " + upstream.Identifier(database) }
