//go:build sandbox

package chaos

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"risso.dev/mysql-operator/test/internal/harness"
)

// connectTime is short, so that a client does not wait on a dial to a lost pod.
const connectTime = time.Second

// session is a connection that knows which server it reached.
type session struct {
	*sql.Conn
	member, uuid string
}

// job is what one client does over and over. An error costs it its session, as it would in a careful application.
type job struct {
	name string
	// The interval is the average pause between two turns.
	interval, timeout time.Duration
	turn              func(context.Context, session) error
}

// crew is clients that stop together.
type crew struct {
	ctx     context.Context
	cancel  context.CancelFunc
	clients sync.WaitGroup
	tally   *tally
}

func newCrew(t *testing.T, tally *tally) *crew {
	c := &crew{tally: tally}
	c.ctx, c.cancel = context.WithCancel(t.Context())
	t.Cleanup(c.stop)
	return c
}

func (c *crew) stop() {
	c.cancel()
	c.clients.Wait()
}

func (c *crew) start(t *testing.T, login harness.Login, j job) {
	pool := login.Pool(t)
	pool.SetMaxIdleConns(0)
	c.tally.addWork(j.name, 0) // so that a job which never succeeds shows
	c.clients.Go(func() {
		for sleep(c.ctx, connectTime/10) == nil {
			if s, err := connect(c.ctx, pool); err == nil {
				c.repeat(s, j)
				_ = s.Close()
			}
		}
	})
}

func (c *crew) repeat(s session, j job) {
	for pause := time.Duration(0); sleep(c.ctx, pause) == nil; pause = rand.N(2 * j.interval) {
		ctx, cancel := context.WithTimeout(c.ctx, j.timeout)
		err := j.turn(ctx, s)
		cancel()
		if err != nil {
			return
		}
		c.tally.addWork(j.name, 1)
	}
}

func connect(ctx context.Context, pool *sql.DB) (s session, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	s.Conn, err = pool.Conn(ctx)
	if err != nil {
		return s, err
	}
	err = s.QueryRowContext(ctx, "SELECT @@hostname, @@server_uuid").Scan(&s.member, &s.uuid)
	if err != nil {
		_ = s.Close()
	}
	return s, err
}

func (s session) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err()
}
