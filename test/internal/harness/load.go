package harness

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pkg/errors"
)

// The clients of a Load.
const (
	hastyClients, hastyTimeout = 6, time.Second
	// These wait out a failover, so that a false success would reach them.
	patientClients, patientTimeout = 2, time.Minute

	clientDialTimeout = 200 * time.Millisecond
	clientPause       = 10 * time.Millisecond
	longestLoad       = 20 * time.Minute
)

// Load is clients that insert numbered rows, and remember each one that was acknowledged.
type Load struct {
	// The rows' key is this and their number, so that many loads can share the table.
	id         int64
	lastNumber atomic.Int64
	cancel     context.CancelFunc
	clients    sync.WaitGroup

	mutex         sync.Mutex
	acknowledged  []write // in the order of their ends
	failures      []error
	connectErrors []error
}

type write struct {
	number     int64
	start, end time.Time
}

// StartLoad has eight clients, and returns once writes succeed. The load stops with the test at the latest.
func StartLoad(t *testing.T, login Login) *Load {
	t.Helper()
	return startLoad(t, clientPause, login)
}

// StartRovingLoad has clients that move to the next of these servers whenever a write fails. The first must take writes now.
func StartRovingLoad(t *testing.T, logins []Login) *Load {
	t.Helper()
	return startLoad(t, clientPause, logins...)
}

// StartLightLoad is for a scenario in which a member is away for long: on a small host, it would take longer still to
// catch up with the full load.
func StartLightLoad(t *testing.T, login Login) *Load {
	t.Helper()
	return startLoad(t, 10*clientPause, login)
}

// StartLightRovingLoad is StartRovingLoad for a scenario with more servers than a small host can keep current.
func StartLightRovingLoad(t *testing.T, logins ...Login) *Load {
	t.Helper()
	return startLoad(t, 10*clientPause, logins...)
}

// StartConnectingLoad has two patient clients, which connect anew for each write.
func StartConnectingLoad(t *testing.T, login Login) *Load {
	t.Helper()
	return startClients(t, []Login{login}, slices.Repeat([]loadClient{{dial: patientTimeout, timeout: patientTimeout, pause: 5 * clientPause}}, patientClients))
}

func startLoad(t *testing.T, pause time.Duration, logins ...Login) *Load {
	t.Helper()
	return startClients(t, logins, slices.Concat(
		slices.Repeat([]loadClient{{dial: clientDialTimeout, timeout: patientTimeout, pause: pause, sessions: 1}}, patientClients),
		slices.Repeat([]loadClient{{dial: clientDialTimeout, timeout: hastyTimeout, pause: pause, sessions: 1}}, hastyClients)))
}

type loadClient struct {
	dial, timeout, pause time.Duration
	// sessions is how many it keeps between writes.
	sessions int
}

func startClients(t *testing.T, logins []Login, clients []loadClient) *Load {
	t.Helper()
	logins[0].Run(t, "CREATE TABLE IF NOT EXISTS writes (load_id BIGINT, number BIGINT, PRIMARY KEY (load_id, number))")
	ctx, cancel := context.WithTimeout(t.Context(), longestLoad)
	load := &Load{id: time.Now().UnixNano(), cancel: cancel}
	t.Cleanup(load.Stop)
	for _, client := range clients {
		var pools []*sql.DB
		for _, login := range logins {
			pool, err := login.open(client.dial)
			Must(t, err)
			pool.SetMaxIdleConns(client.sessions)
			pools = append(pools, pool)
		}
		load.clients.Go(func() { load.keepInserting(ctx, pools, client) })
	}
	load.AwaitWriteAfter(t, time.Now(), ReactionTime)
	return load
}

func (l *Load) keepInserting(ctx context.Context, pools []*sql.DB, client loadClient) {
	for server := 0; ctx.Err() == nil; time.Sleep(client.pause) {
		succeeded := l.insert(ctx, pools[server], client)
		if !succeeded {
			server = (server + 1) % len(pools)
		}
	}
	for _, pool := range pools {
		_ = pool.Close()
	}
}

func (l *Load) insert(ctx context.Context, pool *sql.DB, client loadClient) (succeeded bool) {
	attempt, cancel := context.WithTimeout(ctx, client.timeout)
	defer cancel()
	number, start := l.lastNumber.Add(1), time.Now()
	const statement = "INSERT INTO writes VALUES (?, ?)"
	var connectError, err error
	if client.sessions > 0 {
		_, err = pool.ExecContext(attempt, statement, l.id, number)
	} else {
		var session *sql.Conn
		session, connectError = pool.Conn(attempt)
		if connectError == nil {
			_, err = session.ExecContext(attempt, statement, l.id, number)
			_ = session.Close()
		}
	}

	l.mutex.Lock()
	defer l.mutex.Unlock()
	switch {
	case connectError == nil && err == nil:
		l.acknowledged = append(l.acknowledged, write{number, start, time.Now()})
	case ctx.Err() != nil:
	case connectError != nil:
		l.failures, l.connectErrors = append(l.failures, connectError), append(l.connectErrors, connectError)
	default:
		l.failures = append(l.failures, err)
	}
	return connectError == nil && err == nil
}

// ConnectErrors returns the failures of a connecting load that came before it had logged in.
func (l *Load) ConnectErrors() []error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.connectErrors)
}

// Stop ends the load.
func (l *Load) Stop() {
	l.cancel()
	l.clients.Wait()
}

// Failures returns the error of each write that failed.
func (l *Load) Failures() []error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.failures)
}

func (l *Load) writes() []write {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clip(l.acknowledged) // later appends change none of these
}

// AwaitWriteAfter waits for the success of a write that began after this moment, which may lie ahead.
func (l *Load) AwaitWriteAfter(t *testing.T, moment time.Time, timeout time.Duration) {
	t.Helper()
	Await(t, time.Until(moment)+timeout, "a write to succeed", func() error {
		if slices.ContainsFunc(l.writes(), func(w write) bool { return w.start.After(moment) }) {
			return nil
		}
		return errors.Errorf("the last failures were %v", last(l.Failures(), 3))
	})
}

// AcknowledgedAfter counts the writes that began after this moment and succeeded.
func (l *Load) AcknowledgedAfter(moment time.Time) int {
	return len(slices.DeleteFunc(slices.Clone(l.writes()), func(w write) bool { return !w.start.After(moment) }))
}

// CheckUninterrupted returns an error if a write has failed, or none has succeeded for so long. That a client gave up
// waiting is no failure, since a busy host can cause it.
func (l *Load) CheckUninterrupted(longestGap time.Duration) error {
	if failures := slices.DeleteFunc(l.Failures(), func(err error) bool { return errors.Is(err, context.DeadlineExceeded) }); len(failures) > 0 {
		return errors.Wrapf(failures[0], "%d writes failed, the first with", len(failures))
	}
	if gap := l.LongestGap(l.writes()[0].end, time.Now()); gap > longestGap {
		return errors.Errorf("no write succeeded for %s", gap)
	}
	return nil
}

// CheckRows returns an error unless the server holds every row that has been acknowledged.
func (l *Load) CheckRows(login Login) error {
	return l.CheckRowsAt(login, time.Now().Add(longestLoad))
}

// CheckRowsAt returns an error unless the server holds every row that was acknowledged before this moment, and
// none of the acknowledged ones that were begun after it.
func (l *Load) CheckRowsAt(login Login, moment time.Time) error {
	return l.checkRows(login, l.writes(), moment)
}

// CheckRowsBefore is CheckRowsAt for a server that may hold later rows too.
func (l *Load) CheckRowsBefore(login Login, moment time.Time) error {
	return l.checkRows(login, slices.DeleteFunc(slices.Clone(l.writes()), func(w write) bool { return w.start.After(moment) }), moment)
}

func (l *Load) checkRows(login Login, writes []write, moment time.Time) error {
	rows, err := login.Patient().Query(fmt.Sprintf("SELECT number FROM writes WHERE load_id = %d", l.id))
	if err != nil {
		return err
	}
	slices.Sort(rows)
	var lost []string
	for _, w := range writes {
		switch _, found := slices.BinarySearch(rows, strconv.FormatInt(w.number, 10)); {
		case !found && w.end.Before(moment):
			lost = append(lost, fmt.Sprintf("%d at %s", w.number, w.end.UTC().Format(time.StampMilli)))
		case found && w.start.After(moment):
			return errors.Errorf("row %d is there, and was begun %s too late", w.number, w.start.Sub(moment))
		}
	}
	if len(lost) > 0 {
		return errors.Errorf("%d of %d acknowledged rows are LOST, the last being %q", len(lost), len(writes), last(lost, 10))
	}
	return nil
}
