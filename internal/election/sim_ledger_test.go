package election_test

import (
	"fmt"
	"slices"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// breach is a kind of violation.
type breach string

const (
	outsideLineage     breach = "an acknowledged write is outside the lineage"
	tooFewHolders      breach = "too few voters hold an acknowledged write"
	leaderLacksWrite   breach = "a serving leader lacks an acknowledged write"
	staleLeader        breach = "a replaced leader is open to clients"
	reusedGTID         breach = "one GTID names two transactions"
	divergedFollower   breach = "a diverged member follows"
	lostAcrossClusters breach = "a cluster takes a write, and lacks one that another has acknowledged"
	ownGTID            breach = "a read-only cluster makes a transaction"
	delayErased        breach = "a delayed replica loses its delay"
	misstep            breach = "an action was unsafe or late"
	falseAlarm         breach = "the quorum is said to be lost, and is not"
	hotLoop            breach = "a hot loop"
	noRecovery         breach = "no recovery"
)

type violation struct {
	breach breach
	detail string
}

func (v *violation) String() string { return string(v.breach) + ": " + v.detail }

func (w *world) violate(b breach, format string, args ...any) {
	if w.violation == nil {
		w.violation = &violation{b, fmt.Sprintf("at %.3fs, ", w.now.Seconds()) + fmt.Sprintf(format, args...)}
		w.logf("VIOLATION %s", w.violation)
	}
}

// ledger knows what really happened, which no member does, and checks the invariants against that.
type ledger struct {
	w *world
	// record is the last record that the Lease held, also once the Lease is lost.
	record       protocol.Record
	acknowledged []*transaction
	archived     gtid.Set
	// unawaited holds what a standby has committed during a Release, and so promises no copies of.
	unawaited gtid.Set

	twins [][2]*transaction
	// lost is what each voter id held when a wipe, a rebuild or a reboot took it.
	lost map[string]*transactions
	// wiped lists the copies that a fault destroyed.
	wiped []protocol.Voter
	// forced is the member that an administrator has asked to force.
	forced *member
}

func (l *ledger) newTransaction(uuid string, number int64) *transaction {
	txn := &transaction{payload: l.w.payloads, uuid: uuid, gtid: gtid.Of(uuid, "", number), committedAt: l.w.now}
	l.w.payloads++
	if twin, ok := l.w.byGTID[txn.gtid.String()]; ok {
		l.twins = append(l.twins, [2]*transaction{twin, txn})
	}
	l.w.byGTID[txn.gtid.String()] = txn
	return txn
}

// acknowledge notes that a client saw a write succeed. A deposed leader may acknowledge only what its successor holds.
func (l *ledger) acknowledge(by *server, txn *transaction) {
	if l.unawaited.Contains(txn.gtid) {
		return
	}
	l.w.counts["acknowledged writes"]++
	l.w.logf("%s acknowledges %s", by.pod, txn.gtid)
	l.acknowledged = append(l.acknowledged, txn)
	if !by.leading.ReadOnly && l.w.source != nil {
		l.checkOtherClusters(by, txn)
	}
	if !l.record.Lineage.Errant(txn.gtid).IsEmpty() {
		l.w.violate(outsideLineage, "%s acknowledged %s in term %d, and %s was chosen without it",
			by.pod, txn.gtid, by.leading.Term, l.record.LastLeader)
	}
}

// checkOtherClusters fails a write that does not come after every write that any cluster has acknowledged. That is how two
// writable clusters show, and a switch that loses a write.
func (l *ledger) checkOtherClusters(by *server, txn *transaction) {
	for _, earlier := range l.w.clientWrites {
		if !l.w.forced && by.leading.Term == l.record.Term && !by.disk.holds.has(earlier) {
			l.w.violate(lostAcrossClusters, "%s acknowledged %s without %s", by.pod, txn.gtid, earlier.gtid)
		}
	}
	l.w.clientWrites = append(l.w.clientWrites, txn)
}

// passOn counts what a relay has taken from this cluster as acknowledged, because no failover may undo it either.
func (l *ledger) passOn(txn *transaction) {
	if !txn.harmless && !slices.Contains(l.acknowledged, txn) && !l.unawaited.Contains(txn.gtid) {
		l.acknowledged = append(l.acknowledged, txn)
	}
}

// read counts each row that a client can see on an open leader as acknowledged, because no failover may undo it either.
func (l *ledger) read(on *server) {
	if on.leading.Term != l.record.Term {
		return
	}
	for _, txn := range on.disk.binlog[on.clients.read:on.disk.committed] {
		if !txn.harmless && !slices.Contains(l.acknowledged, txn) && !l.unawaited.Contains(txn.gtid) {
			l.w.counts["rows read that no client saw succeed"]++
			l.acknowledged = append(l.acknowledged, txn)
		}
	}
	on.clients.read = on.disk.committed
}

// checkOpenLeaders fails a replaced leader that is open beside its successor. It exempts a leader that is frozen, and one
// that an administrator has overruled.
func (l *ledger) checkOpenLeaders() {
	successor := l.w.leader()
	if successor == nil || successor.server() == nil || !successor.server().leadsOpenly() || successor.server().leading.Term != l.record.Term {
		return
	}
	for _, m := range l.w.members {
		old := m.server()
		if m == successor || old == nil || !old.leadsOpenly() || l.w.counts["forced leaders"]+l.w.counts["new histories"] > 0 {
			continue
		}
		if l.w.now > max(m.agent.pausedUntil, old.frozenUntil)+tick && m.agent.settings.Enables(protocol.LeaderLease) {
			l.w.violate(staleLeader, "%s is open in term %d, and %s in term %d", m.pod, old.leading.Term, successor.pod, l.record.Term)
		}
	}
}

// archive counts what a leader would archive as acknowledged, because no failover may undo it either.
func (l *ledger) archive(s election.Snapshot) {
	committed, _, ok := s.Committed()
	if !ok || s.Volume.Record.History != l.record.History {
		return
	}
	fresh := committed.Minus(l.archived)
	if fresh.IsEmpty() {
		return
	}
	l.archived = l.archived.Union(fresh)
	for _, txn := range l.w.member(s.Pod).disk.all() {
		if fresh.Contains(txn.gtid) && !slices.Contains(l.acknowledged, txn) {
			l.w.counts["archived writes that no client saw succeed"]++
			l.w.logf("%s archives %s", s.Pod, txn.gtid)
			l.acknowledged = append(l.acknowledged, txn)
		}
	}
}

// recorded notes an update of the record that has landed.
func (l *ledger) recorded(record protocol.Record) {
	w, old := l.w, l.record
	w.logf("LEASE term %d.%d leader %q voters %v acks %d", record.Term, record.Revision, record.Leader, record.Voters, record.Acks)
	l.record = record
	if record.Acks == 0 {
		w.counts["records with no acks"]++
	}
	if old.Access.Successor.ID != record.Access.Successor.ID && record.Access.Successor.ID != "" {
		w.counts["cessions"]++
	}
	if old.Access.Ceded && !record.Access.Ceded {
		w.counts["openings"]++
	}
	if record.Access.Mode == protocol.Standby && record.Leader != "" && old.Leader == "" {
		w.counts["elections in a standby"]++
	}
	switch {
	case old.History != "" && record.History != old.History:
		l.startOver(old)
	case l.forced != nil && slices.Equal(record.Voters, []protocol.Voter{l.forced.voter()}):
		l.acknowledged = slices.DeleteFunc(l.acknowledged, func(txn *transaction) bool {
			return !l.forced.disk.holds.has(txn) || !record.Lineage.Errant(txn.gtid).IsEmpty()
		})
		l.forced = nil
	case record.Leader != "" && old.Leader == "":
		w.counts["elections"]++
		if record.Election.Yielded {
			w.counts["yields"]++
		} else if record.Leader == record.Election.Preferred {
			w.counts["handovers"]++
		}
	case record.Term > old.Term+1:
		w.counts["adoptions"]++
	}
	if errant := record.Lineage.Errant(gtidsOf(l.acknowledged)); !errant.IsEmpty() {
		w.violate(outsideLineage, "term %d has a lineage without %s", record.Term, errant)
	}
}

// startOver accepts a new history only if the founders could not know of the old one. An administrator then deletes its volumes.
func (l *ledger) startOver(old protocol.Record) {
	l.w.counts["new histories"]++
	for _, m := range l.w.members {
		if copied := m.disk.volume.Record; copied != nil && copied.History == old.History {
			if slices.Contains(l.record.VoterPods(), m.pod) {
				l.w.violate(outsideLineage, "a new history began although %s has data", m.pod)
			}
			m.wipe(0)
		}
	}
	l.acknowledged, l.forced, l.w.routedTerm = nil, nil, 0
}

// excuse notes what a member is about to lose. That still counts as held for as long as the member is wiped or its
// relay log is suspect, because an election then does not rely on its vote.
func (l *ledger) excuse(m *member) {
	id := m.disk.volume.VoterID
	if l.lost[id] == nil {
		l.lost[id] = &transactions{}
	}
	for _, txn := range m.disk.all() {
		l.lost[id].add(txn)
	}
}

// check runs after every event.
func (l *ledger) check() {
	l.checkHolders()
	l.checkOpenLeaders()
	for _, m := range l.w.members {
		if server := m.server(); server != nil && server.leading != nil && server.leading.Term == l.record.Term {
			for _, txn := range l.acknowledged {
				if !m.disk.holds.has(txn) || len(m.disk.relay) > 0 {
					l.w.violate(leaderLacksWrite, "%s serves without having applied %s", m.pod, txn.gtid)
				}
			}
		}
	}
	for _, twins := range l.twins {
		if a, b := l.holder(twins[0]), l.holder(twins[1]); a != nil && b != nil {
			l.w.violate(reusedGTID, "%s and %s hold different rows as %s", a.pod, b.pod, twins[0].gtid)
		}
	}
}

func (l *ledger) holder(txn *transaction) *member {
	for _, m := range l.w.members {
		if m.disk.holds.has(txn) {
			return m
		}
	}
	return nil
}

func (l *ledger) checkHolders() {
	type copyOfData struct{ held, excused transactions }
	copies := make([]copyOfData, 0, 2*maxMembers)
	for _, voter := range l.record.Voters {
		var c copyOfData
		m := l.w.member(voter.Pod)
		if m.voter() == voter {
			c.held = m.disk.holds
		}
		if m.voter() != voter || m.relayLogSuspect() {
			if lost := l.lost[voter.ID]; lost != nil {
				c.excused = *lost
			}
		}
		copies = append(copies, c)
	}
	for _, txn := range l.acknowledged {
		holders := 0
		for i := 0; i < len(copies) && holders <= l.record.Acks; i++ {
			if copies[i].held.has(txn) || copies[i].excused.has(txn) {
				holders++
			}
		}
		if holders <= l.record.Acks {
			l.w.violate(tooFewHolders, "%d of %v hold %s, with acks %d", holders, l.record.VoterPods(), txn.gtid, l.record.Acks)
			return
		}
	}
}

// checkFollower runs when a receiver connects. The follower must hold no change that the leader lacks.
func (l *ledger) checkFollower(follower, leader *server) {
	for _, txn := range follower.disk.all() {
		// The leader of a standby can still get from the source what the follower had from an earlier leader.
		expected := follower.disk.volume.Record.Lineage.Expected.Contains(txn.gtid)
		if !txn.errant && !txn.harmless && !expected && leader.leading != nil && !leader.disk.holds.has(txn) {
			l.w.violate(divergedFollower, "%s follows %s, which lacks its %s", follower.pod, leader.pod, txn.gtid)
		}
	}
}

// checkQuorumLost fails a member that is up to date and advises force-leader, although waiting would be enough.
func (l *ledger) checkQuorumLost(s election.Snapshot, wait election.Wait) {
	misled := slices.ContainsFunc(s.Peers, func(peer election.Peer) bool {
		return peer.Status != nil && peer.Status.Voter() != l.w.member(peer.Pod).voter()
	})
	if !misled && s.Lease.Record != nil && s.Lease.Version == l.w.api.version && !l.quorumDestroyed() {
		l.w.violate(falseAlarm, "%s says: %s", s.Pod, wait.Message)
	}
}

// quorumDestroyed reports whether faults have left too little for any election to finish.
func (l *ledger) quorumDestroyed() bool {
	record, sure, suspect, lastLeader := l.record, 0, 0, false
	if l.w.api.record == nil {
		record = l.newestOnVolumes()
	}
	for _, voter := range record.Voters {
		switch m := l.w.member(voter.Pod); {
		case slices.Contains(l.wiped, voter):
			continue
		case m.relayLogSuspect():
			suspect++
		default:
			sure++
		}
		lastLeader = lastLeader || voter.Pod == record.LastLeader
	}
	if l.w.api.record == nil {
		return sure+suspect < len(record.Voters)
	}
	return sure < record.Quorum() && !lastLeader
}

func (l *ledger) newestOnVolumes() protocol.Record {
	var newest protocol.Record
	for _, m := range l.w.running() {
		if volume := m.disk.volume; volume.Data != election.NoData && volume.Record != nil && volume.Record.Stamp().After(newest.Stamp()) {
			newest = *volume.Record
		}
	}
	return newest
}
