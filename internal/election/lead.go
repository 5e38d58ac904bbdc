package election

import (
	"cmp"
	"slices"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// lead is for a member whose pod the record names.
func (s Snapshot) lead() Action {
	record := s.record()
	switch {
	case !record.HasVoter(s.voter()):
		return s.explainSuspicion()
	case !leads(&s.Mysqld.Server, record.Term):
		return s.takeOver()
	case s.Mysqld.Draining:
		return s.finishHandover()
	}
	return s.first(
		// First, because a held statement on accounts makes every change to the followers' accounts fail.
		Snapshot.throttle,
		Snapshot.enforceRecord,
		Snapshot.resignIfStalled,
		Snapshot.letClientsIn,
		Snapshot.admit,
		Snapshot.nudge,
		Snapshot.markVolume,
		Snapshot.answerRequests,
		Snapshot.beginHandover,
		Snapshot.coverErrant,
		Snapshot.changeVoters,
		Snapshot.explainLeader,
	)
}

// enforceRecord makes the server at least as strict as the record.
func (s Snapshot) enforceRecord() Action {
	record, leading := s.record(), s.leading()
	if leading.Acks < s.leastAcks() {
		return SetAcks{Acks: s.leastAcks()}
	}
	if s.accountsLocked() {
		return nil
	}
	for _, grant := range leading.Credentials {
		if grant.Acknowledges && !record.HasVoter(grant.Voter) {
			return Revoke{Pod: grant.Voter.Pod}
		}
	}
	return nil
}

func (s Snapshot) admit() Action {
	admissions := s.admissions(s.leading())
	switch {
	case len(admissions) == 0:
		return nil
	case s.accountsLocked():
		return s.breakAccountLock(admissions)
	case slices.ContainsFunc(admissions, func(admission Admission) bool { return admission.Acknowledges }):
		return s.relax(Admit{Admissions: admissions})
	default:
		return Admit{Admissions: admissions}
	}
}

// admissions returns the grants that members in this term lack. Only a voter may acknowledge.
func (s Snapshot) admissions(leading *protocol.Leading) []Admission {
	record := s.record()
	leaver, _ := s.removal()
	var admissions []Admission
	for _, peer := range s.present() {
		votes := record.HasVoter(peer.Voter())
		if !s.inTerm(peer) || peer.Server == nil || peer.VoterID == "" || peer.NeedsRebuild != "" && (!votes || !peer.CanFollow) ||
			peer.Voter() == leaver || !votes && s.scaledIn(peer.Pod) {
			continue
		}
		wanted := Admission{Voter: peer.Voter(), Run: peer.Server.Run, Acknowledges: votes}
		if grant, _ := grantOf(leading, peer.Pod); (Admission{grant.Voter, grant.Run, grant.Acknowledges}) != wanted {
			admissions = append(admissions, wanted)
		}
	}
	return admissions
}

func (s Snapshot) inTerm(peer protocol.Status) bool {
	return peer.Record != nil && peer.Record.History == s.record().History && peer.Record.Term == s.record().Term
}

// connected returns the grant on which a peer is receiving from this leader.
func (s Snapshot) connected(peer protocol.Status) (protocol.ReplicationCredential, bool) {
	leading := s.leading()
	if leading == nil || !follows(peer.Server, leading.Term) || !peer.Server.Following.Connected {
		return protocol.ReplicationCredential{}, false
	}
	grant, ok := grantOf(leading, peer.Pod)
	return grant, ok && grant.ID == peer.Server.Following.CredentialID && grant.Voter == peer.Voter()
}

// acknowledgers returns the followers that acknowledge this leader's commits now.
func (s Snapshot) acknowledgers() []protocol.Status {
	return slices.DeleteFunc(s.present(), func(peer protocol.Status) bool {
		grant, ok := s.connected(peer)
		return !ok || !grant.Acknowledges
	})
}

// canCommit reports whether this member leads, with the followers that its commits wait for.
func (s Snapshot) canCommit() bool {
	return s.leading() != nil && len(s.acknowledgers()) >= s.leading().Acks
}

func (s Snapshot) ownForeignGTIDs() gtid.Set {
	return s.record().Lineage.Errant(s.Mysqld.Executed).Minus(s.leading().Covered)
}

// markVolume keeps the marks on a leader's volume true.
func (s Snapshot) markVolume() Action {
	volume := s.Volume
	volume.RelayLogSuspect, volume.Imported = false, !s.ownForeignGTIDs().IsEmpty()
	volume.Unlogged = s.Mysqld.Unlogged
	if volume.RelayLogSuspect == s.Volume.RelayLogSuspect && volume.Imported == s.Volume.Imported && slices.Equal(volume.Unlogged, s.Volume.Unlogged) {
		return nil
	}
	return StoreVolume{Volume: volume, Why: "it leads"}
}

func (s Snapshot) explainLeader() Action {
	if foreign := s.ownForeignGTIDs(); !foreign.IsEmpty() {
		return waitf("leads, and holds transactions from another server (%s), as after importing a dump that sets gtid_purged. "+
			"The followers may lack them. Ask for force-leader of %s to keep them and have the others cloned; "+
			"next time, dump with --set-gtid-purged=OFF", brief(foreign), s.Pod).stalled(protocol.ReasonForeignGTIDs)
	}
	if !s.canCommit() && s.Timers.Record >= answerGrace {
		wait := waitf("leads, but cannot commit until %d of its followers are connected", s.leading().Acks)
		if s.leading().Acks > s.record().Acks && s.leading().Acks == s.leastAcks() {
			wait.Message += ", which spec.failover.minCopies asks for"
		}
		wait.Needs = s.record().VoterPods()
		return wait
	}
	return cmp.Or(s.explainUnlogged(), s.explainHandover(), s.explainLocks(), s.explainClosed(), s.explainThrottle())
}
