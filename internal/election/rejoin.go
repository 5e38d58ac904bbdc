package election

import "risso.dev/mysql-operator/internal/protocol"

// rejoiner starts mysqld on a member that has data, and first rewinds a deposed leader.
//
// A leader that was killed usually leaves a tail in its binlog: transactions that nobody acknowledged. Starting mysqld
// would commit them, and the member would need a clone. So mysqld stays down until another member has been chosen. The
// agent then truncates the binlog to the new lineage, and crash recovery rolls the tail back.
//
// Invariant: a GTID never names two transactions. MySQL numbers a transaction after the highest that the server has, so a
// member takes a new server_uuid before its binlog is truncated.
//
// For example: m-0 has the server_uuid a. It logs a:11, which only m-4 receives, and crashes. m-1 is elected with a:1-10,
// and m-0 truncates a:11 away. If m-0 led again as a, its next write would be a:11 too, and m-4 would skip that write as
// one that it already has.
type rejoiner struct {
	self     *self
	spec     *spec
	timers   *Timers
	timeouts *timeouts
	peers    *roster
	// nonce becomes the member's new server_uuid.
	nonce string
}

// restart takes the next step towards a running mysqld. A leader whose mysqld is down first opens an election.
func (r *rejoiner) restart() Action {
	volume := r.self.volume
	replaced := r.self.record.LastLeader != r.self.pod
	switch {
	case r.self.process == Up:
		return nil
	case r.self.isLeader():
		return openElection(r.self.record, "mysqld stopped on "+r.self.pod)
	case r.self.process == Busy:
		return Wait{}
	case volume.Tail == "":
		return Start{}
	case replaced && r.successorIsOpening():
		return Wait{}
	case replaced && volume.Tail == volume.ServerUUID:
		volume.ServerUUID = r.nonce
		return StoreVolume{Volume: volume, Why: "a new identity before a rewind"}
	case replaced:
		return TruncateBinlog{}
	case r.othersCanElect():
		return Wait{}
	default:
		return StoreVolume{Volume: volume.WithoutTail(), Why: "the election needs this member as it is"}
	}
}

// successorIsOpening is true for the moment in which writes wait for the new leader. Where members share a host, this
// member's crash recovery would take the processors and the disk that the new leader needs.
func (r *rejoiner) successorIsOpening() bool {
	leader, promoted := r.peers.servingLeader()
	return r.timers.SinceLeaderChange < 2*headStart && (!promoted || leader.Server.Leading.Closed || r.timers.SinceLeaderChange < headStart)
}

// othersCanElect reports whether the election may finish without this member's vote. That is worth waiting for, because
// to vote the member must start mysqld and give up its rewind, which can cost a clone. An agent that has just started gets
// a moment to hear its peers, and the peers get time to sync a large relay log.
func (r *rejoiner) othersCanElect() bool {
	record := r.self.record
	able := count(r.peers.runningVoters(), func(peer protocol.Status) bool { return !peer.RelayLogSuspect && !peer.Stopping })
	notHeardYet := count(record.Voters, func(voter protocol.Voter) bool {
		peer := r.peers.peer(voter.Pod)
		return voter.Pod != r.self.pod && peer.Status == nil && !peer.Refused && peer.Silence < voteGrace
	})
	// The others get twice the election timeout, because they may first have to wait out this member's leader lease.
	return able+notHeardYet >= record.Quorum() && r.timers.Voted < 2*r.spec.ElectionTimeout && r.timers.SinceLeaderChange < 2*r.timeouts.stall()
}
