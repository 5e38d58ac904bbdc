// Package mycnf knows mysqld's settings. [Forced] and [Reserved] say which of them a user may not choose. [Change]
// works out whether a new my.cnf can be applied to a running server, and with which assignments. It does no I/O.
package mycnf

// Setting is a server variable with a fixed value. Why is the reason that is shown to a user who tries to set it.
type Setting struct{ Key, Value, Why string }

const (
	whyGTIDs      = "members are compared by their GTID sets"
	whyAcks       = "a write must reach a follower before it succeeds"
	whyDurability = "an acknowledged write must survive a crash"
	whyRelayLog   = "a follower must keep what it has acknowledged"
	whyRole       = "the agent alone decides when a server takes writes, clients or replication"
	whyFiles      = "the agent manages the server's files and addresses"
	whyIdentity   = "the agent gives each member its identity"
	whyTLS        = "spec.tls sets it"
	whyWholeCopy  = "every member must hold all of the data"
	whyAccess     = "the agent and the other members must be able to log in"
	whyProcess    = "the agent runs the server"
)

// Forced returns the settings that the agent puts on mysqld's command line, where they win over any file.
func Forced() []Setting {
	return []Setting{
		{"gtid_mode", "ON", whyGTIDs},
		{"enforce_gtid_consistency", "ON", whyGTIDs},
		{"log_bin", "binlog", whyGTIDs},
		{"log_replica_updates", "ON", "any member may have to lead"},
		{"binlog_format", "ROW", "statements can give different rows on different members"},
		{"binlog_order_commits", "ON", "a clone needs commits in the binlog's order"},
		{"replica_preserve_commit_order", "ON", "a follower must show only states that the leader had"},
		{"binlog_error_action", "ABORT_SERVER", whyDurability},
		{"sync_binlog", "1", whyDurability},
		{"innodb_flush_log_at_trx_commit", "1", whyDurability},
		{"relay_log", "relay", whyFiles},
		{"relay_log_recovery", "OFF", whyRelayLog},
		{"rpl_semi_sync_source_wait_point", "AFTER_SYNC", whyAcks},
		{"rpl_semi_sync_source_wait_no_replica", "ON", whyAcks},
		// This is the largest timeout that mysqld accepts: 49 days, in milliseconds. At the timeout a commit would
		// succeed without its acknowledgement, but the agent ends a wait long before.
		{"rpl_semi_sync_source_timeout", "4294967295", whyAcks},
		{"super_read_only", "ON", whyRole},
		{"read_only", "ON", whyRole},
		{"offline_mode", "ON", whyRole},
		{"skip_replica_start", "ON", whyRole},
		{"persisted_globals_load", "OFF", "SET PERSIST would win over every forced setting"},
		{"skip_name_resolve", "ON", whyAccess},
	}
}

// Plugins returns the plugin libraries that the agent loads, in addition to any that the user adds.
func Plugins() []string {
	return []string{"semisync_source.so", "semisync_replica.so", "mysql_clone.so"}
}
