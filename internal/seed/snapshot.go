package seed

import (
	"context"
	"database/sql"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/sleep"
	"risso.dev/mysql-operator/internal/upstream"
)

const (
	catalogTimeout = 10 * time.Minute
	// Each attempt may hold up the source's clients for a second, so there is a pause between two.
	maxAttempts, attemptPause   = 6, 3 * time.Second
	errLockTimeout, errDeadlock = 1205, 1213
)

// snapshot is several sessions on the source that all see the rows of one GTID set.
//
// Invariant: the sessions see exactly the transactions of gtids, and catalog has the definitions of that moment. No statement
// gives a snapshot's GTIDs, so the tables are locked for the moment in which the sessions begin and the set is read. LOCK
// TABLES waits for the transactions that have written to them, and a transaction's GTID is in the set before it lets go.
//
// The lock does not cover the definitions, and none is held during the copy, where a waiting ALTER TABLE would hold up all of
// a table's clients. Instead the source's binlog shows afterwards whether a statement got in between.
type snapshot struct {
	source   upstream.Server
	filter   upstream.Filter
	pool     *sql.DB
	sessions []*sql.Conn
	catalog  catalog
	gtids    gtid.Set
}

// disturbed is the error of an attempt that the source's clients got in the way of.
type disturbed struct{ error }

func takeSnapshot(ctx context.Context, config Config) (*snapshot, error) {
	for attempt := 1; ; attempt++ {
		s := &snapshot{source: config.Source, filter: upstream.Filter{Databases: config.Source.Databases, Managed: func() []string { return nil }}}
		if len(s.filter.Databases) > 0 {
			s.filter.Databases = config.Survey.Databases // as the source spells them
		}
		err := s.take(ctx, config.Workers, attempt)
		if err == nil {
			return s, nil
		}
		s.close()
		if !errors.As(err, new(disturbed)) || attempt == maxAttempts {
			return nil, err
		}
		slog.Info("the snapshot is tried again", "error", err.Error())
		if err := sleep.For(ctx, attemptPause); err != nil {
			return nil, err
		}
	}
}

func (s *snapshot) take(ctx context.Context, workers, attempt int) (err error) {
	before, err := s.source.State(ctx)
	if err != nil {
		return err
	}
	// Results are left in the encoding in which they are stored. A reader may be slow while the target builds an index.
	s.pool, err = s.source.Open(map[string]string{
		"character_set_results": "binary", "time_zone": "'+00:00'", "net_write_timeout": "3600", "wait_timeout": "604800",
		"sql_quote_show_create": "ON",
	})
	if err != nil {
		return err
	}
	for range workers + 1 {
		session, err := s.connect(ctx, before.UUID)
		if err != nil {
			return err
		}
		s.sessions = append(s.sessions, session)
	}
	locker := s.sessions[workers]
	if s.catalog, err = readCatalog(ctx, locker, s.filter.Copies); err != nil {
		return disturbed{err}
	}
	// Overlapping writers can keep a READ lock waiting for ever, and a long query a WRITE lock. So the attempts take turns.
	mode := "WRITE"
	if before.ReadOnly || attempt%2 == 0 {
		mode = "READ"
	}
	if err := s.begin(ctx, locker, s.sessions[:workers], mode); err != nil {
		return err
	}
	return s.requireSameDefinitions(ctx, before.Executed)
}

func (s *snapshot) connect(ctx context.Context, serverUUID string) (*sql.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, upstream.CallTimeout)
	defer cancel()
	session, err := s.pool.Conn(ctx)
	if err != nil {
		return nil, errors.WithStack(err)
	}
	var reached string
	if err := session.QueryRowContext(ctx, "SELECT @@server_uuid").Scan(&reached); err != nil || reached != serverUUID {
		_ = session.Close()
		return nil, disturbed{errors.Errorf("its address has led to more than one server (%v)", err)}
	}
	// The variable for this has two names in 5.7.
	if _, err := session.ExecContext(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"); err != nil {
		_ = session.Close()
		return nil, errors.WithStack(err)
	}
	// The definitions must show a key that MySQL has made up. Releases that make up none lack the variable.
	_, _ = session.ExecContext(ctx, "SET show_gipk_in_create_table_and_information_schema = ON")
	return session, nil
}

// begin starts the readers' transactions, and reads the set, while the tables are locked.
func (s *snapshot) begin(ctx context.Context, locker *sql.Conn, readers []*sql.Conn, mode string) error {
	// A session that runs out of time is closed, which ends its locks.
	ctx, cancel := context.WithTimeout(ctx, upstream.CallTimeout)
	defer cancel()
	var locks []string
	for _, t := range s.catalog.tables {
		locks = append(locks, t.String()+" "+mode)
	}
	_, err := locker.ExecContext(ctx, "SET lock_wait_timeout = 1")
	if err == nil && len(locks) > 0 {
		_, err = locker.ExecContext(ctx, "LOCK TABLES "+strings.Join(locks, ", "))
	}
	if number := upstream.ErrorNumber(err); number == errLockTimeout || number == errDeadlock {
		return disturbed{errors.New("a long transaction kept the tables from being locked for a moment")}
	}
	if err != nil {
		return disturbed{errors.Wrap(err, "locking the tables")}
	}
	for _, reader := range readers {
		if _, err := reader.ExecContext(ctx, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"); err != nil {
			return errors.WithStack(err)
		}
	}
	var executed string
	var offline bool
	if err := locker.QueryRowContext(ctx, "SELECT @@GLOBAL.gtid_executed, @@offline_mode").Scan(&executed, &offline); err != nil {
		return errors.WithStack(err)
	}
	if _, err := locker.ExecContext(ctx, "UNLOCK TABLES"); err != nil {
		return errors.WithStack(err)
	}
	if offline {
		return disturbed{errors.New("the source is closed to clients")}
	}
	s.gtids, err = gtid.Parse(executed)
	return err
}

var (
	definition = regexp.MustCompile(`^(?i:CREATE|ALTER|DROP|RENAME)\b`)
	// swap matches what gives a name other rows than the snapshot has under it. After any other change of a table, MySQL
	// either still shows the snapshot's rows or gives an error.
	swap = regexp.MustCompile(`^(?is:RENAME\s+TABLES?|ALTER\s+TABLE\b.*\b(RENAME|CHANGE|(EXCHANGE|DROP|TRUNCATE)\s+PARTITION))\b`)
)

func (s *snapshot) requireSameDefinitions(ctx context.Context, since gtid.Set) error {
	found, err := s.findStatement(ctx, since, func(id gtid.Set, words []byte) bool { return s.gtids.Contains(id) && definition.Match(words) })
	if found != "" {
		return disturbed{errors.Errorf("the source ran %s while its definitions were read", found)}
	}
	return err
}

func (s *snapshot) requireNoSwap(ctx context.Context) error {
	found, err := s.findStatement(ctx, s.gtids, func(_ gtid.Set, words []byte) bool { return swap.Match(words) })
	if found != "" {
		return errors.Errorf("the source ran %s during the copy, which may have missed rows because of it", found)
	}
	return err
}

// findStatement returns the start of a statement on the copied databases that matches.
func (s *snapshot) findStatement(ctx context.Context, after gtid.Set, matches func(gtid.Set, []byte) bool) (found string, err error) {
	const shownBytes = 60
	err = s.source.Statements(ctx, after, func(id gtid.Set, statement binlog.Statement) {
		if words := statement.Words(); found == "" && s.filter.Statement(statement) == binlog.Keep && matches(id, words) {
			found = clip.Text(string(words), shownBytes)
		}
	})
	return found, errors.Wrap(err, "reading the source's binlog, which it must keep for longer than the copy takes")
}

// close may be called again.
func (s *snapshot) close() {
	for _, session := range s.sessions {
		_ = session.Close() // nothing was written
	}
	if s.pool != nil {
		_ = s.pool.Close()
	}
}
