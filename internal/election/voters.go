package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// voterChanges is how a leader moves the record's voters and acks towards the spec.
//
// Invariant: after every single step, each acknowledged write is held by `acks + 1` of the record's voters. An election
// can begin between any two steps, so the leader makes one change at a time, and the order within a change matters:
//
//   - To tighten (remove a voter, raise acks), it enforces the change on the server, passes a barrier, and then records it.
//   - To loosen (add a voter, lower acks), it records the change, and then relaxes the server.
//
// A barrier is an empty transaction. Once it is acknowledged, those who may acknowledge now hold every earlier write too.
// A read-only leader makes no transaction, so it notes what it has logged, and waits until they say that they hold that.
//
// For example, to remove m-2 from three voters with acks 1: write 11 may be on the leader m-0 and on m-2 alone. With m-2
// gone the quorum is one, so m-1 could elect itself without write 11. The leader therefore revokes the credential of m-2
// and passes a barrier, which only m-1 can acknowledge. Then m-1 holds write 11, and the leader records the removal.
//
// To add m-3 to three voters: if m-3 acknowledged a write before the record named it, m-1 and m-2 would be a quorum
// without that write. The leader therefore records m-3 first, which raises the quorum to three, and then lets it acknowledge.
type voterChanges struct {
	self      *self
	spec      *spec
	timers    *Timers
	timeouts  *timeouts
	peers     *roster
	lease     *leaseView
	followers *followerSet
	locks     *instanceLocks
}

// change takes the next step.
func (v *voterChanges) change() Action {
	switch {
	case v.spec.Replicas == 0 || v.self.stopping:
		return v.relaxAcks()
	case v.locks.held():
		// The other steps change a follower's account, or rely on such a change.
		return first(v.goAlone, v.relaxAcks)
	default:
		return first(v.dismiss, v.addVoter, v.goAlone, v.removeVoter, v.raiseAcks, v.relaxAcks)
	}
}

// dismiss revokes the credential of a member that needs a rebuild and is no voter. That tells the member that it will not
// become a voter and may give up its data, so the leader first makes sure that no update that adds it can still land.
func (v *voterChanges) dismiss() Action {
	for _, peer := range v.peers.present() {
		credential, ok := credentialOf(v.self.leading(), peer.Pod)
		if ok && credential.Voter == peer.Voter() && v.peers.inTerm(peer) && peer.NeedsRebuild != "" && !v.self.record.HasVoter(peer.Voter()) {
			return v.lease.afterConfirming(Revoke{Pod: peer.Pod})
		}
	}
	return nil
}

// addVoter records a follower as a voter once it replicates and has nearly caught up.
func (v *voterChanges) addVoter() Action {
	record := v.self.record
	for _, peer := range v.peers.present() {
		credential, ok := v.followers.connected(peer)
		if !ok || record.HasVoter(peer.Voter()) || v.shouldLeave(peer.Voter()) || peer.RelayLogSuspect ||
			!replicates(peer, record.Term) || !peer.Server.Held().Contains(credential.Floor.Union(v.timers.Recent)) {
			continue
		}
		record = nextRevision(record)
		record.Voters = append(record.Voters, peer.Voter())
		return UpdateRecord{Record: record, Why: "adding the voter " + peer.Pod}
	}
	return nil
}

// goAlone removes all the other voters at once, if all should leave. It needs no barrier, because the leader holds every write.
func (v *voterChanges) goAlone() Action {
	record := v.self.record
	if len(record.Voters) == 1 || v.staying() > 1 {
		return nil
	}
	record = nextRevision(record)
	record.Voters, record.Acks = []protocol.Voter{v.self.voter}, 0
	return UpdateRecord{Record: record, Why: "going on as the only voter"}
}

// removeVoter takes the next step in removing one voter: lower acks if need be, revoke, pass a barrier, record.
func (v *voterChanges) removeVoter() Action {
	record := nextRevision(v.self.record)
	leaver, ok := v.nextToRemove()
	if !ok {
		if record.Acks > protocol.SettledAcks(v.staying()) {
			record.Acks--
			return UpdateRecord{Record: record, Why: "lowering acks before a voter leaves"}
		}
		return nil
	}
	if credential, _ := credentialOf(v.self.leading(), leaver.Pod); credential.Voter == leaver {
		return Revoke{Pod: leaver.Pod}
	}
	if action := v.relaxAcks(); action != nil {
		return action
	}
	record.Voters = slices.DeleteFunc(record.Voters, func(voter protocol.Voter) bool { return voter == leaver })
	record.Acks = min(record.Acks, protocol.SettledAcks(len(record.Voters)))
	update := UpdateRecord{Record: record, Why: "removing the voter " + leaver.Pod}
	if v.followers.blockedByMinCopies() && v.peers.holders(v.self.mysqld.Executed, leaver) >= v.self.record.Acks {
		// No barrier can pass, and none is needed. The other voters are seen to hold all that has committed, and a later
		// commit needs one acknowledgement more than the record asks for, which makes up for the leaver's.
		return update
	}
	return v.afterBarrier(update)
}

// raiseAcks takes the next step in raising acks, as far as the voters that are staying can acknowledge.
func (v *voterChanges) raiseAcks() Action {
	record, enforced := nextRevision(v.self.record), v.self.leading().Acks
	available := count(v.followers.acknowledgers(), func(peer protocol.Status) bool { return !peer.Stopping && !v.shouldLeave(peer.Voter()) })
	target := min(protocol.SettledAcks(v.staying()), available)
	switch {
	case target <= record.Acks:
		return nil
	case enforced < target:
		return SetAcks{Acks: target}
	case enforced > max(target, v.spec.minAcks()):
		return v.lease.afterConfirming(SetAcks{Acks: max(target, v.spec.minAcks())})
	}
	record.Acks = target
	return v.afterBarrier(UpdateRecord{Record: record, Why: "raising acks"})
}

// relaxAcks has the server wait for no more acknowledgements than the record and minCopies ask for.
func (v *voterChanges) relaxAcks() Action {
	if acks := v.followers.leastAcks(); v.self.leading().Acks > acks {
		return v.lease.afterConfirming(SetAcks{Acks: acks})
	}
	return nil
}

// afterBarrier returns the update once a barrier has passed, and until then the step that leads there.
func (v *voterChanges) afterBarrier(update UpdateRecord) Action {
	switch server := v.self.mysqld; {
	case server.Barrier == BarrierPassed, server.Barrier == BarrierMarked && v.followers.holding(server.Mark) >= update.Record.Acks:
		return update
	case server.Barrier != NoBarrier:
		return Wait{}
	case server.Leading.ReadOnly:
		return MarkBarrier{GTIDs: server.Executed.Union(server.Pending)}
	default:
		return PassBarrier{}
	}
}

// nextToRemove returns a voter that should leave, if writes and the barrier can do without its acknowledgements.
func (v *voterChanges) nextToRemove() (protocol.Voter, bool) {
	acknowledgers := v.followers.acknowledgers()
	for _, voter := range slices.Backward(v.self.record.Voters) {
		others := count(acknowledgers, func(peer protocol.Status) bool { return peer.Voter() != voter && !peer.Stopping })
		if v.self.leading() != nil && !v.self.stopping && v.shouldLeave(voter) && others >= v.self.record.Acks {
			return voter, true
		}
	}
	return protocol.Voter{}, false
}

// staying counts the voters that should stay, the leader included.
func (v *voterChanges) staying() int {
	return len(v.self.record.Voters) - count(v.self.record.Voters, v.shouldLeave)
}

// shouldLeave reports whether a follower's copy of the data should not be a voter. A follower that is merely away keeps
// its vote, except in a cluster of two, where the leader could not write without it.
func (v *voterChanges) shouldLeave(voter protocol.Voter) bool {
	if voter == v.self.voter || v.spec.Replicas == 0 {
		return false
	}
	status, heard := v.peers.heard(voter.Pod)
	needsRebuild := heard && v.peers.inTerm(status) && status.NeedsRebuild != ""
	if v.spec.scaledIn(voter.Pod) || v.peers.wiped(voter) || needsRebuild && (!status.CanFollow || v.canSpare(status)) {
		return true
	}
	if v.spec.Replicas != 2 || v.spec.minAcks() > 0 {
		return false
	}
	peer := v.peers.peer(voter.Pod)
	return peer.Refused || peer.Silence >= v.spec.ElectionTimeout || heard && (status.Server == nil || status.Stopping) ||
		v.timers.Stalled >= v.timeouts.commit()/2
}

// canSpare reports whether the leader should remove a voter that needs a rebuild but still acknowledges. Members are
// rebuilt one at a time: first those that cannot follow, then the one that an administrator named, then by pod name.
func (v *voterChanges) canSpare(voter protocol.Status) bool {
	record := v.self.record
	requested := rebuildRequestedOf(record, voter.VoterID)
	for _, peer := range v.peers.present() {
		if peer.Pod == voter.Pod || v.spec.scaledIn(peer.Pod) {
			continue
		}
		goesFirst := peer.NeedsRebuild != "" &&
			(!peer.CanFollow || !requested && (peer.Pod < voter.Pod || rebuildRequestedOf(record, peer.VoterID)))
		// A member that is no voter must come back first. If it is waiting for an administrator, though, it does not hold
		// up a rebuild that an administrator has asked for.
		mustReturnFirst := !requested || peer.NeedsRebuild == "" || peer.AwaitsRebuild
		if isVoter := record.HasVoter(peer.Voter()); isVoter && goesFirst || !isVoter && mustReturnFirst {
			return false
		}
	}
	others := count(v.followers.acknowledgers(), func(peer protocol.Status) bool { return peer.Pod != voter.Pod && !peer.Stopping })
	// In a cluster of two the leader goes on alone, as it does whenever its follower is away.
	return (others >= record.Acks || v.spec.Replicas <= 2) && (others >= v.spec.minAcks() || requested)
}
