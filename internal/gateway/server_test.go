package gateway_test

import (
	"context"
	"database/sql"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	driver "github.com/go-sql-driver/mysql"
	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/testkit"
	"risso.dev/mysql-operator/test/tools"
)

const (
	waitTimeout  = 90 * time.Second
	rootPassword = "root's"
	appPassword  = "the app's password, which is longer than a nonce"

	serverConfig = "[mysqld]\nloose_mysqlx=OFF\ninnodb_buffer_pool_size=64M\ncharacter_set_server=utf8mb4\nlocal_infile=ON\nmax_connections=400\n" +
		"max_connect_errors=1\nlog_bin_trust_function_creators=ON\nloose_mysql_native_password=ON\n"
)

// servers are two real servers of one release, which do not replicate.
//
// The first answers at the addresses of two members. So a handover between those needs no replication and takes
// milliseconds, and still ends every connection. The second is the third member, and the plain server of a comparison.
type servers struct {
	release   string
	port      int
	authority *pki.Authority
	members   pki.Bundle
	pair      *server
	other     *server
}

type server struct {
	*mysql.Client
	address string
	// root reaches the server directly.
	root *sql.DB
}

func memberHost(ordinal int) string { return "127.0.0." + strconv.Itoa(10+ordinal) }

func startServers(t *testing.T, release string) *servers {
	s := &servers{release: release, port: testkit.FreePort(t)}
	s.authority, s.members = newMembersCertificate(t)

	first, second := s.prepare(t, memberHost(0)+","+memberHost(1)), s.prepare(t, memberHost(2))
	testkit.Check(t, first.Initialize(bounded(t), "[mysqld]\n"))
	testkit.Check(t, os.CopyFS(second.Volume.DataDir(), os.DirFS(first.Volume.DataDir())))
	s.pair, s.other = s.start(t, first, memberHost(0)), s.start(t, second, memberHost(2))
	return s
}

func newMembersCertificate(t *testing.T) (*pki.Authority, pki.Bundle) {
	authority := testkit.Must(pki.RenewAuthority(nil, nil, "test", time.Now()))(t)
	bundle, _, err := authority.Renew(pki.Bundle{}, []string{"db-mysql"}, time.Now())
	testkit.Check(t, err)
	return authority, bundle
}

func (s *servers) prepare(t *testing.T, hosts string) mysqld.Server {
	volume := testkit.Must(mysqld.Lock(t.TempDir()))(t)
	runDir, log := testkit.Must(os.MkdirTemp("", "run"))(t), &testkit.Log{} // a socket's path must be short
	t.Cleanup(func() {
		testkit.Check(t, volume.Unlock())
		testkit.Check(t, os.RemoveAll(runDir))
	})
	prepared := mysqld.Server{
		Binary: filepath.Join(testkit.Must(tools.Bin(tools.Mysql(s.release)))(t), "mysqld"), Volume: volume, RunDir: runDir, TempDir: t.TempDir(),
		BindAddress: hosts, AdminAddress: "127.0.0.1", Port: s.port, AdminPort: testkit.FreePort(t), Log: log,
	}
	testkit.Check(t, prepared.WriteCertificate(mysqld.Certificate{
		Chain: string(s.members.Certificate), Key: string(s.members.Key), Authorities: string(s.members.Authorities),
	}))
	return prepared
}

func (s *servers) start(t *testing.T, prepared mysqld.Server, host string) *server {
	process, client, err := prepared.Start(serverConfig, uuid.NewString())
	testkit.Check(t, err)
	t.Cleanup(func() {
		process.Kill()
		<-process.Done()
		client.Close()
	})
	_, _, err = mysqld.AwaitUp(bounded(t), process, client)
	testkit.Check(t, err)
	testkit.Check(t, client.Leader.Promote(bounded(t), 0, nil))
	testkit.Check(t, client.Users.Provision(bounded(t), mysql.BuiltinAccounts{
		Database: "app", User: "app", Password: appPassword, RootPassword: rootPassword, ClonePassword: "unused",
	}))
	testkit.Check(t, client.Sessions.GoOnline(bounded(t)))
	started := &server{Client: client, address: net.JoinHostPort(host, strconv.Itoa(s.port))}
	started.root = openDB(t, started.address, func(c *driver.Config) { c.User, c.Passwd, c.MultiStatements = "root", rootPassword, true })
	started.root.SetMaxIdleConns(0) // a handover would close them
	testkit.Exec(t, started.root, "SET GLOBAL sync_binlog = 0, GLOBAL innodb_flush_log_at_trx_commit = 0; GRANT ALL ON `app%`.* TO app")
	return started
}

// both runs SQL on both servers.
func (s *servers) both(t *testing.T, statements string) {
	t.Helper()
	testkit.Exec(t, s.pair.root, statements)
	testkit.Exec(t, s.other.root, statements)
}

// openDB connects as the application, with TLS, unless edits say otherwise.
func openDB(t *testing.T, address string, edits ...func(*driver.Config)) *sql.DB {
	config := driver.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.DBName = "tcp", address, "app", appPassword, "app"
	config.TLSConfig, config.Logger = "skip-verify", &driver.NopLogger{}
	for _, edit := range edits {
		edit(config)
	}
	db := sql.OpenDB(testkit.Must(driver.NewConnector(config))(t))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), waitTimeout)
	t.Cleanup(cancel)
	return ctx
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	testkit.Eventually(t, waitTimeout, what, holds)
}
