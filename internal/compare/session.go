package compare

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"fmt"
	"net"
	"time"

	driver "github.com/go-sql-driver/mysql"
	"github.com/pkg/errors"
)

const (
	connectTimeout = 5 * time.Second
	// statementTimeout applies to every statement except the scans.
	statementTimeout = 2 * time.Minute
	// scanTimeout is long because a table with no key is read in one statement.
	scanTimeout = 6 * time.Hour
	// idleSeconds is the sessions' wait_timeout. It is long enough for one session to wait while another scans.
	idleSeconds = int(3 * scanTimeout / time.Second)
)

// settings makes both servers spell a value the same way, whatever their my.cnf says.
var settings = fmt.Sprintf(`SET SESSION sql_mode = '', time_zone = '+00:00', autocommit = ON, completion_type = 'NO_CHAIN',
	sql_select_limit = 18446744073709551615, sql_big_selects = ON, sql_auto_is_null = OFF,
	lock_wait_timeout = 1, innodb_lock_wait_timeout = 1, max_execution_time = %d, wait_timeout = %d
	/*!80030 , show_gipk_in_create_table_and_information_schema = ON */`, scanTimeout.Milliseconds(), idleSeconds)

// Dial connects to one server.
type Dial func(context.Context) (net.Conn, error)

// At returns a Dial for a host and port.
func At(address string) Dial {
	return func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", address) }
}

// Open returns a pool for a Pair. Its connections use TLS, but do not verify the server's certificate, so dial must
// lead to a server that the caller trusts.
func Open(dial Dial, user, password string) (*sql.DB, error) {
	config := driver.NewConfig()
	config.User, config.Passwd = user, password
	config.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) }
	config.TLSConfig, config.InterpolateParams, config.Logger = "skip-verify", true, &driver.NopLogger{}
	if err := config.Apply(driver.Charset("utf8mb4", "")); err != nil {
		return nil, errors.Wrap(err, "configuring the connection")
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, errors.Wrap(err, "configuring the connection")
	}
	return sql.OpenDB(connector), nil
}

// unavailable is a failure of a whole server, and not of one table.
type unavailable struct{ error }

func (u unavailable) Unwrap() error { return u.error }

// session is one connection, which is made when it is first needed.
type session struct {
	pool *sql.DB
	conn *sql.Conn
}

func (s *session) connect(ctx context.Context) (err error) {
	if s.conn != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	s.conn, err = s.pool.Conn(ctx)
	if err == nil {
		_, err = s.conn.ExecContext(ctx, settings)
	}
	if err == nil {
		_, err = s.conn.ExecContext(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")
	}
	if err == nil {
		// This keeps the statements out of the slow log, which would show the values of keys. A source's account may lack the right to.
		if _, err = s.conn.ExecContext(ctx, "SET SESSION min_examined_row_limit = 4294967295"); errorNumber(err) == errNoPrivilege {
			err = nil
		}
	}
	if err != nil {
		s.close()
		return unavailable{errors.Wrap(err, "connecting")}
	}
	return nil
}

func (s *session) close() {
	if s.conn != nil {
		_ = s.conn.Raw(func(any) error { return sqldriver.ErrBadConn }) // this makes the pool discard the connection
		s.conn = nil
	}
}

func (s *session) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := s.each(ctx, statementTimeout, func(*sql.Rows) error { return nil }, statement); err != nil {
			return err
		}
	}
	return nil
}

// value reads a result of one row and one column.
func value[T any](ctx context.Context, s *session, statement string, args ...any) (result T, err error) {
	err = s.each(ctx, statementTimeout, func(rows *sql.Rows) error { return rows.Scan(&result) }, statement, args...)
	return result, err
}

// each runs a statement, and calls read for each row of its result.
func (s *session) each(ctx context.Context, timeout time.Duration, read func(*sql.Rows) error, statement string, args ...any) error {
	if err := s.connect(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	rows, err := s.conn.QueryContext(ctx, statement, args...)
	if err != nil {
		return classify(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := read(rows); err != nil {
			return errors.WithStack(err)
		}
	}
	return classify(rows.Err())
}

// The MySQL error numbers that this package acts on.
const (
	errShuttingDown = 1053
	errLockTimeout  = 1205
	errDeadlock     = 1213
	errNoPrivilege  = 1227
	errInterrupted  = 1317
	errTimeLimit    = 3024
	errLockedNow    = 3572
)

func errorNumber(err error) uint16 {
	var serverErr *driver.MySQLError
	if errors.As(err, &serverErr) {
		return serverErr.Number
	}
	return 0
}

// classify marks an error as unavailable if it means that the session or the server is gone.
func classify(err error) error {
	if number := errorNumber(err); err != nil && (number == 0 || number == errShuttingDown || number == errInterrupted) {
		return unavailable{errors.Wrap(err, "the connection was lost")}
	}
	return errors.WithStack(err)
}
