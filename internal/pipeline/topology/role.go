package topology

// IntendedRole is what the operator means a member to be. Member.Role is what its agent reports that it is.
type IntendedRole int

const (
	// Voter is a member within spec.replicas. It acknowledges writes, and can be elected.
	Voter IntendedRole = iota
	// Leaving is a member above spec.replicas whose pod must stay for now, because it still votes or an election needs it.
	Leaving
	// Removed is a member whose pod is to stop. Its PVC stays.
	Removed
	// ReadReplica is a member of a pool, within that pool's size.
	ReadReplica
)

func intendedRole(ordinal, replicas, pods int) IntendedRole {
	switch {
	case ordinal < replicas:
		return Voter
	case ordinal < pods:
		return Leaving
	}
	return Removed
}
