package binlog_test

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mycnf"
	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

// server is a real mysqld with the forced settings, reached only through a socket.
type server struct {
	version, bin, dir string
	db                *sql.DB
	// kill sends SIGKILL and waits for the process to end.
	kill func()
}

func newServer(t *testing.T, version string) *server {
	bin, err := tools.Bin(tools.Mysql(version))
	must(t, err)
	// A test's own directory can be too long a path for a socket.
	dir, err := os.MkdirTemp("", "binlog")
	must(t, err)
	s := &server{version: version, bin: bin, dir: dir, kill: func() {}}
	t.Cleanup(func() {
		s.kill()
		must(t, os.RemoveAll(dir))
	})
	if err := s.mysqld("--initialize-insecure").Run(); err != nil {
		t.Fatalf("initializing: %v\n%s", err, s.log())
	}
	must(t, os.WriteFile(filepath.Join(dir, "data", "auto.cnf"), []byte("[auto]\nserver-uuid="+uuidA+"\n"), 0o600))
	s.start(t)
	return s
}

func (s *server) mysqld(args ...string) *exec.Cmd {
	common := []string{
		"--no-defaults", "--datadir=" + s.dir + "/data", "--log-error=" + s.dir + "/error.log",
		"--innodb-buffer-pool-size=32M", "--innodb-redo-log-capacity=16M", "--performance-schema=OFF",
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	command := exec.Command(filepath.Join(s.bin, "mysqld"), append(common, args...)...) //nolint:noctx // It outlives the subtest that restarts it.
	// A test that times out runs no cleanup.
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command
}

func (s *server) log() []byte {
	log, _ := os.ReadFile(s.dir + "/error.log")
	return log
}

func (s *server) start(t *testing.T) {
	t.Helper()
	socket := s.dir + "/socket"
	args := []string{"--skip-networking", "--loose-mysqlx=OFF", "--socket=" + socket, "--plugin-load-add=semisync_source.so"}
	for _, setting := range mycnf.Forced() {
		args = append(args, "--"+setting.Key+"="+setting.Value)
	}
	must(t, binlog.BeforeStart(s.dir+"/data/binlog.index"))
	process := s.mysqld(args...)
	must(t, process.Start())
	ended := make(chan struct{})
	go func() {
		_ = process.Wait()
		close(ended)
	}()
	db, err := sql.Open("mysql", "root@unix("+socket+")/?multiStatements=true")
	s.kill = func() {
		_ = process.Process.Kill()
		<-ended
		_ = db.Close()
	}
	must(t, err)
	// Each exec gets a session of its own, so that none inherits another's settings.
	db.SetMaxIdleConns(0)
	s.db = db
	await(t, "mysqld to answer", func() bool {
		select {
		case <-ended:
			t.Fatalf("mysqld ended:\n%s", s.log())
		default:
		}
		return db.PingContext(t.Context()) == nil
	})
	s.exec(t, "SET GLOBAL read_only = OFF, GLOBAL offline_mode = OFF")
}

func (s *server) exec(t *testing.T, statements string) {
	t.Helper()
	testkit.Exec(t, s.db, statements)
}

func (s *server) value(t *testing.T, query string) string {
	t.Helper()
	return testkit.Value(t, s.db, query)
}

func (s *server) executed(t *testing.T) gtid.Set {
	t.Helper()
	return parse(t, s.value(t, "SELECT @@gtid_executed"))
}

func (s *server) lastBinlog(t *testing.T) string {
	t.Helper()
	path, err := binlog.Last(s.dir + "/data/binlog.index")
	must(t, err)
	return path
}

// mysqlbinlog returns MySQL's own reading of a file, and fails on any complaint.
func (s *server) mysqlbinlog(t *testing.T, path string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), filepath.Join(s.bin, "mysqlbinlog"), "--no-defaults", "--verify-binlog-checksum", path)
	output, err := command.CombinedOutput()
	if err != nil || complaint.Match(output) {
		t.Fatalf("mysqlbinlog: %v\n%.4000s", err, output)
	}
	return string(output)
}

// await polls for what mysqld does not announce. The deadline only turns a hang into a message.
func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	poll, deadline := time.NewTicker(20*time.Millisecond), time.After(time.Minute)
	defer poll.Stop()
	for !happened() {
		select {
		case <-poll.C:
		case <-deadline:
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
