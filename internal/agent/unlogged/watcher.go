package unlogged

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"risso.dev/mysql-operator/internal/compare"
	"risso.dev/mysql-operator/internal/mysql"
)

const (
	lookInterval = time.Second
	lookTimeout  = 10 * time.Second
	// failurePatience is how long a handover waits while no follower can be compared.
	failurePatience = time.Minute
)

// watcher belongs to one goroutine. Its jobs change it only through hand.
type watcher struct {
	client       *mysql.Client
	surroundings func() Surroundings
	jobs         sync.WaitGroup
	outcomes     chan func()

	around   Surroundings
	detector detector
	ledger   ledger
	replicas []*replica
	// differs and owed keep what the replicas knew, while there is none.
	differs names
	owed    task

	asOf, complained time.Time
}

func (w *watcher) run(ctx context.Context, publish func(Finding)) {
	defer w.jobs.Wait()
	ticker := time.NewTicker(lookInterval)
	defer ticker.Stop()
	w.differs, w.owed = names{}, newTask(nil, false, false)
	// The first moments of a term are left to the followers and clients that connect.
	w.ledger.renewAt = time.Now().Add(lookInterval / 2)
	for w.look(ctx); ctx.Err() == nil; {
		for _, r := range w.replicas {
			w.attempt(ctx, r)
		}
		publish(w.finding())
		select {
		case <-ctx.Done():
		case apply := <-w.outcomes:
			apply()
		case <-ticker.C:
			w.look(ctx)
		}
	}
}

// hand has the watcher's goroutine apply a job's outcome.
func (w *watcher) hand(ctx context.Context, apply func()) {
	select {
	case w.outcomes <- apply:
	case <-ctx.Done():
	}
}

func (w *watcher) look(ctx context.Context) {
	w.adopt(w.surroundings())
	start := time.Now()
	bounded, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	next, found, err := w.detector.look(bounded, w.client)
	if err != nil {
		w.complain(ctx, err)
		return
	}
	w.detector, w.asOf = next, start
	w.ledger.note(found, next.calm())
	w.readMarks(ctx)
}

// adopt takes in the surroundings. With other copies, whatever was not settled on any is open for each.
func (w *watcher) adopt(now Surroundings) {
	before := w.around
	now.Known, now.Followers = slices.Sorted(slices.Values(now.Known)), slices.Clone(now.Followers)
	w.around = now
	sameCopies := now.Epoch == before.Epoch && len(now.Followers) == len(before.Followers) &&
		!slices.ContainsFunc(now.Followers, func(f Follower) bool { return !slices.Contains(before.Followers, f) })
	if !sameCopies {
		for _, r := range w.replicas {
			maps.Copy(w.differs, r.differs)
			w.owed.add(r.owed)
			w.owed.add(r.running)
			if r.stop != nil {
				r.stop()
			}
		}
		w.replicas = nil
		for _, follower := range now.Followers {
			w.replicas = append(w.replicas, &replica{Follower: follower, differs: names{}, owed: newTask(nil, false, false)})
		}
	}
	// A name counts when it first appears, since the list goes on holding it for a while after it was shown to be equal.
	for _, text := range now.Known {
		_, old := slices.BinarySearch(before.Known, text)
		if name, ok := compare.ParseName(text); ok && !old {
			w.differs[name] = true
		}
	}
	if len(w.replicas) == 0 {
		return
	}
	for _, r := range w.replicas {
		maps.Copy(r.differs, w.differs)
		r.owed.add(w.owed)
	}
	w.differs, w.owed = names{}, newTask(nil, false, false)
}

func (w *watcher) finding() Finding {
	differs, databases := names{}, map[string]bool{}
	for _, r := range w.replicas {
		for name := range r.differs {
			differs[name] = true
			databases[name.Database] = databases[name.Database] || name.Table != ""
		}
	}
	finding := Finding{Pending: w.pending(), AsOf: w.asOf}
	for name := range differs {
		// A database is named only if none of its tables is.
		if name.Table != "" || !databases[name.Database] {
			finding.Tables = append(finding.Tables, name.String())
		}
	}
	slices.Sort(finding.Tables)
	return finding
}

// pending does not wait for a follower that fails, once another has answered: any follower lacks an unlogged write.
func (w *watcher) pending() bool {
	answered, hope := false, false
	for _, r := range w.replicas {
		switch {
		case w.ledger.waiting.urgent, w.ledger.reading.urgent, r.awaited() && r.failingSince.IsZero():
			return true
		case !r.awaited():
			answered = true
		case time.Since(r.failingSince) < failurePatience:
			hope = true
		}
	}
	return hope && !answered
}

func (w *watcher) complain(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil && time.Since(w.complained) > time.Minute {
		w.complained = time.Now()
		slog.Warn("cannot look for writes that were made with the binlog off; trying again", "error", err.Error())
	}
}
