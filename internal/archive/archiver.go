package archive

import (
	"context"
	"os"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
)

const (
	// lead is how far past its last write the window of a cluster that falls idle reaches.
	lead = 5 * time.Second
	// settle lets a transaction that was given its commit time before Progress.AsOf reach the file.
	settle = time.Second
	rest   = 14 * time.Second

	behindAfter = time.Minute
)

// Progress is what the leader's agent knows.
type Progress struct {
	// History is empty while nothing is known.
	History string
	Term    uint64
	// Secured is executed here, and held by so many voters that no failover can undo it. Nothing else is uploaded.
	Secured gtid.Set
	// Purged is gtid_purged, from the same moment.
	Purged gtid.Set
	// AsOf is a time by which no other leader had committed anything.
	AsOf time.Time
}

// Archiver copies a leader's binlogs to a storage. Its methods must not run at the same time.
type Archiver struct {
	Store storage.Store
	// Cluster is <namespace>/<name>.
	Cluster              string
	BinlogIndex, TempDir string
	// Reached, unless it is nil, is told how far the archive reaches, with each report.
	Reached func(gtid.Set)

	// segmentSize replaces the constant unless it is zero.
	segmentSize int64
	tenure
}

// tenure is what is known within one term. Between terms, the binlogs may have been cut or replaced.
type tenure struct {
	history string
	term    uint64
	local   local
	inventory

	// cursor is where the next segment starts. It is nil until an audit has placed it.
	cursor *cursor
	// head is the archive's as of the cursor's last move. If a listing gives another, the cursor is placed anew.
	head Segment
	// adrift is set while nothing that is stored leads to the cursor.
	adrift bool
	// imported is when gtid_purged was seen to grow past the cursor. What it gained has no commit time.
	imported time.Time
	// waiting is the commit time of the first transaction after the cursor, or zero.
	waiting time.Time
}

// Run archives until the context ends, and reports after every round and between the segments of a backlog.
func (a *Archiver) Run(ctx context.Context, latest func() Progress, report func(protocol.ArchiveReport)) {
	a.tenure = tenure{}
	tell := func(err error) {
		if ctx.Err() == nil {
			report(a.report(err))
		}
		if a.Reached != nil && a.cursor != nil {
			a.Reached(a.cursor.set)
		}
	}
	for reported := false; ctx.Err() == nil; {
		first := latest()
		if first.History == "" {
			sleep(ctx, settle)
			continue
		}
		if !reported {
			tell(a.prepare(ctx, first))
			reported = true
		}
		sleep(ctx, lead)
		if second := latest(); second.History == first.History && second.Term == first.Term {
			first.AsOf = second.AsOf
		}
		if sleep(ctx, settle); ctx.Err() == nil {
			tell(a.round(ctx, first, func() { tell(nil) }))
		}
		sleep(ctx, rest)
	}
}

// Flush uploads what is left when a leader steps down or stops, after Run has returned. Gaps are left to the next leader.
func (a *Archiver) Flush(ctx context.Context, last Progress) error {
	if last.History == "" {
		return nil
	}
	return a.catchUp(ctx, last, func() {})
}

// round calls between after each segment that more follow.
func (a *Archiver) round(ctx context.Context, p Progress, between func()) error {
	err := a.catchUp(ctx, p, between)
	if err == nil {
		err = a.heal(ctx, p, between)
	}
	if err != nil {
		a.audited = time.Time{}
	}
	return err
}

// enter forgets what was known in another term.
func (a *Archiver) enter(p Progress) {
	if history := a.Cluster + "/" + p.History; history != a.history || p.Term != a.term {
		a.tenure = tenure{history: history, term: p.Term, local: local{a.BinlogIndex, map[Position]bool{}}}
	}
}

// prepare audits the archive if that is due, and places the cursor.
func (a *Archiver) prepare(ctx context.Context, p Progress) error {
	a.enter(p)
	if a.cursor != nil {
		if _, err := os.Stat(a.cursor.path); err != nil {
			a.cursor = nil
		} else if !a.cursor.set.Contains(p.Purged) {
			a.cursor, a.imported = nil, time.Now()
		}
	}
	if a.cursor != nil && !a.auditIsDue() {
		return nil
	}
	if err := a.audit(ctx, a.Store, a.history); err != nil {
		return err
	}
	head := headOf(a.segments)
	if head.Term > p.Term {
		a.cursor = nil
		return errors.Errorf("a leader of term %d has written to the archive, and this one leads term %d", head.Term, p.Term)
	}
	if a.cursor != nil && head == a.head && !a.adrift {
		return nil
	}
	a.cursor, a.head = nil, head
	return a.resume(ctx, p)
}

// catchUp uploads the secured transactions that follow the cursor.
func (a *Archiver) catchUp(ctx context.Context, p Progress, between func()) error {
	if err := a.prepare(ctx, p); err != nil {
		return err
	}
	t, err := openTape(a.BinlogIndex, *a.cursor)
	if err != nil {
		return err
	}
	defer t.close()
	for {
		segment, stored, err := a.upload(ctx, t, errand{p.Secured, p.Term, p.AsOf})
		if err != nil {
			return err
		}
		next, _, err := t.peek()
		at := t.cursor()
		a.cursor, a.waiting = &at, next.Time
		if err != nil {
			return err
		}
		if !stored {
			return a.requireHead(p)
		}
		if a.adrift = false; segment.outranks(a.head) {
			a.head = segment
		}
		if !at.set.Contains(p.Secured) {
			between()
		}
	}
}

// requireHead notices if what this leader uploads would be passed over by a restore.
func (a *Archiver) requireHead(p Progress) error {
	if a.head.Term == p.Term && a.head.To.Count > a.cursor.set.Count() && p.Secured.Equal(a.cursor.set) {
		return errors.New("the archive holds more transactions of this term than the leader does, as after RESET BINARY LOGS; " +
			"make another member the leader, and take a backup")
	}
	return nil
}

func (a *Archiver) report(failure error) protocol.ArchiveReport {
	var reached *Position
	if a.cursor != nil {
		reached = new(positionOf(a.cursor.set))
	}
	var report protocol.ArchiveReport
	if a.listed {
		report = summarize(timelineOf(a.segments).runs, a.bases, reached)
	}
	if failure == nil {
		failure = a.unlisted
	}
	if failure != nil {
		report.Failure = failure.Error()
	} else {
		report.Behind = !a.waiting.IsZero() && time.Since(a.waiting) > behindAfter
	}
	return report
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
