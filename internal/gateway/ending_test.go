package gateway_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
)

const longQuery = "SELECT SLEEP(60) FROM information_schema.character_sets LIMIT 2"

// testKill cancels as drivers do: on a new connection, with the ID from the greeting.
func testKill(t *testing.T, s *servers) {
	c := newCluster(t, s)
	other, moved := c.addGateway(), connect(t, c.writes, modern)
	moved.exec(t, "DO 1")
	c.handOver()
	running := moved.launch(longQuery)
	s.pair.awaitRunning(t, longQuery, 1)
	killer := connect(t, other.writes, classic)
	killer.exec(t, fmt.Sprintf("/* cancel */ KILL QUERY %d", moved.greeting.ID))
	expectError(t, <-running, 1317, "interrupted")

	// A reader may be on another member than its killer.
	reader := connect(t, c.reads, modern)
	running = reader.launch(longQuery)
	s.other.awaitRunning(t, longQuery, 1)
	killer.exec(t, fmt.Sprintf("KILL QUERY %d", reader.greeting.ID))
	expectError(t, <-running, 1317, "interrupted")

	running = moved.launch(longQuery)
	s.pair.awaitRunning(t, longQuery, 1)
	if r := testkit.Must(killer.do(binary.LittleEndian.AppendUint32([]byte{wire.ComProcessKill}, moved.greeting.ID)))(t); r.failure != nil || <-running == nil {
		t.Fatalf("the session goes on after %v", r.failure)
	}
	s.pair.awaitRunning(t, longQuery, 0)
	expectError(t, testkit.Must(killer.query(fmt.Sprint("KILL ", moved.greeting.ID+1)))(t).failure, 1094, "Unknown thread id")
}

func testClosedByTheServer(t *testing.T, s *servers) {
	c := newCluster(t, s)
	killed := connect(t, c.writes, modern)
	killed.exec(t, "DO 1")
	id := testkit.Value(t, s.pair.root, fmt.Sprintf(
		"SELECT PROCESSLIST_ID FROM performance_schema.session_connect_attrs WHERE ATTR_NAME = '_risso_client' AND ATTR_VALUE = '%s'", killed.socket.LocalAddr()))
	testkit.Exec(t, s.pair.root, "KILL "+id)

	idle := connect(t, c.writes, modern)
	idle.exec(t, "SET wait_timeout = 1")
	farewell := testkit.Must(io.ReadAll(idle.socket))(t)
	expectError(t, wire.ParseError(farewell[min(len(farewell), 4):]), 4031, "inactivity")
	killed.expectClosed(t, "DO 1")

	// The timeout also holds while the session has no server.
	idle = connect(t, c.writes, modern)
	idle.exec(t, "SET wait_timeout = 1")
	c.handOver()
	c.awaitSessions(0)
}

func testClientLeaves(t *testing.T, s *servers) {
	c := newCluster(t, s)
	const waiting = "DO GET_LOCK('busy', 600)"
	connect(t, s.pair.address, modern).exec(t, waiting)
	client := connect(t, c.writes, modern)
	client.launch(waiting)
	s.pair.awaitRunning(t, waiting, 1)
	testkit.Check(t, client.socket.Close())
	s.pair.awaitRunning(t, waiting, 0)
	c.awaitSessions(0)
}

func testReaders(t *testing.T, s *servers) {
	c := newCluster(t, s)
	const where = "SELECT @@server_uuid"
	leader, follower := testkit.Value(t, s.pair.root, where), testkit.Value(t, s.other.root, where)
	free, pinned := connect(t, c.reads, modern), connect(t, c.reads, modern)
	free.exec(t, "SET time_zone = '+04:00'")
	pinned.exec(t, "SET @a = 1")
	expectOn := func(client *client, server string) {
		t.Helper()
		eventually(t, "the reader has moved", func() bool { return client.value(t, where) == server })
	}

	// The follower lags, and then catches up.
	c.change(func() { c.agents[2].readable = false })
	expectOn(free, leader)
	if pinned.value(t, where) != follower {
		t.Error("a pinned reader has moved")
	}
	c.change(func() { c.agents[2].readable = true })
	expectOn(free, follower)

	// The follower stops.
	free.exec(t, "BEGIN")
	if c.tryPark(2) {
		t.Error("the follower has not waited for a transaction")
	}
	free.exec(t, "COMMIT")
	c.park(2)
	c.goOffline(2)
	pinned.expectClosed(t, "DO 1")
	if server, zone := free.value(t, where), free.value(t, "SELECT @@time_zone"); server != leader || zone != "+04:00" {
		t.Errorf("the reader is on %s, in the zone %s", server, zone)
	}
}

func testReplication(t *testing.T, s *servers) {
	c := newCluster(t, s)
	testkit.Exec(t, s.pair.root, "GRANT REPLICATION SLAVE ON *.* TO app")
	replica := connect(t, c.writes, classic)
	replica.exec(t, "SET @source_binlog_checksum = @@global.binlog_checksum, @master_binlog_checksum = @@global.binlog_checksum")
	testkit.Check(t, replica.send([]byte{wire.ComBinlogDump, 4, 0, 0, 0, 0, 0, 99, 0, 0, 0}))
	for range 3 {
		if event := testkit.Must(replica.read())(t); event[0] != wire.HeaderOK {
			t.Fatal(wire.ParseError(event))
		}
	}
	c.handOver() // it does not wait for the dump to end
	if _, err := io.Copy(io.Discard, replica.socket); isTimeout(err) {
		t.Error("the dump has outlived its member")
	}
}

func testDrain(t *testing.T, s *servers) {
	c := newCluster(t, s)
	idle, inTransaction, running := connect(t, c.writes, modern), connect(t, c.writes, modern), connect(t, c.writes, modern)
	inTransaction.exec(t, "BEGIN")
	const waiting = "DO GET_LOCK('drain', 600)"
	holder := connect(t, s.pair.address, modern)
	holder.exec(t, waiting)
	answered := running.launch(waiting)
	s.pair.awaitRunning(t, waiting, 1)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		c.Drain(t.Context(), waitTimeout)
	}()

	c.awaitSessions(2)
	idle.expectClosed(t, "DO 1")
	inTransaction.exec(t, "COMMIT")
	holder.exec(t, "DO RELEASE_LOCK('drain')")
	testkit.Check(t, <-answered)
	<-drained

	// At its limit, a drain closes whatever is left.
	inTransaction = connect(t, c.writes, modern)
	inTransaction.exec(t, "BEGIN")
	c.Drain(t.Context(), 50*time.Millisecond)
	inTransaction.expectClosed(t, "COMMIT")
	eventually(t, "no session is counted", func() bool { return c.get(protocol.StatsPath) == `{"format":1,"sessions":0}` })
}
