// Package rebuild replaces or repairs the member's data: it initialises a data directory, clones a donor into it, and
// truncates the binlog of a former leader. Each of these keeps the supervisor's process busy while it runs.
package rebuild

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/agent/config"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/supervisor"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/agent/volume"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// Deps is what a Rebuilder works with.
type Deps struct {
	Names      protocol.Names
	Pod        string
	Server     mysqld.Server
	Supervisor *supervisor.Supervisor
	Volume     *volume.State
	Config     *config.Chooser
	Journal    *journal.Journal
	// Starts spaces out the attempts to get mysqld running, and Clones the attempts to clone.
	Starts, Clones *task.Backoff
}

// Rebuilder belongs to the loop.
type Rebuilder struct {
	deps Deps
	// madeDataDir is set once this agent has begun to initialise the data directory.
	madeDataDir bool
}

// New returns a rebuilder.
func New(deps Deps) *Rebuilder { return &Rebuilder{deps: deps} }

// Unstartable reports whether a new data directory might start where this one does not. The election rules then give the
// directory up, unless it holds writes that the member has acknowledged.
func (r *Rebuilder) Unstartable() bool { return unstartable(r.deps.Starts.Persistent(), r.madeDataDir) }

// unstartable blames only a data directory that an earlier agent made, because that agent may have had a newer image.
// For example, a pod initialises its directory under 8.4 and is rolled back to 8.0, which cannot open it. But if 8.0
// fails on a directory that it has made itself, making another would not help.
func unstartable(startsKeepFailing, madeByThisAgent bool) bool {
	return startsKeepFailing && !madeByThisAgent
}

// Initialize replaces the data directory with a blank one. If the old one holds diverged transactions, it only saves
// those, and the election rules then ask for Initialize again.
func (r *Rebuilder) Initialize(ctx context.Context, myCnf, initCnf string) error {
	deps := r.deps
	// While my.cnf is rejected, the settings that shape a new directory may yet change.
	if _, ok := deps.Config.Choose(myCnf); !ok || deps.Starts.Waiting() || deps.Clones.Waiting() {
		return task.ErrNotYet
	}
	if !deps.Volume.Current().Diverged.IsEmpty() {
		r.saveDiverged(ctx)
		return nil
	}
	// The state is stored first. Otherwise a directory that a crash left half-made would look like somebody else's.
	if err := deps.Volume.Store(deps.Volume.Current().Cleared()); err != nil {
		return err
	}
	r.madeDataDir = true
	deps.Supervisor.Begin(ctx, "is initialising its data folder", func(ctx context.Context) error {
		return deps.Server.Initialize(ctx, initCnf)
	}, func(err error) {
		if err == nil {
			err = deps.Volume.Store(deps.Volume.Current().Initialized(uuid.NewString(), uuid.NewString()))
		}
		if err != nil {
			slog.Error("initialising failed", "error", err.Error())
			deps.Starts.Fail(err)
		}
	})
	return nil
}

// saveDiverged keeps what it can of the transactions that a rebuild is about to wipe.
func (r *Rebuilder) saveDiverged(ctx context.Context) {
	deps := r.deps
	diverged := deps.Volume.Current().Diverged
	var saved gtid.Set
	var savedTo string
	deps.Supervisor.Begin(ctx, "is saving its diverged transactions", func(context.Context) (err error) {
		saved, savedTo, err = deps.Server.Volume.SaveDiverged(diverged)
		return err
	}, func(err error) {
		fate := "They are saved in " + savedTo
		if missing := diverged.Minus(saved); err != nil {
			fate = "Saving them failed: " + err.Error()
		} else if !missing.IsEmpty() {
			fate = fmt.Sprintf("They are saved in %s, but for %d that were purged or did not fit", savedTo, missing.Count())
		}
		deps.Journal.WarningEvent("Diverged", "%s is rebuilt, because it held transactions that the leader does not: %.400s. %s", deps.Pod, diverged, fate)
		if err := deps.Volume.Store(deps.Volume.Current().Cleared()); err != nil {
			deps.Starts.Fail(err)
		}
	})
}
