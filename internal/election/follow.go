package election

import (
	"cmp"
	"fmt"
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// follow is for a member whose record names another leader.
func (s Snapshot) follow() Action {
	term, server := s.record().Term, &s.Mysqld.Server
	// What it holds is checked against the lineage only once nothing more can come from an earlier leader.
	if !answers(server, term) && !follows(server, term) {
		return Fence{Term: term}
	}
	// The tail is dropped first: with it, a crash would bring this copy back under a second server_id, and the leader
	// would count the acknowledgements of both.
	return s.first(
		Snapshot.replaceLeader,
		Snapshot.tidyVolume,
		Snapshot.examineErrant,
		Snapshot.takeGrant,
		Snapshot.keepApplying,
		Snapshot.unblockApplier,
		Snapshot.explainFollower,
	)
}

// suspicion says why the leader should be replaced, if it should.
func (s Snapshot) suspicion() string {
	record := s.record()
	if record.Leader == "" || record.Leader == s.Pod && record.HasVoter(s.voter()) {
		return ""
	}
	leader, heard := s.Heard(record.Leader)
	peer := s.peer(record.Leader)
	switch {
	case record.Leader == s.Pod:
		return s.Pod + " lost its data"
	case peer.Refused:
		return "the agent of " + record.Leader + " ended"
	case !heard:
		if min(peer.Silence, s.Timers.ReplicationSilence) >= s.Settings.ElectionTimeout {
			return fmt.Sprintf("%s was silent for %s", record.Leader, s.Settings.ElectionTimeout)
		}
	case !record.HasVoter(leader.Voter()):
		return record.Leader + " lost its data"
	case leads(leader.Server, record.Term):
	case answers(leader.Server, record.Term):
		if s.Timers.Unpromoted >= s.StallTimeout() {
			return record.Leader + " was chosen and did not take over"
		}
	// The watch can outrun the stream, so a status that knows of no win may be from before the leader answered.
	case knowsWinner(leader, record.Term) || s.Timers.Record >= s.Settings.ElectionTimeout:
		return "mysqld stopped on " + record.Leader
	}
	return ""
}

func knowsWinner(member protocol.Status, term uint64) bool {
	return member.Record != nil && (member.Record.Term > term || member.Record.Term == term && member.Record.Leader != "")
}

// replaceLeader opens an election, but only if enough voters agree to finish one. A member that is merely cut off
// must not depose a leader that works.
func (s Snapshot) replaceLeader() Action {
	record, cause := s.record(), s.suspicion()
	if cause == "" || s.Stopping || !record.HasVoter(s.voter()) {
		return nil
	}
	agreeing := slices.DeleteFunc(s.runningVoters(), func(peer protocol.Status) bool { return peer.Suspects != record.Term })
	if 1+len(agreeing) >= record.Quorum() {
		return s.open(cause)
	}
	return nil
}

// grant returns what the leader has given to this run of mysqld.
func (s Snapshot) grant() (protocol.ReplicationCredential, bool) {
	leader, ok := s.ServingLeader()
	if !ok {
		return protocol.ReplicationCredential{}, false
	}
	grant, ok := grantOf(leader.Server.Leading, s.Pod)
	return grant, ok && grant.Voter == s.voter() && grant.Run == s.Mysqld.Run
}

func grantOf(leading *protocol.Leading, pod string) (protocol.ReplicationCredential, bool) {
	for _, grant := range leading.Credentials {
		if grant.Voter.Pod == pod {
			return grant, true
		}
	}
	return protocol.ReplicationCredential{}, false
}

func (s Snapshot) takeGrant() Action {
	grant, ok := s.grant()
	// An unfit member goes on only for as long as it votes, because writes may need it until then.
	if !ok || !s.canFollow() || s.unfit() != "" && !s.record().HasVoter(s.voter()) || s.yields() {
		return nil
	}
	following := s.Mysqld.Following
	lapsed := !s.Mysqld.Receiving && s.Mysqld.ReceiverError == "" && s.Timers.ReceiverStopped >= threadRetry
	if following != nil && following.CredentialID == grant.ID && !lapsed {
		return nil
	}
	return Follow{Term: s.record().Term, Leader: s.record().Leader, Credential: grant}
}

// yields lets the followers that writes are waiting for attach to a new leader first. The last leader has a whole
// channel to set up, and where they share a host its syncs would slow them down.
func (s Snapshot) yields() bool {
	record := s.record()
	readier := count(s.runningVoters(), func(peer protocol.Status) bool {
		return peer.Pod != record.Leader && peer.Server.Applying && peer.NeedsRebuild == "" && !peer.Stopping
	})
	return !s.Mysqld.Applying && s.Timers.Record < headStart && record.Acks > 0 && readier >= record.Acks
}

// tidyVolume drops the marks that no longer hold.
func (s Snapshot) tidyVolume() Action {
	volume := s.Volume
	grant, granted := s.grant()
	switch {
	case volume.Tail != "":
		return StoreVolume{Volume: volume.WithoutTail(), Why: "it stepped down with no commit waiting"}
	case volume.RelayLogSuspect && granted && s.Mysqld.Held().Contains(grant.Floor):
		volume.RelayLogSuspect = false
		return StoreVolume{Volume: volume, Why: "it holds again all that it can have acknowledged"}
	case volume.Imported && s.record().Lineage.Errant(s.Mysqld.Executed).IsEmpty():
		volume.Imported = false
		return StoreVolume{Volume: volume, Why: "what was imported is in the lineage"}
	case volume.Rebuilds.Count > 0 && s.Timers.Healthy >= rebuildMemory:
		volume.Rebuilds = Rebuilds{}
		return StoreVolume{Volume: volume, Why: "its last rebuild has held"}
	default:
		return nil
	}
}

func (s Snapshot) explainFollower() Action {
	record := s.record()
	if s.suspicion() != "" {
		return s.explainSuspicion()
	}
	if why := s.unfit(); why != "" {
		return s.explainUnfit(why)
	}
	if wait := cmp.Or(s.explainOnlyCopy(), s.explainApplier()); wait != nil {
		return wait
	}
	switch {
	case s.Mysqld.ReceiverError != "":
		return waitf("%s", s.Mysqld.ReceiverError)
	case s.scaledIn(s.Pod):
		return waitf("is leaving the cluster")
	case s.Mysqld.Following == nil || !s.Mysqld.Following.Connected:
		return waitf("is connecting to %s", record.Leader)
	case !record.HasVoter(s.voter()):
		return waitf("is catching up with %s", record.Leader)
	default:
		return nil
	}
}

func (s Snapshot) explainSuspicion() Wait {
	record, cause := s.record(), s.suspicion()
	absent := absentVoters(record, append(s.runningVoters(), s.Status()))
	if needed := record.Quorum() - (len(record.Voters) - len(absent)); needed > 0 {
		return s.awaitQuorum(cause, record, absent, needed)
	}
	return waitf("%s, but too few of the others agree", cause)
}
