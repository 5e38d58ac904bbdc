package protocol

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

// Status is what an agent tells the other agents about its member. Each agent streams it over PeerPort, and package
// election decides from it. The operator never sees it. Every message replaces the previous one, and any may arrive
// late.
type Status struct {
	// Pod is the sender's name.
	Pod string `json:"pod"`
	// VoterID is the Voter.ID of the data on the member's volume, if the data has one.
	VoterID string `json:"voterID,omitempty"`
	// Blank is true while the volume holds a newly initialized data directory, which belongs to no history yet.
	Blank bool `json:"blank,omitempty"`
	// Record is the copy of the record on the member's volume.
	Record *Record `json:"record,omitempty"`
	// LostLease is set if the member found no record in the Lease, or an outdated one. It is the version of the Lease
	// that the member read.
	LostLease string `json:"lostLease,omitempty"`
	// RelayLogSuspect is true if the member may have lost relay log that it had acknowledged, as when its host went
	// down. Its vote then counts only together with the last leader's.
	RelayLogSuspect bool `json:"doubtful,omitempty"`
	// Stopping is true once the member's pod has been told to stop.
	Stopping bool `json:"stopping,omitempty"`
	// Suspects is the term whose leader the member believes to have failed, or zero.
	Suspects uint64 `json:"suspects,omitempty"`
	// NeedsRebuild says why the member needs a rebuild to follow the leader of its Record. It is empty if the member
	// needs none.
	NeedsRebuild string `json:"unfit,omitempty"`
	// Server is nil unless mysqld is up.
	Server *Server `json:"server,omitempty"`

	// CanFollow is true if the member needs a rebuild, but can still receive and acknowledge writes until then.
	CanFollow bool `json:"canFollow,omitempty"`
	// AwaitsRebuild is true once the member is ready to give up its data, and waits only for its turn.
	AwaitsRebuild bool `json:"awaitsRebuild,omitempty"`
	// Harmless holds the member's errant transactions that changed no data, so that the leader can cover them.
	Harmless gtid.Set `json:"harmless,omitzero"`
	// BacksLastLeader is true during an election, while the last leader may still be serving clients because this
	// member recently confirmed it.
	BacksLastLeader bool `json:"backsLastLeader,omitempty"`
	// Backlog is zero while the member's applier keeps up.
	Backlog Backlog `json:"backlog,omitzero"`
	// Tables and Losses say where the member's rows may differ from the other members', even if their GTIDs are equal.
	Tables Tables `json:"tables,omitzero"`
	Losses []Loss `json:"losses,omitempty"`
	// Readers lists the first MaxReaders clients of a member that does not lead. No election rule looks at it.
	Readers []ClientID `json:"readers,omitempty"`
}

// Backlog is a follower's estimate of the work that is left in its relay log. The leader reads it to decide whether to
// slow commits.
type Backlog struct {
	// Drain is how long the follower would need to apply its relay log, not counting the transactions in progress.
	Drain time.Duration `json:"drain"`
	// Rate is how many transactions the follower applies per second.
	Rate float64 `json:"rate"`
	// Stuck is roughly how long ago the follower last finished a transaction.
	Stuck time.Duration `json:"stuck,omitempty"`
}

// Voter returns the copy of the data that the member has.
func (s Status) Voter() Voter { return Voter{Pod: s.Pod, ID: s.VoterID} }

// Server describes one run of mysqld, from its start to its exit. At most one of Vote, Following and Leading is set.
type Server struct {
	// Run is a random ID, which is new each time mysqld starts.
	Run string `json:"run"`
	// UUID is the server_uuid.
	UUID    string `json:"uuid"`
	Version string `json:"version"`

	// Executed is gtid_executed.
	Executed gtid.Set `json:"executed"`
	// Received holds the transactions that have arrived completely in the relay log.
	Received gtid.Set `json:"received"`
	// Purged is gtid_purged: the transactions that are no longer in the binlogs.
	Purged gtid.Set `json:"purged"`
	// Applying is true while the applier runs.
	Applying bool `json:"applying,omitempty"`
	// ApplierError is the applier's last error. It stays set until the applier gets past that error.
	ApplierError string `json:"applierError,omitempty"`

	Vote      *Vote      `json:"answer,omitempty"`
	Following *Following `json:"following,omitempty"`
	Leading   *Leading   `json:"leading,omitempty"`

	// Unresponsive is true while mysqld is late in answering the agent's probe. The other fields then come from the
	// last probe that it answered.
	Unresponsive bool `json:"unresponsive,omitempty"`
	// LogBytes counts the bytes written to the binlog and the relay log, in coarse steps. It shows the progress of a
	// large transaction, which changes no GTID set until it ends.
	LogBytes int64 `json:"logBytes,omitempty"`
}

// Held returns what the server has executed or wholly received.
func (s Server) Held() gtid.Set { return s.Executed.Union(s.Received) }

// Backlog returns what the server has yet to apply.
func (s Server) Backlog() gtid.Set { return s.Received.Minus(s.Executed) }

// Vote is a member's part in an election. It promises that the member will commit and receive nothing more in any
// earlier term, and it says what the member holds. It names no candidate: every member works the winner out from the
// votes.
type Vote struct {
	// Term is the term of the election.
	Term uint64 `json:"term"`
	// Held is all that the member has executed or received. It is synced to disk before the vote is sent.
	Held gtid.Set `json:"held"`
	// Backlog is how many of the held transactions were not yet applied at the time of the vote.
	Backlog int64 `json:"backlog,omitempty"`
}

// Following describes a server that has been set up to replicate from the leader of a term.
type Following struct {
	Term uint64 `json:"term"`
	// CredentialID is the ID of the ReplicationCredential that the server logs in with.
	CredentialID string `json:"grant"`
	// Connected is true while the receiver is connected to the leader.
	Connected bool `json:"connected,omitempty"`
}

// Leading describes a server that has been promoted to lead in a term.
type Leading struct {
	Term uint64 `json:"term"`
	// Acks is how many acknowledgements mysqld waits for. It is never less than Record.Acks.
	Acks int `json:"acks"`
	// ReadOnly is true if the server takes no client's write in this term, and numbers no transaction itself.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Drained is true once the server has become read-only again for a handover, with no commit in progress.
	Drained bool `json:"drained,omitempty"`
	// Provisioned is true once the application's database and the built-in accounts exist.
	Provisioned bool `json:"provisioned,omitempty"`
	// Credentials holds at most one credential for each pod. Each peer is sent only its own.
	Credentials []ReplicationCredential `json:"grants,omitempty"`

	// Closed is true while the leader keeps clients out. Its followers stay connected.
	Closed bool `json:"closed,omitempty"`
	// Covered holds the errant GTIDs under which the leader has begun to commit empty transactions.
	Covered gtid.Set `json:"covered,omitzero"`
	// AwaitsAppliers is true while the leader slows commits, or postpones a handover, because no successor has caught
	// up.
	AwaitsAppliers bool `json:"awaitsAppliers,omitempty"`
}

// ReplicationCredential lets one run of one member's mysqld replicate from the leader. The leader's agent issues it in
// its Status, and that member's agent uses it.
//
// Credentials are how the leader controls who can acknowledge a write. For example, when a follower comes back with an
// empty volume, it has a new Voter and a new Run, so its old credential does not apply. Its new one has Acknowledges
// false until the member has caught up and become a voter.
type ReplicationCredential struct {
	// ID identifies the credential. The follower echoes it in Following.CredentialID.
	ID string `json:"id"`
	// Voter and Run name the copy of the data, and the run of mysqld, that may use the credential.
	Voter Voter  `json:"voter"`
	Run   string `json:"run"`
	// Password is new for each credential.
	Password string `json:"password"`
	// Acknowledges says whether the member should turn on semi-synchronous replication.
	Acknowledges bool `json:"acknowledges,omitempty"`
	// Floor is all that the leader had logged when it issued the credential, including commits that were still waiting.
	// A member that holds the floor holds every write that was acknowledged before then.
	Floor gtid.Set `json:"floor"`
}
