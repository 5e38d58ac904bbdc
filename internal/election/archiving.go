package election

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

// archiving says which transactions a member may send to the binlog archive.
type archiving struct {
	self      *self
	peers     *roster
	lease     *leaseView
	followers *followerSet
	fitness   *fitness
}

// committed returns what a leader has executed and enough of its followers hold too.
//
// Invariant: no election can undo a transaction that has been archived. It is not enough that the leader has executed the
// transaction, because a restart after a crash commits transactions that no follower has.
//
// For example: there are five voters, and acks is 2. The leader has executed 1-12, and its followers hold 1-12, 1-11, 1-9
// and 1-9. Two followers hold 1-11, so that is committed. The other three could still elect a leader without 12.
func (a *archiving) committed() (committed gtid.Set, age time.Duration, ok bool) {
	record := a.self.record
	if !a.lease.hasCurrentRecord() || record.Leader != a.self.pod || !a.followers.canCommit() || !leadsIn(&a.self.mysqld.Server, record.Term) {
		return gtid.Set{}, 0, false
	}
	// heldBy[n] is what the leader and at least n followers hold.
	heldBy := make([]gtid.Set, max(record.Acks, a.self.leading().Acks)+1)
	heldBy[0] = record.Lineage.WithoutErrant(a.self.mysqld.Executed)
	for _, follower := range a.followers.acknowledgers() {
		if !record.HasVoter(follower.Voter()) {
			continue
		}
		for n := len(heldBy) - 1; n > 0; n-- {
			lacked := heldBy[n-1].Minus(follower.Server.Held())
			heldBy[n] = heldBy[n].Union(heldBy[n-1].Minus(lacked))
		}
		age = max(age, a.peers.peer(follower.Pod).Silence)
	}
	return heldBy[len(heldBy)-1], age, true
}

// binlogsLeaderLacks returns what the leader has purged, if this follower still has binlogs of some of that. A member
// whose rows may differ offers none, because its applier may have skipped changes.
func (a *archiving) binlogsLeaderLacks() (purged gtid.Set, ok bool) {
	server, volume := a.self.mysqld, a.self.volume
	leader, led := a.peers.servingLeader()
	if !led || !a.lease.hasCurrentRecord() || server == nil || !followsIn(&server.Server, a.self.record.Term) {
		return gtid.Set{}, false
	}
	if server.Purged.Contains(leader.Server.Purged) || a.fitness.needsRebuild() != "" || len(volume.Emptied) > 0 || len(volume.Losses) > 0 {
		return gtid.Set{}, false
	}
	return leader.Server.Purged, true
}
