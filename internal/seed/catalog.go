package seed

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/upstream"
)

// name is a table, a view or a stored program.
type name struct{ database, object string }

func (n name) String() string {
	return upstream.Identifier(n.database) + "." + upstream.Identifier(n.object)
}

// catalog holds the definitions of all that is copied.
type catalog struct {
	databases []database
	tables    []*table
	// Each list is in the order in which its objects are created. That of the triggers is also the order in which they fire.
	routines, views, triggers, events []program
}

type database struct{ name, create, collation string }

type table struct {
	name
	create string
	// columns leaves out the generated ones.
	columns []column
	// rows and bytes are the source's estimates.
	rows, bytes int64
	// splitter is the first column of the primary key, if that is an integer or a string. Otherwise it is zero.
	splitter column
	// readBy holds what the source had executed when the last of the table's rows were read.
	readBy gtid.Set
}

type column struct {
	name, dataType, fullType string
	// characterSet and collation are empty unless it holds text.
	characterSet, collation string
	autoIncrements          bool
}

func (c column) isInteger() bool {
	return slices.Contains([]string{"smallint", "mediumint", "int", "bigint"}, c.dataType)
}

func (c column) isString() bool {
	return slices.Contains([]string{"char", "varchar", "binary", "varbinary"}, c.dataType)
}

// program is a view, a routine, a trigger or an event, with the settings that it was created under.
type program struct {
	name
	kind, create, definer                                  string
	sqlMode, timeZone, characterSet, collation, inDatabase string
}

func (c catalog) definers() []string {
	var definers []string
	for _, p := range slices.Concat(c.routines, c.views, c.triggers, c.events) {
		definers = append(definers, p.definer)
	}
	slices.Sort(definers)
	return slices.Compact(definers)
}

// catalogReader reads over a session that returns text in the encoding in which the source stores it.
type catalogReader struct {
	session *sql.Conn
	catalog
}

func readCatalog(ctx context.Context, session *sql.Conn, copies func(string) bool) (catalog, error) {
	r := &catalogReader{session: session}
	databases, err := r.list(ctx, "SELECT SCHEMA_NAME AS name, DEFAULT_COLLATION_NAME AS collation_name FROM information_schema.SCHEMATA ORDER BY 1")
	if err != nil {
		return catalog{}, err
	}
	for _, row := range databases {
		if !copies(row["name"]) || strings.HasPrefix(row["name"], "#mysql50#") {
			continue
		}
		if err := r.readDatabase(ctx, row["name"], row["collation_name"]); err != nil {
			return catalog{}, errors.Wrapf(err, "reading the definitions in %s", upstream.Identifier(row["name"]))
		}
	}
	return r.catalog, nil
}

func (r *catalogReader) list(ctx context.Context, statement string, args ...any) ([]upstream.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, catalogTimeout)
	defer cancel()
	return upstream.Table(ctx, r.session, statement, args...)
}

func (r *catalogReader) show(ctx context.Context, kind, object string) (upstream.Row, error) {
	rows, err := r.list(ctx, "SHOW CREATE "+kind+" "+object)
	if err != nil || len(rows) != 1 {
		return nil, errors.Errorf("the source does not show the %s %s (%v)", strings.ToLower(kind), object, err)
	}
	return rows[0], nil
}

func (r *catalogReader) readDatabase(ctx context.Context, name, collation string) error {
	shown, err := r.show(ctx, "DATABASE", upstream.Identifier(name))
	if err != nil {
		return err
	}
	r.databases = append(r.databases, database{name, shown["Create Database"], collation})
	if err := r.readTables(ctx, name); err != nil {
		return err
	}
	for _, kind := range []struct {
		into *[]program
		list string
	}{
		{&r.routines, "ROUTINE_TYPE AS kind, ROUTINE_NAME AS name, DEFINER AS definer FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = ? ORDER BY 2"},
		{&r.views, "'VIEW' AS kind, TABLE_NAME AS name, DEFINER AS definer FROM information_schema.VIEWS WHERE TABLE_SCHEMA = ? ORDER BY 2"},
		{&r.triggers, "'TRIGGER' AS kind, TRIGGER_NAME AS name, DEFINER AS definer FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = ? ORDER BY ACTION_ORDER, 2"},
		{&r.events, "'EVENT' AS kind, EVENT_NAME AS name, DEFINER AS definer FROM information_schema.EVENTS WHERE EVENT_SCHEMA = ? ORDER BY 2"},
	} {
		programs, err := r.readPrograms(ctx, name, kind.list)
		if err != nil {
			return err
		}
		*kind.into = append(*kind.into, programs...)
	}
	return nil
}

func (r *catalogReader) readPrograms(ctx context.Context, database, list string) (programs []program, err error) {
	rows, err := r.list(ctx, "SELECT "+list, database)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		p := program{name: name{database, row["name"]}, kind: row["kind"], definer: row["definer"]}
		shown, err := r.show(ctx, p.kind, p.String())
		if err != nil {
			return nil, err
		}
		p.create = shown["SQL Original Statement"] + shown["Create "+p.kind[:1]+strings.ToLower(p.kind[1:])]
		if p.create == "" {
			return nil, errors.Errorf("the source hides the body of %s from the account", p)
		}
		p.sqlMode, p.timeZone, p.inDatabase = shown["sql_mode"], shown["time_zone"], shown["Database Collation"]
		p.characterSet, p.collation = shown["character_set_client"], shown["collation_connection"]
		programs = append(programs, p)
	}
	return programs, nil
}

func (r *catalogReader) readTables(ctx context.Context, database string) error {
	tables, err := r.list(ctx, `SELECT TABLE_NAME AS name, ENGINE AS engine, TABLE_ROWS AS row_count, DATA_LENGTH AS bytes FROM information_schema.TABLES
		WHERE TABLE_SCHEMA = ? AND TABLE_TYPE = 'BASE TABLE' ORDER BY 1`, database)
	if err != nil {
		return err
	}
	byName := map[string]*table{}
	for _, row := range tables {
		t := &table{name: name{database, row["name"]}}
		if row["engine"] != "InnoDB" {
			return errors.Errorf("%s is not InnoDB's, so no snapshot covers it", t)
		}
		t.rows, _ = strconv.ParseInt(row["row_count"], 10, 64) // both are only estimates
		t.bytes, _ = strconv.ParseInt(row["bytes"], 10, 64)
		shown, err := r.show(ctx, "TABLE", t.String())
		if err != nil {
			return err
		}
		t.create, byName[t.object] = shown["Create Table"], t
		r.tables = append(r.tables, t)
	}
	columns, err := r.list(ctx, `SELECT TABLE_NAME AS owner, COLUMN_NAME AS name, DATA_TYPE AS data_type, COLUMN_TYPE AS full_type, EXTRA AS extra,
		CHARACTER_SET_NAME AS charset_name, COLLATION_NAME AS collation_name FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? ORDER BY ORDINAL_POSITION`, database)
	for _, row := range columns {
		t, extra := byName[row["owner"]], row["extra"]
		if t == nil || strings.Contains(extra, "VIRTUAL GENERATED") || strings.Contains(extra, "STORED GENERATED") {
			continue
		}
		c := column{name: row["name"], dataType: row["data_type"], fullType: row["full_type"], autoIncrements: strings.Contains(extra, "auto_increment")}
		c.characterSet, c.collation = row["charset_name"], row["collation_name"]
		t.columns = append(t.columns, c)
		key := "\n  PRIMARY KEY (" + upstream.Identifier(c.name)
		if (c.isInteger() || c.isString()) && (strings.Contains(t.create, key+")") || strings.Contains(t.create, key+",")) {
			t.splitter = c
		}
	}
	return err
}
