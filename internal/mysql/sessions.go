package mysql

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
)

// The names under which the process list shows threads that are no account's.
const (
	systemUser    = "system user"
	schedulerUser = "event_scheduler"
	loggingInUser = "unauthenticated user"
)

type session struct {
	id   uint64
	user string
	// killed is true for one that is closed already, and may still be rolling back.
	killed bool
}

func (s session) isClient() bool {
	return !isSystemAccount(s.user) && s.user != systemUser && s.user != schedulerUser
}

func (c *Client) sessions(ctx context.Context, matches func(session) bool) ([]session, error) {
	rows, err := c.local.QueryContext(ctx, "SHOW PROCESSLIST")
	if err != nil {
		return nil, errors.Wrap(err, "listing sessions")
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, errors.Wrap(err, "listing sessions")
	}
	// Percona Server adds columns.
	var row session
	var command sql.RawBytes
	fields := []any{&row.id, &row.user, new(sql.RawBytes), new(sql.RawBytes), &command}
	for len(fields) < len(columns) {
		fields = append(fields, new(sql.RawBytes))
	}
	var found []session
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return nil, errors.Wrap(err, "listing sessions")
		}
		row.killed = string(command) == "Killed"
		if matches(row) {
			found = append(found, row)
		}
	}
	return found, errors.Wrap(rows.Err(), "listing sessions")
}

func (c *Client) kill(ctx context.Context, sessions []session) error {
	for _, session := range sessions {
		if err := c.exec(ctx, "KILL ?", session.id); err != nil && errorNumber(err) != errNoSuchThread {
			return err
		}
	}
	return nil
}

// CloseClients closes the sessions of users. A commit that is waiting goes on, but its client hears no result.
func (c *Client) CloseClients(ctx context.Context) error {
	clients, err := c.sessions(ctx, func(s session) bool { return s.isClient() && s.user != loggingInUser && !s.killed })
	if err != nil {
		return err
	}
	return c.kill(ctx, clients)
}

// closeClientsAndFollowers also ends the logins under way, one of which may have passed with a follower's old password.
func (c *Client) closeClientsAndFollowers(ctx context.Context) error {
	sessions, err := c.sessions(ctx, func(s session) bool { return (s.isClient() || isReplicationUser(s.user)) && !s.killed })
	if err != nil {
		return err
	}
	return c.kill(ctx, sessions)
}

// CloseSessions closes these.
func (c *Client) CloseSessions(ctx context.Context, sessions []protocol.Session) error {
	for _, closed := range sessions {
		if err := c.kill(ctx, []session{{id: closed.ID}}); err != nil {
			return err
		}
	}
	return nil
}

// CloseRefusedWriters closes the sessions of users that the server has refused a write for being read-only. It returns
// the server's count of such refusals. Given that the next time, it looks at no session unless there are more.
func (c *Client) CloseRefusedWriters(ctx context.Context, known uint64) (refusals uint64, err error) {
	err = c.upkeep.QueryRowContext(ctx, `SELECT SUM_ERROR_RAISED FROM performance_schema.events_errors_summary_global_by_error
		WHERE ERROR_NUMBER = ?`, errReadOnly).Scan(&refusals)
	if err != nil || refusals == known {
		return known, errors.Wrap(err, "counting refused writes")
	}
	writers, err := query(ctx, c, func(s *session) []any { return []any{&s.id, &s.user} },
		`SELECT PROCESSLIST_ID, PROCESSLIST_USER FROM performance_schema.threads WHERE PROCESSLIST_USER IS NOT NULL AND PROCESSLIST_ID IS NOT NULL
		AND THREAD_ID IN (SELECT THREAD_ID FROM performance_schema.events_errors_summary_by_thread_by_error WHERE ERROR_NUMBER = ? AND SUM_ERROR_RAISED > 0)`,
		errReadOnly)
	if err != nil {
		return known, errors.Wrap(err, "listing refused writers")
	}
	for _, writer := range writers {
		if !writer.isClient() {
			continue
		}
		if _, err := c.upkeep.ExecContext(ctx, "KILL ?", writer.id); err != nil && errorNumber(err) != errNoSuchThread {
			return known, errors.Wrap(err, "closing a refused writer")
		}
	}
	return refusals, nil
}

// AwaitNoClients returns once no user has a session or is logging in, or after this long.
func (c *Client) AwaitNoClients(ctx context.Context, limit time.Duration) error {
	// A connection that is on its way is in no list, so it takes two quiet looks in a row.
	const interval = 20 * time.Millisecond
	for quiet, end := 0, time.Now().Add(limit); quiet < 2 && time.Now().Before(end); quiet++ {
		if err := pause(ctx, interval); err != nil {
			return err
		}
		clients, err := c.sessions(ctx, session.isClient)
		if err != nil {
			return err
		}
		if len(clients) > 0 {
			quiet = -1
		}
	}
	return nil
}

// evict returns once these accounts, whose passwords have just changed, have no session left.
func (c *Client) evict(ctx context.Context, accounts []string) error {
	// A login that was under way may have passed with the old password. It is given a moment to show whose it is.
	const patience = 100 * time.Millisecond
	underWay, err := c.sessions(ctx, func(s session) bool { return s.user == loggingInUser })
	if err != nil {
		return err
	}
	for start := time.Now(); ; {
		left, err := c.sessions(ctx, func(s session) bool {
			return slices.Contains(accounts, s.user) || slices.Contains(underWay, session{id: s.id, user: s.user})
		})
		if err != nil || len(left) == 0 {
			return err
		}
		if time.Since(start) < patience {
			left = slices.DeleteFunc(left, func(s session) bool { return s.user == loggingInUser })
		}
		if err := c.kill(ctx, left); err != nil {
			return err
		}
		if err := pause(ctx, 2*time.Millisecond); err != nil {
			return err
		}
	}
}
