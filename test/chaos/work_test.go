//go:build sandbox

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/test/internal/harness"
)

// The work is sized so that five servers on two cores keep up with it.
const (
	registers, registerClients    = 4, 4
	accounts, openingBalance      = 10, 1000
	bulkRows                      = 5000
	sysbenchThreads, sysbenchRate = 2, 10
)

func createTables(t *testing.T, writer harness.Login) {
	numbers := func(count int) string {
		return fmt.Sprintf("WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d) SELECT", count-1)
	}
	for _, statement := range []string{
		"CREATE TABLE registers (id INT PRIMARY KEY, value BIGINT NOT NULL DEFAULT 0)",
		"CREATE TABLE tokens (id SERIAL, token BIGINT NOT NULL)",
		"CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL)",
		fmt.Sprintf("INSERT INTO accounts %s n, %d FROM numbers", numbers(accounts), openingBalance),
		"CREATE TABLE bulk (id INT PRIMARY KEY, version INT NOT NULL, filler VARBINARY(400) NOT NULL)",
		fmt.Sprintf("INSERT INTO bulk %s 100 * a.n + b.n, 0, RANDOM_BYTES(400) FROM numbers a, numbers b WHERE 100 * a.n + b.n < %d", numbers(100), bulkRows),
	} {
		writer.Patient().Run(t, statement)
	}
}

// work is what applications do during one episode, and what they saw.
type work struct {
	// The light clients go on while the cluster heals. The heavy ones end with the faults, so that it can.
	light, heavy *crew
	sysbench     *harness.Sysbench
	// Each episode has new registers, because a write that failed in an earlier one might still land.
	firstRegister int
	lastValue     atomic.Int64

	mutex        sync.Mutex
	history      []access
	seen         evidence
	wrongAnswers []string
}

func startWork(t *testing.T, cluster *harness.Cluster, episode int, tally *tally) *work {
	writer, reader := cluster.Writer(t), cluster.Reader(t)
	w := &work{light: newCrew(t, tally), heavy: newCrew(t, tally), firstRegister: episode * registers, seen: evidence{leaders: map[string]string{}}}
	for i := range registers {
		writer.Run(t, fmt.Sprintf("INSERT INTO registers (id) VALUES (%d)", w.firstRegister+i))
	}
	w.sysbench = harness.StartSysbenchAtRate(t, writer, sysbenchThreads, sysbenchRate)
	for range registerClients {
		w.light.start(t, writer, job{"turns on a register", 60 * time.Millisecond, 2 * time.Second, w.useRegister})
	}
	for _, login := range []harness.Login{writer, reader} {
		w.light.start(t, writer, job{"transfers", 250 * time.Millisecond, 2 * time.Second, transfer})
		w.light.start(t, login, job{"sums of the accounts", 250 * time.Millisecond, 2 * time.Second, w.audit})
	}
	w.startGatewayClients(t, cluster)
	w.heavy.start(t, writer, job{"DDL statements", 4 * time.Second, 15 * time.Second, w.alter})
	w.heavy.start(t, writer, job{"large transactions", 6 * time.Second, 15 * time.Second, updateBulk})
	for range 2 {
		w.heavy.start(t, reader, job{"locks held on a follower", 5 * time.Second, 2 * longestFault, holdLock})
	}
	return w
}

func (w *work) stopHeavy() {
	w.heavy.stop()
	w.sysbench.Stop()
	w.heavy.tally.addWork("sysbench transactions", w.sysbench.Transactions())
}

// finish reads each register a last time, so that a lost write shows.
func (w *work) finish(t *testing.T, writer harness.Login) {
	w.light.stop()
	checkNothingRanTwice(t, writer)
	pool := writer.Pool(t)
	harness.Await(t, harness.ReactionTime, "the last reads", func() error {
		ctx, cancel := context.WithTimeout(t.Context(), harness.ReactionTime)
		defer cancel()
		s, err := connect(ctx, pool)
		if err != nil {
			return err
		}
		defer s.Close()
		for i := range registers {
			if _, err := w.read(ctx, s, w.firstRegister+i); err != nil {
				return err
			}
		}
		return w.audit(ctx, s)
	})
}

func (w *work) note(change func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	change()
}

func (w *work) useRegister(ctx context.Context, s session) error {
	w.note(func() { w.seen.leaders[s.uuid] = s.member })
	register := w.firstRegister + rand.IntN(registers)
	if rand.IntN(3) == 0 {
		return w.write(ctx, s, register, w.lastValue.Add(1))
	}
	value, err := w.read(ctx, s, register)
	if err != nil || rand.IntN(3) > 0 {
		return err
	}
	// This usually changes no row. It then logs nothing and waits for no follower, so even a deposed leader could answer it.
	return w.write(ctx, s, register, value)
}

func (w *work) read(ctx context.Context, s session, register int) (value int64, err error) {
	start := time.Now()
	// Through the gateway, a session does not stay on one member.
	var member string
	err = s.QueryRowContext(ctx, "SELECT value, @@hostname FROM registers WHERE id = ?", register).Scan(&value, &member)
	if a := (access{register: register, value: value, member: member, start: start, end: time.Now()}); err == nil {
		w.note(func() { w.history = append(w.history, a) })
	}
	return value, err
}

func (w *work) write(ctx context.Context, s session, register int, value int64) error {
	start := time.Now()
	_, err := s.ExecContext(ctx, "UPDATE registers SET value = ? WHERE id = ?", value, register)
	a := access{register: register, write: true, value: value, failed: err != nil, member: s.member, start: start, end: time.Now()}
	w.note(func() { w.history = append(w.history, a) })
	return err
}

func transfer(ctx context.Context, s session) error {
	const change = "UPDATE accounts SET balance = balance + %d WHERE id = %d"
	amount := 1 + rand.IntN(100)
	return s.run(ctx, "BEGIN", fmt.Sprintf(change, -amount, rand.IntN(accounts)), fmt.Sprintf(change, amount, rand.IntN(accounts)), "COMMIT")
}

// audit also looks for a large transaction that is only partly there.
func (w *work) audit(ctx context.Context, s session) error {
	var sum, spread int
	err := s.QueryRowContext(ctx, fmt.Sprintf(`SELECT (SELECT SUM(balance) FROM accounts),
		(SELECT MAX(version) - MIN(version) FROM bulk WHERE id IN (0, %d))`, bulkRows-1)).Scan(&sum, &spread)
	if err == nil && (sum != accounts*openingBalance || spread != 0) {
		wrong := fmt.Sprintf("at %s on %s the accounts held %d, and the bulk rows were %d versions apart", clock(time.Now()), s.member, sum, spread)
		w.note(func() { w.wrongAnswers = append(w.wrongAnswers, wrong) })
	}
	return err
}

// alter draws from statements that are valid whatever became of the earlier ones.
func (w *work) alter(ctx context.Context, s session) error {
	const refusedAsReadOnly = 1290
	statements := []string{
		"ALTER TABLE accounts FORCE",
		fmt.Sprintf("ALTER TABLE bulk ALTER COLUMN version SET DEFAULT %d", rand.Int32()),
		"CREATE TABLE IF NOT EXISTS scratch (id INT PRIMARY KEY)",
		"DROP TABLE IF EXISTS scratch",
	}
	// A session that broke while it rested sends no DDL, and so must not excuse a clone.
	if err := s.PingContext(ctx); err != nil {
		return err
	}
	err := s.run(ctx, statements[rand.IntN(len(statements))])
	if err != nil && !errors.Is(err, &mysql.MySQLError{Number: refusedAsReadOnly}) {
		w.note(func() { w.seen.unansweredDDL, w.seen.leaders[s.uuid] = append(w.seen.unansweredDDL, s.uuid), s.member })
	}
	return err
}

func updateBulk(ctx context.Context, s session) error {
	return s.run(ctx, "UPDATE bulk SET version = version + 1")
}

// holdLock stands in the applier's way, with row locks or with the metadata lock of a plain read.
func holdLock(ctx context.Context, s session) error {
	reads := []string{"SELECT COUNT(*) FROM accounts FOR SHARE", "SELECT COUNT(*) FROM accounts, bulk"}
	// Sleeping on the server lets the client notice when its session is closed.
	return s.run(ctx, "BEGIN", reads[rand.IntN(len(reads))], fmt.Sprintf("DO SLEEP(%.1f)", rand.N(longestFault).Seconds()), "COMMIT")
}
