// Package outside runs a MySQL server that Risso does not manage, for the tests of moving in and out. It has a schema with
// every kind of column and object (zoo.sql), clients that change it (churn.go), and a comparison by value (contents.go).
package outside

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

const (
	startTimeout = 2 * time.Minute
	// User has only what a managed service grants. In particular it lacks SUPER, RELOAD and BACKUP_ADMIN.
	User     = "migrate"
	Password = `p'"a\ss wörd`
)

// Server is a mysqld with GTIDs, and otherwise MySQL's defaults. Its root has no password.
type Server struct {
	Release, Host string
	Port          int
	// Root is a pool that takes several statements at once.
	Root *sql.DB

	bin, directory string
	flags          []string
	command        *exec.Cmd
	exited         <-chan struct{}
	log            testkit.Log
}

// Start runs a server on this address of the host until the test ends.
func Start(t *testing.T, release, host string, flags ...string) *Server {
	t.Helper()
	s := &Server{Release: release, Host: host, Port: testkit.FreePort(t), bin: testkit.Must(tools.Bin(tools.Mysql(release)))(t), flags: flags}
	s.directory = testkit.Must(os.MkdirTemp("", "outside"))(t) // short enough for a socket's name
	t.Cleanup(func() {
		s.Kill()
		testkit.Check(t, os.RemoveAll(s.directory))
		if t.Failed() {
			t.Logf("the log of the outside server:\n%s", &s.log)
		}
	})
	script := filepath.Join(s.directory, "init.sql")
	testkit.Check(t, os.WriteFile(script, []byte("CREATE USER root;\nGRANT ALL ON *.* TO root WITH GRANT OPTION;\n"), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), startTimeout)
	defer cancel()
	testkit.Check(t, s.mysqld(ctx, "--initialize-insecure", "--init-file="+script, "--skip-log-bin", "--innodb-doublewrite=OFF").Run())
	if s.IsOld() {
		s.writeCertificate(t)
	}
	s.Root = Open(t, s.Address(), "root", "")
	s.Restart(t)
	testkit.Must(s.Root.ExecContext(ctx, "CREATE USER ? IDENTIFIED BY ?", User, Password))(t)
	s.Exec(t, "GRANT SELECT, SHOW VIEW, TRIGGER, EVENT, LOCK TABLES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO "+User)
	return s
}

// IsOld reports whether it is MySQL 5.7.
func (s *Server) IsOld() bool { return strings.HasPrefix(s.Release, "5.") }

// Address returns its host and its port.
func (s *Server) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }

// Program returns the path of one of its release's programs, such as mysqldump.
func (s *Server) Program(name string) string { return filepath.Join(s.bin, name) }

func (s *Server) mysqld(ctx context.Context, flags ...string) *exec.Cmd {
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(s.directory, "data"), "--secure-file-priv=NULL", "--loose-innodb-redo-log-capacity=32M"}
	if s.IsOld() {
		common = append(common, "--lc-messages-dir="+filepath.Join(s.bin, "..", "share", "mysql"))
	}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	command := exec.CommandContext(ctx, s.Program("mysqld"), append(common, flags...)...)
	command.Stdout, command.Stderr = &s.log, &s.log
	return command
}

// Restart kills the server if it runs, starts it, and waits until it answers.
func (s *Server) Restart(t *testing.T) {
	t.Helper()
	s.Kill()
	s.command = s.mysqld(context.Background(), append([]string{
		"--bind-address=" + s.Host, fmt.Sprint("--port=", s.Port), "--socket=" + filepath.Join(s.directory, "socket"), "--loose-mysqlx=OFF", "--skip-name-resolve",
		fmt.Sprint("--server-id=", s.Port), "--log-bin=binlog", "--relay-log=relay", "--log-slave-updates", "--gtid-mode=ON", "--enforce-gtid-consistency",
		"--log-bin-trust-function-creators", "--max-allowed-packet=64M",
	}, s.flags...)...)
	s.exited = testkit.Must(testkit.StartChild(s.command))(t)
	testkit.Eventually(t, startTimeout, "the outside server answers", func() bool {
		select {
		case <-s.exited:
			t.Fatal("the outside server has exited")
		case <-time.After(50 * time.Millisecond):
		}
		return s.Root.PingContext(t.Context()) == nil
	})
}

// Kill ends the server at once, if it runs.
func (s *Server) Kill() {
	if s.exited != nil {
		_ = s.command.Process.Kill() // it may have ended already
		<-s.exited
	}
}

// Exec runs statements as root, in a session of their own.
func (s *Server) Exec(t *testing.T, statements string) {
	t.Helper()
	testkit.Exec(t, s.Root, statements)
}

// Open returns a pool that takes several statements at once, and keeps no session between two calls.
func Open(t *testing.T, address, user, password string) *sql.DB {
	config := driver.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd = "tcp", address, user, password
	config.MultiStatements, config.InterpolateParams, config.Logger = true, true, &driver.NopLogger{}
	config.Timeout, config.ReadTimeout = time.Second, 10*time.Minute
	pool := sql.OpenDB(testkit.Must(driver.NewConnector(config))(t))
	pool.SetMaxIdleConns(0)
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}
