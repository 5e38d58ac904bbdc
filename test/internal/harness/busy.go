package harness

import (
	"context"
	"database/sql"
	"sync"
	"testing"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/sleep"
)

// Busy is what came of KeepBusy.
type Busy struct {
	Succeeded int
	Failures  []error
	// LongestWait is the longest that any client took from the start of an attempt to its next success.
	LongestWait time.Duration
}

// KeepBusy has clients repeat a statement, each on a session of its own. Unlike a pool, they count every lost connection.
// stop returns once each has finished its statement.
func (l Login) KeepBusy(t *testing.T, clients int, statement string) (stop func() Busy) {
	t.Helper()
	pool := l.Pool(t)
	pool.SetMaxIdleConns(0)
	ctx, cancel := context.WithTimeout(t.Context(), longestLoad)
	var running sync.WaitGroup
	outcomes := make([]Busy, clients)
	for i, session := range l.Sessions(t, clients) {
		running.Go(func() { outcomes[i] = repeatOn(ctx, pool, session, statement) })
	}
	stop = sync.OnceValue(func() (total Busy) {
		cancel()
		running.Wait()
		for _, busy := range outcomes {
			total = Busy{total.Succeeded + busy.Succeeded, append(total.Failures, busy.Failures...), max(total.LongestWait, busy.LongestWait)}
		}
		return total
	})
	t.Cleanup(func() { stop() })
	return stop
}

func repeatOn(ctx context.Context, pool *sql.DB, session *sql.Conn, statement string) (busy Busy) {
	var since time.Time
	for sleep.For(ctx, 2*clientPause) == nil {
		if since.IsZero() {
			since = time.Now()
		}
		attempt, cancel := context.WithTimeout(context.WithoutCancel(ctx), statementTimeout)
		var err error
		if session == nil {
			session, err = pool.Conn(attempt)
		}
		if err == nil {
			_, err = session.ExecContext(attempt, statement)
		}
		cancel()
		if err == nil {
			busy.Succeeded++
			busy.LongestWait, since = max(busy.LongestWait, time.Since(since)), time.Time{}
			continue
		}
		busy.Failures = append(busy.Failures, errors.Wrap(err, time.Now().UTC().Format(time.StampMilli)))
		if session != nil {
			_ = session.Close()
			session = nil
		}
	}
	if session != nil {
		_ = session.Close()
	}
	return busy
}
