package task

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pkg/errors"
)

// after returns work that gives value after the duration, unless its context ends first.
func after(duration time.Duration, value int) func(context.Context) (int, error) {
	return func(ctx context.Context) (int, error) { return value, Sleep(ctx, duration) }
}

func TestAResultIsThereAtTheWakeUpAndIsCollectedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var slot Slot[int]
		wake := NewSignal()
		slot.Start(t.Context(), time.Minute, wake.Wake, after(time.Second, 7))
		if _, ended := slot.Collect(); ended || !slot.Running() {
			t.Fatal("the task ended before its time")
		}
		<-wake
		if result, ended := slot.Collect(); !ended || result.Value != 7 || result.Err != nil || slot.Took() != time.Second {
			t.Fatalf("the result is %+v, and having ended is %t", result, ended)
		}
		if _, ended := slot.Collect(); ended || slot.Running() {
			t.Fatal("the slot is not empty")
		}
	})
}

func TestHowATaskEnds(t *testing.T) {
	for name, test := range map[string]struct {
		timeout, await time.Duration
		meanwhile      func(*Slot[int])
		ended          bool
		err            error
		waited         time.Duration
	}{
		"by itself":              {NoTimeout, 2 * time.Hour, func(*Slot[int]) {}, true, nil, time.Hour},
		"at its timeout":         {time.Minute, 2 * time.Hour, func(*Slot[int]) {}, true, context.DeadlineExceeded, time.Minute},
		"cancelled":              {NoTimeout, 2 * time.Hour, (*Slot[int]).Cancel, true, context.Canceled, 0},
		"later than the wait":    {NoTimeout, time.Second, func(*Slot[int]) {}, false, nil, time.Second},
		"abandoned, so unwaited": {NoTimeout, 2 * time.Hour, (*Slot[int]).Abandon, false, nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var slot Slot[int]
				start := time.Now()
				slot.Start(t.Context(), test.timeout, nil, after(time.Hour, 1))
				test.meanwhile(&slot)
				result, ended := slot.Await(test.await)
				if ended != test.ended || !errors.Is(result.Err, test.err) || time.Since(start) != test.waited {
					t.Errorf("after %s, the result is %+v, and having ended is %t", time.Since(start), result, ended)
				}
			})
		})
	}
}

func TestAnAbandonedTaskRunsOnAndItsResultIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var slot Slot[int]
		first := make(chan error, 1)
		slot.Start(t.Context(), NoTimeout, nil, func(ctx context.Context) (int, error) {
			first <- Sleep(ctx, time.Second)
			return 1, nil
		})
		slot.Abandon()
		slot.Cancel()
		slot.Start(t.Context(), NoTimeout, nil, after(time.Minute, 2))
		if result, _ := slot.Await(time.Hour); result.Value != 2 {
			t.Errorf("the result is %+v", result)
		}
		if err := <-first; err != nil {
			t.Errorf("the abandoned task ended with %v", err)
		}
	})
}

func TestTheIntervalCountsFromTheLastCollection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var slot Slot[int]
		for _, step := range []struct {
			name string
			do   func()
			due  bool
		}{
			{"new", func() {}, true},
			{"started", func() { slot.Start(t.Context(), NoTimeout, nil, after(time.Second, 1)) }, false},
			{"ended long ago, and not collected", func() { time.Sleep(time.Hour) }, false},
			{"collected", func() { slot.Collect() }, false},
			{"an interval later", func() { time.Sleep(time.Minute) }, true},
			{"postponed", slot.Postpone, false},
			{"expedited", slot.Expedite, true},
		} {
			step.do()
			if slot.Due(time.Minute) != step.due {
				t.Fatalf("%s: being due is %t", step.name, !step.due)
			}
		}
	})
}

func TestWakeUpsAreKeptAndMerged(t *testing.T) {
	wake := NewSignal()
	wake.Wake()
	wake.Wake()
	if len(wake) != 1 {
		t.Errorf("%d wake-ups are pending", len(wake))
	}
}

func TestABackoffDoublesUpToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var backoff Backoff
		failure := errors.New("failed")
		for i, seconds := range []float64{1, 2, 4, 8, 16, 30, 30} {
			backoff.Fail(failure)
			wait := time.Until(backoff.RetryAt())
			if wait.Seconds() != seconds || !backoff.Waiting() || backoff.Persistent() != (i > 0) || !errors.Is(backoff.Last(), failure) {
				t.Fatalf("after failure %d it waits %s: %+v", i+1, wait, backoff)
			}
			time.Sleep(wait)
			if backoff.Waiting() {
				t.Fatalf("it still waits after %s", wait)
			}
		}
		backoff.Fail(failure)
		backoff.Reset()
		if backoff.Waiting() || backoff.Persistent() || backoff.Last() != nil {
			t.Errorf("after a reset it is %+v", backoff)
		}
	})
}
