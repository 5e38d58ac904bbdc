package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// Passwords gives each follower's replication password, by its ordinal. An empty one locks the account.
type Passwords map[int]string

// Promote makes a server that has applied its relay log take writes, which only these followers can acknowledge. It
// leaves the server offline.
func (c *Client) Promote(ctx context.Context, acks int, followers Passwords) error {
	if err := c.GoOffline(ctx); err != nil {
		return err
	}
	if err := c.StopApplier(ctx); err != nil {
		return err
	}
	// To find a follower's place, the server reads the binlog from the start of a file, and commits wait meanwhile.
	if err := c.exec(ctx, "FLUSH LOCAL BINARY LOGS"); err != nil {
		return err
	}
	// Root can write as soon as super_read_only is off, which changing a password needs. If this run has led before,
	// passwords of that term still work then. So commits are held until those are void, and root has been closed again.
	guarded, firstAcks := acks > 0 && len(c.unlocked) > 0, acks
	if guarded {
		firstAcks = unreachableAcks
	}
	if err := c.SetAcks(ctx, firstAcks); err != nil {
		return err
	}
	if err := c.exec(ctx, "SET GLOBAL super_read_only = OFF"); err != nil {
		return err
	}
	everyone := Passwords{}
	for ordinal := range c.unlocked {
		everyone[ordinal] = ""
	}
	maps.Copy(everyone, followers)
	if err := c.setPasswords(ctx, everyone); err != nil {
		return err
	}
	if guarded {
		if err := c.closeClientsAndFollowers(ctx); err != nil {
			return err
		}
		if err := c.SetAcks(ctx, acks); err != nil {
			return err
		}
	}
	return c.MakeWritable(ctx)
}

// MakeWritable is the one place that lets users write: at the end of Promote, and to undo Drain.
func (c *Client) MakeWritable(ctx context.Context) error {
	return c.exec(ctx, "SET GLOBAL read_only = OFF")
}

// MakeReadOnly waits about a second for the commits under way. Once it has succeeded there is none, and none can begin.
func (c *Client) MakeReadOnly(ctx context.Context) error {
	return c.exec(ctx, "SET GLOBAL super_read_only = ON")
}

// Drain goes offline, and then read-only. In that order, because a pool replaces a session that is closed, and keeps
// one that is refused a write.
func (c *Client) Drain(ctx context.Context) error {
	if err := c.GoOffline(ctx); err != nil {
		return err
	}
	// Root can come back, and be in the way again.
	const patience = 50 * time.Millisecond
	done := make(chan error, 1)
	go func() { done <- c.MakeReadOnly(ctx) }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(patience):
			if err := c.CloseClients(ctx); err != nil && !IsServerError(err) {
				return err
			}
		}
	}
}

// SetAcks sets how many followers a commit waits for. With none, commits that are waiting succeed.
func (c *Client) SetAcks(ctx context.Context, acks int) error {
	if acks == 0 {
		return c.exec(ctx, "SET GLOBAL rpl_semi_sync_source_enabled = OFF")
	}
	return c.exec(ctx, "SET GLOBAL rpl_semi_sync_source_wait_for_replica_count = ?, GLOBAL rpl_semi_sync_source_enabled = ON", acks)
}

// RotateCredentials changes these followers' passwords, and returns once no session with an old one is left.
func (c *Client) RotateCredentials(ctx context.Context, followers Passwords) error {
	// In this order, because a follower whose session is killed connects again by itself.
	if err := c.setPasswords(ctx, followers); err != nil {
		return err
	}
	var accounts []string
	for ordinal := range followers {
		accounts = append(accounts, replicationUser(ordinal))
	}
	return c.evict(ctx, accounts)
}

func (c *Client) setPasswords(ctx context.Context, followers Passwords) error {
	var locked, admitted []string
	var passwords []any
	for _, ordinal := range slices.Sorted(maps.Keys(followers)) {
		if account := replicationUser(ordinal); followers[ordinal] == "" {
			locked = append(locked, account)
		} else {
			admitted = append(admitted, account+" "+identifiedBy+" ?")
			passwords = append(passwords, followers[ordinal])
			c.unlocked[ordinal] = true
		}
	}
	if len(locked) > 0 {
		if err := c.exec(ctx, "ALTER USER "+strings.Join(locked, ", ")+" ACCOUNT LOCK"); err != nil {
			return err
		}
	}
	if len(admitted) == 0 {
		return nil
	}
	return c.exec(ctx, "ALTER USER "+strings.Join(admitted, ", ")+" ACCOUNT UNLOCK", passwords...)
}

// Barrier commits an empty transaction, and so waits until enough followers hold everything before it.
func (c *Client) Barrier(ctx context.Context) error {
	serverUUID, _, err := c.Identify(ctx)
	if err != nil {
		return err
	}
	session, err := c.logged.Conn(ctx)
	if err != nil {
		return errors.Wrap(err, "connecting for a barrier")
	}
	defer session.Close()
	// An empty transaction is logged only under a GTID chosen by hand, and skipped if a writer took that one first.
	// Aiming further ahead leaves a gap, which those same writers fill.
	for ahead := int64(1); ; ahead *= 4 {
		logged, err := c.Logged(ctx)
		if err != nil {
			return err
		}
		next := fmt.Sprintf("%s:%d", serverUUID, logged.Last(serverUUID)+min(ahead, gtid.MaxNumber/8))
		if committed, err := commitEmpty(ctx, session, next); committed || err != nil {
			return errors.Wrap(err, "committing a barrier")
		}
	}
}

// Cover commits an empty transaction under each of these GTIDs that has none yet.
func (c *Client) Cover(ctx context.Context, set gtid.Set) error {
	session, err := c.logged.Conn(ctx)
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
