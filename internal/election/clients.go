package election

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// unrouteDelay is how long kube-proxy may go on sending clients to a pod that the leader Service has left.
const unrouteDelay = 2 * time.Second

// shutOutOutsiders comes before all but a kill. MySQL counts any replica's acknowledgement, and one that is no voter
// answers for no write in an election.
func (s Snapshot) shutOutOutsiders() Action {
	if s.leading() == nil || len(s.Mysqld.Outsiders) == 0 {
		return nil
	}
	if s.accountsLocked() {
		return CloseSessions{Sessions: s.lockHolders(), Why: "its lock on the instance kept an outside replica from being shut out"}
	}
	return ShutOut{Session: s.Mysqld.Outsiders[0]}
}

// letClientsIn keeps a leader open for as long as what it tells its clients is safe.
func (s Snapshot) letClientsIn() Action {
	closed := s.leading().Closed
	switch {
	case !closed && s.LeaseLeft() <= 0:
		return CloseToClients{Why: "too few of its followers hear it"}
	case s.holdsUpClone() && s.Timers.Stalled >= answerGrace:
		return s.relax(Release{Acks: s.record().Acks})
	case !closed || s.holdsUpClone():
		return nil
	// Until enough followers hold all that it began with, a client could read a row that the next election drops.
	case s.canCommit() && s.holders(s.record().Lineage.GTIDs, s.voter()) >= s.record().Acks && s.LeaseLeft() > s.Settings.ElectionTimeout/8:
		return OpenToClients{}
	default:
		return nil
	}
}

// holders counts the other voters, but for one, that are known to hold these transactions.
func (s Snapshot) holders(set gtid.Set, except protocol.Voter) int {
	return count(s.runningVoters(), func(peer protocol.Status) bool { return peer.Voter() != except && peer.Server.Held().Contains(set) })
}

func (s Snapshot) explainClosed() Action {
	switch {
	case !s.leading().Closed || s.Timers.Record < answerGrace:
		return nil
	case s.LeaseLeft() <= s.Settings.ElectionTimeout/8:
		return waitf("leads, but keeps clients out, because too few of its followers hear it")
	default:
		return waitf("leads, and lets clients in once its followers have received all that it holds")
	}
}

// ClaimsService reports whether the leader Service should point here. It moves while the winner is promoted, but not
// while that has a backlog, because root can log in to a server that is offline.
func (s Snapshot) ClaimsService() bool {
	record := s.Lease.Record
	return record != nil && record.Leader == s.Pod && s.Mysqld != nil && record.Lineage.ServerUUID == s.Mysqld.UUID &&
		s.Mysqld.Executed.Contains(record.Lineage.GTIDs)
}

// RoutingLags reports whether clients of the leader Service may reach this former leader for longer than usual.
func (s Snapshot) RoutingLags() bool { return s.Timers.routingLags }

func (t *Timers) advanceRouting(st step) {
	s := st.s
	routed := s.Routed || s.record().LastLeader == s.Pod
	st.run(&t.Unrouted, !routed)
	t.wasRouted = t.wasRouted || routed
	t.routingLags = s.APIFailing && (t.routingLags || t.wasRouted && t.Unrouted < unrouteDelay)
}

// upkeep is what no change of leader should wait for, on a server that does not lead.
func (s Snapshot) upkeep() Action {
	server := s.Mysqld
	if server == nil || server.Unresponsive {
		return nil
	}
	if server.Leading != nil {
		return s.trackEmptiedTables()
	}
	standing := s.RoleStatus()
	switch {
	case server.Writable:
		return MakeReadOnly{}
	// Left on, it hangs the applier. Turning it off blocks logins for a second, so the receiver connects first.
	case server.WaitsForAcks && (server.Following != nil && server.Following.Connected || !server.Backlog().IsEmpty()):
		return SetAcks{Acks: 0}
	case server.Offline && standing.Role == protocol.Follower && standing.Working && s.Timers.Unrouted >= unrouteDelay && !s.RoutingLags():
		return OpenToClients{}
	case !server.Offline && slices.Contains([]protocol.Role{protocol.Diverged, protocol.Joining}, standing.Role):
		return CloseToClients{Why: "its rows are not the cluster's"}
	default:
		return s.trackEmptiedTables()
	}
}
