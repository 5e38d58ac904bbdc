package archiving

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/archive"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/storage"
)

// GapFiller fills a gap in the archive from a follower's binlogs. For example, a leader that was cloned recently has
// no binlogs from before its clone, so it cannot archive what the last leader left. Only the loop calls its methods.
type GapFiller struct {
	paths Paths
	// current is set while the member follows a leader that lacks some of its binlogs.
	current *fill
}

// fill is one task of the GapFiller. The task only reads progress.
type fill struct {
	setup    setup
	task     task.Slot[task.None]
	progress atomic.Pointer[archive.Progress]
}

// NewGapFiller returns a gap filler that is not running.
func NewGapFiller(paths Paths) *GapFiller { return &GapFiller{paths: paths} }

// Update starts one task for each leader that lacks binlogs which this member has.
func (g *GapFiller) Update(ctx context.Context, s election.Snapshot, credentials storage.Credentials) {
	var wanted setup
	leaderLacks, ok := s.BinlogsLeaderLacks()
	if ok && enabled(s) {
		wanted = setup{s.Settings.Archiving, credentials, s.Mysqld.Run, s.Mysqld.Following.Term}
	}
	if g.current != nil && g.current.setup != wanted {
		g.current.task.Cancel()
		g.current = nil
	}
	if wanted == (setup{}) {
		return
	}
	progress := wanted.progress(s, s.Mysqld.Executed, time.Now())
	if g.current == nil {
		g.current = startFill(ctx, wanted, g.paths, leaderLacks, progress)
	}
	g.current.progress.Store(progress)
}

func startFill(ctx context.Context, setup setup, paths Paths, leaderLacks gtid.Set, first *archive.Progress) *fill {
	f := &fill{setup: setup}
	f.progress.Store(first)
	failed := func(err error) { slog.Warn("filling a gap in the archive failed", "error", err.Error()) }
	f.task.Start(ctx, task.NoTimeout, nil, task.ErrorOnly(func(ctx context.Context) error {
		copier, err := setup.open(paths)
		if err != nil {
			failed(err)
			return err
		}
		copier.Backfill(ctx, leaderLacks, func() archive.Progress { return *f.progress.Load() }, failed)
		return nil
	}))
	return f
}
