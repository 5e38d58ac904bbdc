package election

import (
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// An errant transaction is one that a follower holds and its leader does not. A read-only server logs some by itself:
// for FLUSH PRIVILEGES or ANALYZE TABLE, or when it finds a MEMORY table empty after a restart.
//
// The follower reads them, and goes on following meanwhile. If they changed no data, the leader covers them: it commits
// an empty transaction under each GTID, and once that is acknowledged adds the GTID to the lineage. In the other order,
// an election could find one voter with the GTID, another with the newest write, and none with both.

// errant returns what a follower holds that its leader does not. Before there is a leader, nothing is certain.
func (s Snapshot) errant() gtid.Set {
	record := s.record()
	if s.Mysqld == nil || record.Leader == "" || record.Leader == s.Pod {
		return gtid.Set{}
	}
	outside := record.Lineage.Errant(s.Mysqld.Held())
	if leader, ok := s.ServingLeader(); ok {
		outside = outside.Minus(leader.Server.Executed)
	}
	if follows(&s.Mysqld.Server, record.Term) {
		// Its relay log was checked before it followed, and all that has come since is the leader's.
		outside = outside.Minus(s.Mysqld.Received)
	}
	return outside
}

// unexamined returns the errant transactions that may yet prove harmless. Only those in its binlog can be read.
func (s Snapshot) unexamined() gtid.Set {
	errant := s.errant()
	if errant.IsEmpty() || !s.Settings.Enables(protocol.CoverErrant) {
		return gtid.Set{}
	}
	return errant.Minus(s.Mysqld.Backlog()).Minus(s.Mysqld.Examined)
}

// coverable returns the errant transactions that are known to have changed no data.
func (s Snapshot) coverable() gtid.Set {
	errant := s.errant()
	if errant.IsEmpty() || !s.Settings.Enables(protocol.CoverErrant) {
		return gtid.Set{}
	}
	return errant.Minus(errant.Minus(s.Mysqld.Harmless))
}

// diverged returns the errant transactions that only a rebuild can undo.
func (s Snapshot) diverged() gtid.Set { return s.errant().Minus(s.unexamined()).Minus(s.coverable()) }

func (s Snapshot) examineErrant() Action {
	if unexamined := s.unexamined(); !unexamined.IsEmpty() && !s.Mysqld.Examining {
		return Examine{GTIDs: unexamined}
	}
	return nil
}

// coverErrant is the leader's part.
func (s Snapshot) coverErrant() Action {
	record, covered := s.record(), s.leading().Covered
	uncommitted := covered.Minus(s.Mysqld.Executed)
	if committed := record.Lineage.Errant(covered.Minus(uncommitted)); !committed.IsEmpty() {
		record = revised(record)
		record.Lineage.GTIDs = record.Lineage.GTIDs.Union(committed)
		return UpdateRecord{Record: record, Why: "adding covered GTIDs to the lineage"}
	}
	if !s.canCommit() || s.Mysqld.Covering || s.Stopping || !s.Settings.Enables(protocol.CoverErrant) {
		return nil
	}
	var wanted gtid.Set
	for _, peer := range s.present() {
		if s.inTerm(peer) && peer.NeedsRebuild == "" {
			wanted = wanted.Union(record.Lineage.Errant(peer.Harmless))
		}
	}
	if wanted = wanted.Minus(s.Mysqld.Executed).Minus(s.Mysqld.Pending); wanted.IsEmpty() {
		return nil
	}
	return Cover{GTIDs: wanted}
}
