package archive

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

// server is a real mysqld, reached only through a socket.
type server struct {
	version, dir string
	db           *sql.DB
}

func newServer(t *testing.T, version string) *server {
	bin, err := tools.Bin(tools.Mysql(version))
	testkit.Check(t, err)
	// A test's own directory can be too long a path for a socket.
	dir, err := os.MkdirTemp("", "archive")
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, os.RemoveAll(dir)) })
	s := &server{version: version, dir: dir}
	mysqld := func(args ...string) *exec.Cmd {
		common := []string{
			"--no-defaults", "--datadir=" + dir + "/data", "--log-error=" + dir + "/error.log", "--innodb-flush-method=nosync",
			"--innodb-buffer-pool-size=32M", "--innodb-redo-log-capacity=96M", "--performance-schema=OFF", "--auto-generate-certs=OFF",
		}
		if os.Geteuid() == 0 {
			common = append(common, "--user=root")
		}
		command := exec.CommandContext(t.Context(), filepath.Join(bin, "mysqld"), append(common, args...)...)
		// A test that times out runs no cleanup.
		command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		return command
	}
	if err := mysqld("--initialize-insecure").Run(); err != nil {
		t.Fatalf("initializing: %v\n%s", err, s.log())
	}
	testkit.Check(t, os.WriteFile(dir+"/data/auto.cnf", []byte("[auto]\nserver-uuid="+uuidA+"\n"), 0o600))
	process := mysqld("--skip-networking", "--loose-mysqlx=OFF", "--socket="+dir+"/socket", "--gtid-mode=ON",
		"--enforce-gtid-consistency=ON", "--log-bin=binlog", "--relay-log=relay", "--sync-binlog=0")
	testkit.Check(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() })
	s.db, err = sql.Open("mysql", "root@unix("+dir+"/socket)/?multiStatements=true")
	testkit.Check(t, err)
	t.Cleanup(func() { _ = s.db.Close() })
	// Each exec gets a session of its own, so that none inherits another's settings.
	s.db.SetMaxIdleConns(0)
	s.await(t, "mysqld to answer", func() bool { return s.db.PingContext(t.Context()) == nil })
	return s
}

func (s *server) log() []byte {
	log, _ := os.ReadFile(s.dir + "/error.log")
	return log
}

// await polls for what mysqld does not announce. The deadline only turns a hang into a message.
func (s *server) await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s:\n%s", what, s.log())
		}
	}
}

func (s *server) exec(t *testing.T, statements string) {
	t.Helper()
	testkit.Exec(t, s.db, statements)
}

func (s *server) value(t *testing.T, query string) string {
	t.Helper()
	return testkit.Value(t, s.db, query)
}

func (s *server) gtids(t *testing.T, variable string) gtid.Set {
	t.Helper()
	set, err := gtid.Parse(s.value(t, "SELECT @@GLOBAL."+variable))
	testkit.Check(t, err)
	return set
}

func (s *server) executed(t *testing.T) gtid.Set { return s.gtids(t, "gtid_executed") }

// reset leaves an empty table and no binlogs. The server then has the given set as purged, as a clone does.
func (s *server) reset(t *testing.T, held gtid.Set) {
	t.Helper()
	reset := "RESET BINARY LOGS AND GTIDS"
	if strings.HasPrefix(s.version, "8.0.") {
		reset = "RESET MASTER"
	}
	s.exec(t, "DROP DATABASE IF EXISTS d; CREATE DATABASE d; CREATE TABLE d.t (id INT AUTO_INCREMENT PRIMARY KEY, big LONGBLOB);"+
		reset+"; SET GLOBAL gtid_purged = '"+held.String()+"'")
}

const insert = "INSERT INTO d.t () VALUES ();"

// committedAt gives the next transaction a commit time, as if it had been replicated.
func committedAt(moment time.Time) string {
	return fmt.Sprintf("SET original_commit_timestamp = %d;", moment.UnixMicro())
}

// write commits count transactions. The history's nth transaction gets second n as its commit time.
func (s *server) write(t *testing.T, count int) {
	t.Helper()
	var statements strings.Builder
	for n, i := int(s.executed(t).Count()), 1; i <= count; i++ {
		statements.WriteString(committedAt(second(n+i)) + insert)
	}
	s.exec(t, statements.String())
}

// purge removes all binlogs that there are now.
func (s *server) purge(t *testing.T) {
	t.Helper()
	s.exec(t, "FLUSH BINARY LOGS; PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY")
}

// replay applies the files as one relay log, until the server holds the set.
func (s *server) replay(t *testing.T, files [][]byte, want gtid.Set) {
	t.Helper()
	const magic = "\xfebin"
	joined := []byte(magic)
	for _, file := range files {
		joined = append(joined, file[len(magic):]...)
	}
	if strings.HasPrefix(s.version, "8.0.") {
		// Its parallel applier stops where the logical clock starts again, unless a rotate event comes first.
		s.exec(t, "SET GLOBAL replica_parallel_workers = 0")
	}
	s.exec(t, "SET GLOBAL server_id = @@server_id + 1; CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1'; FLUSH LOCAL RELAY LOGS")
	testkit.Check(t, os.WriteFile(s.dir+"/data/relay.000001", joined, 0o600))
	s.exec(t, "CHANGE REPLICATION SOURCE TO RELAY_LOG_FILE = 'relay.000001', RELAY_LOG_POS = 4; START REPLICA SQL_THREAD")
	s.await(t, "the replay", func() bool { return s.executed(t).Equal(want) })
	s.exec(t, "STOP REPLICA; RESET REPLICA ALL")
}
