// Package mysql is every SQL statement that the product runs, as named operations on one server.
package mysql

import (
	"context"
	"database/sql"
	"strings"
	"sync/atomic"
	"time"

	driver "github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"
)

// Client is the agent's access to one run of its own server. Every method ends with its context.
type Client struct {
	// local writes nothing to the binlog.
	local *sql.DB
	// logged is for statements that replicate. It keeps no session, because those change their own settings.
	logged *sql.DB
	// upkeep is like local, for work in the background, which must not take the sessions that a failover needs.
	upkeep *sql.DB
	// unlocked holds the ordinals whose replication account may be. A start locks them all.
	unlocked map[int]bool
	hashes   knownHashes
	// goingOffline is true while the statement that turns offline_mode on has yet to end.
	goingOffline atomic.Bool
}

// keptSessions is enough for the loop, the guard of the lease, and a statement that waits. They count towards
// max_connections.
const keptSessions = 3

// Open returns a client for the admin port at this address of its own host. It connects when it is first used.
func Open(address, password string) (*Client, error) {
	config := driver.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd = "tcp", address, agentUser, password
	// Within one host there is nobody to verify, but require_secure_transport asks for TLS there too.
	config.TLSConfig = "skip-verify"
	config.InterpolateParams = true
	config.Logger = &driver.NopLogger{}
	if err := config.Apply(driver.Charset("utf8mb4", "")); err != nil {
		return nil, errors.Wrap(err, "configuring the connection")
	}
	local, err := openPool(config, "OFF")
	if err != nil {
		return nil, err
	}
	logged, err := openPool(config, "ON")
	if err != nil {
		return nil, err
	}
	upkeep, err := openPool(config, "OFF")
	if err != nil {
		return nil, err
	}
	// A login can block behind a commit that waits, so the sessions that would end that wait are kept.
	local.SetMaxOpenConns(keptSessions)
	local.SetMaxIdleConns(keptSessions)
	logged.SetMaxIdleConns(0)
	upkeep.SetMaxIdleConns(1)
	return &Client{local: local, logged: logged, upkeep: upkeep, unlocked: map[int]bool{}}, nil
}

func openPool(config *driver.Config, logBin string) (*sql.DB, error) {
	config = config.Clone()
	// Whatever the user's my.cnf says.
	config.Params = map[string]string{
		"sql_log_bin":            logBin,
		"sql_mode":               "''",
		"autocommit":             "ON",
		"completion_type":        "'NO_CHAIN'",
		"sql_select_limit":       "18446744073709551615",
		"max_execution_time":     "0",
		"wait_timeout":           "31536000",
		"lock_wait_timeout":      "1",
		"min_examined_row_limit": "1000000", // keeps these sessions out of the slow log
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, errors.Wrap(err, "configuring the connection")
	}
	return sql.OpenDB(connector), nil
}

// Close ends the client's sessions.
func (c *Client) Close() {
	_ = c.local.Close() // the server is usually gone by now
	_ = c.logged.Close()
	_ = c.upkeep.Close()
}

// KeepSessions logs in now for all that may have to run side by side while logins are blocked.
func (c *Client) KeepSessions(ctx context.Context) error {
	for range keptSessions {
		session, err := c.local.Conn(ctx)
		if err != nil {
			return errors.Wrap(err, "opening the agent's sessions")
		}
		defer session.Close()
	}
	return nil
}

// Identify returns the server's UUID and version.
func (c *Client) Identify(ctx context.Context) (uuid, version string, err error) {
	err = c.local.QueryRowContext(ctx, "SELECT @@server_uuid, VERSION()").Scan(&uuid, &version)
	return uuid, version, errors.Wrap(err, "asking mysqld who it is")
}

// ReloadTLS makes new connections use the certificate files as they are now.
func (c *Client) ReloadTLS(ctx context.Context) error {
	return c.exec(ctx, "ALTER INSTANCE RELOAD TLS")
}

// exec names the statement in its error, and never the arguments, which may be passwords.
func (c *Client) exec(ctx context.Context, statement string, args ...any) error {
	_, err := c.local.ExecContext(ctx, statement, args...)
	return errors.Wrap(err, statement)
}

// The server's error numbers that mean something here.
const (
	errKeyNotFound      = 1032
	errShuttingDown     = 1053
	errDuplicateKey     = 1062
	errSyntax           = 1064
	errNoSuchThread     = 1094
	errLockTimeout      = 1205
	errDeadlock         = 1213
	errWrongType        = 1232
	errReadOnlyVariable = 1238
	errReadOnly         = 1290
	errInterrupted      = 1317
	errCoordinatorEnded = 1756
	errPasswordTooWeak  = 1819
	errSourceMetadata   = 1871
	errApplierMetadata  = 1872
	errAccountCacheLock = 3547
	errTooManyClones    = 3634
	errPasswordReused   = 3638
	errRestartFailed    = 3707
	errCloneDonor       = 3862
	errCloneDiskSpace   = 3873
	errSourceRefused    = 13114
)

func errorNumber(err error) uint16 {
	var answer *driver.MySQLError
	if errors.As(err, &answer) {
		return answer.Number
	}
	return 0
}

// IsServerError reports whether the server itself answered with this error. After any other, the statement may still run.
func IsServerError(err error) bool { return errorNumber(err) != 0 }

// Locked reports whether a statement gave up waiting for another session's lock.
func Locked(err error) bool {
	return errorNumber(err) == errLockTimeout || errorNumber(err) == errDeadlock || errorNumber(err) == errAccountCacheLock
}

// PasswordRefused reports whether the server's policy for passwords is the cause.
func PasswordRefused(err error) bool {
	return errorNumber(err) == errPasswordTooWeak || errorNumber(err) == errPasswordReused
}

func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// pause waits, unless the context ends first.
func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return errors.WithStack(ctx.Err())
	case <-time.After(duration):
		return nil
	}
}
