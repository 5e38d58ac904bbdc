package mysql

import (
	"context"
	"time"

	"github.com/pkg/errors"
)

// unreachableAcks is more acknowledgements than any commit can get. MySQL sets memory aside for each.
const unreachableAcks = 64

// CommitDelay returns how long each group of commits waits before its binlog is synced.
func (c *Client) CommitDelay(ctx context.Context) (time.Duration, error) {
	var microseconds int64
	err := c.local.QueryRowContext(ctx, "SELECT @@binlog_group_commit_sync_delay").Scan(&microseconds)
	return time.Duration(microseconds) * time.Microsecond, errors.Wrap(err, "reading the commit delay")
}

// SetCommitDelay takes up to a second.
func (c *Client) SetCommitDelay(ctx context.Context, delay time.Duration) error {
	return c.exec(ctx, "SET GLOBAL binlog_group_commit_sync_delay = ?", delay.Microseconds())
}

// HoldCommits lets none end until SetAcks. The acknowledgements that come meanwhile count then.
func (c *Client) HoldCommits(ctx context.Context) error { return c.SetAcks(ctx, unreachableAcks) }

// ReleaseCommits lets the commits that are waiting end with fewer acknowledgements, and then asks for the usual number
// again. Their clients must have been closed, or they would see a success.
func (c *Client) ReleaseCommits(ctx context.Context, fewer, usual int) error {
	if err := c.SetAcks(ctx, fewer); err != nil {
		return err
	}
	return c.SetAcks(ctx, usual)
}
