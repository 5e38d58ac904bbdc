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
	// closeBehind is the lag at which it is worth taking one.
	closeBehind = 500 * time.Millisecond
)

var (
	errBusy  = errors.New("it could not be kept still for long enough: a transaction holds it, or the follower lags")
	errSplit = errors.New("the chunk is too busy for its size")
)

// compareChunk takes the mildest lock that settles the matter, which is mostly none.
func (c *comparison) compareChunk(ctx context.Context, part chunk, canSplit bool) (reading, error) {
	first, err := c.readBoth(ctx, part, scanTimeout, "", func() error {
		_, err := c.catchUp(ctx)
		return err
	})
	if err != nil || first.same {
		return first, err
	}
	if err := c.closeIn(ctx); err != nil {
		return first, err
	}
	if part.engine == innoDB && part.index != "" {
		// To wait for one row while holding others could end in a deadlock, with the application as its victim.
		locking := "FOR SHARE NOWAIT"
		if first.rows <= 1 {
			locking = "FOR SHARE"
		}
		second, err := c.withRowsLocked(ctx, part, locking)
		if !errors.Is(err, errBusy) {
			return second, err
		}
		if canSplit && first.rows > 1 {
			return first, errSplit
		}
	}
	// The first of these lets writers go ahead of it, so it never gets a busy table. The second makes them queue.
	second, err := c.withTableLocked(ctx, part, "LOCK TABLES %s READ", first.took)
	if errors.Is(err, errBusy) {
		return c.withTableLocked(ctx, part, "FLUSH TABLES %s WITH READ LOCK", first.took)
	}
	return second, err
}

// closeIn gives the copy a few chances to get close, since writers will wait for as long as it lags.
func (c *comparison) closeIn(ctx context.Context) error {
	for range 5 {
		start := time.Now()
		if _, err := c.catchUp(ctx); err != nil || time.Since(start) < closeBehind {
			return err
		}
	}
	return nil
}

func (c *comparison) withRowsLocked(ctx context.Context, part chunk, locking string) (result reading, err error) {
	err = c.hold(ctx, &c.source, maxHold, "ROLLBACK", func(ctx context.Context) error {
		if err := c.source.exec(ctx, "START TRANSACTION READ ONLY"); err != nil {
			return err
		}
		result, err = c.readBoth(ctx, part, maxHold, locking, func() error { return c.reachSoon(ctx) })
		return err
	})
	return result, err
}

// withTableLocked holds an InnoDB table only until both servers have a snapshot of it, however large it is. Other
// engines have no snapshots, so their lock also lasts for the scans, of which one took as long as given.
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
		if err := c.reachSoon(ctx); err != nil {
			return err
		}
		if !snapshots {
			result, err = c.readBoth(ctx, part, limit, "", nothing)
			return err
		}
		// Opening the table keeps DDL from putting another in its place.
		snapshot := []string{"START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY", "SELECT 1 FROM " + part.name.String() + " LIMIT 0"}
		if err := c.source.exec(ctx, snapshot...); err != nil {
			return err
		}
		return c.copy.exec(ctx, snapshot...)
	})
	if err == nil && snapshots {
		result, err = c.readBoth(ctx, part, scanTimeout, "", nothing)
	}
	c.hangUp()
	return result, err
}

func (c *comparison) reachSoon(ctx context.Context) error {
	_, reached, err := c.reach(ctx, maxHold)
	if err == nil && !reached {
		return errBusy
	}
	return err
}

// hold runs work that takes locks in the holder, and releases them within the limit. It succeeds only if the release
// does, which shows that the session, and so its locks, lasted throughout.
func (c *comparison) hold(ctx context.Context, holder *session, limit time.Duration, release string, work func(context.Context) error) error {
	// Should this process freeze, or its network fail, the server itself closes the session.
	if err := holder.exec(ctx, fmt.Sprintf("SET SESSION wait_timeout = %d", limit/time.Second+1)); err != nil {
		return err
	}
	held, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := work(held)
	if err != nil && errorNumber(err) == 0 {
		c.hangUp()
	} else if err := holder.exec(ctx, release, fmt.Sprintf("SET SESSION wait_timeout = %d", idleSeconds)); err != nil {
		return err
	}
	switch number := errorNumber(err); {
	case err != nil && held.Err() != nil && ctx.Err() == nil,
		number == errLockedNow, number == errLockTimeout, number == errDeadlock, number == errTimeLimit:
		return errBusy
	}
	return err
}
