// Package instance is one run of mysqld, from its start to its end: the agent's view of it, and the tasks that keep that
// view current. Nothing here outlasts the process, so a new run starts with no role, no barrier and no findings.
package instance

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/lag"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// Instance belongs to one goroutine at a time: the task that awaits its start, then the loop, and then the task that
// awaits its end. Any goroutine may use Process, Client and Context.
type Instance struct {
	Process *mysqld.Process
	Client  *mysql.Client

	// View is what each snapshot gets a shallow copy of.
	//
	// Other goroutines read those snapshots, so whatever the view points to is replaced, and never changed in place. For
	// example, to set Leading.Drained, ChangeLeading copies Leading, changes the copy, and points the view at it. The
	// status that is being sent to a peer at that moment stays as it was.
	View election.Mysqld
	// Started is when mysqld came up.
	Started time.Time
	// Lag is how far this server is behind the leader.
	Lag lag.Tracker

	ctx     context.Context
	journal *journal.Journal
	wake    func()
	// isClone is true if the data directory began as a clone.
	isClone   bool
	foldsCase bool
	// endTerm is set while the server leads.
	endTerm context.CancelFunc

	// state is what the last probe found, and asOf is when that probe began.
	state mysql.State
	asOf  time.Time
	// changed is when the agent last changed the server. A probe from before then is out of date.
	changed time.Time

	// These are what the agent has set on the server. configuredDelay is the commit delay of my.cnf, while the throttle
	// has set another.
	certificate     certificateState
	keepsBinlogs    bool
	configuredDelay time.Duration

	probe       task.Slot[probeResult]
	barrier     task.Slot[task.None]
	inventory   task.Slot[election.Inventory]
	examination task.Slot[examined]
	activity    activityWatch
	misrouted   misroutedWatch
	usage       usageWatch
	zone        defaultZone
	readers     readerWatch
	// precheck is written by KeepPrechecking's goroutine.
	precheck atomic.Pointer[protocol.UpgradePrecheck]
}

// New takes a mysqld that has just been started with this certificate. When the process ends, the instance's context
// ends, wake is called, and the client is closed.
func New(ctx context.Context, process *mysqld.Process, client *mysql.Client, certificate mysqld.Certificate, journal *journal.Journal, wake func()) *Instance {
	alive, ended := context.WithCancel(ctx)
	go func() {
		<-process.Done()
		ended()
		wake()
		client.Close()
	}()
	in := &Instance{Process: process, Client: client, ctx: alive, journal: journal, wake: wake, certificate: certificateState{loaded: certificate}}
	in.View.Run = uuid.NewString()
	return in
}

// Context ends with the process.
func (in *Instance) Context() context.Context { return in.ctx }

// IsClone reports whether the data directory began as a clone.
func (in *Instance) IsClone() bool { return in.isClone }

// FoldsCase reports whether the server ignores case in the names of databases and tables.
func (in *Instance) FoldsCase() bool { return in.foldsCase }

// FailedTransaction returns the source's transaction that a standby's applier has stopped at, if any.
func (in *Instance) FailedTransaction() gtid.Set {
	if in.state.Upstream == nil {
		return gtid.Set{}
	}
	return in.state.Upstream.ApplierFault.Transaction
}

// HasChannel reports whether the server had a replication channel at the last probe.
func (in *Instance) HasChannel() bool { return in.state.Replica != nil }

// StartTasks starts the periodic tasks that are due, and that the snapshot's decisions may need.
func (in *Instance) StartTasks(s election.Snapshot) {
	in.refreshInventory(s.Volume.Emptied)
	in.refreshActivity(s)
	in.refreshUsage()
	in.retryZone(s)
	in.refreshReaders()
}

// CollectTasks puts into the view what the tasks have found.
func (in *Instance) CollectTasks() {
	in.collectActivity()
	in.collectUsage()
	in.collectInventory()
	in.collectExamination()
}
