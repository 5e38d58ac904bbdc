package binlog_test

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/test/tools"
)

var (
	update = flag.Bool("update", false, "write the seeds in testdata anew")

	complaint   = regexp.MustCompile(`(?m)^(ERROR|WARNING|# Warning)`)
	printedGTID = regexp.MustCompile(`GTID_NEXT= '([0-9a-f]{8}-[^']+)'`)
)

const schema = `
	CREATE DATABASE d;
	CREATE TABLE d.t (id INT AUTO_INCREMENT PRIMARY KEY, n INT, doc JSON, big LONGBLOB);
	CREATE TABLE d.myisam (n INT) ENGINE=MyISAM;
	CREATE TABLE d.memory (n INT) ENGINE=MEMORY;
	INSERT INTO d.t (id, n, doc) VALUES (1, 0, JSON_OBJECT('a', 'x', 'b', REPEAT('y', 40))), (2, 0, NULL), (3, 0, NULL);`

const (
	insertRow    = "INSERT INTO d.t (n) VALUES (1);"
	partialJSON  = "SET binlog_row_value_options = PARTIAL_JSON; UPDATE d.t SET doc = JSON_SET(doc, '$.a', CAST(n % 9 AS CHAR)), n = n + 1 WHERE id = 1;"
	savepoints   = "BEGIN;" + insertRow + "SAVEPOINT a; DELETE FROM d.t WHERE id = LAST_INSERT_ID(); ROLLBACK TO a;" + insertRow + "COMMIT;"
	compress     = "SET binlog_transaction_compression = ON;"
	withRowQuery = "SET binlog_rows_query_log_events = ON;" + insertRow
)

func barrier(id string) string {
	return "SET gtid_next = '" + id + "'; BEGIN; COMMIT; SET gtid_next = AUTOMATIC;"
}

func (s *server) hasTags() bool { return !strings.HasPrefix(s.version, "8.0.") }

func TestRealServers(t *testing.T) {
	for _, version := range tools.MysqlVersions() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := newServer(t, version)
			s.exec(t, schema)
			if *update {
				s.writeSeed(t)
			}
			t.Run("what changed no data is harmless", s.testHarmless)
			t.Run("shapes", s.testShapes)
			t.Run("an XID never covers a MyISAM change", s.testMixedEngines)
			t.Run("a closed file is refused", s.testClosedFile)
			t.Run("waiting commits are undone", s.testRewind)
			t.Run("mysqld drops a half-written transaction", s.testHalfWritten)
			t.Run("committed rows keep their GTIDs through a truncation", s.testCommittedTail)
		})
	}
}

type shape struct{ name, statements, wantError string }

func (s *server) shapes() []shape {
	shapes := []shape{
		{"insert, update and delete", "BEGIN;" + insertRow + "UPDATE d.t SET n = n + 1; DELETE FROM d.t WHERE id > 3; COMMIT;", ""},
		{"partial JSON", partialJSON, ""},
		{"rows query", withRowQuery, ""},
		{"savepoints", savepoints, ""},
		{"empty", barrier(uuidB + ":9223372036854775806"), ""},
		{"large row", "INSERT INTO d.t (big) VALUES (REPEAT('x', 1000000));" + insertRow, ""},
		{"DDL", "CREATE TABLE d.ddl (n INT);", "DDL"},
		{"DDL between rows", insertRow + "TRUNCATE d.ddl;" + insertRow, "DDL"},
		{"CREATE with SELECT", "CREATE TABLE d.copy SELECT n FROM d.t;", "DDL"},
		{"account", "CREATE USER someone;", "DDL"},
		{"FLUSH", "FLUSH PRIVILEGES;", "DDL"},
		{"statement format", "SET binlog_format = STATEMENT; UPDATE d.t SET n = n + 1;", "not logged as rows"},
		{"XA", "XA START 'x';" + insertRow + "XA END 'x'; XA PREPARE 'x';", "XA"},
		{"XA COMMIT alone", "XA COMMIT 'x';", "XA"},
		{"XA in one phase", "XA START 'y';" + insertRow + "XA END 'y'; XA COMMIT 'y' ONE PHASE;", "XA"},
		{"MyISAM", "INSERT INTO d.myisam VALUES (1);", "cannot roll back"},
		{"MyISAM with InnoDB", "BEGIN; INSERT INTO d.myisam VALUES (1);" + insertRow + "COMMIT;", "cannot roll back"},
		{"MEMORY", "INSERT INTO d.memory VALUES (1);", "cannot roll back"},
		{"compressed", compress + "INSERT INTO d.t (big) VALUES (REPEAT('x', 1000000));" + savepoints + withRowQuery, ""},
		{"compressed, and still large", compress + "INSERT INTO d.t (big) WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 600) " +
			"SELECT RANDOM_BYTES(1024) FROM s;" + insertRow, ""},
		{"compressed at the highest level", compress + "SET binlog_transaction_compression_level_zstd = 22;" + savepoints, ""},
		{"compressed statement", compress + "SET binlog_format = STATEMENT; UPDATE d.t SET n = n + 1;", "not logged as rows"},
		{"compressed MyISAM", compress + "INSERT INTO d.myisam VALUES (1);", "cannot roll back"},
		{"compressed XA", compress + "XA START 'z';" + insertRow + "XA END 'z'; XA COMMIT 'z' ONE PHASE;", "XA"},
	}
	if s.hasTags() {
		shapes = append(shapes, shape{"tagged", "SET gtid_next = 'AUTOMATIC:Some_tag';" + insertRow + insertRow +
			barrier(uuidB+":"+strings.Repeat("z", 32)+":9223372036854775806") + barrier(uuidB+":_1:300") + barrier(uuidB+":_1:5000000000"), ""})
	}
	return shapes
}

// testShapes reads the binlog of an idle server, which is just what a kill would leave.
func (s *server) testShapes(t *testing.T) {
	for _, shape := range s.shapes() {
		t.Run(shape.name, func(t *testing.T) {
			// The shapes before this one are the kept part of the same file.
			kept := s.executed(t)
			s.exec(t, shape.statements)
			if shape.wantError == "" {
				s.requireTail(t, kept, s.executed(t).Minus(kept))
			} else {
				_, err := binlog.FindTail(s.lastBinlog(t), kept.Contains)
				requireError(t, err, shape.wantError)
			}
			s.requireTail(t, s.executed(t), gtid.Set{})
		})
	}
	t.Run("no checksums", func(t *testing.T) {
		kept := s.executed(t)
		s.exec(t, "SET GLOBAL binlog_checksum = NONE;"+savepoints)
		s.requireTail(t, kept, s.executed(t).Minus(kept))
		s.exec(t, "SET GLOBAL binlog_checksum = CRC32")
	})
	t.Run("tail starts in an earlier file", func(t *testing.T) {
		earlier := []string{uuidA + ":2", uuidB + ":9223372036854775806"}
		if s.hasTags() {
			earlier = append(earlier, uuidB+":_1:5000000000")
		}
		for _, id := range earlier {
			_, err := binlog.FindTail(s.lastBinlog(t), s.executed(t).Minus(parse(t, id)).Contains)
			requireError(t, err, "before this file")
		}
	})
}

// testMixedEngines shows that the forced enforce_gtid_consistency rules out a transaction that changes both InnoDB and
// MyISAM tables, which the binlog would not reveal.
func (s *server) testMixedEngines(t *testing.T) {
	s.exec(t, "CREATE TABLE d.mixed (n INT); CREATE TRIGGER d.mix AFTER INSERT ON d.mixed FOR EACH ROW INSERT INTO d.myisam VALUES (1)")
	for _, statements := range []string{"INSERT INTO d.mixed VALUES (1)", "BEGIN;" + insertRow + "INSERT INTO d.myisam VALUES (1); COMMIT"} {
		_, err := s.db.ExecContext(t.Context(), statements)
		requireError(t, err, "violates GTID consistency")
	}
}

func (s *server) testClosedFile(t *testing.T) {
	kept, path := s.executed(t), s.lastBinlog(t)
	s.exec(t, insertRow+"FLUSH BINARY LOGS")
	_, err := binlog.FindTail(path, kept.Contains)
	requireError(t, err, "closed or recovered")
}

// requireTail checks what FindTail says, and that mysqlbinlog finds the same in the extract.
func (s *server) requireTail(t *testing.T, kept, want gtid.Set) binlog.Tail {
	t.Helper()
	path := s.lastBinlog(t)
	tail, err := binlog.FindTail(path, kept.Contains)
	must(t, err)
	requireSet(t, "the tail", tail.GTIDs, want)
	if want.IsEmpty() {
		return tail
	}
	var extract bytes.Buffer
	must(t, binlog.Extract(path, tail, &extract))
	var printed gtid.Set
	for _, match := range printedGTID.FindAllStringSubmatch(s.mysqlbinlog(t, write(t, extract.Bytes())), -1) {
		printed = printed.Union(parse(t, match[1]))
	}
	requireSet(t, "the extract", printed, want)
	return tail
}

func (s *server) writeSeed(t *testing.T) {
	s.exec(t, "FLUSH BINARY LOGS; CREATE TABLE d.seed (n INT);"+savepoints)
	if s.hasTags() {
		s.exec(t, "SET gtid_next = 'AUTOMATIC:seed';"+insertRow)
	}
	s.exec(t, barrier(uuidB+":1")+withRowQuery+partialJSON)
	must(t, os.WriteFile("testdata/"+s.version+".binlog", read(t, s.lastBinlog(t)), 0o644))
}
