package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// changeVoters moves the record one step towards the spec, keeping its invariant at each:
//
//   - To tighten (remove a voter, raise acks): enforce it on the server, pass a barrier, then record it.
//   - To loosen (add a voter, lower acks): record it, then relax the server.
func (s Snapshot) changeVoters() Action {
	if s.Settings.Replicas == 0 || s.Stopping {
		return s.relaxAcks()
	}
	steps := []rule{Snapshot.dismiss, Snapshot.addVoter, Snapshot.goAlone, Snapshot.removeVoter, Snapshot.raiseAcks, Snapshot.relaxAcks}
	if s.accountsLocked() {
		// The other steps change a follower's account, or rely on that having been done.
		steps = []rule{Snapshot.goAlone, Snapshot.relaxAcks}
	}
	for _, step := range steps {
		if action := step(s); action != nil {
			return action
		}
	}
	return nil
}

// dismiss revokes the grant of an unfit member that is no voter, which tells it that it will not become one and may
// give up its data. No swap that adds it may still land.
func (s Snapshot) dismiss() Action {
	for _, peer := range s.present() {
		grant, ok := grantOf(s.leading(), peer.Pod)
		if ok && grant.Voter == peer.Voter() && s.inTerm(peer) && peer.NeedsRebuild != "" && !s.record().HasVoter(peer.Voter()) {
			return s.relax(Revoke{Pod: peer.Pod})
		}
	}
	return nil
}

func (s Snapshot) addVoter() Action {
	for _, peer := range s.present() {
		grant, ok := s.connected(peer)
		if !ok || s.record().HasVoter(peer.Voter()) || s.leaves(peer.Voter()) || peer.RelayLogSuspect ||
			!replicates(peer, s.record().Term) || !peer.Server.Held().Contains(grant.Floor.Union(s.Timers.Recent)) {
			continue
		}
		record := revised(s.record())
		record.Voters = append(record.Voters, peer.Voter())
		return UpdateRecord{Record: record, Why: "adding the voter " + peer.Pod}
	}
	return nil
}

// leaves reports whether a follower's copy should be no voter. One that is merely away keeps its vote, except in
// a cluster of two, where the leader could not write without it.
func (s Snapshot) leaves(voter protocol.Voter) bool {
	if voter == s.voter() || s.Settings.Replicas == 0 {
		return false
	}
	peer, heard := s.Heard(voter.Pod)
	if s.scaledIn(voter.Pod) || s.wiped(voter) || heard && s.inTerm(peer) && peer.NeedsRebuild != "" && (!peer.CanFollow || s.canSpare(peer)) {
		return true
	}
	if s.Settings.Replicas != 2 || s.minAcks() > 0 {
		return false
	}
	link := s.peer(voter.Pod)
	return link.Refused || link.Silence >= s.Settings.ElectionTimeout || heard && (peer.Server == nil || peer.Stopping) ||
		s.Timers.Stalled >= s.commitPatience()/2
}

// goAlone needs no barrier, because the leader holds every write.
func (s Snapshot) goAlone() Action {
	record := s.record()
	if len(record.Voters) == 1 || count(record.Voters, s.leaves) < len(record.Voters)-1 {
		return nil
	}
	record = revised(record)
	record.Voters, record.Acks = []protocol.Voter{s.voter()}, 0
	return UpdateRecord{Record: record, Why: "going on as the only voter"}
}

// removal returns the voter to remove next, if writes and the barrier can do without its acknowledgements.
func (s Snapshot) removal() (protocol.Voter, bool) {
	acknowledgers := s.acknowledgers()
	for _, voter := range slices.Backward(s.record().Voters) {
		others := count(acknowledgers, func(peer protocol.Status) bool { return peer.Voter() != voter && !peer.Stopping })
		if s.leading() != nil && !s.Stopping && s.leaves(voter) && others >= s.record().Acks {
			return voter, true
		}
	}
	return protocol.Voter{}, false
}

func (s Snapshot) removeVoter() Action {
	record := revised(s.record())
	leaver, ok := s.removal()
	if !ok {
		if staying := len(record.Voters) - count(record.Voters, s.leaves); record.Acks > protocol.SettledAcks(staying) {
			record.Acks--
			return UpdateRecord{Record: record, Why: "lowering acks before a voter leaves"}
		}
		return nil
	}
	if grant, _ := grantOf(s.leading(), leaver.Pod); grant.Voter == leaver {
		return Revoke{Pod: leaver.Pod}
	}
	if action := s.relaxAcks(); action != nil {
		return action
	}
	record.Voters = slices.DeleteFunc(record.Voters, func(voter protocol.Voter) bool { return voter == leaver })
	record.Acks = min(record.Acks, protocol.SettledAcks(len(record.Voters)))
	swap := UpdateRecord{Record: record, Why: "removing the voter " + leaver.Pod}
	if s.blockedByMinCopies() && s.holders(s.Mysqld.Executed, leaver) >= s.record().Acks {
		// No barrier can pass. None is needed either: what has committed is seen to be held by the others, and a later
		// commit needs one acknowledgement more than the record does, which makes up for the leaver's.
		return swap
	}
	return s.afterBarrier(swap)
}

func (s Snapshot) raiseAcks() Action {
	record := revised(s.record())
	staying := count(s.acknowledgers(), func(peer protocol.Status) bool { return !peer.Stopping && !s.leaves(peer.Voter()) })
	target := min(protocol.SettledAcks(len(record.Voters)-count(record.Voters, s.leaves)), staying)
	switch {
	case target <= record.Acks:
		return nil
	case s.leading().Acks < target:
		return SetAcks{Acks: target}
	case s.leading().Acks > max(target, s.minAcks()):
		return s.relax(SetAcks{Acks: max(target, s.minAcks())})
	}
	record.Acks = target
	return s.afterBarrier(UpdateRecord{Record: record, Why: "raising acks"})
}

func (s Snapshot) relaxAcks() Action {
	if acks := s.leastAcks(); s.leading().Acks > acks {
		return s.relax(SetAcks{Acks: acks})
	}
	return nil
}

func (s Snapshot) afterBarrier(swap UpdateRecord) Action {
	switch s.Mysqld.Barrier {
	case BarrierPassed:
		return swap
	case BarrierPending:
		return Wait{}
	default:
		return PassBarrier{}
	}
}
