package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// Commits controls what a commit on the leader waits for, through semi-synchronous replication and the group commit
// delay. It also commits the agent's own empty transactions.
type Commits struct {
	conn    *connection
	binlogs *Binlogs
	status  *Status
}

// SetAcks sets how many followers must acknowledge a commit. Zero turns semi-sync off, and the commits that are waiting
// then succeed.
func (c *Commits) SetAcks(ctx context.Context, acks int) error {
	if acks == 0 {
		return c.conn.exec(ctx, "SET GLOBAL rpl_semi_sync_source_enabled = OFF")
	}
	return c.conn.exec(ctx, "SET GLOBAL rpl_semi_sync_source_wait_for_replica_count = ?, GLOBAL rpl_semi_sync_source_enabled = ON", acks)
}

// unreachableAcks is more acknowledgements than any commit can get. It is no larger, because MySQL sets memory aside
// for each.
const unreachableAcks = 64

// HoldCommits keeps every commit waiting until the next SetAcks. Acknowledgements that arrive in the meantime still
// count then.
func (c *Commits) HoldCommits(ctx context.Context) error { return c.SetAcks(ctx, unreachableAcks) }

// ReleaseCommits lets the waiting commits finish with fewer acknowledgements, and then goes back to the usual number.
// The caller must first close the sessions of their clients, which would otherwise see a success for a write that has
// too few copies.
func (c *Commits) ReleaseCommits(ctx context.Context, fewer, usual int) error {
	if err := c.SetAcks(ctx, fewer); err != nil {
		return err
	}
	return c.SetAcks(ctx, usual)
}

// CommitDelay returns how long each group of commits waits before its binlog is synced.
func (c *Commits) CommitDelay(ctx context.Context) (time.Duration, error) {
	var microseconds int64
	err := c.conn.local.QueryRowContext(ctx, "SELECT @@binlog_group_commit_sync_delay").Scan(&microseconds)
	return time.Duration(microseconds) * time.Microsecond, errors.Wrap(err, "reading the commit delay")
}

// SetCommitDelay sets that delay. MySQL accepts at most one second.
func (c *Commits) SetCommitDelay(ctx context.Context, delay time.Duration) error {
	return c.conn.exec(ctx, "SET GLOBAL binlog_group_commit_sync_delay = ?", delay.Microseconds())
}

// Barrier commits an empty transaction, and returns once the followers have acknowledged it. Followers receive the
// binlog in order, so this proves that enough of them hold every earlier transaction.
//
// The statements on accounts in this package also run a barrier first. While such a statement waits for its
// acknowledgement, no follower can begin to replicate, so a leader without followers would stay blocked. The barrier
// does that waiting instead, and keeps nobody out.
func (c *Commits) Barrier(ctx context.Context) error {
	serverUUID, _, err := c.status.Identify(ctx)
	if err != nil {
		return err
	}
	session, err := c.conn.logged.Conn(ctx)
	if err != nil {
		return errors.Wrap(err, "connecting for a barrier")
	}
	defer session.Close()
	// MySQL logs an empty transaction only if its GTID was chosen by hand, and skips it if another writer has taken
	// that GTID first. So each retry aims further ahead. That leaves a gap in the numbers, which those same writers
	// then fill.
	for ahead := int64(1); ; ahead *= 4 {
		logged, err := c.binlogs.Logged(ctx)
		if err != nil {
			return err
		}
		next := fmt.Sprintf("%s:%d", serverUUID, logged.Last(serverUUID)+min(ahead, gtid.MaxNumber/8))
		committed, err := commitEmpty(ctx, session, next)
		if committed || err != nil {
			return errors.Wrap(err, "committing a barrier")
		}
	}
}

// Cover commits an empty transaction under each of these GTIDs that the server has not executed. This makes a
// follower's errant transactions that changed no data part of the leader's history.
func (c *Commits) Cover(ctx context.Context, set gtid.Set) error {
	session, err := c.conn.logged.Conn(ctx)
	if err != nil {
		return errors.Wrap(err, "connecting to cover errant GTIDs")
	}
	defer session.Close()
	for id := range set.All() {
		if _, err := commitEmpty(ctx, session, id.String()); err != nil {
			return errors.Wrapf(err, "covering %s", id)
		}
	}
	return nil
}

// commitEmpty commits an empty transaction under this GTID. It returns false if the GTID was already taken.
func commitEmpty(ctx context.Context, session *sql.Conn, id string) (committed bool, err error) {
	if _, err := session.ExecContext(ctx, "SET gtid_next = ?", id); err != nil {
		return false, err
	}
	if _, err := session.ExecContext(ctx, "BEGIN"); err != nil {
		return false, err
	}
	var owned string
	if err := session.QueryRowContext(ctx, "SELECT @@SESSION.gtid_owned").Scan(&owned); err != nil {
		return false, err
	}
	_, err = session.ExecContext(ctx, "COMMIT")
	return owned != "" && err == nil, err
}
