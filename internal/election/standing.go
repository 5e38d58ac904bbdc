package election

import "risso.dev/mysql-operator/internal/protocol"

// RoleStatus is a member's part in the cluster, as people and Services see it.
type RoleStatus struct {
	Role protocol.Role
	// Working is true for a leader that can commit, and for a voter that replicates.
	Working bool
}

// RoleStatus returns where the member stands.
func (s Snapshot) RoleStatus() RoleStatus {
	record := s.record()
	switch {
	case s.Volume.Data == Unrecognized || s.foreignVolume():
		return RoleStatus{Role: protocol.Unknown}
	case s.Volume.Data != Member:
		return RoleStatus{Role: protocol.Joining}
	case s.Mysqld == nil:
		return RoleStatus{Role: protocol.Unknown}
	case record.Leader == s.Pod && record.HasVoter(s.voter()):
		stuck := s.Timers.Stalled >= s.commitPatience()/2 || s.Timers.Unresponsive >= s.StallTimeout()/2
		return RoleStatus{Role: protocol.Leader, Working: s.canCommit() && !s.leading().Closed && !s.Mysqld.Draining && !stuck}
	case !s.diverged().IsEmpty():
		return RoleStatus{Role: protocol.Diverged}
	case !record.HasVoter(s.voter()):
		return RoleStatus{Role: protocol.Joining}
	default:
		stuck := s.Timers.Unresponsive >= s.StallTimeout()/2
		return RoleStatus{Role: protocol.Follower, Working: replicates(s.Status(), record.Term) && s.suspicion() == "" && !stuck}
	}
}
