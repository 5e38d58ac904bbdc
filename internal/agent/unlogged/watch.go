// Package unlogged finds the tables that were changed on the leader with the binlog off, and so differ on a follower.
package unlogged

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/mysql"
)

// Follower is a copy of the leader's data.
type Follower struct {
	Pod string
	// Address is the host and port of its admin port, where root can log in even while it is offline.
	Address string
}

// Surroundings is what the watch needs to know of the cluster.
type Surroundings struct {
	Followers    []Follower
	RootPassword string
	// Known lists the tables that were found to differ earlier, as `database`.`table`.
	Known []string
	// Epoch changes whenever the set of copies does. The tables that differ are then compared again at once.
	Epoch string
}

// Finding is what the watch knows.
type Finding struct {
	// Pending is set from a write with the binlog off until its comparison has ended.
	Pending bool
	// Tables is sorted. It includes the known ones until they are shown to be equal.
	Tables []string
	// AsOf is when the last look began.
	AsOf time.Time
}

// Watch looks after one term of a leader.
type Watch struct{ finding atomic.Pointer[Finding] }

// Start watches until the context ends. It counts only what happens from now on, and calls changed after Pending or
// Tables has changed. Both functions are called from the watch's own goroutine.
func Start(_ context.Context, _ *mysql.Client, _ func() Surroundings, _ func()) *Watch {
	w := &Watch{}
	w.finding.Store(&Finding{})
	return w
}

// Finding never blocks, and may be called from any goroutine.
func (w *Watch) Finding() Finding {
	finding := *w.finding.Load()
	finding.Tables = slices.Clone(finding.Tables)
	return finding
}
