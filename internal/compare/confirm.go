package compare

import (
	"context"
	"fmt"
	"time"

	"github.com/pkg/errors"
)

const (
	// maxHold is how long a lock on the source may keep writers waiting.
	maxHold = 2 * time.Second
	// lowLag is the lag below which it is worth taking such a lock.
	lowLag = 500 * time.Millisecond
)

var (
	errBusy  = errors.New("it could not be kept still for long enough: a transaction holds it, or the follower lags")
	errSplit = errors.New("the chunk is too busy for its size")
)

// compareChunk compares one chunk, with the weakest lock that gives a definite result. Most chunks need no lock. It
// returns errSplit if the caller should try a smaller chunk.
func (c *comparison) compareChunk(ctx context.Context, part chunk, canSplit bool) (reading, error) {
	first, err := c.readBoth(ctx, part, scanTimeout, "", func() error {
		_, err := c.catchUp(ctx)
		return err
	})
	if err != nil || first.same {
		return first, err
	}
	if err := c.awaitLowLag(ctx); err != nil {
		return first, err
	}
	if part.engine == innoDB && part.index != "" {
		// Waiting for one row while holding others could cause a deadlock, with the application as its victim.
		second, err := first, errBusy
		if first.rows <= 1 {
			second, err = c.withRowsLocked(ctx, part, "LOCK IN SHARE MODE")
		} else if !part.onOldSource {
			second, err = c.withRowsLocked(ctx, part, "FOR SHARE NOWAIT")
		}
		if !errors.Is(err, errBusy) {
			return second, err
		}
		if canSplit && first.rows > 1 {
			return first, errSplit
		}
	}
	// LOCK TABLES lets writers go first, so it disturbs them less but never gets a busy table. FLUSH TABLES makes them
	// queue behind it.
	second, err := c.withTableLocked(ctx, part, "LOCK TABLES %s READ", first.took)
	if errors.Is(err, errBusy) {
		return c.withTableLocked(ctx, part, "FLUSH TABLES %s WITH READ LOCK", first.took)
	}
	return second, err
}

// awaitLowLag gives the copy a few chances to get close to the source. Once a lock is taken, writers wait for as long
// as the copy lags.
func (c *comparison) awaitLowLag(ctx context.Context) error {
	for range 5 {
		start := time.Now()
		if _, err := c.catchUp(ctx); err != nil || time.Since(start) < lowLag {
			return err
		}
	}
	return nil
}

// withRowsLocked reads the chunk on both servers while its rows are locked on the source.
func (c *comparison) withRowsLocked(ctx context.Context, part chunk, locking string) (result reading, err error) {
	err = c.hold(ctx, &c.source, maxHold, "ROLLBACK", func(ctx context.Context) error {
		if err := c.source.exec(ctx, "START TRANSACTION READ ONLY"); err != nil {
			return err
		}
		result, err = c.readBoth(ctx, part, maxHold, locking, func() error { return c.awaitCopyBriefly(ctx) })
		return err
	})
	return result, err
}

// withTableLocked reads the chunk on both servers under a lock on the source's table. An InnoDB table is locked only
// until both servers have a snapshot of it, however large it is. Other engines have no snapshots, so their lock also
// lasts for both scans. scan is how long an earlier scan took.
func (c *comparison) withTableLocked(ctx context.Context, part chunk, lock string, scan time.Duration) (result reading, err error) {
	limit, snapshots := maxHold, part.engine == innoDB
	if !snapshots {
		limit += 3 * scan
	}
	nothing := func() error { return nil }
	err = c.hold(ctx, &c.guard, limit, "UNLOCK TABLES", func(ctx context.Context) error {
		if err := c.guard.exec(ctx, fmt.Sprintf(lock, part.name)); err != nil {
			return err
		}
		if err := c.awaitCopyBriefly(ctx); err != nil {
			return err
		}
		if !snapshots {
			result, err = c.readBoth(ctx, part, limit, "", nothing)
			return err
		}
		// Opening the table keeps DDL from replacing it before it is read.
		snapshot := []string{"START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY", "SELECT 1 FROM " + part.name.String() + " LIMIT 0"}
		if err := c.source.exec(ctx, snapshot...); err != nil {
			return err
		}
		return c.copy.exec(ctx, snapshot...)
	})
	if err == nil && snapshots {
		result, err = c.readBoth(ctx, part, scanTimeout, "", nothing)
	}
	c.closeSessions()
	return result, err
}

// awaitCopyBriefly waits for the copy while a lock is held. It returns errBusy if the copy does not catch up in time.
func (c *comparison) awaitCopyBriefly(ctx context.Context) error {
	_, reached, err := c.awaitCopy(ctx, maxHold)
	if err == nil && !reached {
		return errBusy
	}
	return err
}

// hold runs work that takes locks in the holder's session, and releases them within the limit. It succeeds only if the
// release does, because that proves that the session, and so its locks, lasted throughout.
func (c *comparison) hold(ctx context.Context, holder *session, limit time.Duration, release string, work func(context.Context) error) error {
	// If this process freezes or its network fails, the server closes the session and so releases the locks.
	if err := holder.exec(ctx, fmt.Sprintf("SET SESSION wait_timeout = %d", limit/time.Second+1)); err != nil {
		return err
	}
	held, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := work(held)
	if err != nil && errorNumber(err) == 0 {
		c.closeSessions()
	} else if err := holder.exec(ctx, release, fmt.Sprintf("SET SESSION wait_timeout = %d", idleSeconds)); err != nil {
		return err
	}
	switch number := errorNumber(err); {
	case err != nil && held.Err() != nil && ctx.Err() == nil,
		number == errLockedNow, number == errLockTimeout, number == errDeadlock, number == errTimeLimit, number == errNoPrivilege && c.Standby != nil:
		return errBusy
	}
	return err
}
