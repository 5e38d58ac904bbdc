package agent

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/archive"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/storage"
)

const (
	// flushLimit bounds the last round of a leader that steps down or stops. A successor does what it leaves.
	flushLimit = 5 * time.Second
	// commitMargin covers the time from a commit's timestamp to its place in the binlog, and a status in transit.
	commitMargin = time.Second
)

// archiveSetup is all that one run of the archiver depends on.
type archiveSetup struct {
	protocol.Archiving
	credentials storage.Credentials
	// run and term identify the leadership.
	run  string
	term uint64
}

// archiver copies a leader's binlog in the background, so that no storage can hold up the loop.
type archiver struct {
	setup    archiveSetup
	progress atomic.Pointer[archive.Progress]
	report   atomic.Pointer[protocol.ArchiveReport]
	reached  atomic.Pointer[gtid.Set]
	stop     context.CancelFunc
	done     chan struct{}
	// freshness is the loop's. It measures the archive as if that were a follower.
	freshness freshness
}

func archives(s election.Snapshot) bool { return s.Settings.Archiving != (protocol.Archiving{}) }

// archive keeps the archiver running for as long as the member leads, and tells it what is safe to copy.
func (a *agent) archive(ctx context.Context, s election.Snapshot) {
	var setup archiveSetup
	if s.Mysqld != nil && s.Mysqld.Leading != nil && archives(s) {
		setup = archiveSetup{s.Settings.Archiving, a.inputs.storage, s.Mysqld.Run, s.Mysqld.Leading.Term}
	}
	if a.archiver != nil && a.archiver.setup != setup {
		a.archiver.stop()
		a.lastArchiver, a.archiver = a.archiver, nil
	}
	if setup == (archiveSetup{}) {
		return
	}
	secured, age, ok := s.Committed()
	if !ok {
		return
	}
	progress := &archive.Progress{
		History: s.Volume.Record.History, Term: setup.term, Secured: secured, Purged: s.Mysqld.Purged, AsOf: time.Now().Add(-age - commitMargin),
	}
	if a.archiver == nil {
		a.archiver = a.startArchiver(ctx, setup, progress)
	}
	a.archiver.progress.Store(progress)
	a.archiver.freshness.noteLeader(time.Now(), secured)
	if reached := a.archiver.reached.Load(); reached != nil {
		a.archiver.freshness.noteOwn(*reached)
	}
}

func (a *agent) startArchiver(ctx context.Context, setup archiveSetup, first *archive.Progress) *archiver {
	running, stop := context.WithCancel(ctx)
	w := &archiver{setup: setup, stop: stop, done: make(chan struct{}), freshness: freshness{asOf: time.Now()}}
	w.progress.Store(first)
	go func() {
		defer close(w.done)
		store, err := storage.Open(setup.Location(), setup.credentials)
		if err != nil {
			w.report.Store(&protocol.ArchiveReport{Failure: err.Error()})
			return
		}
		copier := archive.Archiver{
			Store: store, Cluster: setup.Path, BinlogIndex: a.server.Volume.BinlogIndex(), TempDir: a.server.TempDir,
			Reached: func(set gtid.Set) { w.reached.Store(&set) },
		}
		copier.Run(running, func() archive.Progress { return *w.progress.Load() }, w.note)

		last, cancel := context.WithTimeout(ctx, flushLimit)
		defer cancel()
		if err := copier.Flush(last, *w.progress.Load()); err != nil {
			slog.Warn("the last transactions are left for the next leader to archive", "error", err.Error())
		}
	}()
	return w
}

func (w *archiver) note(report protocol.ArchiveReport) {
	if last := w.report.Swap(&report); report.Failure != "" && (last == nil || last.Failure != report.Failure) {
		slog.Warn("archiving failed", "error", report.Failure)
	}
}

// finishArchiving gives the last round its time, because a cluster that is stopped or deleted has no next leader.
func (a *agent) finishArchiving() {
	for _, w := range []*archiver{a.archiver, a.lastArchiver} {
		if w != nil {
			w.stop()
			select {
			case <-w.done:
			case <-time.After(flushLimit):
			}
		}
	}
}

func (a *agent) archiveReport() *protocol.ArchiveReport {
	if a.archiver == nil || a.archiver.report.Load() == nil {
		return nil
	}
	report := *a.archiver.report.Load()
	report.Failure, report.DiskLow = clipMessage(report.Failure), a.disk.level != roomy
	return &report
}

// needsBinlogs reports whether binlogs that would expire may not be archived yet. Room for writes comes first.
func (a *agent) needsBinlogs() bool {
	report := a.archiveReport()
	return a.archiver != nil && a.disk.level == roomy && (report == nil || report.Failure != "" || report.Behind)
}
