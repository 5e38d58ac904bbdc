package mysqld_test

import (
	"context"
	"database/sql"
	"net"
	"path/filepath"
	"strconv"
	"sync"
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
	host        = "127.0.0.1"
	waitTimeout = 90 * time.Second
	// smallConfig keeps several servers light, and turns on what would trip a careless agent.
	smallConfig = "[mysqld]\nloose_mysqlx=OFF\ninnodb_buffer_pool_size=32M\nautocommit=OFF\nsql_mode=ANSI,NO_BACKSLASH_ESCAPES\n" +
		"require_secure_transport=ON\nslow_query_log=ON\nlong_query_time=0.2\n"
)

// member is a real server on its own volume and loopback ports.
type member struct {
	mysqld.Server
	*mysql.Client
	t       *testing.T
	root    string
	uuid    string
	process *mysqld.Process
	log     *testkit.Log
	unlock  func()
}

func newMember(t *testing.T, release string, certificate mysqld.Certificate) *member {
	t.Helper()
	m := &member{t: t, root: t.TempDir(), uuid: uuid.NewString(), log: &testkit.Log{}}
	volume := testkit.Must(mysqld.Lock(m.root))(t)
	m.unlock = sync.OnceFunc(func() { testkit.Check(t, volume.Unlock()) })
	m.Server = mysqld.Server{
		Binary: filepath.Join(testkit.Must(tools.Bin(tools.Mysql(release)))(t), "mysqld"), Volume: volume,
		RunDir: shortTempDir(t), TempDir: t.TempDir(), BindAddress: host, AdminAddress: host, Port: testkit.FreePort(t), AdminPort: testkit.FreePort(t), Log: m.log,
	}
	testkit.Check(t, m.WriteCertificate(certificate))
	t.Cleanup(func() {
		if m.process != nil {
			m.kill()
		}
		m.unlock()
		if t.Failed() {
			t.Logf("log of %s:\n%s", m.uuid, m.log)
		}
	})
	return m
}

func (m *member) start() {
	m.t.Helper()
	m.startWith(smallConfig)
}

func (m *member) startWith(myCnf string) {
	m.t.Helper()
	var err error
	m.process, m.Client, err = m.Start(myCnf, m.uuid)
	testkit.Check(m.t, err)
	got, _, err := mysqld.AwaitUp(bounded(m.t), m.process, m.Client)
	testkit.Check(m.t, err)
	if got != m.uuid {
		m.t.Fatalf("server_uuid is %s, want %s", got, m.uuid)
	}
}

func (m *member) kill() {
	m.process.Kill()
	<-m.process.Done()
	m.Close()
}

func (m *member) state() mysql.State { return testkit.Must(m.Status.State(bounded(m.t)))(m.t) }

func (m *member) await(what string, holds func(mysql.State) bool) {
	m.t.Helper()
	eventually(m.t, what, func() bool { return holds(m.state()) })
}

// lead promotes the member, and lets clients in.
func (m *member) lead(acks int, followers mysql.Passwords) {
	m.t.Helper()
	testkit.Check(m.t, m.Leader.Promote(bounded(m.t), acks, followers))
	testkit.Check(m.t, m.Sessions.GoOnline(bounded(m.t)))
}

// follow makes the member receive from the leader as the member with this ordinal.
func (m *member) follow(leader *member, ordinal int, password string) {
	m.t.Helper()
	ctx, state := bounded(m.t), m.state()
	source := mysql.Source{Host: host, Port: leader.AdminPort, Ordinal: ordinal, Password: password, AuthorityFile: m.AuthorityFile(), Acknowledge: true}
	testkit.Check(m.t, m.Follower.StopReceiver(ctx))
	testkit.Check(m.t, m.Follower.PointAt(ctx, source, state.Replica != nil && state.Replica.Applying))
	testkit.Check(m.t, m.Follower.StartReceiver(ctx, source))
	testkit.Check(m.t, m.Follower.StartApplier(ctx))
	m.await("the receiver connects", func(s mysql.State) bool { return s.Replica.Connected })
}

func (m *member) catchUp(leader *member) {
	m.t.Helper()
	executed := leader.state().Executed
	m.await("the follower catches up", func(s mysql.State) bool { return s.Executed.Contains(executed) })
}

// connect returns one session's worth of access, as an application has.
func (m *member) connect(user, password, database string) *sql.DB {
	config := driver.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.DBName = "tcp", net.JoinHostPort(host, strconv.Itoa(m.Port)), user, password, database
	config.TLSConfig, config.Params, config.Logger = "skip-verify", map[string]string{"autocommit": "ON"}, &driver.NopLogger{}
	db := sql.OpenDB(testkit.Must(driver.NewConnector(config))(m.t))
	db.SetMaxOpenConns(1)
	m.t.Cleanup(func() { _ = db.Close() })
	return db
}

func newCertificate(t *testing.T) mysqld.Certificate {
	authority := testkit.Must(pki.RenewAuthority(nil, nil, "test", time.Now()))(t)
	bundle, _, err := authority.Renew(pki.Bundle{}, []string{"test-mysql"}, time.Now())
	testkit.Check(t, err)
	return mysqld.Certificate{Chain: string(bundle.Certificate), Key: string(bundle.Key), Authorities: string(bundle.Authorities)}
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), waitTimeout)
	t.Cleanup(cancel)
	return ctx
}
