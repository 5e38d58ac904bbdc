package unlogged

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/compare"
)

// patience is how long an attempt waits for a follower that is behind or silent.
const patience = 5 * time.Second

type names map[compare.Name]bool

// task is what is to be compared with one follower.
type task struct {
	tables names
	// catalog adds whatever the two servers define differently.
	catalog bool
	urgent  bool
}

func newTask(tables []compare.Name, catalog, urgent bool) task {
	t := task{names{}, catalog, urgent}
	for _, name := range tables {
		t.tables[name] = true
	}
	return t
}

func (t task) exists() bool { return t.catalog || len(t.tables) > 0 }

func (t *task) add(other task) {
	if other.exists() {
		maps.Copy(t.tables, other.tables)
		t.catalog, t.urgent = t.catalog || other.catalog, t.urgent || other.urgent
	}
}

// run reports each table as it is settled, and returns what was not, with one of the causes.
func (t task) run(ctx context.Context, leader *sql.DB, address, password string, report func(compare.Result)) (left task, cause error) {
	follower, err := compare.Open(compare.At(address), "root", password)
	if err != nil {
		return t, err
	}
	defer follower.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go cancelIfSilent(ctx, follower, cancel)

	pair := compare.Pair{Source: leader, Copy: follower, Patience: patience}
	// These go first, since they take no scan.
	var unlike []compare.Name
	if t.catalog {
		if unlike, err = pair.Unlike(ctx); err != nil {
			return t, err
		}
	}
	rest := maps.Clone(t.tables)
	for _, name := range unlike {
		delete(rest, name)
	}
	left = newTask(nil, false, t.urgent)
	pair.Compare(ctx, append(unlike, slices.SortedFunc(maps.Keys(rest), compare.Order)...), func(result compare.Result) {
		if result.Verdict == compare.NotCompared {
			left.tables[result.Name], cause = true, errors.Errorf("%s: %s", result.Name, result.Reason)
			return
		}
		report(result)
	})
	return left, cause
}

// cancelIfSilent tells a frozen follower from a long scan, which looks the same to the session that waits for it.
func cancelIfSilent(ctx context.Context, follower *sql.DB, cancel func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(patience):
		}
		bounded, done := context.WithTimeout(ctx, 2*patience)
		if err := follower.PingContext(bounded); err != nil && bounded.Err() != nil {
			cancel()
		}
		done()
	}
}
