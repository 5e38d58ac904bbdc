package members

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/sleep"
)

// auditInterval bounds what a crash can hide: a lock or a variable that a function or a trigger has taken since the
// last audit. A planned move has an audit of its own.
const auditInterval = time.Second

// auditor keeps the newest audit of one member.
type auditor struct {
	latest atomic.Pointer[audit]
	// due is true if a statement has ended since the newest audit began.
	due atomic.Bool
	// turn is held during an audit. Those who wait for it can share the next one.
	turn chan struct{}
}

type audit struct {
	began   time.Duration
	holders map[uint32]protocol.Pin
}

// NoteUse must be called when a statement has ended.
func (l *Link) NoteUse() {
	l.used.mark()
	if due := &l.Member.auditor.due; !due.Load() {
		due.Store(true)
	}
}

// Hidden returns what the newest audit found the session to hold, and whether that audit came after its last statement.
func (l *Link) Hidden() (pin protocol.Pin, current bool) {
	if l.Member.run == "" {
		return protocol.PinOldAgent, false
	}
	latest := l.Member.auditor.latest.Load()
	if latest == nil {
		return "", !l.used.after(0)
	}
	return latest.holders[l.id.Load()], !l.used.after(latest.began)
}

// Audit returns once there is an audit that began after the call did.
func (m *Member) Audit(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, agentTimeout)
	defer cancel()
	a, asked := &m.auditor, clock()
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return errors.WithStack(ctx.Err())
	}
	if latest := a.latest.Load(); latest != nil && latest.began > asked {
		return nil
	}
	a.due.Store(false)
	next := &audit{began: clock(), holders: map[uint32]protocol.Pin{}}
	found, err := m.agent.audit(ctx)
	if err == nil && found.Run != m.run {
		err = errors.New("mysqld has restarted")
	}
	if err != nil {
		a.due.Store(true)
		return err
	}
	for _, id := range found.UserVariables {
		next.holders[id] = protocol.PinUserVariable
	}
	for _, id := range found.Locks {
		next.holders[id] = protocol.PinNamedLock
	}
	a.latest.Store(next)
	return nil
}

func (m *Member) keepAuditing() {
	// A few failures are normal, while a member closes.
	const failuresToWarn = 5
	for failures := 0; sleep.For(m.ctx, auditInterval) == nil; {
		if !m.auditor.due.Load() || m.load() == 0 {
			continue
		}
		err := m.Audit(m.ctx)
		failures++
		if err == nil {
			failures = 0
		}
		if failures == failuresToWarn {
			slog.Warn("the agent's audit keeps failing, so a handover would close this member's sessions", "pod", m.Pod, "error", err.Error())
		}
	}
}
