//go:build sandbox && long

package e2e

import (
	"database/sql"
	"fmt"
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
	"risso.dev/mysql-operator/test/outside"
	"risso.dev/mysql-operator/test/tools"
)

// move is an outside server under writes, and the cluster that is to replace it. It follows docs/how-to/moving-in.md.
type move struct {
	*harness.Cluster
	server    *outside.Server
	old       harness.Login
	source    string
	stopChurn func()
}

func beginMove(t *testing.T, release, into string, prepare func(*outside.Server)) *move {
	namespace := harness.NewNamespace(t)
	m := &move{}
	m.server, m.source = namespace.StartOutside(t, release)
	m.server.CreateZoo(t)
	m.server.Exec(t, `CREATE TABLE zoo.ticks (server CHAR(36)); CREATE EVENT zoo.tick ON SCHEDULE EVERY 1 SECOND DO INSERT INTO zoo.ticks VALUES (@@server_uuid);
		SET GLOBAL event_scheduler = OFF; GRANT INSERT (a) ON zoo.keyless TO reporter`)
	prepare(m.server)
	m.old, m.stopChurn = harness.OutsideRoot(m.server, "zoo"), outside.Churn(t, m.server.Root)
	m.Cluster = namespace.NewCluster(t, "db", fmt.Sprintf(`{mysqlOpts: {image: %q, database: zoo, mysqlConf: {max_binlog_cache_size: 2M},
		initSQL: [{configMapRef: {name: absent, key: a.sql}}]}, replicateFrom: %s}`,
		namespace.MysqlImage(t, into), m.source))
	return m
}

func (m *move) rootPool(t *testing.T, member string) *sql.DB {
	login := m.Root(t, member)
	return outside.Open(t, login.Address, login.User, login.Password)
}

// requireEqual compares by value. The zoo's clients must have stopped.
func (m *move) requireEqual(t *testing.T, members ...string) {
	t.Helper()
	for _, member := range members {
		harness.Await(t, harness.ReactionTime, member+" to equal the outside server", func() error {
			return outside.Compare(outside.Contents(t, m.server.Root), outside.Contents(t, m.rootPool(t, member)))
		})
	}
}

// check first lets the standby catch up, because the verb waits only briefly for one that lags.
func (m *move) check(t *testing.T) {
	awaitHolds(t, m.Root(t, m.Leader(t)), m.old)
	m.Plugin().Expect(t, "check", "has the same rows as its source")
}

// awaitHolds waits until the copy has all that the source has now.
func awaitHolds(t *testing.T, copied, source harness.Login) {
	executed := regexp.MustCompile(`\s`).ReplaceAllString(source.Run(t, "SELECT @@gtid_executed"), "")
	harness.Await(t, harness.StartTime, "the copy to catch up", func() error {
		return copied.Expect("SELECT GTID_SUBSET('"+executed+"', @@gtid_executed)", "1")
	})
}

func (m *move) moveAccounts(t *testing.T) {
	m.Plugin().ExpectFailure(t, "promote", "these accounts of the source do not exist here: reporter@%")
	m.Apply(t, m.Plugin().Run(t, "accounts"))
	for _, member := range m.Members(t) {
		reporter := m.Root(t, member)
		reporter.User, reporter.Password = "reporter", "reporter"
		reporter.Await(t, "SELECT COUNT(*) FROM zoo.accounts", "8")
	}
}

// cutOver asks for the promotion first, as the manual does, so that writes stop only for its last step.
func (m *move) cutOver(t *testing.T, load *harness.Load) {
	m.Plugin().Run(t, "promote", "--yes", "--wait=false")
	m.AwaitReason(t, v1alpha1.ConditionReady, "Promoting")
	m.AwaitMessage(t, "the source still takes writes. Run SET GLOBAL super_read_only = ON")
	m.Plugin().Run(t, "switchover") // a promotion that waits holds nothing else up
	m.AwaitMessage(t, "the source still takes writes")
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	m.server.Exec(t, "SET GLOBAL super_read_only = ON")
	fenced := time.Now()
	load.AwaitWriteAfter(t, fenced, harness.ReactionTime)
	t.Logf("writes stopped for %s", load.LongestGap(fenced.Add(-time.Second), time.Now()))
	m.stopChurn()
	m.AwaitHealthy(t)
}

func TestMovingInFromMysql57(t *testing.T) {
	m := beginMove(t, tools.OldMysqlVersion, "8.0.33", func(server *outside.Server) { server.Exec(t, "CREATE TABLE zoo.legacy (id INT) ENGINE MyISAM") })
	m.Step(t, "the status names what the source lacks, and the statement fixes it", func(t *testing.T) {
		const fix = "ALTER TABLE `zoo`.`legacy` ENGINE = InnoDB"
		m.AwaitStalled(t, fix)
		m.server.Exec(t, fix)
		m.AwaitReplicating(t)
	})
	load := harness.StartLightRovingLoad(t, m.old, m.Writer(t))
	m.Step(t, "accounts", m.moveAccounts)
	m.Step(t, "check, and every row by value", func(t *testing.T) {
		m.check(t)
		m.Plugin().Expect(t, "status", "It is a standby of "+m.server.Address(), "NoWayBack")
	})
	m.Step(t, "promotion warns that there is no way back, and loses no row", func(t *testing.T) {
		m.Plugin().ExpectFailure(t, "promote", "the source runs MySQL 5.7, which cannot apply the binlog of 8.0")
		m.cutOver(t, load)
		m.CheckData(t, load)
		// Only the load and the event have written since the cut-over.
		m.Root(t, m.Leader(t)).Run(t, "ALTER EVENT zoo.tick DISABLE")
		for _, table := range []string{"writes", "ticks"} {
			m.Root(t, m.Leader(t)).Run(t, "DROP TABLE zoo."+table)
			m.server.Exec(t, "SET GLOBAL super_read_only = OFF; DROP TABLE zoo."+table)
		}
		m.requireEqual(t, m.Members(t)...)
	})
}

func TestMovingInAndOutAgain(t *testing.T) {
	m := beginMove(t, "8.4.2", "8.4.2", func(*outside.Server) {})
	m.AwaitReplicating(t)
	load := harness.StartLightRovingLoad(t, m.old, m.Writer(t))
	m.Step(t, "a standby is a copy by dump, that takes no write and runs no event", func(t *testing.T) {
		status := m.Object(t).Status
		if !strings.Contains(status.Restore.Message, "by a dump") || status.InitSQL.State != v1alpha1.InitSQLSkipped {
			t.Errorf("the status says %+v and %+v", status.Restore, status.InitSQL)
		}
		root := m.Root(t, m.Leader(t))
		if _, err := root.Query("DELETE FROM zoo.audit"); err == nil {
			t.Error("root has written to the standby")
		}
		harness.Must(t, root.Expect("SELECT COUNT(*) FROM zoo.ticks WHERE server = @@server_uuid", "0"))
		harness.Must(t, root.Expect("SELECT @@gtid_executed NOT LIKE '%,%'", "1"))
	})
	m.Step(t, "accounts", m.moveAccounts)
	m.Step(t, "the standby's leader fails, and the source restarts with a new password", func(t *testing.T) {
		record := currentRecord(t, m.Cluster)
		m.Mysqld(t, record.Leader).Kill(t)
		m.AwaitLeaderAfter(t, record.Term)
		m.server.Exec(t, "ALTER USER migrate IDENTIFIED BY 'second'")
		m.server.Restart(t)
		m.server.Exec(t, "SET GLOBAL event_scheduler = OFF")
		m.AwaitReason(t, v1alpha1.ConditionReplicating, protocol.ReasonSourceUnreachable)
		m.AwaitHealthy(t)
		m.SetSourcePassword(t, "second")
		m.AwaitReplicating(t)
		requireNotRebuilt(t, m.Cluster, record)
	})
	m.Step(t, "a statement that fails stalls it, until the cause has gone", func(t *testing.T) {
		m.server.Exec(t, "INSERT INTO zoo.texts (id, bytes) SELECT id + 100, REPEAT('x', 1500000) FROM zoo.numbers")
		m.AwaitStalled(t, "a transaction of the source cannot be applied")
		m.AwaitReason(t, v1alpha1.ConditionReplicating, protocol.ReasonStatementFailed)
		m.Edit(t, "mysqlOpts: {mysqlConf: {max_binlog_cache_size: 1G}}")
		m.AwaitReplicating(t)
		m.check(t)
	})
	m.Step(t, "the cut-over loses no row, and the event begins to run", func(t *testing.T) {
		m.cutOver(t, load)
		harness.Must(t, load.CheckRows(m.Writer(t)))
		m.Writer(t).Await(t, "SELECT COUNT(*) > 0 FROM ticks", "1")
		harness.Must(t, m.Writer(t).Expect("SELECT STATUS FROM information_schema.EVENTS WHERE EVENT_NAME = 'resting'", "DISABLED"))
		m.Root(t, m.Leader(t)).Run(t, "ALTER EVENT zoo.tick DISABLE")
	})
	m.Step(t, "the old server follows, through a failover", func(t *testing.T) {
		m.AsSource(t)
		follower := m.Writer(t)
		follower.User, follower.Password = "standby", "second"
		follower.Await(t, "SELECT 1", "1")
		// These are the plugin's statements, with the Service's address for its name.
		host, _, _ := net.SplitHostPort(follower.Address)
		m.server.Exec(t, `CHANGE REPLICATION FILTER REPLICATE_WILD_IGNORE_TABLE = ('mysql.%');
			CHANGE REPLICATION SOURCE TO SOURCE_HOST = '`+host+`', SOURCE_PORT = 3306, SOURCE_SSL = 1, SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 0;
			START REPLICA USER = 'standby' PASSWORD = 'second'`)
		m.stopChurn = outside.Churn(t, outside.Open(t, follower.Address, "root", m.Root(t, m.Leader(t)).Password))
		m.Plugin().Run(t, "switchover")
		load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	})
	m.Step(t, "it takes the writes back, and Risso follows it again", func(t *testing.T) {
		m.Edit(t, "readOnly: true")
		m.AwaitHealthy(t)
		m.stopChurn()
		awaitHolds(t, m.old, m.Root(t, m.Leader(t)))
		m.requireEqual(t, m.Members(t)...)
		m.server.Exec(t, "STOP REPLICA; RESET REPLICA ALL; SET GLOBAL read_only = OFF")
		load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
		record := currentRecord(t, m.Cluster)
		m.Edit(t, "{readOnly: null, replicateFrom: "+m.source+"}")
		m.AwaitReplicating(t)
		load.Stop()
		harness.Must(t, load.CheckRows(m.old))
		m.requireEqual(t, m.Members(t)...)
		requireNotRebuilt(t, m.Cluster, record)
	})
	m.Step(t, "purged binlogs stall it, and wipe nothing", func(t *testing.T) {
		m.server.Exec(t, "ALTER USER migrate ACCOUNT LOCK")
		m.server.Restart(t)
		m.server.Exec(t, "DELETE FROM zoo.writes; FLUSH BINARY LOGS; DO SLEEP(1); PURGE BINARY LOGS BEFORE NOW(); ALTER USER migrate ACCOUNT UNLOCK")
		m.AwaitStalled(t, "the source has purged binlogs that this cluster needs")
		m.Plugin().ExpectFailure(t, "promote", "the standby does not replicate")
		harness.Must(t, load.CheckRows(m.Reader(t)))
		m.Plugin().Expect(t, "promote --force --yes", "db takes writes", "may be lost")
		m.AwaitHealthy(t)
		harness.Must(t, load.CheckRows(m.Writer(t)))
		// CHECKSUM TABLE can differ between servers for equal rows of the zoo's table with a multi-valued index.
		for _, member := range m.Followers(t) {
			awaitHolds(t, m.Root(t, member), m.Root(t, m.Leader(t)))
			harness.Must(t, outside.Compare(outside.Contents(t, m.rootPool(t, m.Leader(t))), outside.Contents(t, m.rootPool(t, member))))
		}
	})
}
