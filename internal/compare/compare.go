// Package compare checks whether a replica holds the same rows as its source, while both are in use. It writes to
// neither. The replica is called the copy here.
//
// A table is compared in chunks, which are ranges of its key. A chunk whose checksums agree is equal. If they do not
// agree, the chunk may only have been written to between the two reads. So it is read again, while a lock on the source
// keeps writers out. Only that second reading can report a difference.
//
// For example, rows 1 to 1000 are read on the source, a client updates row 7, and the copy has applied the update by
// the time that it is read. The checksums differ. The rows are then locked on the source, the copy catches up, and both
// are read again. Now the checksums agree, and the comparison moves on.
package compare

import (
	"context"
	"database/sql"
	"time"

	"github.com/pkg/errors"
)

// Outcome is the outcome of comparing one table, view or database.
type Outcome string

// The outcomes. A table is Equal only if all of it was compared.
const (
	Equal       Outcome = "Equal"
	Different   Outcome = "Different"
	NotCompared Outcome = "NotCompared"
)

// Result is the result for one name. It never holds a value from a row.
type Result struct {
	Name    Name
	Outcome Outcome
	// Reason says how the copy differs, or why it was not compared.
	Reason string
}

// Pair is a server, and a copy that replicates from it. Sessions that are taken from the two pools are never returned
// to them, because their settings are changed. The accounts need SELECT, LOCK TABLES and RELOAD.
type Pair struct {
	Source, Copy *sql.DB
	// Timeout is how long a server may be unreachable, or the copy may take to catch up, before the remaining names
	// are reported as NotCompared.
	Timeout time.Duration
	// Progress, if it is set, is called with the number of rows that have just been found equal.
	Progress func(rows int64)
	// Standby is nil if the copy is a follower of the source. Otherwise the source's account may lack RELOAD.
	Standby *Standby
}

const (
	// maxFailures is how many times in a row a step may fail before its table is reported as NotCompared.
	maxFailures  = 6
	firstBackoff = 100 * time.Millisecond
)

// comparison holds the sessions for one call of a Pair's method.
type comparison struct {
	Pair
	// source and copy read the rows. guard is a second session on the source, which holds the locks on whole tables.
	source, guard, copy session
}

func (p Pair) begin() *comparison {
	return &comparison{Pair: p, source: session{pool: p.Source}, guard: session{pool: p.Source}, copy: session{pool: p.Copy}}
}

// closeSessions also ends every transaction and releases every lock. The sessions reconnect when they are next used.
func (c *comparison) closeSessions() {
	c.guard.close()
	c.source.close()
	c.copy.close()
}

// Compare reports one result for each name, in their order. A name that neither server has is Equal.
func (p Pair) Compare(ctx context.Context, names []Name, report func(Result)) {
	c := p.begin()
	defer c.closeSessions()
	var fatal error
	for _, name := range names {
		reason, err := "", fatal
		if fatal == nil {
			reason, err = c.compare(ctx, name)
		}
		switch {
		case err != nil:
			report(Result{name, NotCompared, err.Error()})
		case reason != "":
			report(Result{name, Different, reason})
		default:
			report(Result{name, Equal, ""})
		}
		if errors.As(err, new(unavailable)) || ctx.Err() != nil {
			fatal = err
		}
	}
}

// compare returns how the copy differs, or "" if it does not.
func (c *comparison) compare(ctx context.Context, name Name) (reason string, err error) {
	position := newWalk()
	err = c.retry(ctx, &position.steps, func() error {
		var t table
		t, reason, err = c.compareDefinitions(ctx, name)
		if err != nil || reason != "" || !t.holdsRows() {
			return err
		}
		same, err := c.compareRows(ctx, t, position)
		if err != nil || same {
			return err
		}
		reason = "its rows differ"
		return c.requireEngine(ctx, t)
	})
	if err == nil && reason != "" {
		err = c.retry(ctx, new(int), func() error { return c.requireReplica(ctx) })
	}
	return reason, err
}

// retry repeats a failed attempt on new sessions, because DDL and closed sessions are to be expected on a live server.
// If an attempt made progress, by raising steps, the count of failures and the timeout start again.
func (c *comparison) retry(ctx context.Context, steps *int, attempt func() error) error {
	var failures int
	var since time.Time
	for {
		before := *steps
		err := attempt()
		if err == nil {
			return nil
		}
		c.closeSessions()
		if *steps != before || since.IsZero() {
			failures, since = 0, time.Now()
		}
		failures++
		lost := errors.As(err, new(unavailable))
		if errors.Is(err, errBehind) || lost && time.Since(since) > c.Timeout || !lost && failures >= maxFailures {
			return err
		}
		select {
		case <-ctx.Done():
			return unavailable{errors.Wrap(ctx.Err(), "the comparison was stopped")}
		case <-time.After(firstBackoff << min(failures-1, 4)):
		}
	}
}
