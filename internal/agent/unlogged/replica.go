package unlogged

import (
	"context"
	"log/slog"
	"maps"
	"time"

	"risso.dev/mysql-operator/internal/compare"
)

const (
	// Tables that differ, or could not be compared, are tried again at intervals that double between these. If they are
	// large, at most one part in recheckShare of the time goes to that.
	firstRecheck = time.Second
	lastRecheck  = 30 * time.Second
	recheckShare = 20
	// maxRestShare is the same for comparisons that keep finding nothing, though the binlog keeps being turned off.
	maxRestShare = 10
)

// replica is what is known of one follower, and what is yet to be found out.
type replica struct {
	Follower
	differs       names
	owed, running task
	// stop is set while an attempt runs.
	stop func()
	// failingSince is set while attempts leave something unsettled.
	failingSince         time.Time
	recheckAt, restUntil time.Time
	backOff              time.Duration
	fruitless            int
}

// awaited reports whether a handover has reason to wait for this follower's comparison.
func (r *replica) awaited() bool { return r.owed.urgent || r.running.urgent }

// owe gives a follower that has been failing another chance if the task is urgent.
func (r *replica) owe(todo task) {
	r.owed.add(todo)
	if todo.exists() && todo.urgent {
		r.failingSince = time.Time{}
	}
}

// attempt starts a comparison in the background, if one is due.
func (w *watcher) attempt(ctx context.Context, r *replica) {
	fresh := r.owed.urgent && r.failingSince.IsZero()
	recheck := (r.owed.exists() || len(r.differs) > 0) && !time.Now().Before(r.recheckAt)
	switch {
	case r.stop != nil && fresh && !r.running.urgent:
		r.stop() // it can wait
		return
	case r.stop != nil, fresh && time.Now().Before(r.restUntil), !fresh && !recheck:
		return
	}
	r.running, r.owed = r.owed, newTask(nil, false, false)
	if !fresh {
		maps.Copy(r.running.tables, r.differs)
	}
	stoppable, stop := context.WithCancel(ctx)
	r.stop = stop
	todo, password, start, known := r.running, w.around.RootPassword, time.Now(), len(r.differs)
	w.jobs.Go(func() {
		defer stop()
		left, cause := todo.run(stoppable, w.client.BackgroundPool(), r.Address, password, func(result compare.Result) {
			w.hand(ctx, func() { r.record(result) })
		})
		if stoppable.Err() != nil {
			cause = nil
		}
		w.hand(ctx, func() { r.finish(left, cause, time.Since(start), len(r.differs) > known) })
	})
}

func (r *replica) record(result compare.Result) {
	if result.Verdict == compare.Different {
		r.differs[result.Name] = true
	} else {
		delete(r.differs, result.Name)
	}
}

func (r *replica) finish(left task, cause error, took time.Duration, foundMore bool) {
	now := time.Now()
	switch {
	case foundMore:
		r.fruitless, r.backOff = 0, 0
	case r.running.urgent && cause == nil:
		// The rest grows while suspicions follow each other closely.
		if now.Sub(r.restUntil) > took+lastRecheck {
			r.fruitless = 0
		}
		r.restUntil = now.Add(time.Duration(min(r.fruitless, maxRestShare)) * took)
		r.fruitless++
	}
	r.owed.add(left)
	r.running, r.stop = task{}, nil
	if cause == nil {
		r.failingSince = time.Time{}
	} else if r.failingSince.IsZero() {
		r.failingSince, r.backOff = now, 0
		slog.Warn("cannot tell whether a follower lacks writes that were made with the binlog off; trying again", "follower", r.Pod, "error", cause.Error())
	}
	r.backOff = min(max(2*r.backOff, firstRecheck), lastRecheck)
	if cause != nil {
		// The time that went on waiting cost the servers nothing.
		took -= 3 * patience
	}
	r.recheckAt = now.Add(max(r.backOff, recheckShare*took))
}
