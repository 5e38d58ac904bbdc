package relay

import (
	"cmp"
	"sync"
	"time"

	"risso.dev/mysql-operator/internal/agent/lag"
	"risso.dev/mysql-operator/internal/gtid"
)

// Memory is what must last as long as mysqld's relay log does. A Relay does not: a new password or a new leader replaces it.
type Memory struct {
	lock sync.Mutex
	lag  lag.Tracker
	// behindSince stands in for the lag's start, until the server has caught up once.
	behindSince time.Time
	dispensable gtid.Set
}

// NewMemory is for a server that is not known to be current.
func NewMemory() *Memory { return &Memory{behindSince: time.Now()} }

// IsDispensable reports whether the data is right without this transaction, which a relay has passed on.
func (m *Memory) IsDispensable(id gtid.Set) bool {
	m.lock.Lock()
	defer m.lock.Unlock()
	return m.dispensable.Contains(id)
}

func (m *Memory) noteDispensable(id gtid.Set, is bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.dispensable = m.dispensable.Minus(id); is {
		m.dispensable = m.dispensable.Union(id)
	}
}

// noteSource records that the source had nothing beyond this set at that time.
func (m *Memory) noteSource(asOf time.Time, executed gtid.Set) {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.lag.NoteLeader(asOf, executed)
}

// noteMissing records that the server lacks a transaction that was logged at this time.
func (m *Memory) noteMissing(logged time.Time) {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.behindSince = logged
}

// lagOf returns the lag of a server that has executed this set. It is an estimate until the server has caught up once.
func (m *Memory) lagOf(executed gtid.Set) (behind time.Duration, caughtUpOnce bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.lag.NoteCopy(executed)
	m.dispensable = m.dispensable.Minus(executed)
	return max(time.Since(cmp.Or(m.lag.AsOf(), m.behindSince)), 0), m.lag.CaughtUpOnce()
}
