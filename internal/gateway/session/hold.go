package session

import (
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/gateway/members"
	"risso.dev/mysql-operator/internal/gateway/wire"
)

var errHeldTooLong = errors.New("held too long")

// hold is one wait of a client for a member.
type hold struct {
	session *Session
	start   time.Time
	limit   time.Duration
	// waits counts the calls of wait, and cause is why the last attempt to use a member failed.
	waits int
	cause error
}

func (s *Session) newHold(limit time.Duration) *hold {
	return &hold{session: s, start: time.Now(), limit: limit}
}

// wait lets go of the session's lock until there is a newer view, or it is time for another attempt.
func (h *hold) wait(view *members.View) error {
	const firstBackoff, longestBackoff = 20 * time.Millisecond, time.Second
	s, left := h.session, h.limit-time.Since(h.start)
	if left <= 0 {
		return errHeldTooLong
	}
	backoff := min(firstBackoff<<min(h.waits, 6), longestBackoff, left)
	h.waits++
	s.held = true
	s.lock.Unlock()
	select {
	case <-view.Replaced:
	case <-time.After(backoff):
	case <-s.ctx.Done():
	}
	s.lock.Lock()
	s.held = false
	return s.ctx.Err()
}

func (h *hold) end() {
	if h.waits > 0 {
		h.session.host.Metrics.Held(time.Since(h.start))
	}
}

func (h *hold) refusal(state string) *wire.Error {
	refusal := gatewayError(errServerShutdown, state, "no member took this %s session within the limit of %s, and nothing was run", h.session.port, h.limit)
	if h.cause != nil {
		refusal.Message += ": " + h.cause.Error()
	}
	return refusal
}
