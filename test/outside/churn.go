package outside

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/testkit"
)

//go:embed zoo.sql
var zoo string

// CreateZoo creates the database zoo, another with an awkward name, and the account reporter.
func (s *Server) CreateZoo(t *testing.T) {
	t.Helper()
	session := testkit.Must(s.Root.Conn(t.Context()))(t)
	defer session.Close()
	// Sent together, the stored programs would keep their semicolons.
	for statement := range strings.SplitSeq(zoo, ";\n") {
		if _, err := session.ExecContext(t.Context(), statement); err != nil {
			t.Fatalf("%.200s: %v", statement, err)
		}
	}
}

// Churn keeps four clients updating, inserting and deleting in the zoo, until stop is called. A write may fail, as it does
// while the server is down or read-only.
func Churn(t *testing.T, pool *sql.DB) (stop func()) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	var clients sync.WaitGroup
	var stopped atomic.Bool
	var succeeded atomic.Int64
	for range 4 {
		clients.Go(func() {
			for ; !stopped.Load() && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
				if _, err := pool.ExecContext(ctx, transfer()); err == nil {
					succeeded.Add(1)
				}
			}
		})
	}
	// A statement that is under way is left to end, so that nothing commits after stop has returned.
	stop = func() {
		stopped.Store(true)
		clients.Wait()
		cancel()
	}
	t.Cleanup(stop)
	testkit.Eventually(t, time.Minute, "the zoo's clients have written", func() bool { return succeeded.Load() >= 20 })
	return stop
}

func transfer() string {
	from := rand.IntN(7)
	return fmt.Sprintf(`BEGIN;
		UPDATE zoo.accounts SET balance = balance - %[3]d, note = JSON_SET(note, '$.last', %[3]d) WHERE id = %[1]d;
		UPDATE zoo.accounts SET balance = balance + %[3]d WHERE id = %[2]d;
		INSERT INTO zoo.transfers (account, amount, memo) VALUES (%[1]d, %[3]d, CONCAT(UUID(), '😀', NOW(6)));
		SAVEPOINT undone; INSERT INTO zoo.keyless VALUES (0, 'undone'); ROLLBACK TO undone;
		DELETE FROM zoo.transfers WHERE id = LAST_INSERT_ID() - 10 AND amount %% 3 = 0;
		COMMIT`, from, from+1+rand.IntN(7-from), rand.IntN(1000))
}
