package election

import "risso.dev/mysql-operator/internal/protocol"

// restart starts mysqld on a member that has data. A deposed leader is rewound first, because a start would commit
// the transactions that nobody acknowledged.
func (s Snapshot) restart() Action {
	record, volume := s.record(), s.Volume
	switch {
	case s.Process == Up:
		return nil
	case record.Leader == s.Pod && record.HasVoter(s.voter()):
		return s.open("mysqld stopped on " + s.Pod)
	case s.Process == Busy:
		return Wait{}
	case volume.Tail == "":
		return Start{}
	case record.LastLeader != s.Pod && s.successorIsOpening():
		return Wait{}
	case record.LastLeader != s.Pod && volume.Tail == volume.ServerUUID:
		// Under its old identity it would number new transactions as it did the ones that are cut.
		volume.ServerUUID = s.Nonce
		return StoreVolume{Volume: volume, Why: "a new identity before a rewind"}
	case record.LastLeader != s.Pod:
		return TruncateBinlog{}
	case s.othersCanElect():
		return Wait{}
	default:
		return StoreVolume{Volume: volume.WithoutTail(), Why: "the election needs this member as it is"}
	}
}

// successorIsOpening is true for the moment in which writes wait for a new leader. Where members share a host, a crash
// recovery would take the processors and the disk that it needs.
func (s Snapshot) successorIsOpening() bool {
	leader, promoted := s.ServingLeader()
	return s.Timers.Record < 2*headStart && (!promoted || leader.Server.Leading.Closed || s.Timers.Record < headStart)
}

// othersCanElect reports whether the election may end without this member, since giving up the rewind costs a clone.
// An agent that has just started gets a moment to hear its peers, and they get time to sync a large relay log.
func (s Snapshot) othersCanElect() bool {
	able := count(s.runningVoters(), func(peer protocol.Status) bool { return !peer.RelayLogSuspect && !peer.Stopping })
	able += count(s.record().Voters, func(voter protocol.Voter) bool {
		peer := s.peer(voter.Pod)
		return voter.Pod != s.Pod && peer.Status == nil && !peer.Refused && peer.Silence < answerGrace
	})
	// Twice the timeout, because they may first have to wait out this member's lease.
	return able >= s.record().Quorum() && s.Timers.Voted < 2*s.Settings.ElectionTimeout && s.Timers.Record < 2*s.StallTimeout()
}
