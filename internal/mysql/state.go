package mysql

import (
	"context"
	"database/sql"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
)

// State is a server at one moment.
type State struct {
	Executed, Purged gtid.Set
	// Pending holds the transactions that have a GTID and are not yet committed.
	Pending       gtid.Set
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
	// ApplierFault classifies that error.
	ApplierFault ApplierFault
}

// State reads the server's state. None of it blocks while commits wait.
func (c *Client) State(ctx context.Context) (State, error) {
	var state State
	var err error
	closing := c.GoingOffline()
	if state.Replica, err = c.replica(ctx); err != nil {
		return State{}, err
	}
	var owned, executed, purged string
	// In this order, because a transaction moves from the first to the second.
	err = c.local.QueryRowContext(ctx, `SELECT @@GLOBAL.gtid_owned, @@GLOBAL.gtid_executed, @@GLOBAL.gtid_purged,
		@@super_read_only, @@offline_mode, IF(@@rpl_semi_sync_source_enabled, @@rpl_semi_sync_source_wait_for_replica_count, 0)`).
		Scan(&owned, &executed, &purged, &state.SuperReadOnly, &state.Offline, &state.Acks)
	if err != nil {
		return State{}, errors.Wrap(err, "reading the server's state")
	}
	state.Offline = state.Offline || closing
	if state.Executed, err = gtid.Parse(executed); err != nil {
		return State{}, err
	}
	if state.Purged, err = gtid.Parse(purged); err != nil {
		return State{}, err
	}
	state.Pending = gtid.ParseOwned(owned).Minus(state.Executed)
	return state, nil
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
		if replica.ApplierError, replica.ApplierFault, err = c.applierError(ctx); err != nil {
			return nil, err
		}
	}
	replica.Received, err = gtid.Parse(received)
	return &replica, err
}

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
	committed, err := gtid.Parse(executed)
	return committed.Union(gtid.ParseOwned(owned)), err
}
