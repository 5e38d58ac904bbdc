package election

import "risso.dev/mysql-operator/internal/protocol"

// Standing is a member's part in the cluster, as people and Services see it.
type Standing struct {
	Role protocol.Role
	// Working is true for a leader that can commit, and for a voter that replicates.
	Working bool
}

// Standing returns where the member stands.
func (s Snapshot) Standing() Standing {
	record := s.record()
	switch {
	case s.Volume.Data == Unrecognized || s.foreignVolume():
		return Standing{Role: protocol.Unknown}
	case s.Volume.Data != Member:
		return Standing{Role: protocol.Joining}
	case s.Mysqld == nil:
		return Standing{Role: protocol.Unknown}
	case record.Leader == s.Pod && record.HasVoter(s.voter()):
		stuck := s.Timers.Stalled >= s.commitPatience()/2 || s.Timers.Unresponsive >= s.Patience()/2
		return Standing{Role: protocol.Leader, Working: s.canCommit() && !s.leading().Closed && !s.Mysqld.Draining && !stuck}
	case !s.diverged().IsEmpty():
		return Standing{Role: protocol.Diverged}
	case !record.HasVoter(s.voter()):
		return Standing{Role: protocol.Joining}
	default:
		stuck := s.Timers.Unresponsive >= s.Patience()/2
		return Standing{Role: protocol.Follower, Working: replicates(s.Status(), record.Term) && s.suspicion() == "" && !stuck}
	}
}
