package binlog_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/binlog"
)

func TestTablesAreFollowedThroughRenames(t *testing.T) {
	for statement, want := range map[string]string{
		"RENAME TABLE d.a TO d.b, d.b TO e.c, d.x TO d.y":                      "d.a d.b e.c",
		"/* hi */ rename tables `d` . `A` to \"d\".\"o\"\"ne\"":                `d.a d.o"ne`,
		"ALTER TABLE d.a ENGINE=InnoDB, RENAME AS d.`b``é`":                    "d.a d.b`é",
		"/*!50000 ALTER TABLE d.a RENAME d.b */":                               "d.a d.b",
		"ALTER TABLE d.a RENAME COLUMN b TO c, COMMENT 'it\\'s RENAME TO d.e'": "d.a",
		"RENAME USER a TO b":                "d.a",
		"ALTER TABLE d.other RENAME TO d.b": "d.a",
	} {
		var tables binlog.Tables
		must(t, tables.Read(bytes.NewReader(file(id(1), query(statement)))))
		got := strings.Join(slices.Sorted(maps.Keys(tables.WithNewNames("d.a"))), " ")
		if got != want {
			t.Errorf("after %s the names are %q, want %q", statement, got, want)
		}
	}
}
