package election

import (
	"fmt"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// Action is one step. Any may fail or be cut short, and is then decided afresh.
type Action interface{ isAction() }

type action struct{}

func (action) isAction() {}

// Wait does nothing. Its message, if any, is for a person.
type Wait struct {
	action
	Message string
	// Reason is set if only a person can help.
	Reason string
	// Needs lists the pods without which there can be no leader.
	Needs []string
}

func waitf(format string, args ...any) Wait { return Wait{Message: fmt.Sprintf(format, args...)} }

func (w Wait) stalled(reason string) Wait {
	w.Reason = reason
	return w
}

// Actions on the Lease and the volume.
type (
	// ReadLease asks the API server itself.
	ReadLease struct{ action }
	// UpdateRecord replaces the record if the Lease is still as the snapshot has it.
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

// Actions on the process. TruncateBinlog, Initialize, Start, Clone and Shutdown make it Busy until they end.
type (
	// TruncateBinlog takes Volume.InTail transactions off the end of the last binlog, if it understands them, and then stores
	// Volume.WithoutTail either way.
	TruncateBinlog struct{ action }
	// Initialize saves Volume.Diverged, replaces the data folder with a blank one, and stores Volume.Initialized.
	Initialize struct{ action }
	// Start starts mysqld: read-only, with replication stopped and no grant in force.
	Start struct{ action }
	// Clone copies the donor's data, stores Volume.Cloned, and leaves mysqld stopped. So does a failure, but for the store.
	Clone struct {
		action
		Donor  string
		Record protocol.Record
		// Losses are the donor's, which its copy shares.
		Losses []protocol.Loss
	}
	// FinishClone drops the replication channel that came with a clone, and stores Volume.Enlisted.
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

// Actions on clients, whatever part the server has.
type (
	// CloseToClients takes the server offline, and closes its clients' sessions.
	CloseToClients struct {
		action
		Why string
	}
	// OpenToClients lets clients in.
	OpenToClients struct{ action }
	// CloseSessions closes just these.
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
	// SetIdempotent has the applier pass over rows that are missing or there already, or stop at them again.
	SetIdempotent struct {
		action
		On bool
	}
	// Fence stops the receiver, syncs the relay log, and sets Server.Answer. A drained leader stops leading, and stays read-only.
	Fence struct {
		action
		Term uint64
	}
	// Apply starts the applier.
	Apply struct{ action }
	// Follow receives from the leader, keeping the relay log, and sets Server.Following.
	Follow struct {
		action
		Term       uint64
		Leader     string
		Credential protocol.ReplicationCredential
	}
	// Promote makes the server writable, with no grant in force but these, and sets Server.Leading. It stays Closed.
	Promote struct {
		action
		Term       uint64
		Acks       int
		Admissions []Admission
	}
)

// Actions on the leader. Admit, Revoke and SetAcks each reset Mysqld.Barrier.
type (
	// Admit gives grants, each of which revokes the pod's earlier one.
	Admit struct {
		action
		Admissions []Admission
	}
	// Revoke shuts a pod out: it can acknowledge nothing from then on.
	Revoke struct {
		action
		Pod string
	}
	// SetAcks sets how many followers a commit waits for. With none, it is also for a server that has stopped leading.
	SetAcks struct {
		action
		Acks int
	}
	// PassBarrier starts to commit an empty transaction.
	PassBarrier struct{ action }
	// Drain sets Mysqld.Draining, does what Close does, ends the Throttle, and then tries for a short while to make the
	// server read-only.
	Drain struct{ action }
	// Resume undoes Drain, but leaves the server Closed.
	Resume struct{ action }
	// Release closes the clients, and then lets the commits that are waiting end with only so many acknowledgements.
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

// Admission asks for a protocol.Grant.
type Admission struct {
	Voter        protocol.Voter
	Run          string
	Acknowledges bool
}

// brief shortens a GTID set to what a message can carry.
func brief(set gtid.Set) string {
	const limit = 400
	text := set.String()
	if len(text) > limit {
		return text[:limit] + "…"
	}
	return text
}
