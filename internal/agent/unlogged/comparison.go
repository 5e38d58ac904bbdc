package unlogged

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/compare"
)

// followerTimeout is how long an attempt waits for a follower that is behind or silent.
const followerTimeout = 5 * time.Second

type names map[compare.Name]bool

// comparison is what is to be compared with one follower.
type comparison struct {
	tables names
	// catalog also asks for every table that the two servers define differently.
	catalog bool
	// urgent is set if a handover should wait for the result.
	urgent bool
}

func newComparison(tables []compare.Name, catalog, urgent bool) comparison {
	c := comparison{names{}, catalog, urgent}
	for _, name := range tables {
		c.tables[name] = true
	}
	return c
}

func (c comparison) exists() bool { return c.catalog || len(c.tables) > 0 }

func (c *comparison) add(other comparison) {
	if other.exists() {
		maps.Copy(c.tables, other.tables)
		c.catalog, c.urgent = c.catalog || other.catalog, c.urgent || other.urgent
	}
}

// run reports each table as soon as it is known to be equal or different. It returns what it could not compare, with
// one of the causes.
func (c comparison) run(ctx context.Context, leader *sql.DB, address, password string, report func(compare.Result)) (left comparison, cause error) {
	follower, err := compare.Open(compare.At(address), "root", password)
	if err != nil {
		return c, err
	}
	defer follower.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go cancelIfSilent(ctx, follower, cancel)

	pair := compare.Pair{Source: leader, Copy: follower, Timeout: followerTimeout}
	// Tables whose definitions differ go first, since finding that takes no scan.
	var unlike []compare.Name
	if c.catalog {
		unlike, err = pair.Unlike(ctx)
		if err != nil {
			return c, err
		}
	}
	others := maps.Clone(c.tables)
	for _, name := range unlike {
		delete(others, name)
	}
	left = newComparison(nil, false, c.urgent)
	pair.Compare(ctx, append(unlike, slices.SortedFunc(maps.Keys(others), compare.Order)...), func(result compare.Result) {
		if result.Outcome == compare.NotCompared {
			left.tables[result.Name], cause = true, errors.Errorf("%s: %s", result.Name, result.Reason)
			return
		}
		report(result)
	})
	return left, cause
}

// cancelIfSilent pings the follower, because the session that waits for a scan cannot tell a frozen follower from a long scan.
func cancelIfSilent(ctx context.Context, follower *sql.DB, cancel func()) {
	for {
		if err := task.Sleep(ctx, followerTimeout); err != nil {
			return
		}
		bounded, done := context.WithTimeout(ctx, 2*followerTimeout)
		if err := follower.PingContext(bounded); err != nil && bounded.Err() != nil {
			cancel()
		}
		done()
	}
}
