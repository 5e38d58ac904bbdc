package mysqld_test

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/compare"
	"risso.dev/mysql-operator/internal/testkit"
)

// keepWriting has one session of the application repeat each script, with a random number for every # in it.
// None may fail: a comparison must not make the application the victim of a deadlock.
func (c *copies) keepWriting(t *testing.T, scripts ...string) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	for _, script := range scripts {
		app := c.leader.connect(plainAccounts.User, plainAccounts.Password, "d")
		writers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
				for statement := range strings.SplitSeq(script, ";") {
					if _, err := app.ExecContext(bounded(t), strings.ReplaceAll(statement, "#", strconv.Itoa(rand.IntN(200)+1))); err != nil {
						t.Errorf("%s: %v", statement, err)
						return
					}
				}
				// There is no agent to bound the backlog. A wait that fails only lets the next round begin.
				_, _ = c.Copy.ExecContext(ctx, "DO WAIT_FOR_EXECUTED_GTID_SET(?, 10)", executed(ctx, app))
			}
		})
	}
	stop = func() { cancel(); writers.Wait() }
	t.Cleanup(stop)
	return stop
}

func executed(ctx context.Context, db *sql.DB) (set string) {
	_ = db.QueryRowContext(ctx, "SELECT @@gtid_executed").Scan(&set) // it fails once the writers are stopped
	return set
}

func (c *copies) compareUnderWrites(t *testing.T) {
	tables := map[string]string{
		"hot": "(id INT AUTO_INCREMENT PRIMARY KEY, v INT)", "keyless": "(id INT, v INT)", "myisam": "(id INT PRIMARY KEY, v INT) ENGINE MyISAM",
		"altered": "(id INT PRIMARY KEY, v INT)",
	}
	for name, definition := range tables {
		run(t, c.logged, "CREATE TABLE "+name+definition, "INSERT INTO "+name+" SELECT n, 0 FROM "+numbers(201))
	}
	stop := c.keepWriting(t,
		"BEGIN;UPDATE hot SET v = v + 1 WHERE id = #;UPDATE hot SET v = v - 1 WHERE id = #;DO SLEEP(0.005);COMMIT",
		"INSERT INTO hot (v) VALUES (0);UPDATE myisam SET v = v + 1 WHERE id = #;UPDATE keyless SET v = v + 1 WHERE id = #",
		"ALTER TABLE altered ADD w INT DEFAULT #, ALGORITHM COPY;CREATE TABLE brief (v INT);DO SLEEP(0.1);ALTER TABLE altered DROP w, ALGORITHM COPY;DROP TABLE brief;DO SLEEP(0.1)",
	)
	// Writers that never pause may make a comparison give up, but never give the wrong answer.
	settle := func(name string, want compare.Outcome) {
		var got compare.Result
		eventually(t, name+" is compared", func() bool {
			c.Compare(bounded(t), []compare.Name{{Database: "d", Table: name}}, func(result compare.Result) { got = result })
			return got.Outcome != compare.NotCompared
		})
		if got.Outcome != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	for range 4 {
		settle("brief", compare.Equal)
		for name := range tables {
			settle(name, compare.Equal)
		}
	}
	for name := range tables {
		run(t, c.unlogged, "UPDATE "+name+" SET v = 7 WHERE id = 201")
		settle(name, compare.Different)
	}
	stop()
	run(t, c.logged, "DROP TABLE hot, keyless, myisam, altered")
	c.follower.catchUp(c.leader)
	if leader, follower := c.leader.state().Executed, c.follower.state().Executed; !follower.Equal(leader) {
		t.Errorf("the follower has %s, and the leader %s", follower, leader)
	}
}

func (c *copies) compareWithObstacles(t *testing.T) {
	run(t, c.logged, "CREATE TABLE o (id INT PRIMARY KEY)", "INSERT INTO o VALUES (1)")
	c.follower.catchUp(c.leader)
	hasty := c.Pair
	hasty.Timeout = time.Millisecond
	hasty.Copy = testkit.Must(compare.Open(compare.At(adminAddress(c.follower)), "root", "wrong"))(t)
	expect(t, hasty, "o", compare.NotCompared, "with no login")
	testkit.Check(t, hasty.Copy.Close())

	hasty.Copy = c.Copy
	testkit.Check(t, c.follower.Follower.StopApplier(bounded(t)))
	run(t, c.logged, "INSERT INTO o SELECT n + 1 FROM "+numbers(3000))
	expect(t, hasty, "o", compare.NotCompared, "with a follower that is behind")
	testkit.Check(t, c.follower.Follower.StartApplier(bounded(t)))

	var seen int64
	interrupted := c.Pair
	interrupted.Progress = func(rows int64) {
		seen += rows
		testkit.Check(t, c.follower.Sessions.CloseClients(bounded(t)))
	}
	expect(t, interrupted, "o", compare.Equal, "with the session closed after each chunk")
	if seen != 3001 {
		t.Errorf("%d rows were compared, want each once", seen)
	}

	run(t, c.logged, "CREATE TABLE keyless (v INT)")
	run(t, c.unlogged, "DELETE FROM o WHERE id = 500", "INSERT INTO keyless VALUES (1)")
	before, holder := c.leader.state().Executed, c.asRoot()
	run(t, holder, "BEGIN", "DELETE FROM o WHERE id = 490", "INSERT INTO keyless VALUES (2)")
	expect(t, c.Pair, "o", compare.Different, "with a row nearby locked")
	outlasted := make(chan struct{})
	go func() {
		defer close(outlasted)
		expect(t, c.Pair, "keyless", compare.Different, "with a writer that is slow to leave")
	}()
	eventually(t, "the comparison has tried both kinds of table lock", func() bool {
		return ask(t, c.Source, "SELECT COUNT(*) FROM performance_schema.processlist WHERE INFO LIKE 'FLUSH TABLES%'") != "0"
	})
	run(t, holder, "ROLLBACK")
	<-outlasted
	if now := c.leader.state().Executed; !now.Equal(before) {
		t.Errorf("the comparison wrote %s", now.Minus(before))
	}
	run(t, c.logged, "DROP TABLE o, keyless")
}

// compareWithStranger compares with a copy that no longer follows the source. It leaves the follower detached.
func (c *copies) compareWithStranger(t *testing.T) {
	c.briefly(t, "SET sql_log_bin = 0", "CREATE TABLE alone (v INT)")
	c.follower.catchUp(c.leader)
	testkit.Check(t, c.follower.Follower.StopReceiver(bounded(t)))
	hasty := c.Pair
	hasty.Timeout = time.Millisecond
	expect(t, hasty, "alone", compare.Different, "with a follower that is only disconnected")
	run(t, c.Copy, "FLUSH PRIVILEGES")
	expect(t, hasty, "alone", compare.NotCompared, "with a follower that has a transaction from elsewhere")
}
