package election

import (
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// Snapshot is all that one member knows at one moment. What it says of the Lease and of the peers may be out of date.
type Snapshot struct {
	Pod string
	// Pool is empty unless the member is a read replica.
	Pool     string
	Settings protocol.Settings
	// Stopping is true once the pod has been told to stop.
	Stopping bool
	Volume   Volume
	Process  Process
	// Mysqld is set while Process is Up.
	Mysqld *Mysqld
	Lease  Lease
	// Peers holds every other pod that the StatefulSet runs, in the order of their ordinals.
	Peers []Peer
	// Timers is what Advance returned for this snapshot.
	Timers Timers
	// Nonce is a random UUID, new in every snapshot. It is the rules' only source of randomness.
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
	// Busy means that mysqld is initialising, starting, cloning or shutting down.
	Busy
	Up
)

// Peer is another member, as its stream of statuses shows it.
type Peer struct {
	Pod string
	// Status is the last status that the peer sent, or nil.
	Status *protocol.Status
	// Silence is the time since the peer last sent anything.
	Silence time.Duration
	// Refused is true if the peer's agent is known not to be listening.
	Refused bool
	// Unconfirmed is how long ago this member sent the newest heartbeat that the peer has echoed.
	Unconfirmed time.Duration
}
