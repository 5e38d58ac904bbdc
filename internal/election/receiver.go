package election

import "risso.dev/mysql-operator/internal/protocol"

// receiver connects a follower to its leader, with the replication credential that the leader has issued to it.
type receiver struct {
	self    *self
	spec    *spec
	timers  *Timers
	peers   *roster
	fitness *fitness
}

// credential returns the replication credential that the leader has issued to this run of mysqld.
func (r *receiver) credential() (protocol.ReplicationCredential, bool) {
	leader, ok := r.peers.servingLeader()
	if !ok {
		return protocol.ReplicationCredential{}, false
	}
	credential, ok := credentialOf(leader.Server.Leading, r.self.pod)
	return credential, ok && credential.Voter == r.self.voter && credential.Run == r.self.mysqld.Run
}

// follow starts the receiver when there is a new credential, or when the receiver has stopped without an error.
func (r *receiver) follow() Action {
	credential, ok := r.credential()
	// A member that needs a rebuild follows for as long as it is a voter, because writes may need it until then.
	if !ok || !r.fitness.canFollow() || r.fitness.needsRebuild() != "" && !r.self.isVoter() || r.letsOthersAttachFirst() {
		return nil
	}
	server := r.self.mysqld
	stopped := !server.Receiving && server.ReceiverError == "" && r.timers.ReceiverStopped >= threadBackoff
	if server.Following != nil && server.Following.CredentialID == credential.ID && !stopped {
		return nil
	}
	return Follow{Term: r.self.record.Term, Leader: r.self.record.Leader, Credential: credential}
}

// letsOthersAttachFirst holds back a member with no applier for a moment, if enough other followers are ready to attach
// to the new leader. That member is usually the last leader, which has a whole replication channel to set up. Where members
// share a host, its syncs would slow down the followers that writes are waiting for.
func (r *receiver) letsOthersAttachFirst() bool {
	record := r.self.record
	readier := count(r.peers.runningVoters(), func(peer protocol.Status) bool {
		return peer.Pod != record.Leader && peer.Server.Applying && peer.NeedsRebuild == "" && !peer.Stopping
	})
	return !r.self.mysqld.Applying && r.timers.SinceLeaderChange < headStart && record.Acks > 0 && readier >= record.Acks
}

// explain says why the member is not a connected voter.
func (r *receiver) explain() Action {
	switch server := r.self.mysqld; {
	case server.ReceiverError != "":
		return waitf("%s", server.ReceiverError)
	case r.spec.scaledIn(r.self.pod):
		return waitf("is leaving the cluster")
	case server.Following == nil || !server.Following.Connected:
		return waitf("is connecting to %s", r.self.record.Leader)
	case !r.self.isVoter():
		return waitf("is catching up with %s", r.self.record.Leader)
	default:
		return nil
	}
}
