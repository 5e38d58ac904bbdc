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
	// asOfDelay is how far past its last write the window of a cluster that falls idle reaches.
	asOfDelay = 5 * time.Second
	// settleDelay lets a transaction that was given its commit time before Progress.AsOf reach the file.
	settleDelay   = time.Second
	roundInterval = 14 * time.Second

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
	termState
}

// tenure is what is known within one term. Between terms, the binlogs may have been cut or replaced.
type termState struct {
	history string
	term    uint64
	local   localBinlogs
	inventory

	// cursor is where the next segment starts. It is nil until an audit has placed it.
	cursor *cursor
	// head is the archive's as of the cursor's last move. If a listing gives another, the cursor is placed anew.
	head Segment
	// detached is set while nothing that is stored leads to the cursor.
	detached bool
	// importedAt is when gtid_purged was seen to grow past the cursor. What it gained has no commit time.
	importedAt time.Time
	// oldestPending is the commit time of the first transaction after the cursor, or zero.
	oldestPending time.Time
}

// Run archives until the context ends, and reports after every round and between the segments of a backlog.
func (a *Archiver) Run(ctx context.Context, latest func() Progress, report func(protocol.ArchiveReport)) {
	a.termState = termState{}
	publish := func(err error) {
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
			sleep(ctx, settleDelay)
			continue
		}
		if !reported {
			publish(a.prepare(ctx, first))
			reported = true
		}
		sleep(ctx, asOfDelay)
		if second := latest(); second.History == first.History && second.Term == first.Term {
			first.AsOf = second.AsOf
		}
		if sleep(ctx, settleDelay); ctx.Err() == nil {
			publish(a.round(ctx, first, func() { publish(nil) }))
		}
		sleep(ctx, roundInterval)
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
func (a *Archiver) round(ctx context.Context, p Progress, afterSegment func()) error {
	err := a.catchUp(ctx, p, afterSegment)
	if err == nil {
		err = a.fillGaps(ctx, p, afterSegment)
	}
	if err != nil {
		a.refreshedAt = time.Time{}
	}
	return err
}

// enterTerm forgets what was known in another term.
func (a *Archiver) enterTerm(p Progress) {
	if history := a.Cluster + "/" + p.History; history != a.history || p.Term != a.term {
		a.termState = termState{history: history, term: p.Term, local: localBinlogs{a.BinlogIndex, map[Position]bool{}}}
	}
}

// prepare audits the archive if that is due, and places the cursor.
func (a *Archiver) prepare(ctx context.Context, p Progress) error {
	a.enterTerm(p)
	if a.cursor != nil {
		if _, err := os.Stat(a.cursor.path); err != nil {
			a.cursor = nil
		} else if !a.cursor.set.Contains(p.Purged) {
			a.cursor, a.importedAt = nil, time.Now()
		}
	}
	if a.cursor != nil && !a.refreshIsDue() {
		return nil
	}
	if err := a.refresh(ctx, a.Store, a.history); err != nil {
		return err
	}
	head := headOf(a.segments)
	if head.Term > p.Term {
		a.cursor = nil
		return errors.Errorf("a leader of term %d has written to the archive, and this one leads term %d", head.Term, p.Term)
	}
	if a.cursor != nil && head == a.head && !a.detached {
		return nil
	}
	a.cursor, a.head = nil, head
	return a.resume(ctx, p)
}

// catchUp uploads the secured transactions that follow the cursor.
func (a *Archiver) catchUp(ctx context.Context, p Progress, afterSegment func()) error {
	if err := a.prepare(ctx, p); err != nil {
		return err
	}
	stream, err := openBinlogStream(a.BinlogIndex, *a.cursor)
	if err != nil {
		return err
	}
	defer stream.close()
	for {
		segment, stored, err := a.upload(ctx, stream, uploadScope{p.Secured, p.Term, p.AsOf})
		if err != nil {
			return err
		}
		next, _, err := stream.peek()
		at := stream.cursor()
		a.cursor, a.oldestPending = &at, next.Time
		if err != nil {
			return err
		}
		if !stored {
			return a.checkNotBehindArchive(p)
		}
		if a.detached = false; segment.outranks(a.head) {
			a.head = segment
		}
		if !at.set.Contains(p.Secured) {
			afterSegment()
		}
	}
}

// checkNotBehindArchive notices if what this leader uploads would be passed over by a restore.
func (a *Archiver) checkNotBehindArchive(p Progress) error {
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
	if a.backupsListed {
		report = summarize(timelineOf(a.segments).chains, a.bases, reached)
	}
	if failure == nil {
		failure = a.backupsErr
	}
	if failure != nil {
		report.Failure = failure.Error()
	} else {
		report.Behind = !a.oldestPending.IsZero() && time.Since(a.oldestPending) > behindAfter
	}
	return report
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
