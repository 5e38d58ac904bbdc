//go:build sandbox

package e2e

import (
	"context"
	"database/sql"
	"fmt"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"

	"risso.dev/mysql-operator/test/internal/harness"
)

// heldSession is one connection, which nothing opens again once the server has closed it.
type heldSession struct {
	id   uint64
	pool *sql.DB
	conn *sql.Conn
}

// holdSession logs in and runs these statements. The session ends with the test at the latest.
func holdSession(t *testing.T, login harness.Login, statements ...string) *heldSession {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.ReactionTime)
	defer cancel()
	pool := login.Pool(t)
	conn, err := pool.Conn(ctx)
	harness.Must(t, err)
	session := &heldSession{pool: pool, conn: conn}
	t.Cleanup(session.end)
	harness.Must(t, conn.QueryRowContext(ctx, "SELECT CONNECTION_ID()").Scan(&session.id))
	session.run(t, statements...)
	return session
}

// applicationAt logs in to one member as the application, once that member lets it in.
func applicationAt(t *testing.T, cluster *harness.Cluster, member string) harness.Login {
	t.Helper()
	login := cluster.Writer(t)
	login.Address = harness.Address(cluster.Pod(t, member).Status.PodIP)
	login.Await(t, "SELECT @@hostname", member)
	return login
}

// String is how the status names a session. The bracket keeps session 1 from matching session 12.
func (s *heldSession) String() string { return fmt.Sprintf("session %d (", s.id) }

func (s *heldSession) try(t *testing.T, statement string) error {
	ctx, cancel := context.WithTimeout(t.Context(), harness.CopyTime)
	defer cancel()
	_, err := s.conn.ExecContext(ctx, statement)
	return errors.Wrap(err, statement)
}

func (s *heldSession) run(t *testing.T, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		harness.Must(t, s.try(t, statement))
	}
}

// start runs a statement in the background. The channel holds its result once it has ended.
func (s *heldSession) start(t *testing.T, statement string) <-chan error {
	result := make(chan error, 1)
	go func() { result <- s.try(t, statement) }()
	return result
}

func (s *heldSession) end() { _, _ = s.conn.Close(), s.pool.Close() }

func (s *heldSession) isOpen(t *testing.T) bool { return s.try(t, "DO 1") == nil }

func (s *heldSession) awaitClosed(t *testing.T) {
	t.Helper()
	harness.Await(t, harness.ReactionTime, fmt.Sprintf("session %d to be closed", s.id), func() error {
		if s.isOpen(t) {
			return errors.New("it is open")
		}
		return nil
	})
}

func isMySQLError(err error, number uint16) bool {
	return errors.Is(err, &mysql.MySQLError{Number: number})
}
