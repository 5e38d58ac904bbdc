package election

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// Snapshot is all that one member knows. What it says of the Lease and of the peers may be out of date.
type Snapshot struct {
	Pod      string
	Settings protocol.Settings
	// Stopping is true once the pod has been told to stop.
	Stopping bool
	Volume   Volume
	Process  Process
	// Mysqld is set while Process is Up.
	Mysqld *Mysqld
	Lease  Lease
	// Peers holds each other pod that the StatefulSet runs, in order.
	Peers  []Peer
	Timers Timers
	// Nonce is a random UUID, new in every snapshot.
	Nonce string

	// Routed is true if the leader Service or its endpoints may still lead to this pod.
	Routed bool
	// APIFailing is true for a while after the API server could not be reached. kube-proxy may then lag far behind.
	APIFailing bool
	// VolumeFull is true while the volume has no room left.
	VolumeFull bool
	// SyncTime is how long the volume last took to store the member's state.
	SyncTime time.Duration
	// Unstartable is true if mysqld keeps failing on a data directory that an earlier agent made.
	Unstartable bool
}

// Process is the state of mysqld's process.
type Process int

// The states of the process.
const (
	Stopped Process = iota
	// Busy is initialising, starting, cloning or shutting down.
	Busy
	Up
)

// Peer is another member, as its stream shows it.
type Peer struct {
	Pod string
	// Status is the last that came, or nil.
	Status *protocol.Status
	// Silence is the time since anything came.
	Silence time.Duration
	// Refused is true if its agent is known not to be listening.
	Refused bool
	// Unconfirmed is the age of the newest heartbeat of this member's that the peer has said it heard.
	Unconfirmed time.Duration
}

// Status returns what the member tells its peers. Each may be sent only its own grant.
func (s Snapshot) Status() protocol.Status {
	status := protocol.Status{
		Pod:             s.Pod,
		VoterID:         s.Volume.VoterID,
		Blank:           s.Volume.Data == Blank,
		Record:          s.Volume.Record,
		RelayLogSuspect: s.Volume.RelayLogSuspect,
		Stopping:        s.Stopping,
		Tables:          s.Volume.tables(),
		Losses:          s.Volume.Losses,
	}
	if s.Mysqld != nil {
		server := s.Mysqld.Server
		if s.leading() != nil && s.awaitsAppliers() {
			leading := *server.Leading
			leading.AwaitsAppliers, server.Leading = true, &leading
		}
		status.Server, status.Backlog = &server, s.Backlog()
	}
	if s.leaseLost() {
		status.LostLease = s.Lease.Version
	}
	if s.hasCurrentRecord() {
		status.NeedsRebuild, status.Harmless, status.BacksLastLeader = s.unfit(), s.coverable(), s.backsLastLeader()
		status.CanFollow, status.AwaitsRebuild = status.NeedsRebuild != "" && s.canFollow() && !s.receiverDown(), s.awaitsRebuild()
		if s.suspicion() != "" {
			status.Suspects = s.record().Term
		}
	}
	return status
}

// record returns the copy on the volume. A member acts on no other.
func (s Snapshot) record() protocol.Record {
	if s.Volume.Record == nil {
		return protocol.Record{}
	}
	return *s.Volume.Record
}

func (s Snapshot) voter() protocol.Voter { return protocol.Voter{Pod: s.Pod, ID: s.Volume.VoterID} }

func (s Snapshot) leading() *protocol.Leading {
	if s.Mysqld == nil {
		return nil
	}
	return s.Mysqld.Leading
}

func (s Snapshot) peer(pod string) Peer {
	for _, peer := range s.Peers {
		if peer.Pod == pod {
			return peer
		}
	}
	return Peer{Pod: pod, Silence: s.Timers.Record}
}

// Heard returns the status of a peer that is there now.
func (s Snapshot) Heard(pod string) (protocol.Status, bool) {
	peer := s.peer(pod)
	if peer.Status == nil || peer.Refused || peer.Silence >= s.Settings.ElectionTimeout {
		return protocol.Status{}, false
	}
	return *peer.Status, true
}

// present returns the status of every peer that is there now.
func (s Snapshot) present() []protocol.Status {
	statuses := make([]protocol.Status, 0, len(s.Peers))
	for _, peer := range s.Peers {
		if status, ok := s.Heard(peer.Pod); ok {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// runningVoters returns the other voters that are there with their mysqld up.
func (s Snapshot) runningVoters() []protocol.Status {
	return slices.DeleteFunc(s.present(), func(peer protocol.Status) bool {
		return peer.Server == nil || !s.record().HasVoter(peer.Voter())
	})
}

// ServingLeader returns the status of the record's leader, if that is another member and it has been promoted.
func (s Snapshot) ServingLeader() (protocol.Status, bool) {
	record := s.Lease.Record
	if record == nil {
		return protocol.Status{}, false
	}
	leader, ok := s.Heard(record.Leader)
	return leader, ok && record.HasVoter(leader.Voter()) && leads(leader.Server, record.Term)
}

// foreignGTIDs returns what a serving leader holds from elsewhere, as after the import of a dump.
func foreignGTIDs(leader protocol.Status) gtid.Set {
	return leader.Record.Lineage.Errant(leader.Server.Executed).Minus(leader.Server.Leading.Covered)
}

func leads(server *protocol.Server, term uint64) bool {
	return server != nil && server.Leading != nil && server.Leading.Term == term
}

func answers(server *protocol.Server, term uint64) bool {
	return server != nil && server.Vote != nil && server.Vote.Term == term
}

func follows(server *protocol.Server, term uint64) bool {
	return server != nil && server.Following != nil && server.Following.Term == term
}

// scaledIn reports whether the spec no longer asks for this pod. With no replicas, all are only paused.
func (s Snapshot) scaledIn(pod string) bool {
	return s.Settings.Replicas > 0 && protocol.Ordinal(pod) >= s.Settings.Replicas
}

func (s Snapshot) cordoned(pod string) bool { return slices.Contains(s.Settings.Cordoned, pod) }

func count[T any](items []T, matches func(T) bool) int {
	n := 0
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}

// wiped reports whether a voter's pod is there with another copy of the data, or none.
func (s Snapshot) wiped(voter protocol.Voter) bool {
	if voter.Pod == s.Pod {
		return voter != s.voter()
	}
	peer, ok := s.Heard(voter.Pod)
	return ok && peer.Voter() != voter
}
