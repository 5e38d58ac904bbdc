package schedule

import (
	"context"
	"sync"
	"time"

	"github.com/robfig/cron/v3"
)

// Scheduler calls each entry's tick function when that is due. Its methods are safe for concurrent use, and may be
// called before Start.
type Scheduler struct {
	cron *cron.Cron

	mutex   sync.Mutex
	entries map[string]entry
}

type entry struct {
	id       cron.EntryID
	schedule Schedule
	first    time.Time
}

// NewScheduler returns a scheduler with no entries.
func NewScheduler() *Scheduler {
	return &Scheduler{cron: cron.New(cron.WithLogger(cron.DiscardLogger)), entries: map[string]entry{}}
}

// Start runs the entries until ctx ends.
func (s *Scheduler) Start(ctx context.Context) error {
	s.cron.Start()
	<-ctx.Done()
	<-s.cron.Stop().Done()
	return nil
}

// NeedLeaderElection makes controller-runtime start the scheduler only in the operator replica that is elected.
func (*Scheduler) NeedLeaderElection() bool { return true }

// Set adds or replaces the entry with this key. It does nothing if the schedule and first are unchanged, so a
// reconciler can call it every time. tick is called at first, if that is still in the future, and from then on by the
// schedule. It must not block.
//
// first lets a caller keep its own rhythm. With "@every 1h" and first at 12:20, an operator that restarts at 12:15
// ticks at 12:20 and 13:20, and not at 13:15.
func (s *Scheduler) Set(key string, schedule Schedule, first time.Time, tick func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if old, exists := s.entries[key]; exists {
		if old.schedule.equal(schedule) && old.first.Equal(first) {
			return
		}
		s.cron.Remove(old.id)
	}
	times := &startingAt{first: first, pending: first.After(time.Now()), then: schedule}
	s.entries[key] = entry{s.cron.Schedule(times, cron.FuncJob(tick)), schedule, first}
}

// Remove drops an entry, if there is one.
func (s *Scheduler) Remove(key string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if old, exists := s.entries[key]; exists {
		s.cron.Remove(old.id)
		delete(s.entries, key)
	}
}

// startingAt is a schedule with one extra time in front. It can keep state without a lock, because the cron library
// calls Next once for each tick, from one goroutine.
type startingAt struct {
	first   time.Time
	pending bool
	then    Schedule
}

// Next returns first even if that has passed since Set, so that the tick comes late rather than never.
func (s *startingAt) Next(after time.Time) time.Time {
	if s.pending {
		s.pending = false
		return s.first
	}
	return s.then.Next(after)
}
