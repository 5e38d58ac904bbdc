package mycnf

import (
	"slices"

	"github.com/pkg/errors"
)

// chosenAtStart lists the dynamic variables whose default mysqld computes as it starts. Neither its help nor SET GLOBAL
// … = DEFAULT gives that value.
var chosenAtStart = []string{
	"general_log_file", "innodb_buffer_pool_size", "innodb_redo_log_capacity", "innodb_parallel_read_threads",
	"innodb_log_writer_threads", "temptable_max_ram",
}

// incompleteOnline lists the variables for which SET GLOBAL succeeds but does less than a restart, grouped by the
// reason.
var incompleteOnline = map[string][]string{
	"other character sets follow it only at a start": {"character_set_server", "collation_server"},
	"replication reads it only as it starts": {
		"replica_parallel_*", "replica_pending_jobs_size_max", "replica_checkpoint_group", "replica_net_timeout",
		"replica_compressed_protocol",
	},
	"TLS is set up with it at a start":          {"ssl_*", "tls_*"},
	"setting it does not undo an earlier value": {"innodb_monitor_*"},
}

// restartReason returns an error if a change of this variable needs a restart even though the variable may be dynamic.
func (c Change) restartReason(name string) error {
	for why, patterns := range incompleteOnline {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, olderWords.Replace(name)) }) {
			return errors.Errorf("%s has changed, and %s", name, why)
		}
	}
	if len(c.Running[name]) >= longestShown {
		return errors.Errorf("the value of %s is too long to be put back", name)
	}
	if _, isWritten := c.written("innodb_open_files"); !isWritten && (name == "table_open_cache" || name == "innodb_file_per_table") {
		return errors.Errorf("innodb_open_files is not set, and follows %s only at a start", name)
	}
	return nil
}
