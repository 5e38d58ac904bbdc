package election

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// Mysqld is the member's own server: what the peers are told, and what only this agent needs.
type Mysqld struct {
	protocol.Server
	// Age is how long ago the probe began that produced this view.
	Age time.Duration
	// Uncertain names a statement of the agent's that ended with no reply, or halfway through a change of role.
	Uncertain string
	// Offline is true while clients are kept out. Writable is true while super_read_only is off.
	Offline, Writable bool
	// WaitsForAcks is true while semi-synchronous replication is on as a source.
	WaitsForAcks bool
	// Inventory is nil until the tables have been listed.
	Inventory *Inventory

	// Receiving is true while the receiver runs, connected or not.
	Receiving bool
	// ReceiverError is set if the leader has refused to send what this server needs.
	ReceiverError string
	// Heartbeats counts the heartbeats that have arrived from the leader's mysqld.
	Heartbeats uint64
	// ApplierFault says what would get the applier past Server.ApplierError.
	ApplierFault ApplierFault
	// FailedTable is the table that the applier has failed on, unless that table uses InnoDB.
	FailedTable protocol.Table
	// Idempotent is true while SetIdempotent is on.
	Idempotent bool
	// Examined holds the errant transactions that have been read, and Harmless those of them that changed no data.
	// Examining is true while more are read.
	Examined, Harmless gtid.Set
	Examining          bool

	// Pending holds the transactions that are in the binlog, and not yet committed.
	Pending gtid.Set
	// Draining is true from Drain until Resume or Fence, whether or not the server became Drained.
	Draining bool
	// Vacated names the follower that the gateways have taken their readers from, for this leader's handover.
	Vacated string
	// Parked is true once the gateways hold back this member's own sessions.
	Parked   bool
	Barrier  Barrier
	Throttle Throttle
	// Releases counts the Release actions that were carried out on this server.
	Releases int
	// Covering is true from Cover until its commits have ended.
	Covering bool
	// CredentialError is why the last change to the followers' accounts failed, unless a lock was the cause.
	CredentialError string
	// OutsideReplicas lists the replicas that acknowledge although they are not members.
	OutsideReplicas []protocol.Session
	// Unlogged lists the tables in which this leader differs from a follower, after writes with the binlog off.
	// Comparing is true while the leader has seen such writes, and does not know yet whether the tables differ.
	Unlogged  []string
	Comparing bool
	// Unwatched is the time since the leader last looked for such writes.
	Unwatched time.Duration

	Activity

	// Source is zero unless the member leads a standby, or is a read replica.
	Source  Source
	Channel Channel
	// Sign is what a read-only leader shows, and Claims is what its standbys ask of it.
	Sign   protocol.Sign
	Claims []protocol.Claim
	// Mark is what the followers must hold for a barrier that is BarrierMarked to have passed.
	Mark gtid.Set
	// AccountsLogged is true once this leader has logged the accounts that were kept with the binlog off.
	AccountsLogged bool
	// HeldAtVote is what the server held when it was last fenced.
	HeldAtVote gtid.Set
	// Delay is that of a read replica's applier. RelayLogDamaged is true if that applier cannot read its relay log.
	Delay           time.Duration
	RelayLogDamaged bool
}

// failing reports whether replication has an error.
func (m Mysqld) failing() bool { return m.ApplierError != "" || m.ReceiverError != "" }

// Activity is what clients do that stands in the cluster's way. The agent looks only for what Snapshot.Concerns names.
type Activity struct {
	// Blockers hold locks that the applier waits for.
	Blockers []protocol.Session
	// Locks are the locks on the leader's whole instance. While there is one, no account can be changed.
	Locks []InstanceLock
	// LongWrites have been under way for about a second or more.
	LongWrites []LongWrite
}

// AfterClosing returns what to assume of the clients, until the next look, once these sessions have been closed.
func (a Activity) AfterClosing(closed []protocol.Session) Activity {
	after := Activity{LongWrites: slices.Clone(a.LongWrites)}
	for i, write := range after.LongWrites {
		after.LongWrites[i].RollingBack = write.RollingBack || slices.Contains(closed, write.Session)
	}
	return after
}

// InstanceLock is held or awaited by LOCK INSTANCE FOR BACKUP, or by FLUSH TABLES WITH READ LOCK.
type InstanceLock struct {
	protocol.Session
	// BlocksWrites is true for FLUSH TABLES WITH READ LOCK.
	BlocksWrites bool
}

// LongWrite is a statement or a transaction that a handover would abort.
type LongWrite struct {
	protocol.Session
	RollingBack bool
}

// Concerns says which parts of Activity a decision may need now. Looking for them is not free.
type Concerns struct{ Blockers, Locks, LongWrites bool }

// ApplierFault is a kind of applier error, by its mildest remediation.
type ApplierFault int

// The kinds of applier error.
const (
	// DataDiffers is any error that is not known to have a milder remediation than a clone.
	DataDiffers ApplierFault = iota
	// Transient is an error that a retry can get past, such as a lock that timed out or a lack of memory.
	Transient
	// EmptiedTable is a row that is missing, or already there, in a table that does not use InnoDB. A clone would
	// only empty that table again.
	EmptiedTable
)

// Barrier is the state of an empty transaction that the leader began after it last changed who acknowledges. Once the
// barrier has passed, enough of the followers that may acknowledge now hold every transaction before it.
type Barrier int

// The states of a barrier.
const (
	NoBarrier Barrier = iota
	BarrierPending
	BarrierPassed
	// BarrierMarked is a read-only leader's barrier, which is no transaction.
	BarrierMarked
)
