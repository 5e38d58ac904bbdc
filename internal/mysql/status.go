package mysql

import (
	"context"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// Status reads what the server is and what it is doing. It changes nothing.
type Status struct {
	conn               *connection
	follower, upstream *Follower
	sessions           *Sessions
}

// Identify returns the server's UUID and version.
func (s *Status) Identify(ctx context.Context) (uuid, version string, err error) {
	err = s.conn.local.QueryRowContext(ctx, "SELECT @@server_uuid, VERSION()").Scan(&uuid, &version)
	return uuid, version, errors.Wrap(err, "asking mysqld who it is")
}

// State is a snapshot of the server.
type State struct {
	// Executed and Purged are gtid_executed and gtid_purged.
	Executed, Purged gtid.Set
	// Pending holds the transactions that have a GTID and are not yet committed.
	Pending       gtid.Set
	SuperReadOnly bool
	// Offline is true if offline_mode is on, or if Sessions.GoOffline is still turning it on.
	Offline bool
	// Acks is how many followers a commit waits for.
	Acks int
	// Replica is nil if the server has no replication channel.
	Replica *Replica
	// Upstream is the same for the channel from a standby's source.
	Upstream *Replica
}

// State takes a snapshot of the server. None of its queries blocks while commits are waiting.
func (s *Status) State(ctx context.Context) (State, error) {
	var state State
	var err error
	closing := s.sessions.GoingOffline()
	state.Replica, err = s.follower.state(ctx)
	if err != nil {
		return State{}, err
	}
	var owned, executed, purged string
	// A committing transaction moves from gtid_owned to gtid_executed. Reading them in that order cannot miss it.
	err = s.conn.local.QueryRowContext(ctx, `SELECT @@GLOBAL.gtid_owned, @@GLOBAL.gtid_executed, @@GLOBAL.gtid_purged,
		@@super_read_only, @@offline_mode, IF(@@rpl_semi_sync_source_enabled, @@rpl_semi_sync_source_wait_for_replica_count, 0)`).
		Scan(&owned, &executed, &purged, &state.SuperReadOnly, &state.Offline, &state.Acks)
	if err != nil {
		return State{}, errors.Wrap(err, "reading the server's state")
	}
	state.Offline = state.Offline || closing
	state.Executed, err = gtid.Parse(executed)
	if err != nil {
		return State{}, err
	}
	state.Purged, err = gtid.Parse(purged)
	if err != nil {
		return State{}, err
	}
	state.Pending = gtid.ParseOwned(owned).Minus(state.Executed)
	if !s.upstream.inUse.Load() {
		return state, nil
	}
	unlogged, err := s.upstream.unlogged(ctx)
	if err != nil {
		return State{}, err
	}
	state.Pending = state.Pending.Minus(unlogged)
	state.Upstream, err = s.upstream.state(ctx)
	return state, err
}

// FoldsCase reports whether the server ignores case in the names of databases and tables.
func (s *Status) FoldsCase(ctx context.Context) (folds bool, err error) {
	err = s.conn.local.QueryRowContext(ctx, "SELECT @@lower_case_table_names > 0").Scan(&folds)
	return folds, errors.Wrap(err, "reading how the server takes names")
}

// UpgradePrecheck looks for what would stop working after an upgrade to the next series of MySQL.
func (s *Status) UpgradePrecheck(ctx context.Context) (protocol.UpgradePrecheck, error) {
	// The query leaves out MySQL's own accounts and roles, because nobody logs in as them. A role is a locked account
	// with no password.
	accounts, err := s.conn.names(ctx, `SELECT CAST(CONCAT(user, '@', host) AS BINARY) FROM mysql.user
		WHERE plugin = 'mysql_native_password' AND NOT (account_locked = 'Y' AND
			(user IN ('mysql.sys', 'mysql.session', 'mysql.infoschema') OR authentication_string = ''))
		ORDER BY 1 LIMIT 5`)
	return protocol.UpgradePrecheck{NativePassword: accounts}, errors.Wrap(err, "listing the accounts")
}
