package agent

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/archive"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/storage"
)

// mender fills a gap in the archive from a follower's binlogs, in the background.
type mender struct {
	setup    archiveSetup
	progress atomic.Pointer[archive.Progress]
	stop     context.CancelFunc
}

// mendArchive starts a mender once for each leader that lacks binlogs which this member has.
func (a *agent) mendArchive(ctx context.Context, s election.Snapshot) {
	var setup archiveSetup
	leaderLacks, ok := s.BinlogsLeaderLacks()
	if ok && archives(s) {
		setup = archiveSetup{s.Settings.Archiving, a.inputs.storage, s.Mysqld.Run, s.Mysqld.Following.Term}
	}
	if a.mender != nil && a.mender.setup != setup {
		a.mender.stop()
		a.mender = nil
	}
	if setup == (archiveSetup{}) {
		return
	}
	progress := &archive.Progress{
		History: s.Volume.Record.History, Term: setup.term, Secured: s.Mysqld.Executed, Purged: s.Mysqld.Purged, AsOf: time.Now(),
	}
	if a.mender == nil {
		a.mender = a.startMender(ctx, setup, leaderLacks, progress)
	}
	a.mender.progress.Store(progress)
}

func (a *agent) startMender(ctx context.Context, setup archiveSetup, leaderLacks gtid.Set, first *archive.Progress) *mender {
	running, stop := context.WithCancel(ctx)
	m := &mender{setup: setup, stop: stop}
	m.progress.Store(first)
	failed := func(err error) { slog.Warn("filling a gap in the archive failed", "error", err.Error()) }
	go func() {
		store, err := storage.Open(setup.Location(), setup.credentials)
		if err != nil {
			failed(err)
			return
		}
		copier := archive.Archiver{Store: store, Cluster: setup.Path, BinlogIndex: a.server.Volume.BinlogIndex(), TempDir: a.server.TempDir}
		copier.Mend(running, leaderLacks, func() archive.Progress { return *m.progress.Load() }, failed)
	}()
	return m
}
