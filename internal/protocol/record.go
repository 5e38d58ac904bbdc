package protocol

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

// Record is the leadership record: it says which member leads, and which members may acknowledge writes. The agents
// write it to RecordAnnotation on the Lease, only by compare-and-swap, and each saves a copy on its volume before it
// acts on it. The operator and the plugin read it.
//
// Invariant: every acknowledged write is in the Lineage, and is held by at least Acks+1 Voters, which are the leader
// and the Acks followers that acknowledged it. Quorum says how an election uses that.
//
// To keep the invariant while Voters or Acks change, the server is never less strict than the record. For example, to
// raise Acks from 1 to 2, the leader first makes mysqld wait for two followers. It then commits a barrier, which proves
// that two followers hold every earlier write, and only then updates the record. To lower Acks it updates the record
// first, and mysqld second.
type Record struct {
	// History is a random ID of the cluster's data, made when the first member is initialized. Every volume stores it
	// too, so that a volume from another cluster is recognized.
	History string `json:"history"`
	// Revision grows with every update of the record.
	Revision uint64 `json:"revision"`
	// Term grows with every election. A term has at most one leader.
	Term uint64 `json:"term"`
	// Leader is the leader's pod. It is empty while an election is open.
	Leader string `json:"leader,omitempty"`
	// LastLeader is the winner of the last election that finished. It stays set while the next one is open.
	LastLeader string `json:"lastLeader,omitempty"`
	// Voters lists the copies of the data that may acknowledge writes and vote, the leader's included. A pod is listed
	// twice while its new volume replaces a lost one.
	Voters []Voter `json:"voters"`
	// Acks is how many followers must hold a write before its client is told that it succeeded.
	Acks int `json:"acks"`
	// Lineage says which transactions belong to the cluster's history.
	Lineage Lineage `json:"lineage"`
	// Access says who writes. It is zero in a cluster that has always taken its clients' writes.
	Access Access `json:"access,omitzero"`
	// Election describes the election that opened this term.
	Election Election `json:"election"`
	// Outcomes holds the outcome of the newest Request of each type.
	Outcomes []Outcome `json:"outcomes,omitempty"`
}

// Voter is one copy of the data: a pod, together with what is now on its volume.
type Voter struct {
	Pod string `json:"pod"`
	// ID is random, and is stored on the volume. A member gives its ID up before its data is wiped or cloned, so that a
	// new copy can never vote in the name of the old one.
	ID string `json:"id"`
}

// Election says why a term began. The member that opens the election writes it.
type Election struct {
	// Cause is the reason in words, for Events and logs.
	Cause string `json:"cause"`
	// Preferred is the member that should win, such as the target of a switchover.
	Preferred string `json:"preferred,omitempty"`
	// Since is when writes stopped, by the clock of the member that opened the election. It is only reported, and no
	// decision depends on it.
	Since time.Time `json:"since,omitzero"`
	// Yielded is true if the previous winner opened this election because it still had relay log to apply, and the
	// Preferred member had none.
	Yielded bool `json:"yielded,omitempty"`
}

// Lineage is the set of transactions that belong to the cluster's history. The winner of each election writes it. A
// transaction outside the lineage is errant, and a member may not follow the leader while it holds one that changed
// data.
//
// The lineage has two parts, so that the record need not change with each write: what the leader held when it won, and
// everything that the leader has numbered itself.
//
// For example, leader A logs A:1-100 and dies. The followers have received only A:1-98, so no client saw the last two
// succeed. B wins, and writes the lineage {GTIDs: A:1-98, ServerUUID: B}. B's own writes B:1, B:2 and so on belong to
// it. When A comes back, Errant(A:1-100) is A:99-100, which A must remove before it rejoins.
type Lineage struct {
	// GTIDs is what the last leader held when it won, and the errant GTIDs that it has covered since.
	GTIDs gtid.Set `json:"gtids"`
	// ServerUUID is the server_uuid that the last leader had when it won. Every GTID under it belongs to the lineage.
	ServerUUID string `json:"serverUUID,omitempty"`
	// Expected is a third part, which only a standby has: what its source has committed, and all that the source's present
	// writers will. No member need hold it yet. SourceUUID is the server that it was learnt from.
	Expected   gtid.Set `json:"expected,omitzero"`
	SourceUUID string   `json:"sourceUUID,omitempty"`
}

// Errant returns the transactions of set that are outside the lineage.
func (l Lineage) Errant(set gtid.Set) gtid.Set {
	return set.WithoutServer(l.ServerUUID).Minus(l.GTIDs).Minus(l.Expected)
}

// WithoutErrant returns the transactions of set that are in the lineage.
func (l Lineage) WithoutErrant(set gtid.Set) gtid.Set { return set.Minus(l.Errant(set)) }

// SettledAcks returns the Acks that a cluster with this many voters aims for: 0 for one voter, 1 for two to four, 2 for
// five or six, and 3 for seven.
func SettledAcks(voters int) int {
	if voters == 2 {
		return 1
	}
	return max(voters-1, 0) / 2
}

// Quorum returns how many votes an election needs. At least Acks+1 voters hold each acknowledged write, so at most
// len(Voters)-Acks-1 lack it, and any len(Voters)-Acks voters include one that holds it. A voter also stops
// acknowledging when it votes, which leaves the old leader too few followers to finish another commit.
//
// For example, five voters with Acks 2 have a quorum of 3. Suppose that leader A and followers B and C hold a write.
// Only D and E lack it, so any three votes include A, B or C. And once C, D and E have voted, A has only B left, and
// cannot collect two acknowledgements.
func (r Record) Quorum() int { return len(r.Voters) - r.Acks }

// Settled reports whether no change of the voters is left to make: they are exactly the members with ordinals below
// replicas, each listed once, and Acks is SettledAcks.
func (r Record) Settled(replicas int) bool {
	pods := r.VoterPods()
	return len(r.Voters) == replicas && len(pods) == replicas && r.Acks == SettledAcks(replicas) &&
		!slices.ContainsFunc(pods, func(pod string) bool { return Ordinal(pod) >= replicas })
}

// VoterPods returns the voters' pods, sorted and without duplicates.
func (r Record) VoterPods() []string {
	pods := make([]string, len(r.Voters))
	for i, voter := range r.Voters {
		pods[i] = voter.Pod
	}
	slices.Sort(pods)
	return slices.Compact(pods)
}

// HasVoter reports whether this copy of the data is a voter.
func (r Record) HasVoter(voter Voter) bool { return slices.Contains(r.Voters, voter) }

// Outcome returns the outcome of the newest request of this type that the agents have started on.
func (r Record) Outcome(kind RequestType) (Outcome, bool) {
	for _, outcome := range r.Outcomes {
		if outcome.Type == kind {
			return outcome, true
		}
	}
	return Outcome{}, false
}

// NeedsReadOnlyFormat reports whether an agent without the feature FollowingSources would misread the record. It would make a
// read-only cluster writable, and take a standby's transactions for errant.
func (r Record) NeedsReadOnlyFormat() bool {
	return r.Access.Mode != Writable || !r.Lineage.Expected.IsEmpty()
}

// Stamp is a record's place in its history. It tells which of two copies of the record is newer.
type Stamp struct{ Term, Revision uint64 }

// Stamp returns the record's place in its history.
func (r Record) Stamp() Stamp { return Stamp{r.Term, r.Revision} }

// After reports whether s is newer than other.
func (s Stamp) After(other Stamp) bool {
	return s.Term > other.Term || s.Term == other.Term && s.Revision > other.Revision
}
