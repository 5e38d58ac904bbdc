package protocol

// RequestType is the kind of a request. Its value is the name of the MysqlCluster's annotation that makes the request,
// without the annotation's prefix.
type RequestType string

// The requests that the agents carry out.
const (
	// Switchover hands the leadership over to another member.
	Switchover RequestType = "switchover"
	// Rebuild replaces a member's data with a clone.
	Rebuild RequestType = "rebuild"
	// ForceLeader makes a member the leader without a quorum. Writes that only other members held are lost.
	ForceLeader RequestType = "force-leader"
	// ForcePromote opens a standby whatever its source may still hold, or a cluster that has ceded its writes.
	ForcePromote RequestType = "force-promote"
)

// Request is an action that an administrator asked for. The operator passes it to the agents in the Settings, and they
// reply with an Outcome in the Record.
type Request struct {
	Type RequestType `json:"type"`
	// ID differs from the ID of every earlier request, including those of an earlier cluster on the same volumes. The
	// agents act once on each ID.
	ID string `json:"id"`
	// Pod is the member that the request is about. It is empty for a switchover to any member.
	Pod string `json:"pod,omitempty"`
}

// RequestState says how far a request has come.
type RequestState string

// The states of a request that the agents have started on.
const (
	Running   RequestState = "Running"
	Succeeded RequestState = "Succeeded"
	Failed    RequestState = "Failed"
)

// Outcome says what became of a Request. The agents write it to the Record, and the operator shows it in the cluster's
// status.
type Outcome struct {
	Request
	State   RequestState `json:"state"`
	Message string       `json:"message,omitempty"`
	// VoterID is set for a rebuild. It identifies the copy of the data that is being replaced.
	VoterID string `json:"voterID,omitempty"`
}
