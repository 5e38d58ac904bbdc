package gateway_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/gateway/wire"
)

const differentialSchema = `
	DROP DATABASE IF EXISTS app; DROP DATABASE IF EXISTS app2; CREATE DATABASE app; CREATE DATABASE app2 CHARACTER SET latin1;
	CREATE TABLE app.t (id INT AUTO_INCREMENT PRIMARY KEY, n INT UNIQUE, s VARCHAR(20)); INSERT INTO app.t (n, s) VALUES (1, 'one'), (2, 'zwö'), (3, NULL);
	CREATE TABLE app2.t (id INT AUTO_INCREMENT PRIMARY KEY, n INT UNIQUE, s VARCHAR(20)); INSERT INTO app2.t (n, s) VALUES (7, 'other');
	CREATE PROCEDURE app.two_results() BEGIN SELECT 1; SELECT COUNT(*) FROM t; END;
	CREATE PROCEDURE app.add_row() INSERT INTO t (s) VALUES ('proc');
	CREATE PROCEDURE app.set_variable() SET @hidden = 1;
	CREATE PROCEDURE app.fail_with_table() BEGIN CREATE TEMPORARY TABLE IF NOT EXISTS hidden (i INT); SIGNAL SQLSTATE '45000'; END;
	CREATE FUNCTION app.take_lock() RETURNS INT RETURN GET_LOCK('hidden', 0);
	CREATE FUNCTION app.keep_variable() RETURNS INT BEGIN SELECT 5 INTO @quiet; RETURN 1; END;
	CREATE FUNCTION app.make_table() RETURNS INT BEGIN CREATE TEMPORARY TABLE IF NOT EXISTS hidden (i INT); RETURN 1; END`

var localFile = bytes.Repeat([]byte("file\n"), 3)

// operations are what a session does. Those that are listed more often are drawn more often.
var operations = slices.Concat(
	slices.Repeat([]func(*differential){look, setVariable, write, prepare, execute, execute, endTransaction, readDiagnostics}, 6),
	slices.Repeat([]func(*differential){setCharacterSet, useSchema, transact, callProcedure, multiStatement, fail, closeStatement, reset}, 2),
	[]func(*differential){pin, hide, lockTables, fetchFromCursor, sendLongData, loadFile, hugePackets, setTrackers, changeUser},
)

// look shows the settings, by their values and by their effects.
func look(d *differential) {
	d.query(d.pick(
		"SELECT DATABASE(), @@character_set_client, @@character_set_connection, @@character_set_results, @@collation_connection, @@collation_database",
		"SELECT @@sql_mode, @@time_zone, @@autocommit, @@transaction_isolation, @@transaction_read_only, @@lc_time_names, @@long_query_time",
		"SELECT @@group_concat_max_len, @@foreign_key_checks, @@max_join_size, @@sql_big_selects, @@optimizer_switch, @@auto_increment_increment, @@wait_timeout",
		"SELECT 'é', HEX('é'), 'a' = 'A', FROM_UNIXTIME(0), 1 / 3, MONTHNAME('2020-03-01')",
		"SELECT * FROM t ORDER BY id LIMIT 20",
		"SELECT /*+ SET_VAR(sort_buffer_size = 1M) */ @@sort_buffer_size FROM t WHERE id = 1",
		"SELECT /*+ MAX_EXECUTION_TIME(60000) */ COUNT(*) FROM t -- GET_LOCK('a', 0)",
		"SELECT '@a := GET_LOCK(', `s` /* SET ROLE ALL */ FROM t WHERE id = 1",
	))
	d.usedTransaction()
}

// usedTransaction follows a statement that may have used up SET TRANSACTION.
func (d *differential) usedTransaction() {
	if d.nextTransactionSet {
		endTransaction(d)
	}
}

func setVariable(d *differential) {
	d.query("SET " + d.pick(
		"sql_mode = 'ANSI'", "sql_mode = ''", "sql_mode = 'NO_BACKSLASH_ESCAPES,TRADITIONAL'", "sql_mode = DEFAULT", "time_zone = '+05:30'",
		"SESSION time_zone = DEFAULT, group_concat_max_len = 7", "@@session.foreign_key_checks = 0", "lc_time_names = 'de_DE'", "long_query_time = 2.5",
		"div_precision_increment = 9", "max_join_size = 100000", "sql_big_selects = 1", "optimizer_switch = 'index_merge=off'",
		"auto_increment_increment = 3", "wait_timeout = 9999", "SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", "sql_select_limit = 5",
		"autocommit = 1", "no_such_variable = 1", "default_storage_engine = InnoDB", "innodb_lock_wait_timeout = 3",
	))
	d.savepoint = d.savepoint && !d.status.Has(wire.Autocommit)
}

func setCharacterSet(d *differential) {
	d.query("SET " + d.pick(
		"NAMES latin1", "NAMES utf8mb4", "NAMES utf8mb4 COLLATE utf8mb4_bin", "NAMES utf8 COLLATE utf8_unicode_ci", "CHARACTER SET latin1", "NAMES sjis",
		"character_set_results = NULL", "collation_connection = latin1_german2_ci", "character_set_connection = utf8mb4", "character_set_results = utf16",
	))
	d.unsettled = true
}

func setTrackers(d *differential) {
	d.query("SET " + d.pick(
		"session_track_schema = 1, sql_mode = 'ANSI'", "time_zone = '-03:00', session_track_system_variables = 'time_zone,autocommit', group_concat_max_len = 9",
		"session_track_state_change = 0", "session_track_transaction_info = OFF",
	))
	d.unsettled, d.foundRowsLost = true, true
}

func useSchema(d *differential) {
	schema := d.pick("app", "app", "app2", "app3")
	if d.random.IntN(2) == 0 {
		d.query("USE " + schema)
		return
	}
	d.query("DO 0") // The command's OK repeats the number of warnings, which a move may have lost.
	d.noteSchema(schema)
	command := append([]byte{wire.ComInitDB}, schema...)
	d.both("(use "+schema+")", command, command)
}

func write(d *differential) {
	n := d.random.IntN(1000)
	d.query(d.pick(
		fmt.Sprintf("INSERT INTO t (n, s) VALUES (%d, 'é')", n),
		fmt.Sprintf("INSERT INTO t (id, s) VALUES (%d, 'explicit')", -n-1),
		fmt.Sprintf("INSERT INTO t (n) VALUES (%d) ON DUPLICATE KEY UPDATE s = 'again'", n%5),
		"INSERT IGNORE INTO t (n, s) VALUES (1, 'too long for the column by far')",
		fmt.Sprintf("UPDATE t SET s = '%d' WHERE id < 3", n),
	))
	d.usedTransaction()
}

func fail(d *differential) {
	d.query(d.pick("SELEC", "SELECT * FROM missing", "SELECT /*+ SET_VAR(sort_buffer_size = 1M) */ (SELECT id FROM t) FROM t", "INSERT INTO t (n) VALUES (1), (7), (1)", "DO 1 / 0, CAST('x' AS SIGNED)"))
	d.usedTransaction()
}

func readDiagnostics(d *differential) {
	sql := d.pick("SHOW WARNINGS", "SELECT ROW_COUNT(), @@warning_count", "SELECT FOUND_ROWS()", "SELECT LAST_INSERT_ID()", "SELECT LAST_INSERT_ID()")
	switch {
	case strings.Contains(sql, "INSERT_ID"):
		d.mayClose = d.mayClose || d.insertIDLost
	case strings.Contains(sql, "FOUND"):
		d.mayClose = d.mayClose || d.foundRowsLost
	default:
		d.mayClose = d.mayClose || d.diagnosticsLost
	}
	d.query(sql)
}

func transact(d *differential) {
	switch sql := d.pick("BEGIN", "START TRANSACTION READ ONLY", "SET autocommit = 0", "SAVEPOINT here", "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE"); {
	case !d.query(sql):
	case sql == "SAVEPOINT here":
		d.savepoint = !d.status.Has(wire.Autocommit)
		d.maybeChangeLeader(2)
		d.query("ROLLBACK TO here")
		endTransaction(d)
	case strings.HasPrefix(sql, "SET TRANSACTION"):
		d.nextTransactionSet = true
		d.maybeChangeLeader(2)
		look(d)
	}
}

func endTransaction(d *differential) {
	d.query(d.pick("COMMIT", "ROLLBACK"))
	d.savepoint, d.nextTransactionSet = false, false
}

func lockTables(d *differential) {
	d.tablesLocked = d.query("LOCK TABLES t WRITE")
	d.maybeChangeLeader(2)
	d.query("UNLOCK TABLES")
	d.tablesLocked = false
}

func (d *differential) call(sql string) bool {
	d.query("USE app") // A routine of another schema pins its caller.
	d.mayClose = d.mayClose || d.insertIDLost
	succeeded := d.query(sql)
	d.unsettled = true
	return succeeded
}

func callProcedure(d *differential) { d.call(d.pick("CALL two_results()", "CALL add_row()")) }

func multiStatement(d *differential) {
	d.query(d.pick(
		"SET time_zone = '+02:00'; SELECT FROM_UNIXTIME(0); SET NAMES latin1", "BEGIN; UPDATE t SET s = 'multi' WHERE id = 1; COMMIT",
		"BEGIN; INSERT INTO t (n) VALUES (1), (1); COMMIT", "INSERT INTO t (s) VALUES ('a'); SELECT ROW_COUNT()", "DO 1; USE app2; SELECT DATABASE()",
	))
}

func pin(d *differential) {
	sql := d.pick(
		"SET @a = 1", "SELECT @b := 2", "SELECT 3 INTO @c", "CREATE TEMPORARY TABLE IF NOT EXISTS tmp (i INT)", "DO GET_LOCK('a', 0)", "PREPARE p FROM 'SELECT 1'",
		"SET time_zone = '+01:00', @d = 4", "SET timestamp = 1000", "/*!50000 SELECT `get_lock`('b', 0) */", "SET ROLE NONE", "HANDLER t OPEN",
	)
	succeeded := d.query(sql)
	d.pinned, d.mayBePinned, d.stuck = d.pinned || succeeded, true, d.stuck || sql == "SET ROLE NONE"
	d.maybeChangeLeader(2)
}

// hide leaves state that no statement shows.
func hide(d *differential) {
	endTransaction(d)
	sql := d.pick("CALL set_variable()", "CALL fail_with_table()", "SELECT take_lock()", "SELECT keep_variable()", "SELECT make_table()")
	succeeded := d.call(sql)
	d.hidden, d.mayBePinned = d.hidden || succeeded || strings.Contains(sql, "fail"), true
	if d.random.IntN(2) == 0 {
		setVariable(d) // This must not pass for the cause of the change.
	}
	endTransaction(d)
	d.maybeChangeLeader(2)
}

func reset(d *differential) {
	command := []byte{wire.ComResetConnection}
	d.both("(reset)", command, command)
	// Until the next audit, the last one may still show what the reset has ended.
	d.model = model{schema: d.schema, stuck: d.stuck, status: d.status, unsettled: d.mayBePinned}
	d.query("SELECT 1")
}

func changeUser(d *differential) {
	look(d) // This shows whether the session is still open.
	d.history = append(d.history, "(change user)")
	for _, c := range []*client{d.through, d.plain} {
		err := c.send(c.login("app", appPassword).EncodeChangeUser())
		if err == nil {
			err = c.authenticate(appPassword)
		}
		if err != nil {
			d.fail("changing the user: %v", err)
		}
	}
	d.model = model{unsettled: d.mayBePinned}
	d.query("SELECT 1")
}

func (d *differential) prepare(sql string) *prepared {
	command := append([]byte{wire.ComPrepare}, sql...)
	through, plain := d.both("(prepare) "+sql, command, command)
	if plain.failure != nil {
		return nil
	}
	return &prepared{throughID: wire.StatementID(through.messages[0]), plainID: wire.StatementID(plain.messages[0]), sql: sql}
}

func prepare(d *differential) {
	if p := d.prepare(d.pick(
		"SELECT s, 'é', ? + 1, CONCAT(?, '!') FROM t WHERE id = 1", `SELECT "s", ? || ? FROM t WHERE id = 1`, "INSERT INTO t (n, s) VALUES (?, ?)", "SELECT ?, ? FROM missing",
	)); p != nil {
		d.statements = append(d.statements, p)
	}
}

func (d *differential) onStatement(p *prepared, what string, build func(c *client, id uint32) []byte) reply {
	_, r := d.both("("+what+") "+p.sql, build(d.through, p.throughID), build(d.plain, p.plainID))
	if r.failure != nil {
		d.refreshStatus()
	}
	return r
}

// execute sends the types only the first time, as the C library does.
func (d *differential) execute(p *prepared, cursor bool, parameters ...parameter) reply {
	// The types go with the character set of their time, and cannot be given to another server under a later one.
	d.mayClose = d.mayClose || p.typesSent && p.charsetChanged
	r := d.onStatement(p, "execute", func(c *client, id uint32) []byte { return c.execution(id, cursor, !p.typesSent, parameters...) })
	d.mayBePinned = d.mayBePinned || p.schemaChanged // mysqld enters its schema, and reports that
	p.typesSent, p.charsetChanged, d.diagnosticsLost = true, p.typesSent && p.charsetChanged, false
	return r
}

func execute(d *differential) {
	if len(d.statements) > 0 {
		d.execute(d.statements[d.random.IntN(len(d.statements))], false, integer(d.random.IntN(1000)), text("é"))
		d.usedTransaction()
	}
}

func (d *differential) close(p *prepared) {
	d.onStatement(p, "close", func(_ *client, id uint32) []byte { return onStatement(wire.ComCloseStatement, id) })
}

func closeStatement(d *differential) {
	if len(d.statements) > 0 {
		p := d.statements[0]
		d.statements = d.statements[1:]
		d.close(p)
		d.execute(p, false, integer(1), text(""))
		d.query("DO 0") // The error has the statement's ID, which SHOW WARNINGS would show.
	}
}

func fetchFromCursor(d *differential) {
	p := d.prepare("SELECT id FROM app.t WHERE id BETWEEN 1 AND 3 ORDER BY id")
	if p == nil {
		return
	}
	for open := d.execute(p, true).failure == nil; open; {
		d.maybeChangeLeaderHolding(4, true)
		r := d.onStatement(p, "fetch", func(_ *client, id uint32) []byte { return onStatement(wire.ComFetch, id, 2, 0, 0, 0) })
		open = r.failure == nil && !r.status.Has(wire.LastRowSent)
	}
	d.maybeChangeLeader(2)
	d.close(p)
}

func sendLongData(d *differential) {
	p := d.prepare("SELECT LENGTH(?)")
	if p == nil {
		return
	}
	d.onStatement(p, "long data", func(_ *client, id uint32) []byte { return onStatement(wire.ComSendLongData, id, 0, 0, 'a', 'b') })
	d.query("DO 1") // Long data has no reply, so only this shows that it has arrived.
	d.maybeChangeLeaderHolding(2, true)
	d.execute(p, false, parameter{kind: 0xfc})
	d.close(p)
}

func loadFile(d *differential) { d.query("LOAD DATA LOCAL INFILE 'file' INTO TABLE t (s)") }

// hugePackets stays close to the size of a full packet, where adding the types moves the boundary.
func hugePackets(d *differential) {
	d.query("SET NAMES latin1")
	filler := strings.Repeat("x", wire.MaxPayload-40+d.random.IntN(48))
	switch d.random.IntN(3) {
	case 0:
		d.query("SELECT CRC32('" + filler + "')")
	case 1:
		d.query(fmt.Sprintf("SELECT REPEAT('x', %d)", len(filler)+32))
	default:
		p := d.prepare("SELECT ?, CRC32(?)")
		if p == nil {
			return
		}
		d.execute(p, false, integer(1), text("small"))
		endTransaction(d)
		d.maybeChangeLeader(1)
		d.execute(p, false, integer(2), text(filler))
		d.close(p)
	}
}
