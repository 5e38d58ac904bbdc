package kube

import (
	"context"
	"log/slog"
	"reflect"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/agent/task"
)

// worker keeps an object as the member wants it, in a goroutine of its own, so that the agent's loop never waits for that.
// Unlike a task, it has no result to collect: it tries until the newest value that is wanted is in place.
type worker[T any] struct {
	wanted *atomic.Pointer[T]
	wake   task.Signal
}

func newWorker[T any]() worker[T] { return worker[T]{new(atomic.Pointer[T]), task.NewSignal()} }

func (w worker[T]) want(value T) {
	old := w.wanted.Swap(&value)
	if old == nil || !reflect.DeepEqual(*old, value) {
		w.wake.Wake()
	}
}

// run applies what is wanted, delay after each wake-up, and again until that succeeds.
func (w worker[T]) run(ctx context.Context, what string, delay time.Duration, apply func(context.Context, T) error) {
	const retryPause = 500 * time.Millisecond
	for failing := false; ; {
		pause := retryPause
		if !failing {
			select {
			case <-ctx.Done():
				return
			case <-w.wake:
				pause = delay
			}
		}
		if err := task.Sleep(ctx, pause); err != nil {
			return
		}
		wanted := w.wanted.Load()
		if wanted == nil {
			continue
		}
		call, cancel := context.WithTimeout(ctx, callTimeout)
		err := apply(call, *wanted)
		cancel()
		if err != nil && !failing {
			slog.Warn(what+" failed; trying again until it works", "error", err.Error())
		}
		failing = err != nil
	}
}
