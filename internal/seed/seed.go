// Package seed makes a logical copy of a running server, for a standby that cannot clone its source. It needs no more
// than a managed service grants.
//
// [Copy] reads the definitions (catalog.go), opens several sessions on one snapshot (snapshot.go), creates the objects
// (objects.go), and streams the rows from SELECT into LOAD DATA (rows.go), in chunks and in parallel. Secondary indexes and
// foreign keys are added afterwards (definition.go), since sorting is far quicker than inserting in no order.
//
// No row is held longer than it takes to pass it on, so memory does not grow with the data.
package seed

import (
	"context"
	"database/sql"
	"fmt"
	"sync/atomic"

	"github.com/pkg/errors"
	"golang.org/x/sync/errgroup"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/upstream"
)

// Config says what to copy, and where to.
type Config struct {
	Source upstream.Server
	Survey upstream.Survey
	// Target is an empty, writable server that nobody else uses. Its sessions must have the binlog off, and are left with
	// other settings.
	Target  *sql.DB
	Workers int
	// Progress receives a sentence that says how far the copy has come. It must not block.
	Progress func(string)
}

// Result describes a finished copy.
type Result struct {
	// GTIDs is what the source had executed at the snapshot.
	GTIDs gtid.Set
	Rows  int64
	// Definers lists the accounts that views and stored programs run as. None of them is copied.
	Definers []string
}

// copier is the state of one Copy.
type copier struct {
	Config
	snapshot *snapshot
	// targets holds one session on the target for each of the snapshot's.
	targets []*sql.Conn
	// lent lists the accounts that exist on the target only during the copy.
	lent []string
	// rows counts those that have been loaded, and expectedRows is the source's estimate.
	rows         atomic.Int64
	expectedRows int64
}

// Copy copies the surveyed databases as they were at one moment. After an error the target must be discarded.
func Copy(ctx context.Context, config Config) (Result, error) {
	config.Progress("taking a snapshot of the source")
	snapshot, err := takeSnapshot(ctx, config)
	if err != nil {
		return Result{}, errors.Wrap(err, "taking a snapshot of the source")
	}
	defer snapshot.close()
	c := &copier{Config: config, snapshot: snapshot}
	for range config.Workers {
		session, err := c.openTarget(ctx)
		if err != nil {
			return Result{}, err
		}
		defer session.Close()
		c.targets = append(c.targets, session)
	}
	for _, step := range []func(context.Context) error{
		c.createTables, c.lendDefiners, c.createPrograms, c.copyRows, c.endSnapshot, c.addKeys, c.createTriggers, c.dropDefiners,
	} {
		if err := step(ctx); err != nil {
			return Result{}, err
		}
	}
	return Result{GTIDs: snapshot.gtids, Rows: c.rows.Load(), Definers: snapshot.catalog.definers()}, nil
}

// loadingMode takes every value that the source can hold, such as a zero in an AUTO_INCREMENT column or the 30th of February.
const loadingMode = "'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'"

func (c *copier) openTarget(ctx context.Context) (*sql.Conn, error) {
	session, err := c.Target.Conn(ctx)
	if err != nil {
		return nil, errors.WithStack(err)
	}
	settings := "SET sql_mode = " + loadingMode + `, time_zone = '+00:00', foreign_key_checks = OFF, unique_checks = OFF, lock_wait_timeout = 86400,
		innodb_strict_mode = OFF, sql_require_primary_key = OFF, sql_generate_invisible_primary_key = OFF, explicit_defaults_for_timestamp = ON,
		net_read_timeout = 3600, max_error_count = 65535`
	if c.Survey.Version.Major < 8 {
		// 5.7 leaves a collation out of a definition if it is the default, which has changed since.
		settings += ", default_collation_for_utf8mb4 = utf8mb4_general_ci"
	}
	if _, err := session.ExecContext(ctx, settings); err != nil {
		_ = session.Close()
		return nil, errors.Wrap(err, "preparing a session for the copy")
	}
	return session, nil
}

// endSnapshot lets the source purge old versions of its rows again, and makes sure that the snapshot held.
func (c *copier) endSnapshot(ctx context.Context) error {
	c.snapshot.close()
	c.Progress("checking that no table was swapped during the copy")
	return c.snapshot.requireNoSwap(ctx)
}

// inParallel does the work for each item, with each worker's number. It stops at the first error.
func inParallel[T any](ctx context.Context, workers int, items []T, work func(ctx context.Context, worker int, item T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for worker := range workers {
		group.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				if err := work(ctx, worker, items[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (c *copier) reportRows(loaded int64) {
	rows := c.rows.Add(loaded)
	c.Progress(fmt.Sprintf("copying rows: about %d%% of %d MiB", min(100*rows/max(c.expectedRows, 1), 99), c.Survey.Bytes>>20))
}
