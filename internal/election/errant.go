package election

import (
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// errantGTIDs finds the transactions that are outside the lineage, and repairs the harmless ones.
//
// Invariant: a member begins to follow only if every change that it holds is the leader's. The lineage is what the leader
// held when it was chosen, and all that it has written since. A transaction that a follower holds and its leader does not
// is errant, and the leader's rows must not be applied on top of it.
//
// For example: m-0 logs a:11, only m-4 receives it, and both go down. m-1 is elected with a:1-10. When m-4 returns, a:11
// is errant. No client saw it succeed, so m-4 has diverged, and is rebuilt.
//
// A read-only server also logs some errant transactions by itself: for FLUSH PRIVILEGES or ANALYZE TABLE, or when it finds
// a MEMORY table empty after a restart. So a follower first examines its errant transactions, and goes on following
// meanwhile. If they changed no data, the leader covers them, which spares the follower a rebuild.
type errantGTIDs struct {
	self      *self
	spec      *spec
	peers     *roster
	followers *followerSet
}

// all returns what this follower holds and its leader does not. It is empty until there is a leader to compare with.
func (e *errantGTIDs) all() gtid.Set {
	record, server := e.self.record, e.self.mysqld
	if server == nil || record.Leader == "" || record.Leader == e.self.pod {
		return gtid.Set{}
	}
	errant := record.Lineage.Errant(server.Held())
	if leader, ok := e.peers.servingLeader(); ok {
		errant = errant.Minus(leader.Server.Executed)
	}
	if followsIn(&server.Server, record.Term) {
		// The relay log was checked before the member began to follow, and all that has arrived since is the leader's. A
		// standby's lineage can shrink within a term, so what the member had before is checked again.
		arrived := server.Received
		if record.Access.Mode == protocol.Standby {
			arrived = arrived.Minus(server.HeldAtVote)
		}
		errant = errant.Minus(arrived)
	}
	return errant
}

// unexamined returns the errant transactions that may yet prove harmless. Only those in the binlog can be examined.
func (e *errantGTIDs) unexamined() gtid.Set {
	errant := e.all()
	if errant.IsEmpty() || !e.spec.Enables(protocol.CoverErrant) {
		return gtid.Set{}
	}
	return errant.Minus(e.self.mysqld.Backlog()).Minus(e.self.mysqld.Examined)
}

// harmless returns the errant transactions that are known to have changed no data.
func (e *errantGTIDs) harmless() gtid.Set {
	errant := e.all()
	if errant.IsEmpty() || !e.spec.Enables(protocol.CoverErrant) {
		return gtid.Set{}
	}
	return errant.Minus(errant.Minus(e.self.mysqld.Harmless))
}

// diverged returns the errant transactions that only a rebuild can undo.
func (e *errantGTIDs) diverged() gtid.Set { return e.all().Minus(e.unexamined()).Minus(e.harmless()) }

// examine has a follower read the errant transactions that it has not read yet.
func (e *errantGTIDs) examine() Action {
	if unexamined := e.unexamined(); !unexamined.IsEmpty() && !e.self.mysqld.Examining {
		return Examine{GTIDs: unexamined}
	}
	return nil
}

// cover has the leader commit an empty transaction under each harmless errant GTID of its followers.
//
// Invariant: a GTID joins the lineage only once its empty transaction has been acknowledged. In the other order, an
// election could find no candidate. For example: m-1 alone holds the GTID, m-2 alone has acknowledged the newest write,
// and the leader is lost. The winner would have to hold both, and neither member does.
func (e *errantGTIDs) cover() Action {
	record, server, covered := e.self.record, e.self.mysqld, e.self.leading().Covered
	uncommitted := covered.Minus(server.Executed)
	if committed := record.Lineage.Errant(covered.Minus(uncommitted)); !committed.IsEmpty() {
		record = nextRevision(record)
		record.Lineage.GTIDs = record.Lineage.GTIDs.Union(committed)
		return UpdateRecord{Record: record, Why: "adding covered GTIDs to the lineage"}
	}
	if !e.followers.canCommit() || server.Covering || e.self.stopping || !e.spec.Enables(protocol.CoverErrant) {
		return nil
	}
	var wanted gtid.Set
	for _, peer := range e.peers.present() {
		if e.peers.inTerm(peer) && peer.NeedsRebuild == "" {
			wanted = wanted.Union(record.Lineage.Errant(peer.Harmless))
		}
	}
	wanted = wanted.Minus(server.Executed).Minus(server.Pending)
	if wanted.IsEmpty() {
		return nil
	}
	return Cover{GTIDs: wanted}
}

// foreign returns what this leader holds from another server, as it does after the import of a dump that sets gtid_purged.
func (e *errantGTIDs) foreign() gtid.Set {
	return e.self.record.Lineage.Errant(e.self.mysqld.Executed).Minus(e.self.leading().Covered)
}

// foreignGTIDsOf is errantGTIDs.foreign for a serving leader that is another member.
func foreignGTIDsOf(leader protocol.Status) gtid.Set {
	return leader.Record.Lineage.Errant(leader.Server.Executed).Minus(leader.Server.Leading.Covered)
}

func (e *errantGTIDs) explainForeign() Action {
	foreign := e.foreign()
	if foreign.IsEmpty() {
		return nil
	}
	return waitf("leads, and holds transactions from another server (%s), as after importing a dump that sets gtid_purged. "+
		"The followers may lack them. Ask for force-leader of %s to keep them and have the others cloned; "+
		"next time, dump with --set-gtid-purged=OFF", brief(foreign), e.self.pod).needsAdministrator(protocol.ReasonForeignGTIDs)
}
