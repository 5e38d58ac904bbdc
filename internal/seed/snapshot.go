package seed

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/sleep"
	"risso.dev/mysql-operator/internal/upstream"
)

const (
	catalogTimeout = 10 * time.Minute
	// lullPatience is how long a moment without commits is waited for.
	lullPatience = 2 * time.Second
	// Each attempt may hold up the source's clients for a second, so there is a pause between two.
	maxAttempts, attemptPause   = 6, 3 * time.Second
	errLockTimeout, errDeadlock = 1205, 1213
)

// snapshot is several sessions on the source that all see the rows of one GTID set.
//
// Invariant: the sessions see exactly the transactions of gtids, and catalog has the definitions of that moment. No statement
// gives a snapshot's GTIDs, so the sessions must begin in a moment in which nothing commits. On a busy source there is none,
// and the tables are locked for that moment. LOCK TABLES waits for the transactions that have written to them, and a
// transaction's GTID is in the set before it lets go.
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
	quiet, err := s.beginInALull(ctx, locker, s.sessions[:workers])
	if err == nil && !quiet {
		// Each attempt may take longer, for a source with very many tables.
		err = s.beginLocked(ctx, locker, s.sessions[:workers], mode, time.Duration(1+attempt)*time.Second)
	}
	if err != nil {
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

// beginInALull starts the readers' transactions again and again, until nothing has committed meanwhile. It disturbs no client.
// A commit's rows become visible while its GTID is still owned, so the owned set is read before the executed one.
func (s *snapshot) beginInALull(ctx context.Context, watcher *sql.Conn, readers []*sql.Conn) (quiet bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, upstream.CallTimeout)
	defer cancel()
	for giveUp := time.Now().Add(lullPatience); !quiet && time.Now().Before(giveUp); time.Sleep(5 * time.Millisecond) {
		before, err := readExecuted(ctx, watcher)
		if err == nil {
			err = beginAll(ctx, readers)
		}
		var owned string
		if err == nil {
			err = watcher.QueryRowContext(ctx, "SELECT @@GLOBAL.gtid_owned").Scan(&owned)
		}
		if err == nil {
			s.gtids, err = readExecuted(ctx, watcher)
		}
		if err != nil {
			return false, errors.WithStack(err)
		}
		quiet = owned == "" && s.gtids.Equal(before)
	}
	return quiet, nil
}

func beginAll(ctx context.Context, readers []*sql.Conn) error {
	return inParallel(ctx, len(readers), readers, func(ctx context.Context, _ int, reader *sql.Conn) error {
		return execAll(ctx, reader, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
	})
}

func readExecuted(ctx context.Context, session *sql.Conn) (gtid.Set, error) {
	var executed string
	var offline bool
	if err := session.QueryRowContext(ctx, "SELECT @@GLOBAL.gtid_executed, @@offline_mode").Scan(&executed, &offline); err != nil {
		return gtid.Set{}, errors.WithStack(err)
	}
	if offline {
		return gtid.Set{}, disturbed{errors.New("the source is closed to clients")}
	}
	return gtid.Parse(executed)
}

// beginLocked starts the readers' transactions, and reads the set, while the tables are locked.
func (s *snapshot) beginLocked(ctx context.Context, locker *sql.Conn, readers []*sql.Conn, mode string, limit time.Duration) error {
	// A session that runs out of time is closed, which ends its locks.
	ctx, cancel := context.WithTimeout(ctx, limit)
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
	if err = beginAll(ctx, readers); err == nil {
		s.gtids, err = readExecuted(ctx, locker)
	}
	if err = cmp.Or(err, execAll(ctx, locker, "UNLOCK TABLES")); err != nil {
		return disturbed{err}
	}
	return nil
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
