package schedule

import (
	"context"
	"sync"
	"time"

	"github.com/robfig/cron/v3"
)

// Scheduler calls each entry's tick when it is due. Its methods are safe from any goroutine, and before Start.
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

// Start ticks until ctx ends.
func (s *Scheduler) Start(ctx context.Context) error {
	s.cron.Start()
	<-ctx.Done()
	<-s.cron.Stop().Done()
	return nil
}

// NeedLeaderElection makes a manager start the scheduler only in the elected operator.
func (*Scheduler) NeedLeaderElection() bool { return true }

// Set adds or replaces an entry, unless its schedule and first are unchanged. It ticks at first, if that is still
// ahead, and from then on by the schedule. A tick must not block.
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

// startingAt puts one time in front of a schedule. The library asks once for each tick, from one goroutine.
type startingAt struct {
	first   time.Time
	pending bool
	then    Schedule
}

// Next gives first even if it has passed since Set, so that the tick comes late rather than never.
func (s *startingAt) Next(after time.Time) time.Time {
	if s.pending {
		s.pending = false
		return s.first
	}
	return s.then.Next(after)
}
