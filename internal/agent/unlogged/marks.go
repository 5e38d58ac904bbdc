package unlogged

import (
	"context"
	"time"

	"risso.dev/mysql-operator/internal/compare"
	"risso.dev/mysql-operator/internal/mysql"
)

const (
	// The baseline is renewed now and then, so that a suspicion falls only on tables that were written of late. A server
	// with many tables spends at most one part in renewalShare of its time on that.
	renewalInterval = 30 * time.Second
	renewalShare    = 500
	marksTimeout    = 5 * time.Minute
	// After maxFailures, a reading is tried only at each renewal, and holds up no handover.
	maxFailures = 30
)

type marks map[compare.Name]mysql.TableMark

// touchedSince lists the tables to compare. With no baseline, that is all of them.
func (m marks) touchedSince(baseline marks, s suspicion) (touched []compare.Name) {
	for name, now := range m {
		before, known := baseline[name]
		switch {
		case now.Engine == "MEMORY": // its rows differ after any restart, and nobody can count on them
		case !known, now.Storage != before.Storage,
			s.rows && (now.Writes != before.Writes || !now.Counted),
			s.definitions && now.Storage == 0:
			touched = append(touched, name)
		}
	}
	return touched
}

// ledger turns suspicions into names of tables.
type ledger struct {
	// baseline is from a time before every unlogged write that has not been passed on for comparison.
	baseline marks
	// candidate becomes the baseline if the look after it is calm, and nothing was suspected since its reading began.
	candidate marks
	// waiting has yet to be turned into names, and reading is being turned.
	waiting, reading suspicion
	busy             bool
	renewAt          time.Time
	// failures counts the readings in a row that failed.
	failures int
}

func (l *ledger) note(found suspicion, calm bool) {
	l.waiting.add(found)
	if l.waiting.exists() {
		l.candidate = nil
	}
	if l.candidate != nil && calm {
		l.baseline, l.candidate = l.candidate, nil
	}
}

// readMarks does so in the background if it is due, and hands the touched tables to the replicas.
func (w *watcher) readMarks(ctx context.Context) {
	l := &w.ledger
	if l.busy || len(w.replicas) == 0 || !l.waiting.urgent && time.Now().Before(l.renewAt) {
		return
	}
	l.busy, l.reading, l.waiting = true, l.waiting, suspicion{}
	w.jobs.Go(func() {
		start := time.Now()
		bounded, cancel := context.WithTimeout(ctx, marksTimeout)
		defer cancel()
		list, err := w.client.TableMarks(bounded)
		now := marks{}
		for _, mark := range list {
			now[compare.Name{Database: mark.Database, Table: mark.Table}] = mark
		}
		w.hand(ctx, func() {
			suspected := l.reading
			l.busy, l.reading = false, suspicion{}
			l.renewAt = time.Now().Add(max(renewalInterval, renewalShare*time.Since(start)))
			if err != nil || len(w.replicas) == 0 {
				w.complain(ctx, err)
				l.failures++
				suspected.urgent = suspected.urgent && l.failures < maxFailures
				l.waiting.add(suspected)
				l.renewAt = time.Now().Add(renewalInterval)
				return
			}
			l.candidate, l.failures = now, 0
			if suspected.exists() {
				todo := newTask(now.touchedSince(l.baseline, suspected), suspected.definitions, suspected.urgent)
				for _, r := range w.replicas {
					r.owe(todo)
				}
			}
		})
	})
}
