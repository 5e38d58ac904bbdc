package mysqld_test

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
)

func sessionID(t *testing.T, db *sql.DB) string { return ask(t, db, "SELECT CONNECTION_ID()") }

// afterInnoDBRefresh waits until InnoDB refreshes its cached list of transactions, which it does only after the list
// has gone unread for a while.
func afterInnoDBRefresh() { time.Sleep(120 * time.Millisecond) }

func (p *pair) findBlockers(t *testing.T) {
	run(t, p.app(), "CREATE TABLE busy (id INT PRIMARY KEY, v INT)", "INSERT INTO busy VALUES (1, 0), (2, 0)")
	const update = "UPDATE busy SET v = v + 1 WHERE id = 1"
	for _, test := range []struct {
		lock, write string
		// bystander is a read that is not in the way.
		bystander string
	}{
		{"BEGIN; SELECT v FROM busy WHERE id = 1 FOR SHARE", update, "SELECT v FROM busy WHERE id = 2 FOR SHARE"},
		{"LOCK TABLES busy READ", update, "SELECT v FROM busy"},
		{"FLUSH TABLES WITH READ LOCK", update, "SELECT v FROM busy"},
		{"BEGIN; SELECT v FROM busy", "ALTER TABLE busy ADD w INT", "SELECT id FROM t"},
		{"LOCK INSTANCE FOR BACKUP", "ALTER TABLE busy DROP w", "SELECT id FROM t"},
	} {
		p.follower.catchUp(p.leader)
		reader, bystander := root(p.follower), root(p.follower)
		id := sessionID(t, reader)
		run(t, reader, strings.Split(test.lock, "; ")...)
		run(t, bystander, "BEGIN", test.bystander)
		run(t, p.app(), test.write)
		var blockers []protocol.Session
		eventually(t, "the applier waits for "+test.lock, func() bool {
			afterInnoDBRefresh()
			blockers = testkit.Must(p.follower.Locks.Blockers(bounded(t)))(t)
			return len(blockers) > 0
		})
		if len(blockers) != 1 || fmt.Sprint(blockers[0].ID) != id {
			t.Fatalf("%s in session %s was blamed on %v", test.lock, id, blockers)
		}
		testkit.Check(t, p.follower.Sessions.CloseSessions(bounded(t), blockers))
		p.follower.catchUp(p.leader)
		run(t, bystander, "COMMIT")
	}
}

func (p *pair) findLocksAndWrites(t *testing.T) {
	admin := root(p.leader)
	for lock, global := range map[string]bool{"LOCK INSTANCE FOR BACKUP": false, "FLUSH TABLES WITH READ LOCK": true} {
		run(t, admin, lock)
		if locks := testkit.Must(p.leader.Locks.InstanceLocks(bounded(t)))(t); len(locks) != 1 || locks[0].Global != global || locks[0].User != "root" {
			t.Fatalf("%s shows as %+v", lock, locks)
		}
		if err := p.leader.Leader.RotateCredentials(bounded(t), mysql.Passwords{2: ""}); !mysql.Locked(err) {
			t.Fatalf("changing an account under %s gave %v", lock, err)
		}
		run(t, admin, "UNLOCK TABLES", "UNLOCK INSTANCE")
	}

	writers := func() (ids []string) {
		afterInnoDBRefresh()
		for _, write := range testkit.Must(p.leader.Locks.Writes(bounded(t)))(t) {
			ids = append(ids, fmt.Sprint(write.ID))
		}
		return slices.Compact(ids)
	}
	idle, altering := p.app(), p.app()
	want := []string{sessionID(t, idle), sessionID(t, altering)}
	run(t, admin, "BEGIN", "SELECT * FROM busy")
	run(t, idle, "BEGIN", "INSERT INTO t VALUES (77)")
	altered := launch(t, altering, "ALTER TABLE busy ADD x INT")
	eventually(t, "both writes are listed, and no read", func() bool { return slices.Equal(writers(), want) })
	run(t, idle, "ROLLBACK")
	run(t, admin, "COMMIT")
	testkit.Check(t, <-altered)
	eventually(t, "none is listed", func() bool { return len(writers()) == 0 })
}

func (p *pair) throttle(t *testing.T) {
	ctx := bounded(t)
	testkit.Check(t, p.leader.Commits.SetCommitDelay(ctx, 20*time.Millisecond))
	if delay := testkit.Must(p.leader.Commits.CommitDelay(ctx))(t); delay != 20*time.Millisecond {
		t.Fatalf("the delay is %s", delay)
	}
	testkit.Check(t, p.leader.Commits.SetCommitDelay(ctx, 0))

	testkit.Check(t, p.leader.Commits.HoldCommits(ctx))
	meter := p.follower.Volume.NewLogMeter()
	before := meter.Written()
	held := launch(t, p.app(), "UPDATE busy SET v = v + 1")
	eventually(t, "the follower has applied the held commit", func() bool {
		pending := p.leader.state().Pending
		return !pending.IsEmpty() && p.follower.state().Executed.Contains(pending)
	})
	if len(held) > 0 || meter.Written() <= before {
		t.Fatalf("the commit has ended (%t), or the follower's logs have not grown", len(held) > 0)
	}
	testkit.Check(t, p.leader.Commits.SetAcks(ctx, 1))
	testkit.Check(t, <-held)
}

func (p *pair) cover(t *testing.T) {
	errant := gtid.Range(uuid.NewString(), "", 4, 6)
	for range 2 {
		testkit.Check(t, p.leader.Commits.Cover(bounded(t), errant))
	}
	p.follower.await("it has the empty transactions", func(s mysql.State) bool { return s.Executed.Contains(errant) })
}

func (p *pair) passOverEmptiedTable(t *testing.T) {
	ctx := bounded(t)
	run(t, p.app(), "CREATE TABLE `a.b` (id INT PRIMARY KEY, v INT) ENGINE=MyISAM", "CREATE VIEW seen AS SELECT 1")
	run(t, root(p.leader), "SET sql_log_bin = OFF", "INSERT INTO `a.b` VALUES (1, 0)")
	run(t, p.app(), "UPDATE `a.b` SET v = 1")
	p.follower.await("the applier fails", func(s mysql.State) bool { return s.Replica.ApplierError != "" })
	if replica := p.follower.state().Replica; !replica.ApplierFault.RowMismatch || replica.ApplierFault.NotInnoDB.Engine != "MyISAM" {
		t.Fatalf("the channel is %+v", replica)
	}
	testkit.Check(t, p.follower.Follower.SetIdempotent(ctx, true))
	testkit.Check(t, p.follower.Follower.StartApplier(ctx))
	p.follower.catchUp(p.leader)
	testkit.Check(t, p.follower.Follower.SetIdempotent(ctx, false))

	tables := testkit.Must(p.leader.Tables.NotInnoDB(ctx))(t)
	if len(tables) != 1 || tables[0].Engine != "MyISAM" {
		t.Fatalf("the tables that are not InnoDB's are %v", tables)
	}
	names := []string{tables[0].Name, "`no`.`such`"}
	before := testkit.Must(p.leader.Tables.InnoDBAmong(ctx, names))(t)
	run(t, p.app(), "ALTER TABLE "+tables[0].Name+" ENGINE=InnoDB")
	if after := testkit.Must(p.leader.Tables.InnoDBAmong(ctx, names))(t); len(before) > 0 || !slices.Equal(after, names[:1]) {
		t.Fatalf("InnoDB's are %q, and after the conversion %q", before, after)
	}
}

// closeBehindAccountStatement leaves a CREATE USER waiting for its acknowledgement, as on a leader that is cut off.
func (p *pair) closeBehindAccountStatement(t *testing.T) {
	ctx, reader := bounded(t), testkit.Must(p.app().Conn(bounded(t)))(t)
	defer reader.Close()
	testkit.Check(t, p.leader.KeepSessions(ctx))
	testkit.Check(t, p.leader.Commits.HoldCommits(ctx))
	created := launch(t, root(p.leader), "CREATE USER held")
	p.leader.await("it waits", func(s mysql.State) bool { return !s.Pending.IsEmpty() })
	testkit.Check(t, p.leader.Sessions.GoOffline(ctx))
	if reader.PingContext(ctx) == nil || <-created == nil || !p.leader.state().Offline {
		t.Fatal("a client is still served")
	}
	testkit.Check(t, p.leader.Commits.SetAcks(ctx, 1))
	eventually(t, "the server is offline", func() bool { return !p.leader.Sessions.GoingOffline() })
	testkit.Check(t, p.leader.Sessions.GoOnline(ctx))
}

func (p *pair) overfillMemoryTable(t *testing.T) {
	run(t, root(p.follower), "SET GLOBAL max_heap_table_size = 16384")
	testkit.Check(t, p.follower.Follower.StopApplier(bounded(t)))
	testkit.Check(t, p.follower.Follower.StartApplier(bounded(t)))
	run(t, p.app(), "CREATE TABLE cache (id INT PRIMARY KEY, v CHAR(200)) ENGINE=MEMORY",
		"INSERT INTO cache WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT i, 'v' FROM n")
	p.follower.await("the applier fails", func(s mysql.State) bool { return s.Replica.ApplierError != "" })
	if replica := p.follower.state().Replica; !replica.ApplierFault.Transient || !replica.ApplierFault.NotInnoDB.Volatile() {
		t.Fatalf("the channel is %+v", replica)
	}
	run(t, p.app(), "DROP TABLE cache")
	testkit.Check(t, p.follower.Follower.StartApplier(bounded(t)))
	p.follower.catchUp(p.leader)
}
