package archive

import (
	"slices"
	"strings"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

func TestRealServers(t *testing.T) {
	for _, version := range tools.MysqlVersions() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := newServer(t, version)
			tests := map[string]func(*fixture, *testing.T){"every shape of transaction": (*fixture).testShapes}
			// What does not depend on the format is tried on one release.
			if version == tools.MysqlVersions()[1] {
				for name, test := range scenarios {
					tests[name] = test
				}
			}
			for name, test := range tests {
				t.Run(name, func(t *testing.T) { test(s.newFixture(t), t) })
			}
		})
	}
}

func (s *server) shapes() []string {
	const compressed = "SET binlog_transaction_compression = ON;"
	shapes := []string{
		insert,
		"CREATE TABLE d.myisam (n INT) ENGINE=MyISAM",
		"INSERT INTO d.myisam VALUES (1)",
		"CREATE TABLE d.copy SELECT id FROM d.t",
		"INSERT INTO d.t (big) VALUES (REPEAT('x', 1000)); FLUSH BINARY LOGS; FLUSH BINARY LOGS",
		"INSERT INTO d.t (big) VALUES (REPEAT('x', 100000))",
		"BEGIN; INSERT INTO d.t (big) VALUES (REPEAT('x', 17000000));" + insert + "COMMIT",
		compressed + "INSERT INTO d.t (big) VALUES (REPEAT('y', 9000))",
		"SET gtid_next = '" + uuidB + ":7'; BEGIN; COMMIT",
		"XA START 'x';" + insert + "XA END 'x'; XA PREPARE 'x'",
		"XA COMMIT 'x'",
		"SET GLOBAL binlog_checksum = NONE;" + insert + "SET GLOBAL binlog_checksum = CRC32",
		"SET binlog_rows_query_log_events = ON; BEGIN;" + insert + "SAVEPOINT a;" + insert + "COMMIT",
	}
	if !strings.HasPrefix(s.version, "8.0.") {
		const tagged = "SET gtid_next = 'AUTOMATIC:Some_tag';"
		shapes = append(shapes, tagged+insert, tagged+compressed+"INSERT INTO d.t (big) VALUES (REPEAT('z', 9000)); FLUSH BINARY LOGS")
	}
	return append(shapes, insert)
}

func (s *server) now(t *testing.T) time.Time {
	now, err := time.Parse(time.DateTime, s.value(t, "SELECT UTC_TIMESTAMP(6)"))
	testkit.Check(t, err)
	return now
}

// testShapes restores to the microsecond after each transaction, first from the server that committed them,
// and then from the binlog that it writes as a follower.
func (f *fixture) testShapes(t *testing.T) {
	storeBackup(t, f.store, backupOf(0, 0))
	var moments []time.Time
	var sets []gtid.Set
	for _, shape := range f.shapes() {
		f.exec(t, shape)
		moments, sets = append(moments, f.now(t)), append(sets, f.executed(t))
	}
	const rows = "SELECT CONCAT(COUNT(*), ' ', SUM(CRC32(CONCAT_WS('', id, big)))) FROM d.t"
	all, wantRows := f.executed(t), f.value(t, rows)
	p := f.progress(t)
	p.AsOf = f.now(t).Add(time.Second)
	check := func() [][]byte {
		p.Term = f.term
		requireEqual(t, "failure", f.roundWith(t, p).Failure, "")
		for i, moment := range moments {
			f.requireRestore(t, formatTime(moment), sets[i])
		}
		return f.requireRestore(t, "latest", all)
	}

	f.archiver.segmentSize = 1 << 20
	files := check()
	requireEqual(t, "has the large transaction", slices.ContainsFunc(files, func(file []byte) bool { return len(file) > 17e6 }), true)
	f.reset(t, gtid.Set{})
	f.replay(t, files, all)
	requireEqual(t, "rows", f.value(t, rows), wantRows)

	for range f.stored(t)[1:] {
		f.lose(t, 1)
	}
	f.elect(t)
	check()
}
