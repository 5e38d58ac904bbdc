package task

import (
	"context"
	"time"
)

// Signal wakes a loop that receives from it. A wake-up that comes while the loop is busy is kept for its next receive,
// and several such wake-ups count as one.
type Signal chan struct{}

// NewSignal returns a signal with no wake-up pending.
func NewSignal() Signal { return make(Signal, 1) }

// Wake never blocks, and may be called from any goroutine.
func (s Signal) Wake() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Sleep waits for the duration, or until the context ends. It returns the context's error in the second case.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
