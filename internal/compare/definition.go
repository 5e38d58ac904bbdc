package compare

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/pkg/errors"
)

// table is how one server defines a name.
type table struct {
	name Name
	// kind is "base table", "view" or "database". It is empty if the server lacks the name.
	kind, engine string
	columns      []column
	// keys holds the parts of the unique keys, with the primary key first.
	keys []keyPart
	// onOldSource is true if the source runs 5.7.
	onOldSource bool
}

type column struct {
	name, dataType, fullType, charset, collation string
	nullable, virtual                            bool
}

type keyPart struct {
	index, column string
	// ordered is true if the index can return rows in the order of this column's whole value.
	ordered, descending bool
}

const (
	baseTable = "base table"
	innoDB    = "InnoDB"
	// steadyRounds is how many readings in a row must show the same two definitions before a difference is reported, if
	// the source takes writes meanwhile. A single reading may have fallen between two DDL statements, and a table that
	// is missing cannot be locked to rule that out.
	steadyRounds = 16
)

var errRedefined = errors.New("its definition keeps changing")

// holdsRows is false for a FEDERATED table, whose rows are on a third server.
func (t table) holdsRows() bool { return t.kind == baseTable && t.engine != "FEDERATED" }

// difference says how the copy's definition differs from t in a way that affects the rows, or returns "".
func (t table) difference(ofCopy table) string {
	switch {
	case t.kind != "" && ofCopy.kind == "":
		return "it is missing"
	case t.kind == "" && ofCopy.kind != "":
		return "the leader lacks it"
	case t.kind != ofCopy.kind:
		return fmt.Sprintf("it is a %s, and on the leader a %s", ofCopy.kind, t.kind)
	case !slices.EqualFunc(t.columns, ofCopy.columns, func(a, b column) bool { return a.acrossSeries() == b.acrossSeries() }):
		return "its columns differ"
	case !slices.Equal(t.keys, ofCopy.keys):
		return "its unique keys differ"
	}
	return ""
}

// compareDefinitions returns the source's definition, and how the copy's differs.
func (c *comparison) compareDefinitions(ctx context.Context, name Name) (table, string, error) {
	var firstOfSource, firstOfCopy table
	for round := 1; ; round++ {
		before, err := c.catchUp(ctx)
		if err != nil {
			return table{}, "", err
		}
		ofSource, err := readDefinition(ctx, &c.source, name)
		if err != nil {
			return table{}, "", err
		}
		if ofSource.onOldSource, err = c.sourceIsOld(ctx); err != nil {
			return table{}, "", err
		}
		ofCopy, err := readDefinition(ctx, &c.copy, name)
		reason := ofSource.difference(ofCopy)
		if err != nil || reason == "" {
			return ofSource, "", err
		}
		if round == 1 {
			firstOfSource, firstOfCopy = ofSource, ofCopy
		}
		if ofSource.difference(firstOfSource) != "" || ofCopy.difference(firstOfCopy) != "" {
			return table{}, "", errRedefined
		}
		after, err := position(ctx, &c.source)
		if err != nil || after.Equal(before) || round == steadyRounds {
			return ofSource, reason, err
		}
	}
}

// requireEngine fails if the table no longer has the engine for which the locks were chosen.
func (c *comparison) requireEngine(ctx context.Context, t table) error {
	now, err := readDefinition(ctx, &c.source, t.name)
	if err == nil && now.engine != t.engine {
		return errRedefined
	}
	return err
}

func readDefinition(ctx context.Context, s *session, name Name) (t table, err error) {
	t.name = name
	if name.Table == "" {
		t.kind, err = value[string](ctx, s, "SELECT 'database' FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ?", name.Database)
		return t, err
	}
	const named = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?"
	err = s.each(ctx, statementTimeout, func(rows *sql.Rows) error { return rows.Scan(&t.kind, &t.engine) },
		"SELECT TABLE_TYPE, IFNULL(ENGINE, '') FROM information_schema.TABLES"+named, name.Database, name.Table)
	t.kind = strings.ToLower(t.kind)
	if err != nil || t.kind != baseTable {
		return t, err
	}
	err = s.each(ctx, statementTimeout, func(rows *sql.Rows) error {
		var c column
		err := rows.Scan(&c.name, &c.dataType, &c.fullType, &c.charset, &c.collation, &c.nullable, &c.virtual)
		t.columns = append(t.columns, c)
		return err
	}, `SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IFNULL(CHARACTER_SET_NAME, ''), IFNULL(COLLATION_NAME, ''), IS_NULLABLE = 'YES',
		IFNULL(EXTRA, '') LIKE '%VIRTUAL GENERATED%' FROM information_schema.COLUMNS`+named+" ORDER BY ORDINAL_POSITION", name.Database, name.Table)
	if err != nil {
		return t, err
	}
	if len(t.columns) == 0 {
		return t, errRedefined
	}
	err = s.each(ctx, statementTimeout, func(rows *sql.Rows) error {
		var part keyPart
		err := rows.Scan(&part.index, &part.column, &part.ordered, &part.descending)
		t.keys = append(t.keys, part)
		return err
	}, `SELECT INDEX_NAME, IFNULL(COLUMN_NAME, ''), SUB_PART IS NULL AND INDEX_TYPE = 'BTREE' /*!80000 AND IS_VISIBLE = 'YES' */, COLLATION <=> 'D'
		FROM information_schema.STATISTICS`+named+" AND NON_UNIQUE = 0 ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX", name.Database, name.Table)
	return t, err
}
