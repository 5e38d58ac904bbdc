package task

import (
	"time"

	"github.com/pkg/errors"
)

// ErrNotYet means that a step has to wait, for example for a backoff to end. The loop tries again, and does not log it.
var ErrNotYet = errors.New("not yet")

// Backoff spaces out attempts at something that keeps failing: by 1 s after the first failure, then by twice as long
// each time, up to 30 s. Its zero value has seen no failure.
type Backoff struct {
	failures int
	last     error
	retryAt  time.Time
}

// Fail counts a failure, and starts the wait for the next attempt.
func (b *Backoff) Fail(err error) {
	const longestWait = 30 * time.Second
	b.last, b.retryAt = err, time.Now().Add(min(time.Second<<min(b.failures, 5), longestWait))
	b.failures++
}

// Reset forgets all failures.
func (b *Backoff) Reset() { *b = Backoff{} }

// Waiting reports whether it is too early for the next attempt.
func (b *Backoff) Waiting() bool { return time.Now().Before(b.retryAt) }

// RetryAt returns when the next attempt is due.
func (b *Backoff) RetryAt() time.Time { return b.retryAt }

// Persistent reports whether at least two attempts have failed. One failure says little, since it may have been a kill.
func (b *Backoff) Persistent() bool { return b.failures > 1 }

// Last returns the newest failure, or nil.
func (b *Backoff) Last() error { return b.last }
