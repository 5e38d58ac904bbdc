package election

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

// Committed returns what a leader has executed that no election can undo, because enough voters hold it. What it has
// merely executed will not do: after a crash that includes transactions that no follower has.
//
// Its followers were still its own so long ago, so until then no other leader had committed anything.
func (s Snapshot) Committed() (secured gtid.Set, age time.Duration, ok bool) {
	record := s.record()
	if !s.hasCurrentRecord() || record.Leader != s.Pod || !s.canCommit() || !leads(&s.Mysqld.Server, record.Term) {
		return gtid.Set{}, 0, false
	}
	// heldBy[n] is what at least n followers hold too.
	heldBy := make([]gtid.Set, max(record.Acks, s.leading().Acks)+1)
	heldBy[0] = record.Lineage.WithoutErrant(s.Mysqld.Executed)
	for _, follower := range s.acknowledgers() {
		if !record.HasVoter(follower.Voter()) {
			continue
		}
		for n := len(heldBy) - 1; n > 0; n-- {
			lacked := heldBy[n-1].Minus(follower.Server.Held())
			heldBy[n] = heldBy[n].Union(heldBy[n-1].Minus(lacked))
		}
		age = max(age, s.peer(follower.Pod).Silence)
	}
	return heldBy[len(heldBy)-1], age, true
}

// BinlogsLeaderLacks returns what the leader has no binlogs of, if this member follows it and has some of those. A member
// whose rows may differ offers none, because its applier may have passed over changes.
func (s Snapshot) BinlogsLeaderLacks() (purged gtid.Set, ok bool) {
	leader, led := s.ServingLeader()
	if !led || !s.hasCurrentRecord() || s.Mysqld == nil || !follows(&s.Mysqld.Server, s.record().Term) {
		return gtid.Set{}, false
	}
	if s.Mysqld.Purged.Contains(leader.Server.Purged) || s.unfit() != "" || len(s.Volume.Emptied) > 0 || len(s.Volume.Losses) > 0 {
		return gtid.Set{}, false
	}
	return leader.Server.Purged, true
}
