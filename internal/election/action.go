package election

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// Action is one step that the agent carries out. Any action may fail or be interrupted. The agent then takes a new
// snapshot and asks Next again.
type Action interface{ isAction() }

type action struct{}

func (action) isAction() {}

// Wait does nothing. Its message, if any, tells an administrator what the member is waiting for.
type Wait struct {
	action
	Message string
	// Reason is set if only an administrator can end the wait.
	Reason string
	// Needs lists the pods without which there can be no leader.
	Needs []string
}

// Actions on the Lease and the volume.
type (
	// ReadLease reads the Lease from the API server itself, and not from a cache.
	ReadLease struct{ action }
	// UpdateRecord replaces the record by compare-and-swap: only if the Lease still has the snapshot's version.
	UpdateRecord struct {
		action
		Record protocol.Record
		Why    string
	}
	// StoreVolume writes the volume's state durably.
	StoreVolume struct {
		action
		Volume Volume
		Why    string
	}
)

// Actions on the process. TruncateBinlog, Initialize, Start, Clone and Shutdown make the process Busy until they end.
type (
	// TruncateBinlog takes the Volume.InTail transactions off the end of the last binlog, if it understands them. Either
	// way, it then stores Volume.WithoutTail.
	TruncateBinlog struct{ action }
	// Initialize saves Volume.Diverged, replaces the data directory with a blank one, and stores Volume.Initialized.
	Initialize struct{ action }
	// Start starts mysqld: read-only, with replication stopped and no replication credential in force.
	Start struct{ action }
	// Clone copies the donor's data, stores Volume.Cloned, and leaves mysqld stopped. A failed clone leaves
	// mysqld stopped too, and stores nothing.
	Clone struct {
		action
		Donor  string
		Record protocol.Record
		// Losses are the donor's losses, which the clone inherits.
		Losses []protocol.Loss
	}
	// FinishClone drops the replication channel that came with a clone, and stores Volume.CloneFinished.
	FinishClone struct{ action }
	// Kill ends mysqld with SIGKILL, the only way that tells no waiting client that its commit succeeded.
	Kill struct {
		action
		Why string
		// AtFault is true if the server has failed, and false if it is merely in the way.
		AtFault bool
	}
	// Shutdown stops mysqld cleanly. It is never asked of a server that could have a commit waiting.
	Shutdown struct{ action }
	// Exit ends the agent.
	Exit struct{ action }
)

// Actions on clients, whatever the server's role.
type (
	// CloseToClients takes the server offline, and closes its clients' sessions.
	CloseToClients struct {
		action
		Why string
	}
	// OpenToClients lets clients in.
	OpenToClients struct{ action }
	// CloseSessions closes these sessions and no others.
	CloseSessions struct {
		action
		Sessions []protocol.Session
		Why      string
	}
)

// Actions on a server that is not leading.
type (
	// MakeReadOnly undoes an administrator's change of super_read_only.
	MakeReadOnly struct{ action }
	// Examine starts to read these errant transactions, and then sets Mysqld.Examined and Mysqld.Harmless.
	Examine struct {
		action
		GTIDs gtid.Set
	}
	// SetIdempotent sets whether the applier skips rows that are missing or already there, or stops at them.
	SetIdempotent struct {
		action
		On bool
	}
	// Fence stops the receiver, syncs the relay log, and sets Server.Vote. On a drained leader it clears
	// Server.Leading, and the server stays read-only.
	Fence struct {
		action
		Term uint64
	}
	// Apply starts the applier.
	Apply struct{ action }
	// Follow starts to receive from the leader, keeps the relay log, and sets Server.Following.
	Follow struct {
		action
		Term       uint64
		Leader     string
		Credential protocol.ReplicationCredential
	}
	// Promote makes the server writable, with only these admissions in force, and sets Server.Leading. The server stays
	// closed to clients.
	Promote struct {
		action
		Term       uint64
		Acks       int
		Admissions []Admission
		// ReadOnly leaves the server read-only, and makes it show Sign.
		ReadOnly bool
		Sign     protocol.Sign
	}
	// FollowRelay has a read replica receive from its relay, and apply with this delay. It sets Server.Following and
	// Mysqld.Delay. The relay log is kept, unless Afresh is set.
	FollowRelay struct {
		action
		Delay  time.Duration
		Afresh bool
	}
)

// Actions on the leader. Admit, Revoke and SetAcks each reset Mysqld.Barrier.
type (
	// Admit issues replication credentials. Each one revokes its pod's earlier credential.
	Admit struct {
		action
		Admissions []Admission
	}
	// Revoke withdraws a pod's replication credential. The pod can acknowledge nothing from then on.
	Revoke struct {
		action
		Pod string
	}
	// SetAcks sets how many followers a commit waits for. With zero, it also serves to turn semi-synchronous
	// replication off on a server that has stopped leading.
	SetAcks struct {
		action
		Acks int
	}
	// PassBarrier starts to commit an empty transaction.
	PassBarrier struct{ action }
	// Drain sets Mysqld.Draining, does what CloseToClients does, ends the Throttle, and then tries for a short while to make the
	// server read-only, or to remove the Channel of one that is.
	Drain struct{ action }
	// Resume undoes Drain, but leaves the server closed to clients.
	Resume struct{ action }
	// Release closes the clients' sessions, and then lets the waiting commits end with only this many acknowledgements.
	// A read-only leader keeps its clients, since none of them waits for a commit.
	Release struct {
		action
		Acks int
	}
	// ShutOut closes an outside replica's session, and takes from its account the right to replicate.
	ShutOut struct {
		action
		Session protocol.Session
	}
	// Cover adds these GTIDs to Leading.Covered, and starts to commit an empty transaction under each.
	Cover struct {
		action
		GTIDs gtid.Set
	}
	// SetThrottle sets Mysqld.Throttle.
	SetThrottle struct {
		action
		Throttle Throttle
	}
)

// Actions on a read-only leader.
type (
	// Pull starts whichever part of the Channel does not run.
	Pull struct{ action }
	// StopPulling removes the Channel, with its relay log.
	StopPulling struct{ action }
	// ShowSign sets Mysqld.Sign.
	ShowSign struct {
		action
		Sign protocol.Sign
	}
	// MarkBarrier takes the place of PassBarrier, and commits nothing. It sets Mysqld.Barrier to BarrierMarked, and Mysqld.Mark.
	MarkBarrier struct {
		action
		GTIDs gtid.Set
	}
)

// Admission asks for a protocol.ReplicationCredential for one run of one member's mysqld.
type Admission struct {
	Voter        protocol.Voter
	Run          string
	Acknowledges bool
}
