package election

import (
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// unrouteDelay is how long kube-proxy may go on sending clients to a pod that the leader Service has left.
const unrouteDelay = 2 * time.Second

// clientGate decides when a server lets clients in.
//
// Invariant: a client of the leader reads no row that a failover could undo. A winner may hold transactions that nobody
// else has, so it stays closed until `acks` followers hold all that it was elected with.
//
// For example: the leader m-0 logs write 11 and crashes before it has sent that write. The restart commits write 11, and
// m-0 wins the election. If m-0 opened at once and were then cut off, a client could read write 11, and m-1 and m-2 would
// elect a leader without it.
type clientGate struct {
	self        *self
	spec        *spec
	timers      *Timers
	peers       *roster
	lease       *leaseView
	followers   *followerSet
	leaderLease *leaderLease
}

// openOrCloseLeader keeps a leader open for as long as what it tells its clients is safe.
func (c *clientGate) openOrCloseLeader() Action {
	record, closed := c.self.record, c.self.leading().Closed
	switch {
	case !closed && c.leaderLease.left() <= 0:
		return CloseToClients{Why: "too few of its followers hear it"}
	case c.followers.commitsBlockClone() && c.timers.Stalled >= voteGrace:
		return c.lease.afterConfirming(Release{Acks: record.Acks})
	case !closed || c.followers.commitsBlockClone():
		return nil
	case c.followers.canCommit() && c.peers.holders(record.Lineage.GTIDs, c.self.voter) >= record.Acks && c.hasLeaseToOpen():
		return OpenToClients{}
	default:
		return nil
	}
}

// hasLeaseToOpen reports whether enough of the leader lease is left that the leader would not have to close again at once.
func (c *clientGate) hasLeaseToOpen() bool { return c.leaderLease.left() > c.spec.ElectionTimeout/8 }

// explainClosed says why a leader keeps clients out.
func (c *clientGate) explainClosed() Action {
	switch {
	case !c.self.leading().Closed || c.timers.SinceLeaderChange < voteGrace:
		return nil
	case !c.hasLeaseToOpen():
		return waitf("leads, but keeps clients out, because too few of its followers hear it")
	default:
		return waitf("leads, and lets clients in once its followers have received all that it holds")
	}
}

// wantsLeaderService reports whether the leader Service should point here. The Service moves while the winner is being
// promoted. It does not move while the winner has a backlog, because root can log in to a server that is offline.
func (c *clientGate) wantsLeaderService() bool {
	record, server := c.lease.Record, c.self.mysqld
	return record != nil && record.Leader == c.self.pod && server != nil && record.Lineage.ServerUUID == server.UUID &&
		server.Executed.Contains(record.Lineage.GTIDs)
}

// reconcileNonLeader keeps a server that does not lead read-only, and open to readers only if its rows are the cluster's.
// A former leader stays closed until clients of the leader Service can no longer reach it.
func (c *clientGate) reconcileNonLeader(status RoleStatus) Action {
	switch server := c.self.mysqld; {
	case server.Writable:
		return MakeReadOnly{}
	// Semi-synchronous replication that is left on as a source hangs the applier. Turning it off blocks logins for a
	// second, so the receiver connects first.
	case server.WaitsForAcks && (server.Following != nil && server.Following.Connected || !server.Backlog().IsEmpty()):
		return SetAcks{Acks: 0}
	case server.Offline && status.Role == protocol.Follower && status.Working && c.timers.Unrouted >= unrouteDelay && !c.timers.routingLags:
		return OpenToClients{}
	case server.Offline && status.Role == protocol.Replica:
		return OpenToClients{}
	case !server.Offline && (status.Role == protocol.Diverged || status.Role == protocol.Joining):
		return CloseToClients{Why: "its rows are not the cluster's"}
	default:
		return nil
	}
}
