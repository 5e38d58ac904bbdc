package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// followerSet answers a leader's questions about its followers: which of them acknowledge, and whether they are enough.
type followerSet struct {
	self   *self
	spec   *spec
	timers *Timers
	peers  *roster
}

// connected returns the credential with which a peer is receiving from this leader.
func (f *followerSet) connected(peer protocol.Status) (protocol.ReplicationCredential, bool) {
	leading := f.self.leading()
	if leading == nil || !followsIn(peer.Server, leading.Term) || !peer.Server.Following.Connected {
		return protocol.ReplicationCredential{}, false
	}
	credential, ok := credentialOf(leading, peer.Pod)
	return credential, ok && credential.ID == peer.Server.Following.CredentialID && credential.Voter == peer.Voter()
}

// acknowledgers returns the followers that acknowledge this leader's commits now.
func (f *followerSet) acknowledgers() []protocol.Status {
	return slices.DeleteFunc(f.peers.present(), func(peer protocol.Status) bool {
		credential, ok := f.connected(peer)
		return !ok || !credential.Acknowledges
	})
}

// replicating returns the acknowledgers that also apply what they receive, are not stopping and need no rebuild.
func (f *followerSet) replicating() []protocol.Status {
	return slices.DeleteFunc(f.acknowledgers(), func(peer protocol.Status) bool { return !replicates(peer, f.self.record.Term) })
}

// holding counts the acknowledgers that say that they hold these transactions.
func (f *followerSet) holding(set gtid.Set) int {
	return count(f.acknowledgers(), func(peer protocol.Status) bool { return peer.Server.Held().Contains(set) })
}

// canCommit reports whether this member leads, and has as many acknowledgers as its commits wait for.
func (f *followerSet) canCommit() bool {
	return f.self.leading() != nil && len(f.acknowledgers()) >= f.self.leading().Acks
}

// leastAcks is the fewest acknowledgements that the leader may wait for, by the record and by minCopies.
func (f *followerSet) leastAcks() int { return max(f.self.record.Acks, f.spec.minAcks()) }

// blockedByMinCopies reports whether the leader has enough acknowledgers for the record, but too few for minCopies.
func (f *followerSet) blockedByMinCopies() bool {
	leading, acknowledgers := f.self.leading(), len(f.acknowledgers())
	return leading != nil && leading.Acks >= f.spec.minAcks() && acknowledgers >= f.self.record.Acks && acknowledgers < f.spec.minAcks()
}

// commitsBlockClone reports a deadlock: commits wait for a new member because of minCopies, and that member's clone waits
// for commits. No clone begins until the leader has checked its accounts, which may take a write. And if no follower can be
// the donor, the leader must be, but MySQL does not finish a clone while the donor has a commit waiting.
func (f *followerSet) commitsBlockClone() bool {
	if !f.blockedByMinCopies() {
		return false
	}
	leader := f.self.basicStatus()
	leader.Server, leader.Record = &f.self.mysqld.Server, &f.self.record
	if !foreignGTIDsOf(leader).IsEmpty() {
		// The clone waits for an administrator, so closing the leader would only cost its readers.
		return false
	}
	return slices.ContainsFunc(f.peers.present(), func(peer protocol.Status) bool {
		needsClone := peer.Record == nil
		return needsClone && (!leader.Server.Leading.Provisioned || !f.hasDonorFor(peer, leader))
	})
}

// hasDonorFor reports whether a blank member can be cloned from a follower. Its release is unknown until its server runs.
func (f *followerSet) hasDonorFor(blank, leader protocol.Status) bool {
	return slices.ContainsFunc(f.replicating(), func(follower protocol.Status) bool {
		return canDonate(follower, leader, f.self.record) &&
			(blank.Server == nil || versionOf(blank.Server).CanClone(versionOf(follower.Server)))
	})
}

// explain says that the leader lacks followers.
func (f *followerSet) explain() Action {
	if f.canCommit() || f.timers.SinceLeaderChange < voteGrace {
		return nil
	}
	acks := f.self.leading().Acks
	wait := waitf("leads, but cannot commit until %d of its followers are connected", acks)
	if acks > f.self.record.Acks && acks == f.leastAcks() {
		wait.Message += ", which spec.failover.minCopies asks for"
	}
	wait.Needs = f.self.record.VoterPods()
	return wait
}
