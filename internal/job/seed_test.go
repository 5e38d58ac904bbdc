package job

import (
	"context"
	"database/sql"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/agent/relay"
	"risso.dev/mysql-operator/internal/compare"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/password"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/internal/upstream"
	"risso.dev/mysql-operator/test/outside"
	"risso.dev/mysql-operator/test/tools"
)

// seeded is a seed's volume, with a server on it that follows the source as a standby's leader does.
type seeded struct {
	*job
	from   *outside.Server
	source protocol.SourceServer
	in     *instance
	root   *sql.DB
	relay  *relay.Relay
	memory *relay.Memory
	// cutAfter, while it is positive, counts down the bytes from the source until the relay's session is cut.
	cutAfter atomic.Int64
}

func newSeed(t *testing.T, from *outside.Server, release string) *seeded {
	s := &seeded{job: newJob(t, release, nil), from: from}
	s.source = protocol.SourceServer{Host: from.Host, Port: from.Port, User: outside.User, TLS: protocol.TLSRequired}
	s.sourcePassword = outside.Password
	return s
}

func (s *seeded) copy(t *testing.T, method protocol.SeedMethod) (protocol.Result, error) {
	return s.run(bounded(t), protocol.Task{Seed: &protocol.SeedTask{Server: s.source, Method: method, Cluster: "new", MyCnf: testCnf, InitCnf: "[mysqld]\n"}})
}

func (s *seeded) start(t *testing.T) {
	ctx := bounded(t)
	lock(t, s.job)
	state := testkit.Must(s.server.Volume.Load())(t)
	s.in = testkit.Must(s.job.start(ctx, testCnf+"require_secure_transport=OFF\nautocommit=ON\n", state.ServerUUID))(t)
	t.Cleanup(s.in.kill)
	client := s.in.client
	testkit.Check(t, client.Leader.PromoteReadOnly(ctx, 0, nil, protocol.Sign{Standby: true}))
	testkit.Check(t, client.Sessions.GoOnline(ctx))
	testkit.Check(t, client.Users.Unlogged().Provision(ctx, mysql.BuiltinAccounts{Database: "app", User: "app", Password: "app", RootPassword: "own", ClonePassword: password.New()}))
	s.root = outside.Open(t, net.JoinHostPort(loopback, strconv.Itoa(s.server.Port)), "root", "own")
}

func (s *seeded) follow(t *testing.T) {
	ctx, source := bounded(t), s.source
	source.Password, source.Port = outside.Password, s.proxy(t)
	port := testkit.Must(relay.Listen(ctx, 0))(t)
	s.memory = relay.NewMemory()
	s.relay = port.Start(ctx, relay.Config{Memory: s.memory, Source: protocol.Source{Server: &source}, Filtered: true, Held: s.in.client.Upstream.Held, Wake: func() {}})
	gate := protocol.Gate{Open: true, Unbounded: true, Server: testkit.Value(t, s.from.Root, "SELECT @@server_uuid")}
	s.relay.Order(relay.Orders{Gate: gate, Managed: []string{"app"}})
	testkit.Check(t, s.in.client.Upstream.FollowRelay(ctx, port.Relay, 0))
}

// proxy returns a port that leads to the source.
func (s *seeded) proxy(t *testing.T) int {
	listener := testkit.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", loopback+":0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	join := func(client net.Conn) {
		defer client.Close()
		server, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.from.Address())
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(server, client) }()
		for buffer := make([]byte, 32<<10); err == nil; {
			var n int
			n, err = server.Read(buffer)
			if n > 4<<10 && s.cutAfter.Load() > 0 && s.cutAfter.Add(-int64(n)) <= 0 {
				return
			}
			_, _ = client.Write(buffer[:n])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go join(client)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

// catchUp also does what the agent does about a transaction that fails and is dispensable.
func (s *seeded) catchUp(t *testing.T) {
	t.Helper()
	ctx, want := bounded(t), testkit.Must(gtid.Parse(testkit.Value(t, s.from.Root, "SELECT @@GLOBAL.gtid_executed")))(t)
	for deadline := time.Now().Add(40 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		executed := testkit.Must(gtid.Parse(testkit.Value(t, s.root, "SELECT @@GLOBAL.gtid_executed")))(t)
		if executed.Contains(want) {
			return
		}
		var id, message string
		err := s.root.QueryRowContext(ctx, `SELECT APPLYING_TRANSACTION, LAST_ERROR_MESSAGE FROM performance_schema.replication_applier_status_by_worker
			WHERE LAST_ERROR_NUMBER != 0 AND SERVICE_STATE = 'OFF' ORDER BY LAST_ERROR_TIMESTAMP`).Scan(&id, &message)
		if failed, _ := gtid.Parse(id); err == nil && s.memory.IsDispensable(failed) {
			s.cover(ctx, t, failed)
		} else if err == nil || time.Now().After(deadline) {
			t.Fatalf("the copy has %s of %s. The applier says %q, and the relay %q", executed, want, message, s.relay.View(executed).Failure)
		}
	}
}

func (s *seeded) cover(ctx context.Context, t *testing.T, failed gtid.Set) {
	testkit.Check(t, s.in.client.Upstream.StopApplier(ctx))
	testkit.Check(t, s.in.client.Commits.Cover(ctx, failed))
	testkit.Check(t, s.in.client.Upstream.StartApplier(ctx))
}

// cutTransaction ends the source's session with the relay while a large transaction is half sent.
func (s *seeded) cutTransaction(t *testing.T) {
	t.Helper()
	s.cutAfter.Store(5 << 20)
	s.from.Exec(t, "INSERT INTO zoo.renamed SELECT id + 5000, REPEAT('x', 1000000) FROM zoo.accounts")
	s.catchUp(t)
	if s.cutAfter.Load() > 0 {
		t.Fatal("the session was not cut")
	}
}

func (s *seeded) requireSame(t *testing.T) {
	t.Helper()
	s.catchUp(t)
	testkit.Check(t, outside.Compare(outside.Contents(t, s.from.Root), outside.Contents(t, s.root)))
}

// requireCheckPasses compares the two as the plugin does, with the source's own account, and then finds a row that was changed.
func (s *seeded) requireCheckPasses(t *testing.T) {
	t.Helper()
	source := s.source
	source.Password = outside.Password
	pair := compare.Pair{
		Source: testkit.Must(upstream.Server{SourceServer: source}.Open(nil))(t), Timeout: time.Minute, Standby: &compare.Standby{},
		Copy: testkit.Must(compare.Open(compare.At(net.JoinHostPort(loopback, strconv.Itoa(s.server.Port))), "root", "own"))(t),
	}
	defer pair.Source.Close()
	defer pair.Copy.Close()
	s.from.Exec(t, "SET sql_log_bin = OFF; UPDATE zoo.parted SET id = -id")
	pair.Compare(bounded(t), testkit.Must(pair.Names(bounded(t)))(t), func(result compare.Result) {
		if want := map[bool]compare.Outcome{true: compare.Different, false: compare.Equal}[result.Name.Table == "parted"]; result.Outcome != want {
			t.Errorf("the check says %+v", result)
		}
	})
	s.from.Exec(t, "SET sql_log_bin = OFF; UPDATE zoo.parted SET id = -id")
}

// laterWork is what a source may log while it is followed. None of it may stop the applier.
var laterWork = []string{
	"ALTER TABLE zoo.transfers ADD COLUMN extra INT DEFAULT 5; CREATE TABLE zoo.later (id INT PRIMARY KEY, body LONGBLOB); USE mysql; CREATE INDEX i ON zoo.later (body(5))",
	// The rows that were seeded stay as they are. An update would bring all their values again, and hide a wrong copy.
	"INSERT INTO zoo.later SELECT id, bytes FROM zoo.texts; UPDATE zoo.later SET id = id + 10; INSERT INTO zoo.documents (id, doc) SELECT id + 10, doc FROM zoo.documents",
	"XA START 'x'; INSERT INTO zoo.later VALUES (100, 'xa'); XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x'",
	// A managed service keeps tables of its own.
	"CREATE TABLE mysql.heartbeat (id INT PRIMARY KEY, n INT) ENGINE InnoDB; INSERT INTO mysql.heartbeat VALUES (1, 1)",
	"BEGIN; UPDATE mysql.heartbeat SET n = 2; INSERT INTO zoo.later VALUES (101, 'mixed'); UPDATE mysql.heartbeat SET n = 3; COMMIT",
	"UPDATE mysql.heartbeat, zoo.later SET n = 4, body = 'joined' WHERE later.id = 101; FLUSH BINARY LOGS; FLUSH PRIVILEGES",
	"ALTER USER reporter IDENTIFIED BY 'new'; GRANT INSERT ON zoo.* TO reporter; CREATE USER newcomer IDENTIFIED BY 'newcomer'",
	"CREATE USER app IDENTIFIED BY 'theirs'; ALTER USER app ACCOUNT LOCK; ALTER USER root PASSWORD EXPIRE NEVER",
	"RENAME TABLE zoo.later TO zoo.renamed; TRUNCATE zoo.nothing; ANALYZE TABLE zoo.accounts; CREATE VIEW zoo.late_view AS SELECT 1 AS one",
	"SET @old = 1 /*!80020 , binlog_transaction_compression = ON */; BEGIN; UPDATE mysql.heartbeat SET n = 5; UPDATE zoo.renamed SET id = id + 1000; COMMIT",
	"SET @old = 1 /*!80400 , gtid_next = 'AUTOMATIC:tagged' */; INSERT INTO zoo.renamed VALUES (102, 'tagged')",
}

func TestSeedAndFollow(t *testing.T) {
	for _, pair := range [][2]string{{tools.OldMysqlVersion, "8.0.33"}, {"8.4.2", "8.4.2"}, {"9.6.0", "9.6.0"}} {
		t.Run(pair[0]+" into "+pair[1], func(t *testing.T) {
			t.Parallel()
			from := outside.Start(t, pair[0], loopback)
			from.CreateZoo(t)
			stop := outside.Churn(t, from.Root)
			// With this the source always owns a GTID, as a busy one does, and the snapshot has to lock the tables.
			busy := testkit.Must(from.Root.Conn(t.Context()))(t)
			testkit.Must(busy.ExecContext(t.Context(), "SET gtid_next = '11111111-1111-4111-8111-111111111111:1'"))(t)
			s := newSeed(t, from, pair[1])
			result := testkit.Must(s.copy(t, ""))(t)
			if !strings.HasSuffix(result.Path, "by a dump") || !strings.Contains(result.Warning, "reporter@%") {
				t.Errorf("the result is %+v", result)
			}
			testkit.Check(t, busy.Close())
			s.start(t)
			if total := testkit.Value(t, s.root, "SELECT CONCAT(total, hello) FROM zoo.totals"); total != "0hé; x" {
				t.Errorf("the snapshot's view gives %q", total)
			}
			s.follow(t)
			for _, work := range laterWork {
				from.Exec(t, work)
			}
			s.catchUp(t)
			s.cutTransaction(t)
			from.Restart(t)
			outside.Churn(t, from.Root)()
			s.requireCheckPasses(t)
			stop()
			s.requireSame(t)
			for user, password := range map[string]string{"app": "app", "newcomer": "newcomer"} {
				testkit.Check(t, outside.Open(t, net.JoinHostPort(loopback, strconv.Itoa(s.server.Port)), user, password).PingContext(t.Context()))
			}
			if next := testkit.Value(t, s.root, "SELECT AUTO_INCREMENT FROM information_schema.TABLES WHERE TABLE_NAME = 'numbers'"); next != "1000" {
				t.Errorf("the next key is %s", next)
			}
		})
	}
}

func TestSeedByClone(t *testing.T) {
	t.Parallel()
	from := outside.Start(t, "8.4.2", loopback, "--plugin-load-add=mysql_clone.so")
	from.CreateZoo(t)
	stop := outside.Churn(t, from.Root)
	s := newSeed(t, from, "8.4.2")
	_, err := s.copy(t, protocol.SeedClone)
	requireFailure(t, err, false, "GRANT BACKUP_ADMIN ON *.* TO `migrate`@`%`")
	from.Exec(t, "GRANT BACKUP_ADMIN ON *.* TO migrate")
	if result := testkit.Must(s.copy(t, ""))(t); !strings.HasSuffix(result.Path, "by a clone") {
		t.Errorf("the result is %+v", result)
	}
	s.start(t)
	s.follow(t)
	stop()
	s.requireSame(t)
}

func TestSeedOfSomeDatabases(t *testing.T) {
	t.Parallel()
	from := outside.Start(t, "8.0.33", loopback)
	from.CreateZoo(t)
	from.Exec(t, `CREATE DATABASE left_out; CREATE TABLE left_out.t (id INT PRIMARY KEY) ENGINE MyISAM;
		CREATE TABLE zoo.large (id BIGINT UNSIGNED PRIMARY KEY, k INT, pad VARBINARY(4000), KEY (k));
		SET cte_max_recursion_depth = 100000;
		INSERT INTO zoo.large WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 36000)
			SELECT 18446744073709551615 - i * 500000000000000, i % 97, REPEAT(RANDOM_BYTES(20), 190) FROM (SELECT CAST(i AS UNSIGNED) AS i FROM n) AS m;
		CREATE TABLE zoo.named (name VARCHAR(40) CHARACTER SET latin1 PRIMARY KEY, pad VARBINARY(4000));
		INSERT INTO zoo.named SELECT CONCAT(ELT(1 + k % 4, 'a', 'B', 'é', ' '), id), pad FROM zoo.large;
		CREATE TABLE zoo.prices (doc JSON); INSERT INTO zoo.prices SELECT JSON_OBJECT(id, 1.50, 'price', 2.50) FROM zoo.large LIMIT 5000;
		CREATE TABLE zoo.pairs (a INT, b INT, PRIMARY KEY (a, b)); CREATE TABLE zoo.loose (a INT, FOREIGN KEY (a) REFERENCES zoo.pairs (a));
		ANALYZE TABLE zoo.large, zoo.named`)
	s := newSeed(t, from, "8.4.2")
	s.source.Databases = []string{"zoo", "old `wing`"}
	testkit.Must(s.copy(t, ""))(t)
	s.start(t)
	s.follow(t)
	from.Exec(t, `INSERT INTO left_out.t VALUES (1); USE zoo; ALTER TABLE left_out.t ADD n INT; CREATE DATABASE another; CREATE TABLE another.t (id INT);
		USE left_out; ALTER TABLE zoo.keyless ADD c INT; CREATE PROCEDURE p() DO 1; CREATE VIEW v AS SELECT * FROM t; CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW DO 1;
		TRUNCATE /* nightly */ t; OPTIMIZE TABLE t; RENAME TABLE t TO u; CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DO 1; DROP TABLE u`)
	s.catchUp(t)
	if others := testkit.Value(t, s.root, "SELECT COUNT(*) FROM information_schema.SCHEMATA WHERE SCHEMA_NAME IN ('left_out', 'another')"); others != "0" {
		t.Errorf("%s other databases were copied", others)
	}
	from.Exec(t, "DROP DATABASE left_out; DROP DATABASE another")
	s.requireSame(t)
}

func TestSeedNamesAllThatTheSourceLacks(t *testing.T) {
	t.Parallel()
	from := outside.Start(t, tools.OldMysqlVersion, loopback, "--gtid-mode=OFF", "--binlog-format=MIXED", "--binlog-ignore-db=crm")
	from.Exec(t, "CREATE DATABASE crm; CREATE DATABASE shop; CREATE TABLE shop.legacy (id INT) ENGINE MyISAM; REVOKE TRIGGER, REPLICATION SLAVE ON *.* FROM migrate")
	_, err := newSeed(t, from, "8.4.2").copy(t, "")
	fixes := []string{
		"ALTER TABLE `shop`.`legacy` ENGINE = InnoDB", "SET GLOBAL enforce_gtid_consistency = ON", "SET GLOBAL gtid_mode = OFF_PERMISSIVE", "SET GLOBAL gtid_mode = ON_PERMISSIVE",
		"SET GLOBAL gtid_mode = ON", "SET GLOBAL binlog_format = ROW", "GRANT REPLICATION SLAVE ON *.* TO `migrate`@`%`", "GRANT TRIGGER ON *.* TO `migrate`@`%`",
	}
	for _, words := range slices.Concat(fixes, []string{"Set spec.mysqlOpts.image to MySQL 8.0", "does not log the changes to crm"}) {
		requireFailure(t, err, false, words)
	}

	s := newSeed(t, from, "8.0.33")
	for words, spoil := range map[string]func(*seeded){
		"refuses the account migrate": func(s *seeded) { s.sourcePassword = "wrong" },
		"cannot be reached":           func(s *seeded) { s.source.Port = testkit.FreePort(t) },
		"tls":                         func(s *seeded) { s.source.TLS = protocol.TLSVerifyIdentity },
		"has no database `typo`":      func(s *seeded) { s.source.Databases = []string{"typo"} },
	} {
		spoilt := newSeed(t, from, "8.0.33")
		spoil(spoilt)
		_, err := spoilt.copy(t, "")
		requireFailure(t, err, false, words)
	}
	from.Exec(t, strings.Join(fixes, "; ")+"; DROP DATABASE crm; CREATE TABLE shop._legacy_gho (id INT)")
	// An online schema change ends between the snapshot and the rows, and again when all rows have been read.
	const swap = "rename /* gh-ost */ table shop.legacy to shop.del, shop._legacy_gho to shop.legacy, shop.del to shop._legacy_gho"
	swapAt := func(step string) {
		s.progress = func(text string) {
			if strings.HasPrefix(text, step) {
				from.Exec(t, swap)
			}
		}
	}
	swapAt("creating the tables")
	_, err = s.copy(t, "")
	requireFailure(t, err, false, "before that table was copied")
	swapAt("checking that no table was swapped")
	testkit.Must(s.copy(t, ""))(t)
}
