// Package compare tells whether a replica holds the same rows as its source, while both are in use. It writes to neither.
//
// A range of rows whose checksums agree is equal. One whose checksums do not may only have been written in between, so
// it is read again while a lock on the source keeps it still. Only that second reading can report a difference.
package compare

import (
	"context"
	"database/sql"
	"time"

	"github.com/pkg/errors"
)

// Verdict is the outcome for one name.
type Verdict string

// A name is Equal only if all of it was compared.
const (
	Equal       Verdict = "Equal"
	Different   Verdict = "Different"
	NotCompared Verdict = "NotCompared"
)

// Result never holds the value of a row.
type Result struct {
	Name    Name
	Verdict Verdict
	// Reason says how the copy differs, or why it was not compared.
	Reason string
}

// Pair is a server, and one that replicates from it. Sessions that are taken from the pools are never given back,
// since their settings are changed. The accounts need SELECT, LOCK TABLES and RELOAD.
type Pair struct {
	Source, Copy *sql.DB
	// Patience is how long a server may be out of reach, or the copy behind, before the rest is given up.
	Patience time.Duration
	// Progress, if set, is told how many more rows were found equal.
	Progress func(rows int64)
}

const (
	// maxFailures is how often in a row a server may refuse a step before its table is given up.
	maxFailures = 6
	retryPause  = 100 * time.Millisecond
)

// comparison is one use of a Pair.
type comparison struct {
	Pair
	// guard is a second session on the source, which holds the locks on whole tables.
	source, guard, copy session
}

func (p Pair) begin() *comparison {
	return &comparison{Pair: p, source: session{pool: p.Source}, guard: session{pool: p.Source}, copy: session{pool: p.Copy}}
}

// hangUp also ends every transaction and lock. The sessions connect again when they are next used.
func (c *comparison) hangUp() {
	c.guard.close()
	c.source.close()
	c.copy.close()
}

// Compare reports one result for each name, in their order. A name that neither server has is Equal.
func (p Pair) Compare(ctx context.Context, names []Name, report func(Result)) {
	c := p.begin()
	defer c.hangUp()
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

// compare returns how the copy differs, or nothing if it does not.
func (c *comparison) compare(ctx context.Context, name Name) (reason string, err error) {
	position := newWalk()
	err = c.persist(ctx, &position.steps, func() error {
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
		err = c.persist(ctx, new(int), func() error { return c.requireReplica(ctx) })
	}
	return reason, err
}

// persist tries again, on new sessions, after a failure: DDL and closed sessions are to be expected. An attempt that
// has raised the count of steps earns a fresh allowance.
func (c *comparison) persist(ctx context.Context, steps *int, attempt func() error) error {
	var failures int
	var since time.Time
	for {
		before := *steps
		err := attempt()
		if err == nil {
			return nil
		}
		c.hangUp()
		if *steps != before || since.IsZero() {
			failures, since = 0, time.Now()
		}
		failures++
		lost := errors.As(err, new(unavailable))
		if errors.Is(err, errBehind) || lost && time.Since(since) > c.Patience || !lost && failures >= maxFailures {
			return err
		}
		select {
		case <-ctx.Done():
			return unavailable{errors.Wrap(ctx.Err(), "the comparison was stopped")}
		case <-time.After(retryPause << min(failures-1, 4)):
		}
	}
}
