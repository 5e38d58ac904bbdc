// Package task is how a loop runs work in the background: a Slot starts the work and later hands over its result, a
// Signal wakes the loop, and a Backoff spaces out attempts that fail.
package task

import (
	"context"
	"time"
)

const (
	// NoTimeout lets a task run until it returns or is cancelled.
	NoTimeout time.Duration = -1
	// LongTimeout is a deadline that no crash recovery, upgrade or clone should ever meet.
	LongTimeout = 7 * 24 * time.Hour
)

// Slot runs one task at a time. Its zero value is an empty slot.
//
// A slot belongs to one goroutine, which alone calls its methods. The task gets what it needs as values, and gives back
// what it found as its result, so the two need no lock. For example, the loop calls Start to list the tables and goes
// on. The task ends and calls wake. On its next turn the loop calls Collect, and only then changes its own state.
type Slot[T any] struct {
	// result is nil while the slot is empty.
	result chan Result[T]
	cancel context.CancelFunc

	collected time.Time
	took      time.Duration
}

// Result is what a task returned.
type Result[T any] struct {
	Value T
	Err   error
	took  time.Duration
}

// None is the value of a task that returns only an error.
type None struct{}

// ErrorOnly adapts work that returns only an error to a Slot[None].
func ErrorOnly(work func(context.Context) error) func(context.Context) (None, error) {
	return func(ctx context.Context) (None, error) { return None{}, work(ctx) }
}

// Start runs work in a new goroutine, and abandons any task that is still in the slot. Once the result can be
// collected, that goroutine calls wake, unless wake is nil.
func (s *Slot[T]) Start(ctx context.Context, timeout time.Duration, wake func(), work func(context.Context) (T, error)) {
	ctx, cancel := withTimeout(ctx, timeout)
	result := make(chan Result[T], 1)
	s.result, s.cancel = result, cancel
	go func() {
		defer cancel()
		start := time.Now()
		value, err := work(ctx)
		result <- Result[T]{value, err, time.Since(start)}
		if wake != nil {
			wake()
		}
	}()
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == NoTimeout {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}

// Running is true from Start until the result is collected or the task is abandoned.
func (s *Slot[T]) Running() bool { return s.result != nil }

// Collect empties the slot and returns the result, if the task has ended. It never blocks.
func (s *Slot[T]) Collect() (result Result[T], ended bool) {
	select {
	case result = <-s.result:
		return s.empty(result), true
	default:
		return result, false
	}
}

// Await is like Collect, but waits up to timeout for a running task to end.
func (s *Slot[T]) Await(timeout time.Duration) (result Result[T], ended bool) {
	result, ended = s.Collect()
	if ended || !s.Running() {
		return result, ended
	}
	select {
	case result = <-s.result:
		return s.empty(result), true
	case <-time.After(timeout):
		return result, false
	}
}

func (s *Slot[T]) empty(result Result[T]) Result[T] {
	s.result, s.cancel, s.collected, s.took = nil, nil, time.Now(), result.took
	return result
}

// Cancel ends the task's context, and does not wait. The task stays in the slot until its result is collected.
func (s *Slot[T]) Cancel() {
	if s.cancel != nil {
		s.cancel()
	}
}

// Abandon empties the slot without cancelling the task. The task runs to its end, and its result is dropped.
func (s *Slot[T]) Abandon() { s.result, s.cancel = nil, nil }

// Due reports whether the slot is empty, and the last result was collected at least interval ago.
func (s *Slot[T]) Due(interval time.Duration) bool {
	return !s.Running() && time.Since(s.collected) >= interval
}

// Postpone starts Due's interval again, as if a result had just been collected.
func (s *Slot[T]) Postpone() { s.collected = time.Now() }

// Expedite ends Due's interval, as if no result had ever been collected.
func (s *Slot[T]) Expedite() { s.collected = time.Time{} }

// Collected returns when the last result was collected.
func (s *Slot[T]) Collected() time.Time { return s.collected }

// Took returns how long the task ran whose result was collected last.
func (s *Slot[T]) Took() time.Duration { return s.took }
