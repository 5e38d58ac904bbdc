package outside

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/testkit"
)

const ofUsers = " NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"

// definitions leave out what the series spell differently, such as an integer's width and the name utf8mb3.
// MySQL keeps the semicolon after an event's body only if another statement followed in the same query.
var definitions = []string{
	"SELECT SCHEMA_NAME, DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA WHERE SCHEMA_NAME" + ofUsers + " AND SCHEMA_NAME != 'app'",
	`SELECT TABLE_NAME, COLUMN_NAME, ORDINAL_POSITION, DATA_TYPE, REPLACE(COLLATION_NAME, 'utf8mb3', 'utf8'), IS_NULLABLE, COLUMN_COMMENT
		FROM information_schema.COLUMNS JOIN information_schema.TABLES USING (TABLE_SCHEMA, TABLE_NAME) WHERE TABLE_TYPE = 'BASE TABLE' AND TABLE_SCHEMA` + ofUsers,
	"SELECT TABLE_NAME, INDEX_NAME, SEQ_IN_INDEX, COLUMN_NAME, NON_UNIQUE, INDEX_TYPE FROM information_schema.STATISTICS WHERE TABLE_SCHEMA" + ofUsers,
	"SELECT TABLE_NAME, CONSTRAINT_NAME, REFERENCED_TABLE_NAME, DELETE_RULE FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA" + ofUsers,
	"SELECT TABLE_NAME, PARTITION_NAME FROM information_schema.PARTITIONS WHERE PARTITION_NAME IS NOT NULL",
	"SELECT TABLE_NAME, DEFINER, SECURITY_TYPE FROM information_schema.VIEWS WHERE TABLE_SCHEMA" + ofUsers,
	`SELECT ROUTINE_NAME, DEFINER, REPLACE(SQL_MODE, 'ALLOW_', ''), COLLATION_CONNECTION, DATABASE_COLLATION, ROUTINE_DEFINITION
		FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA` + ofUsers,
	"SELECT TRIGGER_NAME, DEFINER, ACTION_ORDER, ACTION_STATEMENT FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA" + ofUsers,
	"SELECT EVENT_NAME, DEFINER, TIME_ZONE, STARTS, TRIM(TRAILING ';' FROM EVENT_DEFINITION) FROM information_schema.EVENTS",
}

// Contents returns a sorted line for each row and each definition outside MySQL's own schemas. It shares no code with the
// product, and reads in the binary protocol, where no value is printed or converted on its way.
func Contents(t *testing.T, pool *sql.DB) (lines []string) {
	t.Helper()
	session := testkit.Must(pool.Conn(t.Context()))(t)
	defer session.Close()
	testkit.Must(session.ExecContext(t.Context(), "SET time_zone = '+00:00', sql_mode = '', group_concat_max_len = 1000000"))(t)
	add := func(subject, query string) {
		for _, row := range read(t, session, query) {
			lines = append(lines, fmt.Sprintf("%s: %q", subject, shorten(row)))
		}
	}
	for _, query := range definitions {
		add("definition", query)
	}
	// JSON is compared by its types too, since a decimal and a double print alike. A double is read as one, since 5.7 prints 1.0 as 1.
	tables := read(t, session, `SELECT CONCAT(sys.quote_identifier(TABLE_SCHEMA), '.', sys.quote_identifier(TABLE_NAME)),
		GROUP_CONCAT(IF(DATA_TYPE = 'json', REPLACE('JSON_TYPE(@), JSON_TYPE(@->"$.price"), JSON_TYPE(@->"$.at"), JSON_TYPE(@->"$.on"), JSON_TYPE(@->"$.for"),
			JSON_TYPE(@->"$.blob") = "BLOB", JSON_TYPE(@->"$[1]"), REPLACE(@, "[1.0,", "[1,")', '@', sys.quote_identifier(COLUMN_NAME)), sys.quote_identifier(COLUMN_NAME)) ORDER BY ORDINAL_POSITION)
		FROM information_schema.COLUMNS JOIN information_schema.TABLES USING (TABLE_SCHEMA, TABLE_NAME)
		WHERE TABLE_TYPE = 'BASE TABLE' AND TABLE_SCHEMA`+ofUsers+" GROUP BY TABLE_SCHEMA, TABLE_NAME")
	testkit.Must(session.ExecContext(t.Context(), "SET character_set_results = binary"))(t)
	for _, table := range tables {
		add(table[0], "SELECT "+table[1]+" FROM "+table[0])
	}
	testkit.Must(session.ExecContext(t.Context(), "SET character_set_results = utf8mb4"))(t)
	slices.Sort(lines)
	return lines
}

func read(t *testing.T, session *sql.Conn, query string) (all [][]string) {
	t.Helper()
	statement := testkit.Must(session.PrepareContext(t.Context(), query))(t)
	defer statement.Close()
	rows := testkit.Must(statement.QueryContext(t.Context()))(t)
	defer rows.Close()
	values := make([]sql.NullString, len(testkit.Must(rows.Columns())(t)))
	var targets []any
	for i := range values {
		targets = append(targets, &values[i])
	}
	for rows.Next() {
		testkit.Check(t, rows.Scan(targets...))
		row := make([]string, len(values))
		for i, value := range values {
			if row[i] = value.String; !value.Valid {
				row[i] = "<null>"
			}
		}
		all = append(all, row)
	}
	testkit.Check(t, rows.Err())
	return all
}

func shorten(row []string) []string {
	for i, value := range row {
		if len(value) > 200 {
			row[i] = fmt.Sprintf("%d bytes, %x", len(value), sha256.Sum256([]byte(value)))
		}
	}
	return row
}

// Compare returns an error that shows the first lines which only one side has.
func Compare(want, got []string) error {
	if slices.Equal(want, got) {
		return nil
	}
	only := func(these, others []string) string {
		these = slices.DeleteFunc(slices.Clone(these), func(line string) bool {
			_, found := slices.BinarySearch(others, line)
			return found
		})
		return strings.Join(these[:min(len(these), 12)], "\n")
	}
	return errors.Errorf("%d lines were wanted, and there are %d. Missing:\n%s\nUnwanted:\n%s", len(want), len(got), only(want, got), only(got, want))
}
