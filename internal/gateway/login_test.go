package gateway_test

import (
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"risso.dev/mysql-operator/internal/gateway"
	"risso.dev/mysql-operator/internal/gateway/wire"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
)

func as(user, password string) func(*driver.Config) {
	return func(c *driver.Config) { c.User, c.Passwd, c.DBName = user, password, "" }
}

func withoutTLS(c *driver.Config) { c.TLSConfig = "false" }

// oneSession is a connection that the driver cannot replace behind the test's back.
func oneSession(t *testing.T, address string, edits ...func(*driver.Config)) *sql.Conn {
	t.Helper()
	db := openDB(t, address, edits...)
	db.SetMaxIdleConns(0)
	session := testkit.Must(db.Conn(bounded(t)))(t)
	t.Cleanup(func() { _ = session.Close() })
	testkit.Check(t, session.PingContext(bounded(t)))
	return session
}

func valueOf(t *testing.T, session *sql.Conn, query string, arguments ...any) (value string) {
	t.Helper()
	testkit.Check(t, session.QueryRowContext(bounded(t), query, arguments...).Scan(&value))
	return value
}

func expectError(t *testing.T, err error, code uint16, text string) {
	t.Helper()
	var got wire.Error
	if fromDriver := (*driver.MySQLError)(nil); errors.As(err, &fromDriver) {
		got = wire.Error{Code: fromDriver.Number, Message: fromDriver.Message}
	} else if own := (*wire.Error)(nil); errors.As(err, &own) {
		got = *own
	}
	if got.Code != code || !strings.Contains(got.Message, text) {
		t.Fatalf("got %v, want error %d with %q", err, code, text)
	}
}

func testAccounts(t *testing.T, s *servers) {
	accounts := map[string]string{"cached": "caching_sha2_password BY 'pw'", "blank": "caching_sha2_password", "sha": "sha256_password BY 'pw'"}
	if !strings.HasPrefix(s.release, "9") {
		accounts["native"] = "mysql_native_password BY 'pw'"
	}
	c, sessions := newCluster(t, s), map[string]*sql.Conn{}
	for user, plugin := range accounts {
		testkit.Exec(t, s.pair.root, "CREATE USER "+user+" IDENTIFIED WITH "+plugin)
		password := map[bool]string{true: "pw"}[user != "blank"]
		expectError(t, openDB(t, c.writes, as(user, "wrong")).PingContext(bounded(t)), 1045, user)
		// The first login finds the server's cache cold, and the second finds it warm.
		sessions[user+" cold"], sessions[user+" warm"] = oneSession(t, c.writes, as(user, password)), oneSession(t, c.writes, as(user, password))
		expectError(t, openDB(t, c.writes, as(user, "wrong")).PingContext(bounded(t)), 1045, user)
	}
	expectError(t, openDB(t, c.writes, as("nobody", "pw")).PingContext(bounded(t)), 1045, "nobody")
	testkit.Exec(t, s.pair.root, "FLUSH PRIVILEGES") // a new leader's cache is cold
	c.handOver()
	for name, session := range sessions {
		if user := valueOf(t, session, "SELECT CURRENT_USER()"); user != strings.Fields(name)[0]+"@%" {
			t.Errorf("%s is now %s", name, user)
		}
	}

	// An account whose password has expired can do nothing but set a new one.
	testkit.Exec(t, s.pair.root, "CREATE USER expired IDENTIFIED BY 'pw' PASSWORD EXPIRE")
	const canHandleExpiredPasswords = 1 << 22
	expired, _ := dial(t, c.writes)
	expired.capabilities = modern&^wire.ConnectWithDB | canHandleExpiredPasswords
	expired.startTLS(t)
	testkit.Check(t, expired.write(expired.login("expired", "pw").Encode()))
	testkit.Check(t, expired.authenticate("pw"))
	expired.exec(t, "ALTER USER USER() IDENTIFIED BY 'new'", "DO 1")

	// A client that knows the answer to the nonce, but not the password, must not leave a wrong one with the gateway.
	oneSession(t, c.writes)
	liar, _ := dial(t, c.writes)
	liar.capabilities = modern
	liar.startTLS(t)
	testkit.Check(t, liar.write(liar.login("app", appPassword).Encode()))
	expectError(t, liar.authenticate("another"), 1045, "not the one")
}

func testWithoutTLS(t *testing.T, s *servers) {
	c := newCluster(t, s)
	testkit.Exec(t, s.pair.root, "CREATE USER strict IDENTIFIED BY 'pw' REQUIRE SSL; FLUSH PRIVILEGES")
	cold, warm := oneSession(t, c.writes, withoutTLS), oneSession(t, c.writes, withoutTLS)
	c.awaitPinned(protocol.PinNoTLS, 2)
	c.handOver()
	if cold.PingContext(bounded(t)) == nil || warm.PingContext(bounded(t)) == nil {
		t.Fatal("a session has moved with no password")
	}
	expectError(t, openDB(t, c.writes, as("strict", "pw"), withoutTLS).PingContext(bounded(t)), 1045, "strict")

	c.change(func() { c.settings.RSALogin = true })
	c.handOver() // by its end, the gateway has the setting
	testkit.Exec(t, s.pair.root, "FLUSH PRIVILEGES")
	cold, warm = oneSession(t, c.writes, withoutTLS), oneSession(t, c.writes, withoutTLS)
	testkit.Exec(t, s.pair.root, "FLUSH PRIVILEGES")
	c.handOver()
	for _, session := range []*sql.Conn{cold, warm} {
		if cipher := valueOf(t, session, "SELECT VARIABLE_VALUE FROM performance_schema.session_status WHERE VARIABLE_NAME = 'Ssl_cipher'"); cipher != "" {
			t.Errorf("mysqld sees %s on a session without TLS", cipher)
		}
	}
	oneSession(t, c.writes, as("strict", "pw"))
	expectError(t, openDB(t, c.writes, as("strict", "pw"), withoutTLS).PingContext(bounded(t)), 1045, "strict")
}

func testCompression(t *testing.T, s *servers) {
	c := newCluster(t, s)
	session := oneSession(t, c.writes, func(config *driver.Config) { testkit.Check(t, config.Apply(driver.EnableCompression(true))) })
	for _, size := range []int{1, 100_000, wire.MaxPayload + 100} {
		text := strings.Repeat("compress ", size/9+1)
		if got := valueOf(t, session, "SELECT '"+text+"' AS text"); got != text {
			t.Fatalf("%d bytes came back as %d", len(text), len(got))
		}
		c.handOver()
	}
	// mysql's own client also has zstd.
	for _, algorithm := range []string{"zlib", "zstd"} {
		if got := c.runClient(t, "SELECT LENGTH('"+strings.Repeat("x", 70_000)+"') AS n, REPEAT('y', 90000)", "--compression-algorithms="+algorithm); got != "70000\t"+strings.Repeat("y", 90000) {
			t.Errorf("with %s it gives %.80s", algorithm, got)
		}
	}
}

func testClientCertificates(t *testing.T, s *servers) {
	c := newCluster(t, s)
	before := oneSession(t, c.writes)
	testkit.Exec(t, s.pair.root, "CREATE USER certified IDENTIFIED BY 'pw' REQUIRE X509")
	defer testkit.Exec(t, s.pair.root, "DROP USER certified")
	c.awaitCertificateAccounts(true)
	c.handOver()

	certificate := testkit.Must(tls.X509KeyPair(s.members.Certificate, s.members.Key))(t)
	certified := oneSession(t, c.writes, as("certified", "pw"), func(config *driver.Config) {
		config.TLS = &tls.Config{InsecureSkipVerify: true, Certificates: []tls.Certificate{certificate}}
	})
	expectError(t, openDB(t, c.writes, as("certified", "pw")).PingContext(bounded(t)), 1045, "certified")
	c.awaitPinned(protocol.PinClientCertificates, 1)
	c.handOver()
	if certified.PingContext(bounded(t)) == nil {
		t.Error("a session that was passed through has moved")
	}
	testkit.Check(t, before.PingContext(bounded(t)))

	// An account for one address is not a gateway's.
	testkit.Exec(t, s.pair.root, "RENAME USER certified TO certified@'192.0.2.1'; CREATE USER certified REQUIRE X509 ACCOUNT LOCK")
	c.awaitCertificateAccounts(false)
}

func testChangedPassword(t *testing.T, s *servers) {
	c := newCluster(t, s)
	testkit.Exec(t, s.pair.root, "CREATE USER rotated IDENTIFIED BY 'old' FAILED_LOGIN_ATTEMPTS 2 PASSWORD_LOCK_TIME UNBOUNDED")
	var sessions []*sql.Conn
	for range 5 {
		sessions = append(sessions, oneSession(t, c.writes, as("rotated", "old")))
	}
	testkit.Exec(t, s.pair.root, "ALTER USER rotated IDENTIFIED BY 'new'")
	c.handOver()
	for _, session := range sessions {
		if session.PingContext(bounded(t)) == nil {
			t.Fatal("a session has logged in with a password that is no longer valid")
		}
	}
	oneSession(t, c.writes, as("rotated", "new")) // the account is not locked
}

func testInterruptedLogins(t *testing.T, s *servers) {
	c := newCluster(t, s)
	greeted, _ := dial(t, c.writes)
	asked, _ := dial(t, c.writes)
	greeted.capabilities, asked.capabilities = modern, modern
	asked.startTLS(t)
	testkit.Check(t, asked.write(asked.login("app", appPassword).Encode()))
	testkit.Must(asked.read())(t)
	c.crash()

	// One has told the old leader nothing yet, and gets in at the new one.
	greeted.startTLS(t)
	testkit.Check(t, greeted.write(greeted.login("app", appPassword).Encode()))
	testkit.Check(t, greeted.authenticate(appPassword))
	c.handOver()
	greeted.exec(t, "DO 1")

	// The other is closed, however far its login has got.
	if asked.write([]byte(appPassword+"\x00")) == nil && asked.authenticate(appPassword) == nil {
		asked.expectClosed(t, "DO 1")
	}
}

// mysqld counts broken handshakes by address, and all of these come from the gateway's. The servers allow one.
func testFailedLogins(t *testing.T, s *servers) {
	c := newCluster(t, s)
	for range 5 {
		scanner, _ := dial(t, c.writes)
		testkit.Check(t, scanner.socket.Close())
	}
	for _, rubbish := range []string{"", "GET / HTTP/1.1", strings.Repeat("\xff", 31), "\x00\x02" + strings.Repeat("\x00", 30) + "app\x00\x7f"} {
		client, _ := dial(t, c.writes)
		testkit.Check(t, client.write([]byte(rubbish)))
		expectError(t, client.authenticate(""), 1043, "Bad handshake")
	}
	oneSession(t, c.writes)
}

func testLimits(t *testing.T, s *servers) {
	c := newCluster(t, s, func(limits *gateway.Limits) { limits.Sessions, limits.Logins = 3, 2 })
	open := connect(t, c.writes, modern)
	open.exec(t, "DO 1")
	first, _ := dial(t, c.writes)
	second, _ := dial(t, c.writes)
	_, refusal := dial(t, c.writes)
	expectError(t, wire.ParseError(refusal), 1040, "the files for 3")
	testkit.Check(t, open.socket.Close())
	eventually(t, "only the logins are limited", func() bool {
		_, refusal = dial(t, c.writes)
		return !strings.Contains(string(refusal), "memory")
	})
	expectError(t, wire.ParseError(refusal), 1040, "2 that have not logged in")
	testkit.Check(t, first.write(make([]byte, wire.MaxLoginSize+1)))
	expectError(t, first.authenticate(""), 1153, "96 KiB")
	testkit.Check(t, second.socket.Close())

	hasty := c.addGateway(func(limits *gateway.Limits) {
		limits.Login, limits.LoginHold, limits.CommandHold = time.Second, 50*time.Millisecond, 50*time.Millisecond
	})
	silent, _ := dial(t, hasty.writes)
	expectError(t, silent.authenticate(""), 1159, "limit of 1s")

	hasty = c.addGateway(func(limits *gateway.Limits) { limits.LoginHold, limits.CommandHold = time.Second, 50*time.Millisecond })
	open = connect(t, hasty.writes, modern)
	c.park(0)
	c.goOffline(0)
	_, refusal = dial(t, hasty.writes)
	expectError(t, wire.ParseError(refusal), 1053, "no member took this write session within the limit of 1s")
	expectError(t, testkit.Must(open.query("DO 1"))(t).failure, 1053, "nothing was run")
}

func testCertificates(t *testing.T, s *servers) {
	c := newCluster(t, s, func(limits *gateway.Limits) { limits.Login = 3 * time.Second })
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.members.Authorities)
	named := func(name string) func(*driver.Config) {
		return func(config *driver.Config) { config.TLS = &tls.Config{RootCAs: roots, ServerName: name} }
	}
	session := oneSession(t, c.writes, named("db-mysql-gateway"))
	c.issueCertificate(c.front, "renewed")
	renewed := openDB(t, c.writes, named("renewed"))
	eventually(t, "the new certificate is served", func() bool { return renewed.PingContext(bounded(t)) == nil })
	testkit.Check(t, session.PingContext(bounded(t)))

	// The gateway gives no password to a server that another CA vouches for.
	_, stranger := newMembersCertificate(t)
	testkit.Check(t, os.WriteFile(filepath.Join(c.tlsDir, protocol.AuthorityKey), stranger.Authorities, 0o600))
	var err error
	eventually(t, "the member is distrusted", func() bool {
		db := openDB(t, c.writes)
		defer db.Close()
		err = db.PingContext(bounded(t))
		return err != nil
	})
	expectError(t, err, 1043, "checking the member's certificate")
}
