package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// State is a server at one moment.
type State struct {
	Executed, Purged gtid.Set
	// Committing is true while transactions have a GTID and are not yet committed.
	Committing    bool
	SuperReadOnly bool
	Offline       bool
	// Acks is how many followers a commit waits for.
	Acks int
	// Replica is nil if the server has no replication channel.
	Replica *Replica
}

// Replica is the state of the replication channel.
type Replica struct {
	Received             gtid.Set
	Receiving, Connected bool
	Heartbeats           uint64
	// Refusal is the source's reason for not sending what this server needs.
	Refusal      string
	Applying     bool
	ApplierError string
}

// State reads the server's state. None of it blocks while commits wait.
func (c *Client) State(ctx context.Context) (State, error) {
	var state State
	var err error
	if state.Replica, err = c.replica(ctx); err != nil {
		return State{}, err
	}
	var executed, purged string
	err = c.local.QueryRowContext(ctx, `SELECT @@GLOBAL.gtid_executed, @@GLOBAL.gtid_purged, @@GLOBAL.gtid_owned != '',
		@@super_read_only, @@offline_mode, IF(@@rpl_semi_sync_source_enabled, @@rpl_semi_sync_source_wait_for_replica_count, 0)`).
		Scan(&executed, &purged, &state.Committing, &state.SuperReadOnly, &state.Offline, &state.Acks)
	if err != nil {
		return State{}, errors.Wrap(err, "reading the server's state")
	}
	if state.Executed, err = gtid.Parse(executed); err != nil {
		return State{}, err
	}
	state.Purged, err = gtid.Parse(purged)
	return state, err
}

func (c *Client) replica(ctx context.Context) (*Replica, error) {
	var replica Replica
	var received, refusal string
	var receiverErrno int
	err := c.local.QueryRowContext(ctx, `SELECT c.RECEIVED_TRANSACTION_SET, c.SERVICE_STATE != 'OFF', c.SERVICE_STATE = 'ON',
		c.COUNT_RECEIVED_HEARTBEATS, c.LAST_ERROR_NUMBER, c.LAST_ERROR_MESSAGE,
		(SELECT SERVICE_STATE = 'ON' FROM performance_schema.replication_applier_status WHERE CHANNEL_NAME = '') IS TRUE
		FROM performance_schema.replication_connection_status c WHERE CHANNEL_NAME = ''`).
		Scan(&received, &replica.Receiving, &replica.Connected, &replica.Heartbeats, &receiverErrno, &refusal, &replica.Applying)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, errors.Wrap(err, "reading the state of replication")
	}
	if receiverErrno == errSourceRefused && !replica.Receiving {
		replica.Refusal = excerpt(receiverErrno, refusal)
	}
	if !replica.Applying {
		if replica.ApplierError, err = c.applierError(ctx); err != nil {
			return nil, err
		}
	}
	replica.Received, err = gtid.Parse(received)
	return &replica, err
}

// applierError prefers a worker's error, because the coordinator's only points at it.
func (c *Client) applierError(ctx context.Context) (string, error) {
	var number int
	var message string
	err := c.local.QueryRowContext(ctx, `SELECT number, message FROM (
			SELECT LAST_ERROR_NUMBER number, LAST_ERROR_MESSAGE message, CHANNEL_NAME, 0 place, LAST_ERROR_TIMESTAMP
			FROM performance_schema.replication_applier_status_by_worker UNION ALL
			SELECT LAST_ERROR_NUMBER, LAST_ERROR_MESSAGE, CHANNEL_NAME, 1, LAST_ERROR_TIMESTAMP
			FROM performance_schema.replication_applier_status_by_coordinator
		) errors WHERE CHANNEL_NAME = '' AND number NOT IN (0, ?) ORDER BY place, LAST_ERROR_TIMESTAMP LIMIT 1`, errCoordinatorEnded).
		Scan(&number, &message)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return excerpt(number, message), errors.Wrap(err, "reading the applier's error")
}

var workerPreamble = regexp.MustCompile(`^Worker \d+ failed executing transaction ('[^']*') at [^;]*; `)

// excerpt makes a replication error fit for status: short, the same on each retry, and without the user's statement.
func excerpt(number int, message string) string {
	const limit = 300
	message, _, _ = strings.Cut(workerPreamble.ReplaceAllString(message, "transaction $1: "), " Query: ")
	return fmt.Sprintf("error %d: %s", number, clip(message, limit))
}

var ownerSuffix = regexp.MustCompile(`#\d+`)

// Logged returns every transaction in the binlog, also those whose commit is waiting.
func (c *Client) Logged(ctx context.Context) (gtid.Set, error) {
	// In this order, because a transaction moves from the first to the second.
	var owned, executed string
	if err := c.local.QueryRowContext(ctx, "SELECT @@GLOBAL.gtid_owned").Scan(&owned); err != nil {
		return gtid.Set{}, errors.Wrap(err, "reading gtid_owned")
	}
	if err := c.local.QueryRowContext(ctx, "SELECT @@GLOBAL.gtid_executed").Scan(&executed); err != nil {
		return gtid.Set{}, errors.Wrap(err, "reading gtid_executed")
	}
	return gtid.Parse(ownerSuffix.ReplaceAllString(owned, "") + "," + executed)
}
