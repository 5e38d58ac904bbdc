package protocol

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

// Record says who leads and who may acknowledge. It changes only by compare-and-swap of the Lease.
//
// Its invariant: every acknowledged write is in the Lineage, and is held by at least Acks+1 Voters.
type Record struct {
	// History is random, made with the first data, and also kept on every volume.
	History string `json:"history"`
	// Revision grows with every swap, and Term with every election.
	Revision uint64 `json:"revision"`
	Term     uint64 `json:"term"`
	// Leader is empty while an election is open. LastLeader is the last one chosen, also then.
	Leader     string `json:"leader,omitempty"`
	LastLeader string `json:"lastLeader,omitempty"`
	// Voters includes the leader. A pod stands twice while its new volume replaces a lost one.
	Voters []Voter `json:"voters"`
	// Acks is how many followers must hold a write before it succeeds.
	Acks    int     `json:"acks"`
	Lineage Lineage `json:"lineage"`
	// Election is the one that opened this term.
	Election Election `json:"election"`
	// Outcomes answers the newest request of each type.
	Outcomes []Outcome `json:"outcomes,omitempty"`
}

// Voter is one copy of the data. Its ID is random, lives on the volume, and goes before the data does.
type Voter struct {
	Pod string `json:"pod"`
	ID  string `json:"id"`
}

// Election says why a term began.
type Election struct {
	Cause string `json:"cause"`
	// Preferred is the member that a switchover is for.
	Preferred string `json:"preferred,omitempty"`
	// Since is when writes stopped, by the clock of the member that opened it. It decides nothing.
	Since time.Time `json:"since,omitzero"`
	// Yielded is true if a winner with a backlog opened it, for a Preferred member that had none.
	Yielded bool `json:"yielded,omitempty"`
}

// Lineage is the transactions that belong to the cluster's history.
type Lineage struct {
	// GTIDs is what the last leader held when it was chosen.
	GTIDs gtid.Set `json:"gtids"`
	// ServerUUID is the one that it had then. All that it numbers belongs too.
	ServerUUID string `json:"serverUUID,omitempty"`
}

// Errant returns the transactions of set that do not belong.
func (l Lineage) Errant(set gtid.Set) gtid.Set {
	return set.WithoutServer(l.ServerUUID).Minus(l.GTIDs)
}

// WithoutErrant returns the transactions of set that belong.
func (l Lineage) WithoutErrant(set gtid.Set) gtid.Set { return set.Minus(l.Errant(set)) }

// SettledAcks returns the number of acknowledgements that a cluster with this many voters settles at.
func SettledAcks(voters int) int {
	if voters == 2 {
		return 1
	}
	return max(voters-1, 0) / 2
}

// Quorum is how many voters an election must hear: any that many include one that holds each acknowledged write.
func (r Record) Quorum() int { return len(r.Voters) - r.Acks }

// Settled reports whether the voters are exactly the first so many members, with their full acknowledgements.
func (r Record) Settled(replicas int) bool {
	pods := r.VoterPods()
	return len(r.Voters) == replicas && len(pods) == replicas && r.Acks == SettledAcks(replicas) &&
		!slices.ContainsFunc(pods, func(pod string) bool { return Ordinal(pod) >= replicas })
}

// VoterPods returns the voters' pods, sorted, each once.
func (r Record) VoterPods() []string {
	pods := make([]string, len(r.Voters))
	for i, voter := range r.Voters {
		pods[i] = voter.Pod
	}
	slices.Sort(pods)
	return slices.Compact(pods)
}

// HasVoter reports whether this copy of the data votes.
func (r Record) HasVoter(voter Voter) bool { return slices.Contains(r.Voters, voter) }

// Outcome returns the answer to the newest request of this type that the agents took up.
func (r Record) Outcome(kind RequestType) (Outcome, bool) {
	for _, outcome := range r.Outcomes {
		if outcome.Type == kind {
			return outcome, true
		}
	}
	return Outcome{}, false
}

// Stamp orders the records of one history.
type Stamp struct{ Term, Revision uint64 }

// Stamp returns the record's place in its history.
func (r Record) Stamp() Stamp { return Stamp{r.Term, r.Revision} }

// After reports whether s is the newer one.
func (s Stamp) After(other Stamp) bool {
	return s.Term > other.Term || s.Term == other.Term && s.Revision > other.Revision
}
