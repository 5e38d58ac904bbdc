package election

import "risso.dev/mysql-operator/internal/protocol"

// self is what the member knows first-hand: its pod, its volume and its mysqld.
type self struct {
	pod string
	// pool is empty unless the member is a read replica.
	pool string
	// voter identifies the copy of the data on the volume, whether or not the record lists it as a voter.
	voter protocol.Voter
	// record is the copy on the volume, or zero if there is none. A member takes part only under a record that it has saved.
	record  protocol.Record
	volume  Volume
	process Process
	// mysqld is nil unless the process is Up.
	mysqld   *Mysqld
	stopping bool
}

func newSelf(s Snapshot) self {
	own := self{
		pod: s.Pod, pool: s.Pool, voter: protocol.Voter{Pod: s.Pod, ID: s.Volume.VoterID},
		volume: s.Volume, process: s.Process, mysqld: s.Mysqld, stopping: s.Stopping,
	}
	if s.Volume.Record != nil {
		own.record = *s.Volume.Record
	}
	return own
}

// isVoter reports whether the record lists this copy of the data as a voter.
func (s *self) isVoter() bool { return s.record.HasVoter(s.voter) }

// isLeader reports whether the record names this copy of the data as the leader. Its mysqld may not be promoted yet.
func (s *self) isLeader() bool { return s.record.Leader == s.pod && s.isVoter() }

// leading returns nil unless mysqld has been promoted. A deposed leader's mysqld is still leading, in an older term.
func (s *self) leading() *protocol.Leading {
	if s.mysqld == nil {
		return nil
	}
	return s.mysqld.Leading
}

// basicStatus returns the part of the member's status that needs no rule to work out: who the member is, and what its
// volume says. It lets a rule treat this member like a peer.
func (s *self) basicStatus() protocol.Status {
	return protocol.Status{
		Pod:             s.pod,
		VoterID:         s.volume.VoterID,
		Blank:           s.volume.Data == Blank,
		Record:          s.volume.Record,
		RelayLogSuspect: s.volume.RelayLogSuspect,
		Stopping:        s.stopping,
		Tables:          s.volume.tables(),
		Losses:          s.volume.Losses,
	}
}
