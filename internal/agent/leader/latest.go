package leader

import (
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/kube"
	"risso.dev/mysql-operator/internal/election"
)

// Turn is what the loop knew in one turn. Nobody changes it afterwards.
type Turn struct {
	Snapshot election.Snapshot
	Taken    time.Time
	// Instance is nil unless mysqld is up. Other goroutines may use only its Client and its Context.
	Instance     *instance.Instance
	Pods         kube.Pods
	RootPassword string
}

// Latest passes the loop's newest turn to the two goroutines that cannot wait for the loop: GuardLease, and the watch
// for unlogged writes.
type Latest struct{ turn atomic.Pointer[Turn] }

// Set replaces the turn.
func (l *Latest) Set(turn Turn) { l.turn.Store(&turn) }
