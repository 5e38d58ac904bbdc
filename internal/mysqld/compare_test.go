package mysqld_test

import (
	"database/sql"
	"fmt"
	"net"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"risso.dev/mysql-operator/internal/compare"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/password"
	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

// copies is a leader and its follower. The follower runs a newer series, if there is one.
type copies struct {
	leader, follower *member
	// logged and unlogged are root's sessions on the leader.
	logged, unlogged *sql.DB
	compare.Pair
}

var plainAccounts = mysql.BuiltinAccounts{Database: "d", User: "app", Password: "app", RootPassword: `r'\`, ClonePassword: password.New()}

// TestCopies compares a leader with a follower of the next series. The steps share servers, which are slow to create.
func TestCopies(t *testing.T) {
	releases := tools.MysqlVersions()
	for i := range len(releases) - 1 {
		t.Run(releases[i]+" to "+releases[i+1], func(t *testing.T) {
			t.Parallel() // much of the time goes on waiting for the watch's next look
			c := newCopies(t, releases[i], releases[i+1])
			t.Run("values", c.compareValues)
			t.Run("keys", c.compareKeys)
			t.Run("definitions", c.compareDefinitions)
			t.Run("under writes", c.compareUnderWrites)
			t.Run("obstacles", c.compareWithObstacles)
			t.Run("unlogged writes", c.watchUnlogged)
			t.Run("another leader", c.compareWithStranger)
		})
	}
}

func newCopies(t *testing.T, ofLeader, ofFollower string) *copies {
	certificate := newCertificate(t)
	c := &copies{leader: newMember(t, ofLeader, certificate), follower: newMember(t, ofFollower, certificate)}
	initialized := make(chan error, 1)
	go func() { initialized <- c.follower.Initialize(bounded(t), "[mysqld]\n") }()
	testkit.Check(t, c.leader.Initialize(bounded(t), "[mysqld]\n"))
	testkit.Check(t, <-initialized)
	const config = smallConfig + "character_set_server=utf8mb4\nmax_allowed_packet=1M\nperformance_schema_digests_size=1000\n"
	c.leader.startWith(config)
	c.follower.startWith(config + "default_time_zone=+05:00\n")
	grant := password.New()
	testkit.Check(t, c.leader.Leader.Promote(bounded(t), 0, mysql.Passwords{1: grant}))
	testkit.Check(t, c.leader.Leader.MakeWritable(bounded(t)))
	testkit.Check(t, c.leader.Users.Provision(bounded(t), plainAccounts))
	c.follower.follow(c.leader, 1, grant)
	c.follower.catchUp(c.leader)
	c.logged, c.unlogged = c.asRoot(), c.asRoot()
	run(t, c.unlogged, "SET GLOBAL offline_mode = OFF", "SET sql_log_bin = 0")
	c.Pair = compare.Pair{Source: rootPool(t, c.leader), Copy: rootPool(t, c.follower), Timeout: waitTimeout}
	for _, server := range []*sql.DB{c.Source, c.Copy} {
		run(t, server, "SET GLOBAL sync_binlog = 0, GLOBAL innodb_flush_log_at_trx_commit = 0") // nothing here crashes
	}
	return c
}

func (c *copies) asRoot() *sql.DB { return c.leader.connect("root", plainAccounts.RootPassword, "d") }

func adminAddress(m *member) string { return net.JoinHostPort(host, strconv.Itoa(m.AdminPort)) }

func rootPool(t *testing.T, m *member) *sql.DB {
	pool := testkit.Must(compare.Open(compare.At(adminAddress(m)), "root", plainAccounts.RootPassword))(t)
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

func expect(t *testing.T, pair compare.Pair, table string, want compare.Outcome, after string) {
	t.Helper()
	var got compare.Result
	pair.Compare(bounded(t), []compare.Name{{Database: "d", Table: table}}, func(result compare.Result) { got = result })
	if got.Outcome != want {
		t.Errorf("%s, %s: got %+v, want %s", table, after, got, want)
	}
}

// numbers is a table of the column n, from 1 to the count.
func numbers(count int) string {
	return fmt.Sprintf(`JSON_TABLE(CONCAT('[0', REPEAT(',0', %d), ']'), '$[*]' COLUMNS (n FOR ORDINALITY)) numbers`, count-1)
}

func (c *copies) compareValues(t *testing.T) {
	run(t, c.logged, "CREATE TABLE `v ``?'%s.é` (id INT PRIMARY KEY, `a``?` VARCHAR(9), b VARCHAR(9) CHARSET latin1, w CHAR(3) CHARSET utf16, f FLOAT, d DOUBLE, "+
		`j JSON, big LONGBLOB, big2 LONGTEXT, g GEOMETRY, e ENUM('x', 'y'), s SET('x', 'y'), bits BIT(64), at TIMESTAMP(6) NULL, day DATE NOT NULL,
		n DECIMAL(40, 20), hidden INT INVISIBLE, twice INT AS (id * 2) VIRTUAL, thrice INT AS (id * 3) STORED)`)
	const name, quoted = "v `?'%s.é", "`v ``?'%s.é`"
	const restore = "UPDATE " + quoted + " SET `a``?` = 'a,', " + `b = '', w = 'é', f = 1.0000001, d = 0.1, j = '{"a": [1, 2.5, 1e30, "é"]}',
		big = REPEAT('a', 700000), big2 = REPEAT('a', 700000), g = POINT(1, 2), e = 'x', s = 'x', bits = 18446744073709551615,
		at = '2020-01-01 00:00:00.000001', day = '0000-00-00', n = 1, hidden = NULL`
	run(t, c.logged, "INSERT INTO "+quoted+" (id, day) VALUES (1, '2020-01-01')", restore)
	for _, change := range []string{
		"`a``?` = 'A,'", "`a``?` = 'a, '", "`a``?` = 'a', b = ','", "b = NULL", "w = 'e'", "f = 1.0000002", "d = 0.10000000000000002",
		`j = '{"a": [1, 2.5, 1e30, "e"]}'`, "big = CONCAT(REPEAT('a', 699999), 'b')", "big2 = CONCAT(big2, ' ')", "g = POINT(1, 2.0000000001)",
		"g = ST_SRID(g, 3857)", "e = 'y'", "s = 'x,y'", "bits = 18446744073709551614", "at = '2020-01-01 00:00:00.000002'", "day = '2020-01-01'",
		"n = 1.00000000000000000001", "hidden = 0",
	} {
		expect(t, c.Pair, name, compare.Equal, "before "+change)
		run(t, c.unlogged, "UPDATE "+quoted+" SET "+change)
		expect(t, c.Pair, name, compare.Different, change)
		run(t, c.unlogged, restore)
	}
	run(t, c.logged, "DROP TABLE "+quoted)
}

func (c *copies) compareKeys(t *testing.T) {
	const rows = 1200 // more than the first chunk
	for _, shape := range []struct{ definition, a, b string }{
		{"(a BIGINT UNSIGNED, b INT, v INT, PRIMARY KEY (a))", "18446744073709550000 + n", "0"},
		{"(a VARCHAR(9) COLLATE utf8mb4_0900_ai_ci, b VARBINARY(9), v INT, PRIMARY KEY (a, b))", "ELT(n % 4 + 1, 'a', 'Á', 'b''', 'C')", "CHAR(255, n, 0)"},
		{"(a CHAR(9) CHARSET latin1 COLLATE latin1_german2_ci, b DECIMAL(30, 20), v INT, PRIMARY KEY (a DESC, b DESC))", "ELT(n % 2 + 1, 'ä', 'z')", "n / -7"},
		{"(a TIMESTAMP(3), b TIME, v INT, PRIMARY KEY (a, b))", "FROM_UNIXTIME(1000000 + n DIV 7 / 8)", "SEC_TO_TIME(n % 7 - 3.0)"},
		{"(a INT, b ENUM('z', 'a'), v INT, PRIMARY KEY (a, b)) PARTITION BY HASH (a) PARTITIONS 2", "n DIV 2", "n % 2 + 1"},
		{"(a TEXT, b INT NOT NULL, v INT, PRIMARY KEY (a(9)), UNIQUE (b))", "n", "n"},
		{"(a FLOAT, b INT, v INT, PRIMARY KEY (a))", "n / 7", "0"},
		{"(a INT, b INT, v INT, UNIQUE (a))", "NULL", "0"},
		{"(a INT, b INT, v INT, PRIMARY KEY (a)) ENGINE MyISAM", "n", "0"},
		{"(a INT, b INT, v INT, PRIMARY KEY (a)) ENGINE MEMORY", "n", "0"},
	} {
		run(t, c.logged, "CREATE TABLE k "+shape.definition, fmt.Sprintf("INSERT INTO k SELECT %s, %s, n FROM %s", shape.a, shape.b, numbers(rows)))
		before := c.leader.state().Executed
		var seen int64
		counting := c.Pair
		counting.Progress = func(rows int64) { seen += rows }
		expect(t, counting, "k", compare.Equal, shape.definition)
		if seen != rows {
			t.Errorf("%s: %d rows were compared, want %d", shape.definition, seen, rows)
		}
		run(t, c.unlogged, "DELETE FROM k ORDER BY a DESC, b DESC LIMIT 2")
		expect(t, c.Pair, "k", compare.Different, "without the last rows of "+shape.definition)
		if now := c.leader.state().Executed; !now.Equal(before) {
			t.Errorf("%s: the comparison wrote %s", shape.definition, now.Minus(before))
		}
		run(t, c.logged, "DROP TABLE k")
	}
	run(t, c.logged, "CREATE TABLE k (v INT)", "INSERT INTO k VALUES (1), (1), (3)")
	run(t, c.unlogged, "UPDATE k SET v = 2 WHERE v = 1")
	expect(t, c.Pair, "k", compare.Different, "with another pair of equal rows")
	run(t, c.logged, "DROP TABLE k")
}

func (c *copies) compareDefinitions(t *testing.T) {
	run(t, c.logged, "CREATE DATABASE e", "CREATE TABLE e.extra (v INT)", "CREATE TABLE e.wider (v INT)", "CREATE TABLE e.keyed (v INT)",
		"CREATE TABLE e.emptied (v INT PRIMARY KEY)", "INSERT INTO e.emptied VALUES (1)", "CREATE VIEW e.view AS SELECT 1")
	run(t, c.unlogged, "CREATE DATABASE f", "CREATE TABLE e.missing (v INT)", "DROP TABLE e.extra", "ALTER TABLE e.wider ADD w INT",
		"ALTER TABLE e.keyed ADD UNIQUE (v)", "TRUNCATE e.emptied")
	got := map[string]string{}
	c.Compare(bounded(t), testkit.Must(c.Names(bounded(t)))(t), func(r compare.Result) { got[r.Name.String()] = string(r.Outcome) + " " + r.Reason })
	if diff := cmp.Diff(map[string]string{
		"`d`": "Equal ", "`e`": "Equal ", "`e`.`view`": "Equal ", "`f`": "Different it is missing", "`e`.`missing`": "Different it is missing",
		"`e`.`extra`": "Different the leader lacks it", "`e`.`wider`": "Different its columns differ",
		"`e`.`keyed`": "Different its unique keys differ", "`e`.`emptied`": "Different its rows differ",
	}, got); diff != "" {
		t.Error(diff)
	}
	if unlike := fmt.Sprint(testkit.Must(c.Unlike(bounded(t)))(t)); unlike != "[`e`.`extra` `e`.`keyed` `e`.`missing` `e`.`wider` `f`]" {
		t.Errorf("the catalogs differ in %s", unlike)
	}
	run(t, c.logged, "DROP DATABASE e", "DROP DATABASE IF EXISTS f")
}
