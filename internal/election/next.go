package election

import "cmp"

// A rule returns the action that it calls for, or nil to leave the decision to the rules after it. A rule that returns
// a Wait keeps those from running.
type rule func() Action

// Next returns the one thing that the member should do now. The first rule that calls for an action decides, so each
// rule may rely on the rules above it having nothing to do.
func Next(s Snapshot) Action {
	g := newGroups(s)
	if s.Pool != "" {
		return g.withUpkeep(g.runReplica())
	}
	return g.withUpkeep(g.runMember())
}

// runMember orders the rules of a member that may vote.
func (g *groups) runMember() Action {
	return firstOrWait(
		g.stopper.killIfUnsafe,
		g.credentials.shutOutOutsideReplicas,
		g.stopper.exit,
		g.lease.read,
		// From here on, the member has read the Lease.
		g.joiner.prepareVolume,
		g.forcer.forceLeader,
		g.recovery.repairLease,
		// From here on, the Lease holds a record.
		g.lease.saveRecord,
		g.joiner.clone,
		// From here on, the volume holds the cluster's data and the newest record that the member has seen.
		g.rebuilder.giveUpData,
		g.rejoiner.restart,
		// From here on, mysqld is up.
		g.takePart,
	)
}

// runReplica orders the rules of a read replica. It never writes the record, and goes on with its own copy of a lost one.
func (g *groups) runReplica() Action {
	return firstOrWait(
		g.stopper.killIfUnsafe,
		g.stopper.exit,
		g.lease.read,
		g.joiner.prepareVolume,
		g.joiner.awaitRecord,
		g.lease.saveRecord,
		g.joiner.clone,
		g.replica.giveUpData,
		g.replica.start,
		// From here on, mysqld is up on the cluster's data.
		g.upstream.examine,
		g.replica.noteHarmless,
		g.replica.respectHold,
		g.replica.follow,
		g.applier.keepRunning,
		g.replica.unblock,
		g.replica.explain,
		g.applier.explain,
	)
}

// withUpkeep puts upkeep in the place of a Wait.
func (g *groups) withUpkeep(action Action) Action {
	if _, waits := action.(Wait); waits {
		return cmp.Or(g.upkeep(), action)
	}
	return action
}

// takePart gives the member the part that the record assigns to it.
func (g *groups) takePart() Action {
	switch g.self.record.Leader {
	case "":
		return g.elector.elect(g.reporter.status())
	case g.self.pod:
		return g.lead()
	default:
		return g.follow()
	}
}

// lead orders the rules of the member whose pod the record names as the leader.
func (g *groups) lead() Action {
	switch {
	case !g.self.isVoter():
		// The record means an earlier volume of this pod, so the other members must elect.
		return g.detector.explain()
	case !leadsIn(&g.self.mysqld.Server, g.self.record.Term):
		return g.winner.takeOver()
	case g.self.mysqld.Draining:
		return first(g.modes.finish, g.handover.finish)
	}
	return firstOrWait(
		// The throttle comes first. While it holds a client's statement on accounts, every change to the followers'
		// accounts fails.
		g.throttler.adjust,
		g.credentials.enforceRecord,
		g.stalls.resign,
		g.clients.openOrCloseLeader,
		g.credentials.admit,
		g.stalls.promptAcknowledgement,
		g.marks.updateOnLeader,
		g.requests.recordOutcomes,
		g.promotion.showSign,
		g.promotion.cede,
		g.modes.begin,
		g.modes.noteAccountsLogged,
		g.handover.begin,
		g.errant.cover,
		// A change of the voters can wait for the followers to receive what the source has yet to send.
		g.standby.pull,
		g.voters.change,

		// The leader has nothing to do. The remaining rules only choose the message of its Wait.
		g.errant.explainForeign,
		g.followers.explain,
		g.tables.explainUnlogged,
		g.standby.explain,
		g.promotion.explain,
		g.modes.explain,
		g.handover.explain,
		g.locks.explain,
		g.clients.explainClosed,
		g.throttler.explain,
	)
}

// follow orders the rules of a member whose record names another leader.
func (g *groups) follow() Action {
	term, server := g.self.record.Term, &g.self.mysqld.Server
	// A member that missed the election is fenced all the same. What it holds can be checked against the lineage only
	// once nothing more can arrive from an earlier leader.
	if !votedIn(server, term) && !followsIn(server, term) {
		return Fence{Term: term}
	}
	return firstOrWait(
		g.detector.replaceLeader,
		// Volume.Tail is cleared before the member follows. With that mark, a crash would bring this copy of the data
		// back under a second server_id, and the leader would count the acknowledgements of both.
		g.marks.clearOnFollower,
		g.errant.examine,
		g.receiver.follow,
		g.applier.keepRunning,
		g.applier.unblock,

		// The follower has nothing to do. The remaining rules only choose the message of its Wait.
		g.detector.explain,
		g.rebuilder.explain,
		g.tables.explainOnlyCopy,
		g.applier.explain,
		g.receiver.explain,
	)
}

// upkeep orders the rules that run only when the member would otherwise wait, so that they delay no change of leader.
func (g *groups) upkeep() Action {
	server := g.self.mysqld
	if server == nil || server.Unresponsive {
		return nil
	}
	if server.Leading == nil {
		if action := g.clients.reconcileNonLeader(g.reporter.role()); action != nil {
			return action
		}
	} else if server.Leading.ReadOnly && server.Writable {
		return MakeReadOnly{}
	}
	return g.tables.trackEmptied()
}

// first returns the action of the first rule that calls for one, or nil.
func first(rules ...rule) Action {
	for _, rule := range rules {
		if action := rule(); action != nil {
			return action
		}
	}
	return nil
}

func firstOrWait(rules ...rule) Action {
	if action := first(rules...); action != nil {
		return action
	}
	return Wait{}
}
