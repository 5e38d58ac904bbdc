package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// credentials is how a leader controls who replicates from it, and who acknowledges.
//
// Invariant: only voters acknowledge. MySQL counts the acknowledgement of any replica, but an election hears only voters.
// So each run of each member gets its own replication credential, which lets the member acknowledge only if it is a voter.
// Any other replica that acknowledges is shut out.
//
// For example: there are three voters, and acks is 1. A replica outside the cluster acknowledges write 11 before either
// follower has received it. If the leader is lost now, the two followers are a quorum that lacks write 11.
type credentials struct {
	self      *self
	spec      *spec
	peers     *roster
	lease     *leaseView
	followers *followerSet
	locks     *instanceLocks
	voters    *voterChanges
}

// shutOutOutsideReplicas stops a replica that is no member from acknowledging. Writes are at risk until then, so only
// killing mysqld is more urgent.
func (c *credentials) shutOutOutsideReplicas() Action {
	if c.self.leading() == nil || len(c.self.mysqld.OutsideReplicas) == 0 {
		return nil
	}
	if c.locks.held() {
		return c.locks.closeHolders("its lock on the instance kept an outside replica from being shut out")
	}
	return ShutOut{Session: c.self.mysqld.OutsideReplicas[0]}
}

// enforceRecord makes the server at least as strict as the record: it waits for enough acknowledgements, from voters only.
func (c *credentials) enforceRecord() Action {
	leading := c.self.leading()
	if acks := c.followers.leastAcks(); leading.Acks < acks {
		return SetAcks{Acks: acks}
	}
	if c.locks.held() {
		return nil
	}
	for _, credential := range leading.Credentials {
		if credential.Acknowledges && !c.self.record.HasVoter(credential.Voter) {
			return Revoke{Pod: credential.Voter.Pod}
		}
	}
	return nil
}

// admit issues the credentials that members lack. It lets a backup that has locked the instance run to its end, unless
// writes need a follower that the lock keeps out.
func (c *credentials) admit() Action {
	admissions := c.admissions(c.self.leading())
	addsAcknowledger := slices.ContainsFunc(admissions, func(admission Admission) bool { return admission.Acknowledges })
	switch {
	case len(admissions) == 0:
		return nil
	case c.locks.held() && addsAcknowledger && !c.followers.canCommit():
		return c.locks.closeHolders("its lock on the instance kept out a follower that writes need")
	case c.locks.held():
		return nil
	case addsAcknowledger:
		return c.lease.afterConfirming(Admit{Admissions: admissions})
	default:
		return Admit{Admissions: admissions}
	}
}

// admissions returns the credentials that members should have, and that this leader has not issued.
func (c *credentials) admissions(leading *protocol.Leading) []Admission {
	leaver, _ := c.voters.nextToRemove()
	var admissions []Admission
	for _, peer := range c.peers.present() {
		isVoter := c.self.record.HasVoter(peer.Voter())
		ready := c.peers.inTerm(peer) && peer.Server != nil && peer.VoterID != ""
		useful := peer.NeedsRebuild == "" || isVoter && peer.CanFollow
		leaving := peer.Voter() == leaver || !isVoter && c.spec.scaledIn(peer.Pod)
		if !ready || !useful || leaving {
			continue
		}
		wanted := Admission{Voter: peer.Voter(), Run: peer.Server.Run, Acknowledges: isVoter}
		issued, _ := credentialOf(leading, peer.Pod)
		if wanted != (Admission{Voter: issued.Voter, Run: issued.Run, Acknowledges: issued.Acknowledges}) {
			admissions = append(admissions, wanted)
		}
	}
	return admissions
}
