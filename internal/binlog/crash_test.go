package binlog_test

import (
	"os"
	"sync"
	"testing"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
)

func (s *server) rows(t *testing.T) string {
	t.Helper()
	return s.value(t, "SELECT CONCAT(COUNT(*), ' rows, sum ', SUM(CRC32(CONCAT_WS('/', id, n, doc, big)))) FROM d.t")
}

// killWhileCommitting logs the transactions in order, with no follower to acknowledge them, and kills the server.
func (s *server) killWhileCommitting(t *testing.T, transactions ...string) {
	kept, path := s.executed(t), s.lastBinlog(t)
	s.exec(t, "SET GLOBAL rpl_semi_sync_source_enabled = ON")
	var clients sync.WaitGroup
	defer clients.Wait()
	defer s.kill()
	for i, statements := range transactions {
		clients.Go(func() {
			if _, err := s.db.ExecContext(t.Context(), statements); err == nil {
				t.Errorf("%s succeeded with no follower", statements)
			}
		})
		await(t, statements+" to reach the binlog", func() bool {
			tail, err := binlog.FindTail(path, kept.Contains)
			must(t, err)
			return tail.GTIDs.Count() > int64(i)
		})
	}
}

func (s *server) requireState(t *testing.T, rows string, executed gtid.Set) {
	t.Helper()
	requireSet(t, "gtid_executed", s.executed(t), executed)
	if got := s.rows(t); got != rows {
		t.Errorf("the table has %s, want %s", got, rows)
	}
	// This statement would fail on the locks of any transaction that was left prepared.
	s.exec(t, "SELECT id FROM d.t FOR UPDATE NOWAIT")
}

func (s *server) testRewind(t *testing.T) {
	s.exec(t, insertRow)
	rows, committed := s.rows(t), s.executed(t)
	last := committed.Last(uuidA)

	// The first commit waits too, but the new leader has it, so recovery must finish it.
	transactions := []string{
		"INSERT INTO d.ddl VALUES (7)",
		barrier(uuidB + ":10"),
		savepoints, partialJSON, withRowQuery,
		compress + "UPDATE d.t SET n = -1 WHERE id = 2",
		barrier(uuidB + ":11"),
		"DELETE FROM d.t WHERE id = 3",
	}
	kept := committed.Union(gtid.Of(uuidA, "", last+1))
	lost := gtid.Range(uuidA, "", last+2, last+6).Union(gtid.Range(uuidB, "", 10, 11))
	if s.hasTags() {
		transactions = append(transactions, "SET gtid_next = 'AUTOMATIC:lost';"+insertRow)
		lost = lost.Union(gtid.Of(uuidA, "lost", 1))
	}
	s.killWhileCommitting(t, append(transactions, insertRow)...)
	s.tear(t)

	must(t, binlog.Truncate(s.lastBinlog(t), s.requireTail(t, kept, lost)))
	s.start(t)
	s.requireState(t, rows, kept)
	if got := s.value(t, "SELECT COUNT(*) FROM d.ddl WHERE n = 7"); got != "1" {
		t.Errorf("the kept transaction left %s rows, want 1", got)
	}
}

// tear leaves the last transaction half-written, as a kill in the middle of its write would.
func (s *server) tear(t *testing.T) {
	path := s.lastBinlog(t)
	must(t, os.Truncate(path, int64(len(read(t, path))-40)))
}

func (s *server) testHalfWritten(t *testing.T) {
	rows, kept := s.rows(t), s.executed(t)
	s.killWhileCommitting(t, insertRow)
	s.tear(t)
	s.requireTail(t, kept, gtid.Set{})
	s.start(t)
	s.requireState(t, rows, kept)
}

// testCommittedTail shows that the check after a rewind can be trusted: no row stays without its GTID.
func (s *server) testCommittedTail(t *testing.T) {
	kept := s.executed(t)
	s.exec(t, insertRow+savepoints+partialJSON+"DELETE FROM d.t WHERE id = 2;")
	s.exec(t, compress+"SET gtid_next = '"+uuidB+":20';"+insertRow)
	if s.hasTags() {
		s.exec(t, "SET gtid_next = 'AUTOMATIC:committed';"+insertRow)
	}
	// mysqld does not sync InnoDB's commit records, because the binlog stands in for them.
	s.exec(t, "FLUSH NO_WRITE_TO_BINLOG ENGINE LOGS")
	rows, executed := s.rows(t), s.executed(t)
	s.kill()
	must(t, binlog.Truncate(s.lastBinlog(t), s.requireTail(t, kept, executed.Minus(kept))))
	s.start(t)
	s.requireState(t, rows, executed)
}
