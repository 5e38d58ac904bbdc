package mysql

import (
	"fmt"
	"strconv"
	"strings"

	"risso.dev/mysql-operator/internal/password"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	agentUser = protocol.AccountPrefix + "agent"
	cloneUser = protocol.AccountPrefix + "clone"
	// ReaderUser is the account with which read replicas follow the leader. It has the clone account's password.
	ReaderUser = protocol.AccountPrefix + "reader"
	// ExporterUser is mysqld_exporter's account. It can log in only through the socket.
	ExporterUser = protocol.AccountPrefix + "exporter"

	// identifiedBy names the authentication plugin explicitly, because a user's default on MySQL 8.0 may be a plugin
	// that 8.4 does not load.
	identifiedBy = "IDENTIFIED WITH caching_sha2_password BY"
)

func replicationUser(ordinal int) string {
	return protocol.AccountPrefix + "replica_" + strconv.Itoa(ordinal)
}

func isReplicationUser(user string) bool {
	return strings.HasPrefix(user, protocol.AccountPrefix+"replica_")
}

func isSystemAccount(user string) bool { return strings.HasPrefix(user, protocol.AccountPrefix) }

// InitializeScript is the init_file for a new data directory. It locks root, which has no password until a leader sets
// one.
const InitializeScript = "ALTER USER root@localhost ACCOUNT LOCK;\n"

// StartScript returns the init_file for a start of mysqld. None of the script is written to the binlog.
//
// It gives the agent a new password, so that no Secret, clone or restore can lock the agent out. It also locks every
// replication account, which voids the replication credentials of an earlier run.
//
// The password must come from password.New, because it is put into the script without escaping.
func StartScript(agentPassword string, exporter Exporter) string {
	var followers []string
	for ordinal := range protocol.MaxMembers {
		followers = append(followers, replicationUser(ordinal))
	}
	all := strings.Join(followers, ", ")
	unusable := fmt.Sprintf(" %s '%s'", identifiedBy, password.New()) // validate_password rejects an account without a password
	// These clauses exempt the system accounts from any password policy in the user's my.cnf.
	const exempt = "PASSWORD EXPIRE NEVER PASSWORD HISTORY 0 PASSWORD REUSE INTERVAL 0 DAY PASSWORD REQUIRE CURRENT OPTIONAL"
	statements := []string{
		"SET sql_log_bin = OFF, autocommit = ON",
		"SET GLOBAL super_read_only = OFF",
		"CREATE USER IF NOT EXISTS " + agentUser + unusable + ", " + strings.Join(followers, unusable+", ") + unusable,
		fmt.Sprintf("ALTER USER %s %s '%s' REQUIRE SSL %s ACCOUNT UNLOCK", agentUser, identifiedBy, agentPassword, exempt),
		"GRANT ALL ON *.* TO " + agentUser + " WITH GRANT OPTION",
		"GRANT PROXY ON ''@'' TO " + agentUser + " WITH GRANT OPTION", // needed to revoke PROXY from a declared user
		"ALTER USER " + all + " REQUIRE SSL " + exempt + " ACCOUNT LOCK",
		// CONNECTION_ADMIN keeps the followers connected while offline_mode keeps clients out.
		"GRANT REPLICATION SLAVE, CONNECTION_ADMIN, SERVICE_CONNECTION_ADMIN ON *.* TO " + all,
		"DROP USER IF EXISTS " + ExporterUser + "@localhost",
	}
	if exporter.Password != "" {
		statements = append(statements,
			fmt.Sprintf("CREATE USER %s@localhost %s '%s' WITH MAX_USER_CONNECTIONS 3 %s", ExporterUser, identifiedBy, exporter.Password, exempt))
		for _, grant := range exporter.grants() {
			statements = append(statements, "GRANT "+grant+" TO "+ExporterUser+"@localhost")
		}
	}
	return strings.Join(append(statements, "SET GLOBAL super_read_only = ON", ""), ";\n")
}
