package agent

import (
	"context"
	"time"
)

// background is one piece of work at a time that the loop must not wait for. Only the loop calls its methods.
type background[T any] struct {
	running chan outcome[T]
	// ended is when the loop collected the last outcome, and took is how long that work had run.
	ended time.Time
	took  time.Duration
}

type outcome[T any] struct {
	value T
	err   error
	took  time.Duration
}

// due reports whether nothing runs, and nothing has for this long.
func (b *background[T]) due(interval time.Duration) bool {
	return b.running == nil && time.Since(b.ended) >= interval
}

// start calls wake, unless that is nil, once the outcome can be collected.
func (b *background[T]) start(ctx context.Context, limit time.Duration, wake func(), work func(context.Context) (T, error)) {
	running := make(chan outcome[T], 1)
	b.running = running
	go func() {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		start := time.Now()
		value, err := work(ctx)
		running <- outcome[T]{value, err, time.Since(start)}
		if wake != nil {
			wake()
		}
	}()
}

// collect returns each outcome once.
func (b *background[T]) collect() (result outcome[T], ended bool) {
	select {
	case result = <-b.running:
		b.running, b.ended, b.took = nil, time.Now(), result.took
		return result, true
	default:
		return result, false
	}
}

// disregard drops the outcome of the work that is running.
func (b *background[T]) disregard() { b.running = nil }
