package instance

import (
	"time"

	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/protocol"
)

const readersInterval = time.Second

var listingReaders = journal.Duty{
	Name: "listing the clients that read", Occasional: true,
	Advice: "A reader that lands on the leader stays there. Fix the cause, or delete the pod",
}

// readerWatch notes who is connected to a server that does not lead, and so uses the follower Service.
type readerWatch struct {
	task    task.Slot[[]protocol.ClientID]
	clients []protocol.ClientID
}

// Readers returns the clients of a server that does not lead.
func (in *Instance) Readers() []protocol.ClientID { return in.readers.clients }

func (in *Instance) refreshReaders() {
	watch := &in.readers
	if in.View.Leading != nil || in.View.Offline {
		watch.task.Abandon()
		watch.clients = nil
		return
	}
	if result, ended := watch.task.Collect(); ended {
		watch.clients = result.Value
		in.journal.Outcome(in.ctx, listingReaders, result.Err)
	}
	if watch.task.Due(readersInterval) {
		watch.task.Start(in.ctx, time.Minute, nil, in.Client.Sessions.Clients)
	}
}
