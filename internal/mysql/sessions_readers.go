package mysql

import (
	"context"
	"database/sql"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// remoteClients selects the sessions that may have come through a Service.
	remoteClients = ` FROM performance_schema.threads client WHERE ` + isClientThread + `
		AND client.CONNECTION_TYPE IN ('TCP/IP', 'SSL/TLS') AND client.PROCESSLIST_HOST NOT IN ('127.0.0.1', '::1', 'localhost')`
	// isIdle holds for a session that has no statement, transaction or lock.
	isIdle = ` AND client.PROCESSLIST_COMMAND = 'Sleep'
		AND NOT EXISTS (SELECT * FROM performance_schema.events_transactions_current t WHERE t.THREAD_ID = client.THREAD_ID AND STATE = 'ACTIVE')
		AND NOT EXISTS (SELECT * FROM performance_schema.metadata_locks WHERE OWNER_THREAD_ID = client.THREAD_ID)`
)

// Clients returns who has a session from another host, in a fixed order.
func (s *Sessions) Clients(ctx context.Context) ([]protocol.ClientID, error) {
	sessions, err := query(ctx, s.conn.background, sessionColumns,
		"SELECT DISTINCT 0, PROCESSLIST_USER, PROCESSLIST_HOST"+remoteClients+" ORDER BY 2, 3 LIMIT ?", protocol.MaxReaders)
	var clients []protocol.ClientID
	for _, session := range sessions {
		clients = append(clients, session.Client())
	}
	return clients, errors.Wrap(err, "listing the clients")
}

// NewestID returns an ID that every later session's exceeds, and that of no open session does.
func (s *Sessions) NewestID(ctx context.Context) (id uint64, err error) {
	err = s.conn.background.QueryRowContext(ctx, "SELECT MAX(PROCESSLIST_ID) FROM performance_schema.threads").Scan(&id)
	return id, errors.Wrap(err, "finding the newest session")
}

// Idle returns the sessions from other hosts that are between transactions and hold no lock, of those whose ID is above
// after and at most upTo.
func (s *Sessions) Idle(ctx context.Context, after, upTo uint64) ([]protocol.Session, error) {
	sessions, err := query(ctx, s.conn.background, sessionColumns,
		"SELECT "+clientColumns+remoteClients+" AND PROCESSLIST_ID > ? AND PROCESSLIST_ID <= ?"+isIdle, after, upTo)
	return sessions, errors.Wrap(err, "listing the idle sessions")
}

// CloseIdleReader closes a session if it is still idle and has never changed a row. It reports whether it has changed one.
func (s *Sessions) CloseIdleReader(ctx context.Context, id uint64) (hasWritten bool, err error) {
	err = s.conn.background.QueryRowContext(ctx, `SELECT EXISTS (SELECT * FROM performance_schema.events_statements_summary_by_thread_by_event_name s
		WHERE s.THREAD_ID = client.THREAD_ID AND SUM_ROWS_AFFECTED > 0)`+remoteClients+" AND PROCESSLIST_ID = ?"+isIdle, id).Scan(&hasWritten)
	if err == nil && !hasWritten {
		_, err = s.conn.background.ExecContext(ctx, "KILL ?", id)
	}
	if errors.Is(err, sql.ErrNoRows) || errorNumber(err) == errNoSuchThread {
		return false, nil
	}
	return hasWritten, errors.Wrap(err, "closing a reader's session")
}
