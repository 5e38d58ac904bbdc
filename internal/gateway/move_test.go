package gateway_test

import (
	"database/sql"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/gateway"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
)

const freshTable = "DROP TABLE IF EXISTS app.rows_; CREATE TABLE app.rows_ (id INT AUTO_INCREMENT PRIMARY KEY, n INT)"

// launch sends a statement that is expected to wait.
func (c *client) launch(sql string) <-chan error {
	done := make(chan error, 1)
	go func() {
		r, err := c.query(sql)
		if r.failure != nil {
			err = r.failure
		}
		done <- err
	}()
	return done
}

func (s *server) awaitRunning(t *testing.T, sql string, sessions int) {
	t.Helper()
	eventually(t, strconv.Itoa(sessions)+" sessions run "+sql, func() bool {
		return testkit.Value(t, s.root, `SELECT COUNT(*) FROM performance_schema.threads WHERE PROCESSLIST_INFO = "`+sql+`"`) == strconv.Itoa(sessions)
	})
}

func testTransactions(t *testing.T, s *servers) {
	c := newCluster(t, s)
	testkit.Exec(t, s.pair.root, freshTable)
	open, between := connect(t, c.writes, modern), connect(t, c.writes, classic)
	open.exec(t, "BEGIN", "INSERT INTO rows_ (n) VALUES (1)")
	for range 3 {
		if c.tryPark(0) {
			t.Fatal("the handover has not waited for a transaction")
		}
	}
	held := between.launch("INSERT INTO rows_ (n) VALUES (3)")
	open.exec(t, "INSERT INTO rows_ (n) VALUES (2)", "COMMIT")
	c.park(0)
	if rows := testkit.Value(t, s.pair.root, "SELECT GROUP_CONCAT(n ORDER BY n) FROM rows_"); rows != "1,2" {
		t.Fatalf("the parked leader has the rows %s", rows)
	}
	c.crash()
	testkit.Check(t, <-held)
	if rows := open.value(t, "SELECT GROUP_CONCAT(n ORDER BY n) FROM rows_"); rows != "1,2,3" {
		t.Fatalf("the rows are %s", rows)
	}

	// A transaction that outlasts the grace is closed, and holds nobody else up for longer.
	c.change(func() { c.settings.HandoverGrace = 200 * time.Millisecond })
	open.exec(t, "BEGIN", "DELETE FROM rows_")
	c.handOver()
	open.expectClosed(t, "COMMIT")
	if rows := between.value(t, "SELECT COUNT(*) FROM rows_"); rows != "3" || c.metric("risso_gateway_closed_sessions_total", "InTransaction") != 1 {
		t.Fatalf("%s rows are left, and the metrics are\n%s", rows, c.get(protocol.MetricsPath))
	}
}

// testBusyPool has sessions on two gateways work without a pause, and connect anew, while the leader changes.
func testBusyPool(t *testing.T, s *servers) {
	c := newCluster(t, s)
	testkit.Exec(t, s.pair.root, freshTable)
	var stop atomic.Bool
	var committed atomic.Int64
	var workers sync.WaitGroup
	for i, address := range []string{c.writes, c.writes, c.addGateway().writes, c.writes} {
		db := openDB(t, address)
		db.SetMaxIdleConns(min(i, 1)) // the first connects for each transaction
		workers.Go(func() {
			for !stop.Load() && !t.Failed() {
				if err := insertInTransaction(t, db); err != nil {
					t.Errorf("client %d: %v", i, err)
				}
				committed.Add(1)
			}
		})
	}
	for range 8 {
		before := committed.Load()
		eventually(t, "the clients go on", func() bool { return committed.Load() > before+8 || t.Failed() })
		c.handOver()
	}
	stop.Store(true)
	workers.Wait()
	if rows := testkit.Value(t, s.pair.root, "SELECT COUNT(*) FROM rows_ WHERE n = id"); rows != strconv.FormatInt(committed.Load(), 10) {
		t.Errorf("%d transactions have left %s rows", committed.Load(), rows)
	}
	if closed := c.metric("risso_gateway_closed_sessions_total", ""); closed > 0 || c.metric("risso_gateway_moves_total", "") == 0 {
		t.Error(c.get(protocol.MetricsPath))
	}
}

// insertInTransaction relies on LAST_INSERT_ID() from one transaction to the next.
func insertInTransaction(t *testing.T, db *sql.DB) error {
	session, err := db.Conn(t.Context())
	if err != nil {
		return err
	}
	defer session.Close()
	for _, statement := range []string{"INSERT INTO rows_ () VALUES ()", "BEGIN", "UPDATE rows_ SET n = id WHERE id = (SELECT LAST_INSERT_ID())", "COMMIT"} {
		if _, err := session.ExecContext(t.Context(), statement); err != nil {
			return err
		}
	}
	return nil
}

func testAbandonedHandover(t *testing.T, s *servers) {
	c := newCluster(t, s)
	pinned := connect(t, c.writes, modern)
	pinned.exec(t, "SET @kept = 'yes'")
	c.park(0)
	// The agent just stops asking.
	if kept := pinned.value(t, "SELECT @kept"); kept != "yes" || c.metric("risso_gateway_moves_total", "") > 0 {
		t.Errorf("@kept is %q", kept)
	}
}

func testNothingRunsTwice(t *testing.T, s *servers) {
	c := newCluster(t, s)
	testkit.Exec(t, s.pair.root, freshTable)
	const slow = "DO SLEEP(60)"
	running := connect(t, c.writes, modern).launch("INSERT INTO rows_ (n) VALUES (1); " + slow)
	s.pair.awaitRunning(t, slow, 1)
	c.crash()
	if err := <-running; err == nil || isTimeout(err) {
		t.Fatalf("the statement has ended with %v", err)
	}
	if rows := connect(t, c.writes, modern).value(t, "SELECT COUNT(*) FROM rows_"); rows != "1" {
		t.Errorf("the statement has left %s rows", rows)
	}

	// A leader that is cut off closes nothing. Its sessions end, or move, once there is a new one.
	idle, stuck := connect(t, c.writes, modern), connect(t, c.writes, modern)
	idle.exec(t, "SET time_zone = '+03:00'")
	running = stuck.launch(slow)
	s.pair.awaitRunning(t, slow, 1)
	testkit.Check(t, c.agents[c.leader].http.Close())
	c.elect()
	if err := <-running; err == nil || isTimeout(err) {
		t.Fatalf("the statement has ended with %v", err)
	}
	if zone := idle.value(t, "SELECT @@time_zone"); zone != "+03:00" {
		t.Errorf("the zone is %s", zone)
	}
}

func testHiddenState(t *testing.T, s *servers) {
	testkit.Exec(t, s.pair.root, differentialSchema+"; CREATE ROLE extra; GRANT extra TO app; CREATE PROCEDURE app.take_role() SQL SECURITY INVOKER SET ROLE extra;"+
		"CREATE PROCEDURE app.lock_quietly() DO GET_LOCK('quiet', 0); CREATE FUNCTION app.free_lock() RETURNS INT RETURN RELEASE_LOCK('hidden')")
	c := newCluster(t, s)
	holder, released, withRole := connect(t, c.writes, modern), connect(t, c.writes, modern), connect(t, c.writes, modern)
	released.exec(t, "DO take_lock()")
	c.awaitPinned(protocol.PinNamedLock, 1)
	released.exec(t, "DO free_lock()")
	holder.exec(t, "DO take_lock()")
	withRole.exec(t, "CALL take_role()")
	c.handOver()
	holder.expectClosed(t, "DO 1")
	withRole.expectClosed(t, "DO 1")
	released.exec(t, "DO 1")

	// A crash has only the last audit to go by, and distrusts a procedure that has run since.
	holder, caller := connect(t, c.writes, modern), connect(t, c.writes, modern)
	holder.exec(t, "DO take_lock()")
	c.awaitPinned(protocol.PinNamedLock, 1)
	caller.exec(t, "CALL lock_quietly()", "DO 1")
	c.crash()
	holder.expectClosed(t, "DO 1")
	caller.expectClosed(t, "DO 1")
	released.exec(t, "DO 1")

	// With no audit, nobody knows.
	const instrument = "UPDATE performance_schema.setup_instruments SET ENABLED = '%s' WHERE NAME = 'wait/lock/metadata/sql/mdl'"
	testkit.Exec(t, s.pair.root, strings.Replace(instrument, "%s", "NO", 1))
	released.exec(t, "DO take_lock()")
	c.handOver()
	testkit.Exec(t, s.pair.root, strings.Replace(instrument, "%s", "YES", 1))
	released.expectClosed(t, "DO 1")
}

func testLostResults(t *testing.T, s *servers) {
	c := newCluster(t, s)
	testkit.Exec(t, s.pair.root, freshTable)
	after := func(change func(), statement string) *client {
		client := connect(t, c.writes, modern)
		client.exec(t, statement)
		change()
		return client
	}
	const insert = "INSERT INTO rows_ (n) VALUES (1)"
	if id := after(c.handOver, insert).value(t, "SELECT LAST_INSERT_ID()"); id != "1" {
		t.Errorf("after a handover the ID is %s", id)
	}
	after(c.crash, insert).expectClosed(t, "SELECT LAST_INSERT_ID()")
	again := after(c.crash, insert)
	again.exec(t, insert)
	if id := again.value(t, "SELECT LAST_INSERT_ID()"); id != "4" {
		t.Errorf("after another insert the ID is %s", id)
	}
	after(c.crash, insert).exec(t, "DO LAST_INSERT_ID(7)", "DO LAST_INSERT_ID()")
	after(c.handOver, insert).expectClosed(t, "SELECT ROW_COUNT()")
	after(c.handOver, "DO 1 / 0").expectClosed(t, "SHOW WARNINGS")
	after(c.handOver, "DO 1").exec(t, "SHOW WARNINGS")
	after(c.handOver, "SELECT SQL_CALC_FOUND_ROWS * FROM rows_ LIMIT 1").expectClosed(t, "DO 1; SELECT FOUND_ROWS()")
	// Such a question may come at the very end of a statement that is streamed.
	after(c.handOver, insert).expectClosed(t, "INSERT INTO rows_ (n) SELECT LENGTH('"+strings.Repeat("x", 100_000)+"') + ROW_COUNT()")
	if rows := testkit.Value(t, s.pair.root, "SELECT COUNT(*) FROM rows_ WHERE n > 1"); rows != "0" {
		t.Error("the statement has run with a wrong row count")
	}
}

// testSessionsAtRest waits until the gateway has asked its own questions, of which the client must see no trace.
func testSessionsAtRest(t *testing.T, s *servers) {
	testkit.Exec(t, s.pair.root, differentialSchema)
	c := newCluster(t, s)
	inserter, watcher, hider := connect(t, c.writes, classic), connect(t, c.writes, classic), connect(t, c.writes, classic)
	inserter.exec(t, "INSERT INTO t (n) VALUES (100)", "SELECT 1")
	watcher.exec(t, "INSERT INTO t (n) VALUES (101)", "SELECT 1 UNION SELECT 2")
	warned := connect(t, c.writes, classic)
	warned.exec(t, "INSERT IGNORE INTO t (s) VALUES (REPEAT('x', 30))", "SHOW WARNINGS")
	hider.exec(t, "SELECT make_table()")
	c.awaitPinned(protocol.PinUnknownState, 1)
	eventually(t, "the IDs have been read", func() bool {
		return testkit.Value(t, s.pair.root, `SELECT COUNT(*) FROM performance_schema.events_statements_history h JOIN performance_schema.threads USING (THREAD_ID)
			WHERE h.SQL_TEXT LIKE 'SET SESSION last_insert_id%'`) == "2"
	})
	if seen := watcher.value(t, "SELECT CONCAT_WS(' ', ROW_COUNT(), FOUND_ROWS(), LAST_INSERT_ID())"); seen != "-1 2 5" {
		t.Errorf("the client sees %s", seen)
	}
	if level := warned.value(t, "SHOW WARNINGS"); level != "Warning" {
		t.Errorf("the warnings start with %q", level)
	}
	c.crash()
	hider.expectClosed(t, "DO 1")
	if id := inserter.value(t, "SELECT LAST_INSERT_ID()"); id != "4" {
		t.Errorf("the ID is %s", id)
	}
	inserter.exec(t, "CALL two_results()", "SELECT FOUND_ROWS()")
}

// testShedding has the leader name only its successor, as it does while it still takes writes.
func testShedding(t *testing.T, s *servers) {
	testkit.Exec(t, s.pair.root, differentialSchema)
	c := newCluster(t, s)
	idle, open, holder := connect(t, c.writes, modern), connect(t, c.writes, modern), connect(t, c.writes, modern)
	open.exec(t, "BEGIN")
	holder.exec(t, "DO take_lock()")
	idle.exec(t, "INSERT INTO t (n) VALUES (100)")
	eventually(t, "only the idle session has left", func() bool {
		c.change(func() {
			c.agents[0].hub.Withdraw()
			c.agents[0].hub.Park(c.term, clusterName.Pod(1))
		})
		return testkit.Value(t, s.pair.root, "SELECT COUNT(*) FROM performance_schema.threads WHERE PROCESSLIST_USER = 'app'") == "2"
	})
	open.exec(t, "COMMIT")
	if id, holds := idle.value(t, "SELECT LAST_INSERT_ID()"), holder.value(t, "SELECT RELEASE_LOCK('hidden')"); id != "4" || holds != "1" {
		t.Errorf("the ID is %s, and releasing the lock gives %s", id, holds)
	}
}

// testFollowUps asks about a statement just as the handover begins, in text and with a prepared statement.
func testFollowUps(t *testing.T, s *servers) {
	c := newCluster(t, s)
	client, blocker := connect(t, c.writes, modern), connect(t, s.pair.address, modern)
	const waiting = "SELECT SQL_CALC_FOUND_ROWS IS_FREE_LOCK('a') FROM rows_ FOR UPDATE"
	testkit.Exec(t, s.pair.root, freshTable+"; INSERT INTO app.rows_ (n) VALUES (1), (2)")
	blocker.exec(t, "BEGIN", "SELECT * FROM rows_ FOR UPDATE")
	// Sent together, the questions are surely in time.
	prepare, execute := append([]byte{wire.ComPrepare}, "SELECT FOUND_ROWS()"...), client.execution(1, false, false)
	for _, command := range [][]byte{wire.EncodeQuery(waiting, modern), prepare, execute} {
		testkit.Check(t, client.send(command))
	}
	s.pair.awaitRunning(t, waiting, 1)
	c.tryPark(0)
	blocker.exec(t, "COMMIT")
	c.park(0)
	c.crash()
	var last reply
	for _, command := range []byte{wire.ComQuery, wire.ComPrepare, wire.ComExecute} {
		client.sequence = 1
		last = testkit.Must(client.receive(command))(t)
	}
	if row := last.messages[2]; row[2] != 2 {
		t.Errorf("the row is %q", row)
	}
}

func testAbandonedCursor(t *testing.T, s *servers) {
	c := newCluster(t, s)
	client := connect(t, c.writes, modern)
	id := wire.StatementID(testkit.Must(client.do(append([]byte{wire.ComPrepare}, "SELECT 1 UNION SELECT 2"...)))(t).messages[0])
	fetch := onStatement(wire.ComFetch, id, 1, 0, 0, 0)
	for range 2 {
		testkit.Must(client.do(client.execution(id, true, false)))(t)
		testkit.Must(client.do(fetch))(t)
		client.exec(t, "COMMIT")
		c.handOver()
	}
	if r, err := client.do(fetch); err == nil {
		t.Errorf("a cursor that is gone gives %q", r.messages)
	}

	// A reader does not give a cursor up just because its follower lags.
	batch, other := connect(t, c.reads, modern), connect(t, c.reads, modern)
	follower := other.value(t, "SELECT @@server_uuid")
	testkit.Must(batch.do(append([]byte{wire.ComPrepare}, "SELECT 1 UNION SELECT 2"...)))(t)
	testkit.Must(batch.do(batch.execution(id, true, false)))(t)
	batch.exec(t, "COMMIT")
	c.change(func() { c.agents[2].readable = false })
	eventually(t, "another reader has left", func() bool { return other.value(t, "SELECT @@server_uuid") != follower })
	testkit.Must(batch.do(fetch))(t)
}

func testStatements(t *testing.T, s *servers) {
	c := newCluster(t, s, func(limits *gateway.Limits) { limits.StatementBytes = 100_000 })
	testkit.Exec(t, s.pair.root, freshTable)
	client := connect(t, c.writes, modern)
	prepare := func(sql string) uint32 {
		return wire.StatementID(testkit.Must(client.do(append([]byte{wire.ComPrepare}, sql...)))(t).messages[0])
	}
	doomed := prepare("SELECT * FROM rows_")
	var ids []uint32
	for i := range 80 { // more than one batch
		ids = append(ids, prepare("SELECT '"+strings.Repeat("x", 1000)+strconv.Itoa(i)+"' AS text"))
	}
	testkit.Exec(t, s.pair.root, "DROP TABLE app.rows_")
	c.handOver()
	for i, id := range ids {
		if r := testkit.Must(client.do(client.execution(id, false, false)))(t); !strings.HasSuffix(string(r.messages[2]), "x"+strconv.Itoa(i)) {
			t.Fatalf("statement %d gives %.40q", i, r.messages)
		}
	}
	if r, err := client.do(client.execution(doomed, false, false)); err == nil {
		t.Fatalf("a statement that could not be prepared gives %q", r.messages)
	}

	// The closed session has given its share back.
	c.awaitSessions(0)
	client = connect(t, c.writes, modern)
	large := "DO '" + strings.Repeat("x", 60_000) + "'"
	prepare(large)
	c.handOver()
	prepare(large)
	c.awaitPinned(protocol.PinTooMuchState, 1)
	c.handOver()
	client.expectClosed(t, "DO 1")
}
