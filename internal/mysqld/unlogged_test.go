package mysqld_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/agent/unlogged"
	"risso.dev/mysql-operator/internal/testkit"
)

// watched is a watch for unlogged writes on the leader of a pair.
type watched struct {
	*copies
	*unlogged.Watch
	around atomic.Pointer[unlogged.Surroundings]
	epochs int
	stop   func()
}

func (c *copies) watch(t *testing.T, known ...string) *watched {
	w := &watched{copies: c}
	w.around.Store(&unlogged.Surroundings{
		Followers: []unlogged.Follower{{Pod: "near", Address: adminAddress(c.follower)}}, RootPassword: plainAccounts.RootPassword, Known: known,
	})
	var ctx context.Context
	ctx, w.stop = context.WithCancel(t.Context())
	w.Watch = unlogged.Start(ctx, c.leader.Client, func() unlogged.Surroundings { return *w.around.Load() }, func() {})
	w.look(t)
	return w
}

func (w *watched) change(edit func(*unlogged.Surroundings)) {
	around := *w.around.Load()
	w.epochs++
	around.Epoch = strconv.Itoa(w.epochs)
	edit(&around)
	w.around.Store(&around)
}

// look returns the finding after a look that began from now on.
func (w *watched) look(t *testing.T) (finding unlogged.Finding) {
	now := time.Now()
	eventually(t, "the watch has looked", func() bool { finding = w.Finding(); return finding.AsOf.After(now) })
	return finding
}

// expect does what a handover does: it waits for a look and for the comparison, and then takes the finding as final.
func (w *watched) expect(t *testing.T, tables ...string) {
	t.Helper()
	finding := w.look(t)
	eventually(t, "the comparison has ended", func() bool { finding = w.Finding(); return !finding.Pending })
	slices.Sort(tables)
	if !slices.Equal(finding.Tables, tables) {
		t.Fatalf("the watch found %q, want %q", finding.Tables, tables)
	}
}

// drop removes the tables everywhere, and waits until the watch has forgotten them.
func (w *watched) drop(t *testing.T, tables ...string) {
	run(t, w.logged, "DROP TABLE IF EXISTS "+strings.Join(tables, ", "))
	w.change(func(*unlogged.Surroundings) {})
	eventually(t, "nothing differs", func() bool { return len(w.Finding().Tables) == 0 })
}

// briefly runs the statements in a session of root that ends at once.
func (c *copies) briefly(t *testing.T, statements ...string) {
	session := c.asRoot()
	run(t, session, statements...)
	testkit.Check(t, session.Close())
}

func (c *copies) create(t *testing.T, tables ...string) {
	for _, name := range tables {
		run(t, c.logged, "CREATE TABLE "+name+" (id INT PRIMARY KEY, v INT)", "INSERT INTO "+name+" VALUES (1, 0), (2, 0)")
	}
}

func (c *copies) watchUnlogged(t *testing.T) {
	testkit.Check(t, c.unlogged.Close())
	changed := []string{"`d`.`rows`", "`d`.`e-mptied`", "`d`.`émptied`", "`d`.`wider`", "`d`.`dropped`", "`d`.`left`", "`d`.`right`", "`d`.`function`"}
	c.create(t, slices.Concat(changed, []string{"`quiet-é`", "`quiet-表`", "busy", "late", "prepared", "called", "undigested", "earlier"})...)
	run(t, c.logged, "CREATE PROCEDURE hide() BEGIN SET sql_log_bin = 0; UPDATE called SET v = 1; SET sql_log_bin = 1; END",
		"CREATE FUNCTION bump() RETURNS INT DETERMINISTIC BEGIN UPDATE `function` SET v = 1; RETURN 1; END")
	c.briefly(t, "SET sql_log_bin = 0", "DELETE FROM earlier")
	reads := func(table string) string {
		return ask(t, c.Copy, "SELECT SUM(COUNT_READ) FROM performance_schema.table_io_waits_summary_by_table WHERE OBJECT_NAME = '"+table+"'")
	}
	run(t, c.logged, "CREATE TABLE appended (v INT)", "INSERT INTO appended VALUES (0)")
	c.follower.catchUp(c.leader)
	ofQuiet, ofAppended := reads("quiet-表"), reads("appended")
	w := c.watch(t)
	defer w.stop()
	eventually(t, "the watch has read its baseline", func() bool {
		return ask(t, c.Source, "SELECT COUNT(*) FROM performance_schema.events_statements_summary_by_digest WHERE DIGEST_TEXT LIKE '%INNODB_TABLES%'") != "0"
	})

	t.Log("harmless sessions beside an application cause no scan")
	stop := c.keepWriting(t, "INSERT INTO appended VALUES (#);UPDATE busy SET v = #")
	idle := c.asRoot()
	run(t, idle, "SET SESSION SQL_LOG_BIN = 0")
	c.briefly(t, "SET sql_log_bin = OFF", "SELECT * FROM busy", "FLUSH STATUS", "COMMIT")
	for range 3 {
		if finding := w.look(t); finding.Pending || len(finding.Tables) > 0 {
			t.Fatalf("the watch found %+v", finding)
		}
	}
	if now := reads("appended"); now != ofAppended {
		t.Errorf("the follower's count of rows read went from %s to %s", ofAppended, now)
	}

	t.Log("what myloader does, and other changes by sessions that last a moment")
	c.briefly(t, "SET SQL_LOG_BIN=0", "CREATE DATABASE loaded", "CREATE TABLE loaded.t (id INT PRIMARY KEY)")
	c.briefly(t, "SET SQL_LOG_BIN=0", "SET autocommit=0", "START TRANSACTION", "INSERT INTO loaded.t VALUES (1)", "COMMIT")
	c.briefly(t, "SET @was = @@SESSION.SQL_LOG_BIN, @@SESSION.SQL_LOG_BIN= 0", "UPDATE `rows` SET v = 1", "ALTER TABLE `rows` ENABLE KEYS",
		"TRUNCATE `e-mptied`", "TRUNCATE `émptied`", "ALTER TABLE wider ADD w INT", "DROP TABLE dropped",
		"DELETE FROM `left`", "RENAME TABLE `left` TO swap, `right` TO `left`, swap TO `right`", "INSERT INTO `left` VALUES (3, 0)", "DO bump()")
	changed = append(changed, "`loaded`.`t`")
	w.expect(t, changed...)
	stop()
	if reads("appended") == ofAppended {
		t.Error("a table that was written at the same time was not compared")
	}
	if now := reads("quiet-表"); now != ofQuiet {
		t.Errorf("a table that nobody wrote was read: the count went from %s to %s", ofQuiet, now)
	}

	t.Log("a session that was idle writes, and commits later")
	run(t, idle, "BEGIN", "UPDATE late SET v = 1")
	w.expect(t, changed...)
	w.expect(t, changed...)
	run(t, idle, "COMMIT")
	changed = append(changed, "`d`.`late`")
	w.expect(t, changed...)

	t.Log("a prepared statement, and a procedure")
	w.look(t)
	preparing := c.asRoot()
	testkit.Must(preparing.ExecContext(bounded(t), "SET sql_log_bin = ?", 0))(t)
	testkit.Must(preparing.ExecContext(bounded(t), "UPDATE prepared SET v = ?", 1))(t)
	testkit.Check(t, preparing.Close())
	changed = append(changed, "`d`.`prepared`")
	w.expect(t, changed...)
	w.look(t) // or the suspicion of the last session would still hold
	c.briefly(t, "CALL hide()")
	changed = append(changed, "`d`.`called`")
	w.expect(t, changed...)
	run(t, c.logged, "CREATE DATABASE IF NOT EXISTS loaded")
	w.drop(t, changed...)
	testkit.Check(t, idle.Close())
	w.look(t)
	w.look(t)

	t.Log("the table of digests is full, and a follower is out of reach")
	for i := range 1000 {
		run(t, c.logged, fmt.Sprintf("SELECT 1 AS a%d", i))
	}
	silent := testkit.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", host+":0"))(t)
	defer silent.Close()
	w.change(func(around *unlogged.Surroundings) {
		far := unlogged.Follower{Pod: "far", Address: silent.Addr().String()}
		around.Followers = append(slices.Clone(around.Followers), far)
	})
	c.briefly(t, "SET LOCAL sql_log_bin = FALSE", "UPDATE undigested SET v = 1")
	w.expect(t, "`d`.`undigested`")
	w.stop()

	t.Log("the next term keeps what still differs")
	next := c.watch(t, "`d`.`earlier`", "`d`.`busy`", "`d`.`gone`")
	defer next.stop()
	eventually(t, "the equal tables are dropped", func() bool { return len(next.Finding().Tables) < 2 })
	next.expect(t, "`d`.`earlier`")
	next.change(func(around *unlogged.Surroundings) { around.Followers = nil })
	next.expect(t)
}
