package mysql

import (
	"context"
	"database/sql"
	"time"

	"github.com/pkg/errors"
)

// Source is the server to replicate from, and this member's access to it.
type Source struct {
	Host string
	Port int
	// Ordinal is the follower's own, which names its account.
	Ordinal  int
	Password string
	// AuthorityFile verifies the source's certificate.
	AuthorityFile string
	Acknowledge   bool
}

// StopReceiver returns once nothing more is received or acknowledged.
func (c *Client) StopReceiver(ctx context.Context) error {
	return c.exec(ctx, "STOP REPLICA IO_THREAD")
}

// ConnectingReceiver returns the operating system's id of the receiver's thread. It fails unless that is logging in.
func (c *Client) ConnectingReceiver(ctx context.Context) (thread int, err error) {
	err = c.upkeep.QueryRowContext(ctx, `SELECT THREAD_OS_ID FROM performance_schema.threads
		WHERE NAME = 'thread/sql/replica_io' AND PROCESSLIST_STATE LIKE '%onnecting%'`).Scan(&thread)
	return thread, errors.Wrap(err, "finding the receiver")
}

// StartApplier does nothing if the applier runs.
func (c *Client) StartApplier(ctx context.Context) error {
	return c.exec(ctx, "START REPLICA SQL_THREAD")
}

// StopApplier keeps the relay log.
func (c *Client) StopApplier(ctx context.Context) error {
	// With half a transaction in a worker, STOP REPLICA would wait a minute for the rest. It waits as long for a
	// coordinator that has been killed and has not noticed yet, so that must be gone first.
	for killed := false; ; killed = true {
		var coordinator uint64
		err := c.local.QueryRowContext(ctx, `SELECT PROCESSLIST_ID FROM performance_schema.threads WHERE THREAD_ID =
			(SELECT THREAD_ID FROM performance_schema.replication_applier_status_by_coordinator WHERE CHANNEL_NAME = '')`).Scan(&coordinator)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return c.exec(ctx, "STOP REPLICA SQL_THREAD")
		case err != nil:
			return errors.Wrap(err, "finding the applier")
		case killed:
			err = pause(ctx, 2*time.Millisecond)
		default:
			err = c.kill(ctx, []session{{id: coordinator}})
		}
		if err != nil {
			return err
		}
	}
}

// DropChannel removes the stopped replication channel, with its relay log.
func (c *Client) DropChannel(ctx context.Context) error {
	return c.exec(ctx, "RESET REPLICA ALL")
}

// ChannelDamaged reports whether a statement failed because mysqld could not open the channel when it started. A kill
// does that while relay logs are being removed: the files go first, and their index last.
func ChannelDamaged(err error) bool {
	return errorNumber(err) == errSourceMetadata || errorNumber(err) == errApplierMetadata
}

// RenewChannel replaces a stopped channel with one that receives from the source. The relay log is lost.
func (c *Client) RenewChannel(ctx context.Context, source Source) error {
	if err := c.DropChannel(ctx); err != nil {
		return err
	}
	if err := c.PointAt(ctx, source, false); err != nil {
		return err
	}
	return c.StartReceiver(ctx, source)
}

// PointAt changes the source of a stopped receiver. If the applier is stopped too, MySQL purges the relay log.
func (c *Client) PointAt(ctx context.Context, source Source, applying bool) error {
	statement := `CHANGE REPLICATION SOURCE TO SOURCE_HOST = ?, SOURCE_PORT = ?, SOURCE_SSL = 1, SOURCE_SSL_CA = ?,
		SOURCE_HEARTBEAT_PERIOD = 0.25, SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 0`
	if !applying {
		statement += ", SOURCE_AUTO_POSITION = 1" // refused while the applier runs, which it does only once this is set
	}
	return c.exec(ctx, statement, source.Host, source.Port, source.AuthorityFile)
}

// StartReceiver connects to the source that PointAt set. The password is stored nowhere, so neither a restart nor a
// clone can use it.
func (c *Client) StartReceiver(ctx context.Context, source Source) error {
	if err := c.exec(ctx, "SET GLOBAL rpl_semi_sync_replica_enabled = ?", source.Acknowledge); err != nil {
		return err
	}
	return c.exec(ctx, "START REPLICA IO_THREAD USER = ? PASSWORD = ?", replicationUser(source.Ordinal), source.Password)
}
