package lexer

import (
	"reflect"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/protocol"
)

func lex(dialect Dialect, parts ...string) Effects {
	var l Lexer
	l.Reset(dialect)
	for _, part := range parts {
		l.Read([]byte(part))
	}
	return l.End()
}

var pins = map[string]protocol.Pin{
	"SELECT * FROM t WHERE a = 'x@y.test' AND b = \"@c := 1\"":         "",
	"SELECT 'it''s', 'GET_LOCK(', `a``b` FROM t":                       "",
	`SELECT 'a\'', 1 -- GET_LOCK('a', 0)`:                              "",
	"SELECT 1 /* @a := 1 */ # @b := 2":                                 "",
	"SELECT /*+ QB_NAME(a) NO_ICP(t@a) */ 1":                           "",
	"SELECT connection_id, get_lock, handler, xa FROM t":               "",
	"SELECT @@version, @@session.sql_mode, @@GLOBAL.`port`":            "",
	"SET @@autocommit := 1, SESSION sql_mode = ''":                     "",
	"GRANT ALL ON a.* TO 'u'@'%', v@localhost":                         "",
	"CREATE USER u@'%'; SET PASSWORD FOR u@'%' = 'p'":                  "",
	"SET DEFAULT ROLE ALL TO u@'%'; SHOW GRANTS FOR u@'%'":             "",
	"LOCK TABLES t READ; FLUSH STATUS; CREATE TABLE temporary (i INT)": "",

	"SET @a = 1":                             protocol.PinUserVariable,
	"SET time_zone = 'UTC', @`a b` = 1":      protocol.PinUserVariable,
	"SELECT@a:=1":                            protocol.PinUserVariable,
	"SELECT 1 INTO @'a'":                     protocol.PinUserVariable,
	"SELECT 1--@a:=1":                        protocol.PinUserVariable,
	"SELECT 1 -- c\n, @a := 1":               protocol.PinUserVariable,
	"CALL p(@out)":                           protocol.PinUserVariable,
	"CREATE TABLE t AS SELECT @n := 1":       protocol.PinUserVariable,
	"LOAD DATA INFILE 'f' INTO TABLE t (@a)": protocol.PinUserVariable,
	"/*!40101 SET @old = @@sql_mode */":      protocol.PinUserVariable,
	"do get_lock /**/ ('a', 0)":              protocol.PinNamedLock,
	"SELECT `GET_LOCK`('a', 0)":              protocol.PinNamedLock,
	"SELECT 4/2, /*!GET_LOCK*/('a', 0)":      protocol.PinNamedLock,
	"DO 1; create temporary table t (i INT)": protocol.PinTemporaryTable,
	"CREATE /*!32302 TEMPORARY */ TABLE t":   protocol.PinTemporaryTable,
	"LOCK INSTANCE FOR BACKUP":               protocol.PinInstanceLock,
	"FLUSH TABLES WITH READ LOCK":            protocol.PinInstanceLock,
	"FLUSH TABLES t FOR EXPORT":              protocol.PinInstanceLock,
	"\n PREPARE s FROM 'DO 1'":               protocol.PinTextPrepare,
	"HANDLER t OPEN":                         protocol.PinHandler,
	"xa start 'a'":                           protocol.PinXA,
	"SET @a = 1; SET ROLE ALL":               protocol.PinRole,
	"SET RESOURCE GROUP slow":                protocol.PinRole,
	"SELECT CONNECTION_ID()":                 protocol.PinConnectionID,
	"SELECT @@session.pseudo_thread_id":      protocol.PinConnectionID,
	"SET a=1" + strings.Repeat(", a=1", 200): protocol.PinSystemVariable,
}

func TestWhatPins(t *testing.T) {
	for sql, want := range pins {
		if got := lex(Dialect{}, sql).Pin; got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestWhereAStringEnds(t *testing.T) {
	const lock = ", GET_LOCK(1, 0)"
	for sql, dialect := range map[string]Dialect{
		`SELECT 'a\'` + lock:       {NoBackslashEscapes: true},
		`SELECT "a\"` + lock:       {AnsiQuotes: true},
		"SELECT '\x95\x5c'" + lock: {Charset: "sjis"},
		"SELECT '\xbf\x5c'" + lock: {Charset: "gbk"},
		"SELECT \xa5\x60" + lock:   {Charset: "big5"},
	} {
		if lex(dialect, sql).Pin != protocol.PinNamedLock || lex(Dialect{}, sql).Pin != "" {
			t.Errorf("%q must take a lock with %+v, and only then", sql, dialect)
		}
	}
}

func TestEffects(t *testing.T) {
	for sql, want := range map[string]Effects{
		"SHOW COUNT(*) WARNINGS":                    {Reads: Warnings},
		"DO @@error_count, ROW_COUNT ()":            {Reads: Warnings | RowCount},
		"DELETE FROM t; DO ROW_COUNT(), @@identity": {Reads: InsertID},
		"DO 1; (SELECT FOUND_ROWS())":               {Reads: FoundRows, Selects: true},
		"SELECT 1; SELECT FOUND_ROWS()":             {Selects: true},
		"DO LAST_INSERT_ID(7)":                      {SetsInsertID: true},
		"DO LAST_INSERT_ID(LAST_INSERT_ID( ) + 1)":  {Reads: InsertID, SetsInsertID: true},
		"LOAD DATA INFILE 'f' INTO TABLE t":         {SetsInsertID: true},
		"USE a; DO 1; DROP SCHEMA a;":               {settings: 0b101},
		"USE a; CALL p(); USE b":                    {settings: 1, Calls: true, Reads: InsertID, SetsInsertID: true},
		"SET NAMES latin1 COLLATE latin1_bin":       {settings: 1, Collates: true},
		"SET @@SESSION.A = IF(b = 1, 2, 3), c := 4": {settings: 1, Assigned: []string{"a", "c"}},
		"SAVEPOINT a; ROLLBACK TO a":                {Savepoint: SavepointSet},
		"SAVEPOINT a; ROLLBACK WORK":                {Savepoint: SavepointsCleared},
		"DO /*+ SET_VAR(a = 1) */ 1":                {Hinted: true},
		"/* cancel */ kill query 1073741824;":       {Kill: &Kill{ID: 1 << 30, QueryOnly: true}},
		"KILL CONNECTION 7":                         {Kill: &Kill{ID: 7}},
		"KILL 7 + 1":                                {},
		"KILL 7; DO 1":                              {},
		"DO 1; KILL 7":                              {},
		"KILL 99999999999":                          {},
	} {
		if got := lex(Dialect{}, sql); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", sql, got, want)
		}
	}
}

// Any input reads the same however it is cut. And whatever a string holds, it has no effect, and hides none after it.
func FuzzLexer(f *testing.F) {
	for sql := range pins {
		f.Add(sql, uint(len(sql)/2), byte(len(sql)))
	}
	f.Fuzz(func(t *testing.T, sql string, cut uint, options byte) {
		dialect := Dialect{NoBackslashEscapes: options&1 != 0, AnsiQuotes: options&2 != 0, Charset: []string{"utf8mb4", "sjis", "gbk", "big5"}[options>>2&3]}
		cut %= uint(len(sql) + 1)
		if whole, parts := lex(dialect, sql), lex(dialect, sql[:cut], sql[cut:]); !reflect.DeepEqual(whole, parts) {
			t.Fatalf("whole it gives %+v, and in parts %+v", whole, parts)
		}

		dialect.Charset = "utf8mb4"
		literal := strings.ReplaceAll(sql, "'", "''")
		if !dialect.NoBackslashEscapes {
			literal = strings.ReplaceAll(literal, `\`, `\\`)
		}
		if got := lex(dialect, "DO '", literal, "'"); !reflect.DeepEqual(got, Effects{}) {
			t.Fatalf("a string has the effects %+v", got)
		}
		if got := lex(dialect, "DO '", literal, "', GET_LOCK(1, 0)"); got.Pin != protocol.PinNamedLock {
			t.Fatal("a string hides a lock")
		}
	})
}
