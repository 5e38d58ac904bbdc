package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// roster answers questions about the other members, from the statuses that they stream. A peer is present if it has been
// heard within the election timeout.
type roster struct {
	self   *self
	spec   *spec
	timers *Timers
	// all is Snapshot.Peers, present or not.
	all []Peer
	// leaseRecord is the record in the Lease, which a member with no data knows too. It may be nil.
	leaseRecord *protocol.Record
}

// peer returns what is known of a pod. A pod that the StatefulSet does not run counts as silent since the term or the
// leader last changed.
func (r *roster) peer(pod string) Peer {
	for _, peer := range r.all {
		if peer.Pod == pod {
			return peer
		}
	}
	return Peer{Pod: pod, Silence: r.timers.SinceLeaderChange}
}

// heard returns the status of a peer, if that peer is present.
func (r *roster) heard(pod string) (protocol.Status, bool) {
	peer := r.peer(pod)
	if peer.Status == nil || peer.Refused || peer.Silence >= r.spec.ElectionTimeout {
		return protocol.Status{}, false
	}
	return *peer.Status, true
}

// present returns the status of every peer that is present, in a slice that the caller may change.
func (r *roster) present() []protocol.Status {
	statuses := make([]protocol.Status, 0, len(r.all))
	for _, peer := range r.all {
		if status, ok := r.heard(peer.Pod); ok {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// runningVoters returns the other voters that are present with their mysqld up.
func (r *roster) runningVoters() []protocol.Status {
	return slices.DeleteFunc(r.present(), func(peer protocol.Status) bool {
		return peer.Server == nil || !r.self.record.HasVoter(peer.Voter())
	})
}

// quorumRuns reports whether this member and the running voters are enough to finish an election.
func (r *roster) quorumRuns() bool { return 1+len(r.runningVoters()) >= r.self.record.Quorum() }

// servingLeader returns the status of the record's leader, if that is another member and it has been promoted.
func (r *roster) servingLeader() (protocol.Status, bool) {
	record := r.leaseRecord
	if record == nil {
		return protocol.Status{}, false
	}
	leader, ok := r.heard(record.Leader)
	return leader, ok && record.HasVoter(leader.Voter()) && leadsIn(leader.Server, record.Term)
}

// wiped reports whether a voter's data is known to be gone: its pod is present with another copy of the data, or none.
func (r *roster) wiped(voter protocol.Voter) bool {
	if voter.Pod == r.self.pod {
		return voter != r.self.voter
	}
	peer, ok := r.heard(voter.Pod)
	return ok && peer.Voter() != voter
}

// inTerm reports whether a peer has saved a record of the same history and term as this member has.
func (r *roster) inTerm(peer protocol.Status) bool {
	return peer.Record != nil && peer.Record.History == r.self.record.History && peer.Record.Term == r.self.record.Term
}

// holders counts the other voters that are known to hold these transactions, leaving one voter out.
func (r *roster) holders(set gtid.Set, except protocol.Voter) int {
	return count(r.runningVoters(), func(peer protocol.Status) bool { return peer.Voter() != except && peer.Server.Held().Contains(set) })
}

// leadsIn, votedIn and followsIn report the part that a server has in a term. The server is nil if mysqld is down.
func leadsIn(server *protocol.Server, term uint64) bool {
	return server != nil && server.Leading != nil && server.Leading.Term == term
}

func votedIn(server *protocol.Server, term uint64) bool {
	return server != nil && server.Vote != nil && server.Vote.Term == term
}

func followsIn(server *protocol.Server, term uint64) bool {
	return server != nil && server.Following != nil && server.Following.Term == term
}

// replicates reports whether a member is a working follower in this term.
func replicates(member protocol.Status, term uint64) bool {
	return followsIn(member.Server, term) && member.Server.Following.Connected && member.Server.Applying &&
		member.Server.ApplierError == "" && member.NeedsRebuild == "" && !member.Stopping
}

// credentialOf returns the replication credential that a leader has issued to a pod.
func credentialOf(leading *protocol.Leading, pod string) (protocol.ReplicationCredential, bool) {
	for _, credential := range leading.Credentials {
		if credential.Voter.Pod == pod {
			return credential, true
		}
	}
	return protocol.ReplicationCredential{}, false
}

// versionOf returns a server's MySQL version. A version that cannot be parsed counts as the oldest.
func versionOf(server *protocol.Server) version.Version {
	parsed, _ := version.Parse(server.Version)
	return parsed
}

// pods returns the members' pods, sorted.
func pods(members []protocol.Status) []string {
	names := make([]string, len(members))
	for i, member := range members {
		names[i] = member.Pod
	}
	slices.Sort(names)
	return names
}

func includesPod(members []protocol.Status, pod string) bool {
	return slices.ContainsFunc(members, func(member protocol.Status) bool { return member.Pod == pod })
}

func count[T any](items []T, matches func(T) bool) int {
	n := 0
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}

// favor is a comparison that sorts true before false.
func favor(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
