package election_test

import (
	"maps"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// server is one run of mysqld, with what its agent remembers of that run.
type server struct {
	*member
	run, uuid   string
	frozenUntil time.Duration

	vote *protocol.Vote
	// leading is replaced and never changed, because statuses share it.
	leading  *protocol.Leading
	draining bool
	// barrier is the binlog position after the last barrier, or 0, or marked.
	barrier  int
	releases int
	// passwords holds the passwords of the replication accounts, by pod.
	passwords map[string]string
	// acked is how far each server_id has acknowledged. As in MySQL, it outlives the connection.
	acked map[string]int

	receiver     receiver
	applying     bool
	applierError string
	applierFault election.ApplierFault
	// appliedAt is when the transaction at the head of the relay log will be applied, or 0 if that has not begun.
	appliedAt time.Duration

	offline, semiSync  bool
	throttle           election.Throttle
	examined, harmless gtid.Set
	clients            clients

	relay            *relay
	channel          channel
	sign             protocol.Sign
	claims           map[string]claim
	mark, heldAtVote gtid.Set
	delay            time.Duration

	// probe is the last look at the server, which an agent may use until probeExpiry or its next statement.
	probe       election.Mysqld
	probeExpiry time.Duration
}

// marked stands for a barrier that is no transaction.
const marked = -1

func (m *member) newServer() *server {
	m.disk.commitUpTo(len(m.disk.binlog))
	m.disk.reindex()
	return &server{member: m, run: m.w.newID("run"), uuid: m.disk.volume.ServerUUID, offline: true, claims: map[string]claim{}}
}

func (s *server) alive() bool { return s.server() == s }

func (s *server) responsive() bool { return s.alive() && s.w.now >= s.frozenUntil }

func (s *server) takesWrites() bool { return s.leadsOpenly() && !s.leading.ReadOnly }

func (s *server) leadsOpenly() bool {
	return s.responsive() && s.leading != nil && !s.draining && !s.offline
}

func (s *server) observe() *election.Mysqld {
	if s.w.now >= s.probeExpiry {
		s.probeExpiry = s.w.now + s.w.probeAge
		s.probe = election.Mysqld{
			Server: protocol.Server{
				Run: s.run, UUID: s.uuid, Version: "8.4.2",
				Executed: s.disk.executed, Received: s.disk.received, Purged: s.disk.purgedGTID,
				Applying: s.applying, ApplierError: s.applierError, Following: s.receiver.following(),
				Unresponsive: !s.responsive(), LogBytes: s.logBytes(),
			},
			Offline: s.offline, WaitsForAcks: s.semiSync, ApplierFault: s.applierFault, Activity: s.activity(), OutsideReplicas: s.outsiders(),
			Receiving:     s.receiver.running,
			ReceiverError: s.receiver.lastError,
			Heartbeats:    s.receiver.heartbeats,
			Channel:       s.channel.view(), Claims: s.openClaims(),
			Pending: gtidsOf(s.disk.binlog[s.disk.committed:]),
		}
	}
	observed := s.probe
	observed.Vote, observed.Leading, observed.Draining, observed.Releases = s.vote, s.leading, s.draining, s.releases
	observed.Age = s.w.now + s.w.probeAge - s.probeExpiry
	observed.Throttle, observed.Examined, observed.Harmless = s.throttle, s.examined, s.harmless
	observed.Source, observed.Sign, observed.Mark, observed.HeldAtVote, observed.Delay = s.relay.view(), s.sign, s.mark, s.heldAtVote, s.delay
	observed.AccountsLogged = s.leading != nil && !s.leading.ReadOnly
	switch {
	case s.barrier == marked:
		observed.Barrier = election.BarrierMarked
	case s.barrier > s.disk.committed:
		observed.Barrier = election.BarrierPending
	case s.barrier > 0:
		observed.Barrier = election.BarrierPassed
	}
	return &observed
}

// commit logs a transaction, which then waits for its acknowledgements.
func (s *server) commit(awaited bool) *transaction {
	if s.leading.ReadOnly {
		s.w.violate(ownGTID, "%s commits", s.pod)
	}
	txn := s.w.ledger.newTransaction(s.uuid, s.disk.nextNumber(s.uuid))
	txn.awaited, txn.harmless = awaited, !awaited
	s.log(txn)
	return txn
}

func (s *server) log(txn *transaction) {
	s.disk.log(txn)
	for _, c := range s.connections() {
		c.send()
	}
	s.release()
}

// release ends the commits that enough followers have acknowledged.
func (s *server) release() {
	if s.leading == nil || !s.responsive() || s.throttle.Hold || s.w.now < s.clients.flushUntil {
		return
	}
	if !s.offline {
		defer s.w.ledger.read(s)
	}
	position := len(s.disk.binlog)
	if s.outsiderAcknowledges() {
		s.acked["outsider"] = position
	}
	if acks := s.leading.Acks; acks > len(s.acked) {
		return
	} else if acks > 0 {
		position = slices.Sorted(maps.Values(s.acked))[len(s.acked)-acks]
	}
	for _, txn := range s.disk.commitUpTo(position) {
		if txn.awaited && !slices.Contains(s.clients.abandoned, txn) {
			s.w.ledger.acknowledge(s, txn)
		}
	}
}

func (s *server) changeLeading(change func(*protocol.Leading)) {
	leading := *s.leading
	leading.Credentials = slices.Clone(leading.Credentials)
	change(&leading)
	s.leading = &leading
}

func (s *server) promote(promote election.Promote) {
	s.vote, s.applying, s.receiver = nil, false, receiver{}
	s.closeClients()
	s.dropFollowers()
	s.semiSync = promote.Acks > 0
	s.leading = &protocol.Leading{Term: promote.Term, Acks: promote.Acks, Closed: true, ReadOnly: promote.ReadOnly}
	s.sign = promote.Sign
	s.passwords, s.acked = map[string]string{}, map[string]int{}
	s.admit(promote.Admissions)
}

func (s *server) admit(admissions []election.Admission) {
	for _, admission := range admissions {
		s.revoke(admission.Voter.Pod)
		credential := protocol.ReplicationCredential{
			ID: s.w.newID("credential"), Password: s.w.newID("password"), Floor: gtidsOf(s.disk.binlog),
			Voter: admission.Voter, Run: admission.Run, Acknowledges: admission.Acknowledges,
		}
		s.passwords[credential.Voter.Pod] = credential.Password
		s.changeLeading(func(leading *protocol.Leading) { leading.Credentials = append(leading.Credentials, credential) })
	}
}

func (s *server) revoke(pod string) {
	if !s.w.ablation.keepsPasswords {
		delete(s.passwords, pod)
	}
	for _, c := range s.connections() {
		if c.follower.pod == pod {
			c.kill()
		}
	}
	s.barrier = 0
	s.changeLeading(func(leading *protocol.Leading) {
		leading.Credentials = slices.DeleteFunc(leading.Credentials, func(credential protocol.ReplicationCredential) bool {
			return credential.Voter.Pod == pod
		})
	})
}

func (s *server) setAcks(acks int) {
	s.barrier, s.semiSync, s.throttle.Hold = 0, acks > 0, false
	if s.leading == nil {
		return
	}
	s.changeLeading(func(leading *protocol.Leading) { leading.Acks = acks })
	s.release()
}

// provision checks the accounts, as the agent does in each term. Creating them is the first write of a history.
func (s *server) provision() {
	switch {
	case !s.responsive() || s.draining || s.leading.Provisioned:
	case len(s.disk.binlog) == 0 && !s.leading.ReadOnly:
		s.commit(false).harmless = false
	case s.disk.committed > 0 || s.leading.ReadOnly:
		s.changeLeading(func(leading *protocol.Leading) { leading.Provisioned = true })
	}
}

func (s *server) passBarrier() {
	s.barrier = len(s.disk.binlog) + 1
	s.commit(false)
}

func (s *server) setDrained(drained bool) {
	s.changeLeading(func(leading *protocol.Leading) { leading.Drained = drained })
}

func (s *server) fence(term uint64) {
	if s.leading != nil && !s.leading.Drained {
		s.w.violate(misstep, "%s was fenced while it could commit", s.pod)
	}
	// Its followers stay connected, and their passwords work, until it is promoted again.
	s.leading, s.draining, s.barrier = nil, false, 0
	s.receiver.stop()
	if !s.w.ablation.skipsFenceSync {
		s.disk.syncRelayLog()
	}
	s.vote = &protocol.Vote{Term: term, Held: s.disk.held(), Backlog: int64(len(s.disk.relay))}
	s.heldAtVote = s.vote.Held
}

func (s *server) dropFollowers() {
	for _, c := range s.connections() {
		c.kill()
	}
}

func (s *server) startApplier() {
	s.applying = true
	s.apply()
}

// apply applies as much of the relay log as it can by now. Semi-sync that was left on as a source hangs the applier.
func (s *server) apply() {
	for s.responsive() && s.applying && len(s.disk.relay) > 0 && s.w.now >= s.applierBlockedUntil && !s.semiSync && !s.readerBlocks() {
		if s.disk.broken {
			s.applying, s.applierError, s.applierFault = false, "a row is missing", election.DataDiffers
			return
		}
		if s.w.now < s.disk.relay[0].committedAt+s.delay {
			return
		}
		if s.appliedAt == 0 {
			cost := s.disk.relay[0].applyCost
			if s.w.now < s.slowUntil {
				cost += s.applyCost
			}
			s.appliedAt = s.w.now + cost
			if cost > 0 {
				s.w.after(cost, s.apply)
			}
		}
		if s.w.now < s.appliedAt {
			return
		}
		if s.pool == "delayed" {
			s.w.counts["delayed transactions"]++
			if s.w.now < s.disk.relay[0].committedAt+replicaDelay {
				s.w.violate(delayErased, "%s applies %s early", s.pod, s.disk.relay[0].gtid)
			}
		}
		s.disk.applyNext()
		s.appliedAt, s.applierError = 0, ""
	}
}
