package protocol

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

// Status is what an agent streams to its peers. Each one replaces the last, and any may arrive late.
type Status struct {
	Pod     string `json:"pod"`
	VoterID string `json:"voterID,omitempty"`
	// Blank is true while the volume holds a new data folder, which is of no history.
	Blank bool `json:"blank,omitempty"`
	// Record is the copy on its volume.
	Record *Record `json:"record,omitempty"`
	// LostLease is the version of the Lease in which it found no record, or one that is out of date.
	LostLease string `json:"lostLease,omitempty"`
	// RelayLogSuspect is true if it may have lost relay log that it had acknowledged.
	RelayLogSuspect bool `json:"doubtful,omitempty"`
	// Stopping is true once its pod has been told to stop.
	Stopping bool `json:"stopping,omitempty"`
	// Suspects is the term whose leader it would replace.
	Suspects uint64 `json:"suspects,omitempty"`
	// NeedsRebuild says why only a rebuild can make it follow the leader of its Record.
	NeedsRebuild string `json:"unfit,omitempty"`
	// Server is nil unless mysqld is up.
	Server *Server `json:"server,omitempty"`

	// CanFollow is true if it is Unfit, and can all the same receive and acknowledge until it is rebuilt.
	CanFollow bool `json:"canFollow,omitempty"`
	// AwaitsRebuild is true once it would give up its data, if it were its turn.
	AwaitsRebuild bool `json:"awaitsRebuild,omitempty"`
	// Harmless holds its errant transactions that changed no data, for the leader to cover.
	Harmless gtid.Set `json:"harmless,omitzero"`
	// BacksLastLeader is true in an election, while the last leader may still be open on the strength of this member.
	BacksLastLeader bool `json:"backsLastLeader,omitempty"`
	// Backlog is zero while its applier keeps up.
	Backlog Backlog `json:"backlog,omitzero"`
	// Tables and Losses say where its rows may differ from the others', although its GTIDs do not.
	Tables Tables `json:"tables,omitzero"`
	Losses []Loss `json:"losses,omitempty"`
}

// Backlog is a follower's estimate of the work in its relay log.
type Backlog struct {
	// Drain is how long it would need to apply that, apart from the transactions that it is in the middle of.
	Drain time.Duration `json:"drain"`
	// Rate is how many transactions it applies in a second.
	Rate float64 `json:"rate"`
	// Stuck is about how long ago it last finished one.
	Stuck time.Duration `json:"stuck,omitempty"`
}

// Voter returns the copy of the data that the member has.
func (s Status) Voter() Voter { return Voter{Pod: s.Pod, ID: s.VoterID} }

// Server describes one run of mysqld. At most one of Answer, Following and Leading is set.
type Server struct {
	// Run is random, and new with each start.
	Run     string `json:"run"`
	UUID    string `json:"uuid"`
	Version string `json:"version"`

	Executed gtid.Set `json:"executed"`
	// Received is what is whole in the relay log.
	Received gtid.Set `json:"received"`
	Purged   gtid.Set `json:"purged"`
	// Applying is true while the applier runs. ApplierError is its last error, until it gets past that.
	Applying     bool   `json:"applying,omitempty"`
	ApplierError string `json:"applierError,omitempty"`

	Vote      *Vote      `json:"answer,omitempty"`
	Following *Following `json:"following,omitempty"`
	Leading   *Leading   `json:"leading,omitempty"`

	// Unresponsive is true while a probe is overdue. The other fields are then from the last one.
	Unresponsive bool `json:"unresponsive,omitempty"`
	// LogBytes counts what has been written to its binlog and relay log, in coarse steps. It shows the progress of a
	// large transaction, which moves no GTID set until it ends.
	LogBytes int64 `json:"logBytes,omitempty"`
}

// Held returns what the server has executed or wholly received.
func (s Server) Held() gtid.Set { return s.Executed.Union(s.Received) }

// Backlog returns what the server has yet to apply.
func (s Server) Backlog() gtid.Set { return s.Received.Minus(s.Executed) }

// Vote is a promise to commit and receive nothing more in any term before this one.
type Vote struct {
	Term uint64 `json:"term"`
	// Held is on disk.
	Held gtid.Set `json:"held"`
	// Backlog is how many of those were not yet applied.
	Backlog int64 `json:"backlog,omitempty"`
}

// Following describes a server that has taken up a Grant.
type Following struct {
	Term uint64 `json:"term"`
	// CredentialID is the ID of that grant.
	CredentialID string `json:"grant"`
	// Connected is true while the receiver is connected to the leader.
	Connected bool `json:"connected,omitempty"`
}

// Leading describes a server that was made writable.
type Leading struct {
	Term uint64 `json:"term"`
	// Acks is what the server enforces, which is never less than the Record says.
	Acks int `json:"acks"`
	// Drained is true once it is read-only again with no commit under way, for a handover.
	Drained bool `json:"drained,omitempty"`
	// Provisioned is true once the database and the accounts exist.
	Provisioned bool `json:"provisioned,omitempty"`
	// Credentials has at most one for each pod. A peer is sent only its own.
	Credentials []ReplicationCredential `json:"grants,omitempty"`

	// Closed is true while it keeps clients out. Followers stay connected.
	Closed bool `json:"closed,omitempty"`
	// Covered holds the errant GTIDs under which it has set out to commit empty transactions.
	Covered gtid.Set `json:"covered,omitzero"`
	// AwaitsAppliers is true while it slows commits, or puts a handover off, because no successor is current.
	AwaitsAppliers bool `json:"awaitsAppliers,omitempty"`
}

// ReplicationCredential lets one run of one member replicate from the leader.
type ReplicationCredential struct {
	ID    string `json:"id"`
	Voter Voter  `json:"voter"`
	Run   string `json:"run"`
	// Password is known to no other grant.
	Password string `json:"password"`
	// Acknowledges says whether the member is to turn on semi-synchronous replication.
	Acknowledges bool `json:"acknowledges,omitempty"`
	// Floor is all that the leader had logged when it gave the grant, waiting commits included.
	Floor gtid.Set `json:"floor"`
}
