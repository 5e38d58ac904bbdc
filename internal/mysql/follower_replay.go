package mysql

import (
	"context"

	"github.com/pkg/errors"
)

// PrepareReplay is the first step of replaying archived binlogs in a point-in-time recovery. It replaces every channel
// with a new one whose oldest relay log is closed. The caller then overwrites that file with the transactions to
// replay, and calls Replay.
//
// The channel has to exist before the file is filled. mysqld refuses to set a channel up on a file without a
// previous-GTIDs event, and would read the whole of a file that has one.
func (f *Follower) PrepareReplay(ctx context.Context) error {
	if err := f.DropChannels(ctx); err != nil {
		return err
	}
	// A channel needs a host, although the receiver is never started.
	if err := f.conn.exec(ctx, "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_AUTO_POSITION = 0"); err != nil {
		return err
	}
	return f.conn.exec(ctx, "FLUSH LOCAL RELAY LOGS")
}

// Replay starts the applier at the beginning of the relay log with this name.
func (f *Follower) Replay(ctx context.Context, relayLog string) error {
	err := f.conn.exec(ctx, "CHANGE REPLICATION SOURCE TO RELAY_LOG_FILE = ?, RELAY_LOG_POS = 4", relayLog)
	if err != nil {
		return err
	}
	return f.StartApplier(ctx)
}

// ApplierIdle reports whether the applier has read all of its relay log, and every worker waits for more.
func (f *Follower) ApplierIdle(ctx context.Context) (bool, error) {
	var idle bool
	err := f.conn.local.QueryRowContext(ctx, `SELECT IFNULL(MIN((PROCESSLIST_STATE LIKE '%has read all relay log%'
			OR PROCESSLIST_STATE = 'Waiting for an event from Coordinator') IS TRUE), 0)
		FROM performance_schema.threads WHERE NAME IN ('thread/sql/replica_sql', 'thread/sql/replica_worker')`).Scan(&idle)
	return idle, errors.Wrap(err, "asking what the applier does")
}
