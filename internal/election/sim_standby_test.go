package election_test

import (
	"io"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// The faults that only a cluster with a source, or with read replicas, can have.
var (
	sourceOutage = fault{"source outage", func(w *world, _ *member, period time.Duration) { w.sourceCutUntil = w.now + period }}
	// failingStatement passes, as one does that waits for a lock.
	failingStatement = fault{"failing statement", func(w *world, _ *member, period time.Duration) { w.statementFailsUntil = w.now + period }}
	// leaderFlush is FLUSH PRIVILEGES on a read-only leader.
	leaderFlush = fault{"flush on a read-only leader", func(w *world, _ *member, _ time.Duration) {
		if leader := w.leader(); leader != nil && leader.server() != nil && leader.server().leadsOpenly() && leader.server().leading.ReadOnly {
			txn := w.ledger.newTransaction(leader.server().uuid, leader.disk.nextNumber(leader.server().uuid))
			txn.harmless = true
			leader.server().log(txn)
		}
	}}
	// carelessEdit asks for any mode at any time, as a reverted commit may.
	carelessEdit = fault{"careless edit", func(w *world, _ *member, _ time.Duration) {
		w.operator.ask(pick(w, []protocol.Mode{protocol.Writable, protocol.Writable, protocol.ReadOnly, protocol.Standby}))
	}}
	// losslessSwitch makes the three edits of a switch to this cluster, close together and in any order.
	losslessSwitch = fault{"switch", func(w *world, _ *member, _ time.Duration) {
		w.source.operator.ask(protocol.ReadOnly)
		w.after(w.between(0, 2*time.Second), func() { w.operator.ask(protocol.Writable) })
		w.after(w.between(0, 4*time.Second), func() { w.source.operator.ask(protocol.Standby) })
	}}
	replicaFault = fault{"fault of a read replica", func(w *world, _ *member, period time.Duration) {
		if len(w.replicas) > 0 {
			pick(w, []fault{mysqldCrash, agentCrash, hostReboot, podStop, isolation, apiOutage, harmlessErrant}).inject(w, pick(w, w.replicas), period)
		}
	}}
	survivableWipe = fault{"survivable wipe", func(w *world, m *member, period time.Duration) {
		if w.api.record != nil && w.ledger.record.Acks > 0 && len(w.ledger.wiped) == 0 && w.problem() == "" {
			m.wipe(period)
		}
	}}
)

// standbyFaults leaves out those after which a cluster needs an administrator, or a standby a new seed.
var standbyFaults = []fault{
	mysqldCrash, agentCrash, hostReboot, podStop, mysqldFreeze, agentFreeze, survivableWipe, isolation, partition, lateStatuses,
	slowReplication, strandedTail, unsentWrite, apiOutage, lostUpdates, lateWatch, blockedApplier, harmlessErrant, slowApplier,
	resize, switchover, rebuild, sourceOutage, failingStatement, leaderFlush, carelessEdit, losslessSwitch, replicaFault,
}

var resize = fault{"resize", func(w *world, _ *member, _ time.Duration) { w.operator.spec.Replicas = 1 + w.rand.IntN(5) }}

func (o *operator) ask(mode protocol.Mode) {
	if o.spec.Intent.Mode != mode {
		o.w.logf("EDIT %s: %q", o.w.name, mode)
		o.spec.Intent = protocol.Intent{Mode: mode, Edit: protocol.Edit{Cluster: o.w.name, Generation: o.spec.Intent.Edit.Generation + 1}}
	}
}

// seedStandby adds a cluster whose first volume is as a seed leaves it.
func (w *world) seedStandby(name string, replicas int) *world {
	standby := w.addWorld(name)
	standby.source, standby.mix, standby.ablation, standby.probeAge = w, w.mix, w.ablation, w.probeAge
	first := standby.members[0]
	first.disk.data = w.leader().disk.clone()
	voter, uuid := protocol.Voter{Pod: first.pod, ID: w.newID("voter")}, w.newID(first.name())
	record := protocol.Record{
		History: w.newID("history"), Term: 1, Revision: 1, Voters: []protocol.Voter{voter}, LastLeader: first.pod,
		Lineage: protocol.Lineage{GTIDs: first.disk.executed, ServerUUID: uuid, Expected: first.disk.executed},
		Access:  protocol.Access{Mode: protocol.Standby, Ceded: true, ClaimID: w.newID("claim")},
	}
	first.disk.volume = election.Volume{Data: election.Member, ServerUUID: uuid, VoterID: voter.ID, Record: &record}
	standby.ledger.record = record
	standby.start(replicas)
	standby.operator.ask(protocol.Standby)
	return standby
}

// twoClusters returns a writable cluster with read replicas, and its standby. Each is the other's source.
func twoClusters(seed uint64, m mix, without ablation, trace io.Writer) (a, b *world) {
	a = newWorld(seed, trace)
	a.mix, a.ablation, a.probeAge = m, without, pick(a, []time.Duration{0, tick})
	a.start(pick(a, m.replicas))
	a.addPools()
	a.runUntil(recoveryLimit, func() bool { return len(a.ledger.acknowledged) > 0 })
	b = a.seedStandby("dr", pick(a, m.replicas))
	a.source = b
	b.addPools()
	a.runUntil(recoveryLimit, func() bool { return a.problem() == "" && b.problem() == "" })
	return a, b
}

// simulateStandby injects faults and edits into two clusters. It then demands that the one with the right to write can be
// opened with no force, and that the other follows it with every write.
func simulateStandby(seed uint64, m mix, without ablation, trace io.Writer) *world {
	if m.replicas == nil {
		m.replicas = []int{1, 2, 3, 3, 3, 5}
	}
	a, b := twoClusters(seed, m, without, trace)
	if m.faults == nil {
		m.faults = []fault{pick(a, []fault{losslessSwitch, losslessSwitch, carelessEdit, mysqldCrash})}
		for range 2 + a.rand.IntN(6) {
			m.faults = append(m.faults, pick(a, standbyFaults))
		}
	}
	for _, w := range a.worlds {
		w.mix, w.injectingFaults = m, true
		w.keepInjectingFaults(w.between(time.Second, 6*time.Second))
	}
	a.runFor(faultPeriod)
	a.injectingFaults, b.injectingFaults = false, false
	a.logf("FAULTS STOP")
	a.runFor(longestFault)
	primary := a
	if a.ledger.record.Access.Ceded {
		primary = b
	}
	primary.operator.ask(protocol.Writable)
	primary.source.operator.ask(protocol.Standby)
	primary.demandReplication()
	return a
}

// demandReplication runs until this cluster takes writes, and its standby and all read replicas have those.
func (w *world) demandReplication() {
	for deadline := w.now + recoveryLimit; w.violation == nil; w.runFor(tick) {
		if w.ledger.record.Access.Ceded && w.source.ledger.record.Access.Successor.ID != w.ledger.record.Access.ClaimID {
			// An edit that was on its way has passed the right on once more.
			w = w.source
			w.operator.ask(protocol.Writable)
			w.source.operator.ask(protocol.Standby)
		}
		problem := w.replicationProblem()
		if problem == "" || w.leftBehind(w.source.leader(), protocol.ReasonBinlogsPurged) {
			return
		}
		if w.now >= deadline {
			w.violate(noRecovery, "%s", problem)
		}
		w.repairMembers()
		w.source.repairMembers()
	}
}

// leftBehind reports whether m rightly asks for an administrator, because this cluster's leader is a clone that is newer than
// all that m holds.
func (w *world) leftBehind(m *member, reason string) bool {
	return m != nil && m.server() != nil && w.leader() != nil && m.agent.wait.Reason == reason && !m.disk.held().Contains(w.leader().disk.purgedGTID)
}

func (w *world) replicationProblem() string {
	for _, cluster := range w.worlds {
		if problem := cluster.problem(); problem != "" {
			return cluster.name + ": " + problem
		}
		if cluster.ledger.record.Access.Mode != cluster.operator.spec.Intent.Mode {
			return cluster.name + " is not in the mode that it was asked for"
		}
	}
	recent := slices.DeleteFunc(slices.Clone(w.clientWrites), func(txn *transaction) bool { return txn.committedAt > w.now-2*replicaDelay })
	if len(recent) == 0 || recent[len(recent)-1].committedAt < w.now-3*replicaDelay {
		return "no write has succeeded lately"
	}
	for _, m := range append(slices.Concat(w.replicas, w.source.replicas), w.source.leader()) {
		if m.w.leftBehind(m, protocol.ReasonRebuildNeeded) && m.server().delay > 0 {
			continue
		}
		if m.server() == nil || m.server().offline || !m.disk.executed.Contains(gtidsOf(recent)) {
			return m.pod + " is closed, or lacks writes"
		}
	}
	return ""
}

// TestSimulationOfAStandby runs two clusters that follow each other in turn.
func TestSimulationOfAStandby(t *testing.T) {
	if *onlySeed != 0 {
		if w := simulateStandby(*onlySeed, mix{}, ablation{}, os.Stdout); w.violation != nil {
			t.Fatal(w.violation)
		}
		return
	}
	total, runs, failures := counts{}, int(*seeds/5), 0
	for seed := 1; seed <= runs && failures < 30; seed++ {
		w := simulateStandby(uint64(seed), mix{}, ablation{}, nil)
		total.add(w.counts)
		if w.violation != nil {
			failures++
			t.Errorf("-seed=%d: %s", seed, w.violation)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%10d %s", total[name], name)
	}
	for name, least := range (counts{
		"transactions of the source": 3000, "openings": 50, "cessions": 50, "elections in a standby": 100, "rewinds": 2,
		"barriers without a transaction": 5, "failed statements of the source": 5, "delayed transactions": 3000, "releases on a standby": 2,
	}) {
		if want := least * runs / 100; total[name] < want && !t.Failed() {
			t.Errorf("%s: %d in %d runs, want at least %d", name, total[name], runs, want)
		}
	}
}

func healthyPair(t *testing.T, replicas int, without ablation) (a, b *world) {
	var trace io.Writer
	if *onlySeed != 0 {
		trace = os.Stdout
	}
	a, b = twoClusters(max(*onlySeed, 1), mix{replicas: []int{replicas}}, without, trace)
	a.demandReplication()
	if a.violation != nil {
		t.Fatal(a.violation)
	}
	return a, b
}

func TestSimulationOfASwitchAndBack(t *testing.T) {
	a, b := healthyPair(t, 3, ablation{})
	clones := a.counts["clones"]
	for _, to := range []*world{b, a} {
		to.leader().killMysqld()
		to.source.leader().killMysqld()
		to.runFor(time.Second)
		to.injectFor(losslessSwitch, to.members[0], 0)
		to.runFor(10 * time.Second)
		to.demandReplication()
		if to.violation != nil || to.ledger.record.Access.Mode != protocol.Writable {
			t.Fatalf("%s is %q: %v", to.name, to.ledger.record.Access.Mode, to.violation)
		}
	}
	if got := a.counts["clones"] - clones; got > 0 {
		t.Errorf("it took %d clones", got)
	}
}

func TestSimulationOfARevertedSwitch(t *testing.T) {
	a, b := healthyPair(t, 3, ablation{})
	a.operator.ask(protocol.ReadOnly)
	b.operator.ask(protocol.Writable)
	a.runFor(10 * time.Second)
	a.operator.ask(protocol.Writable)
	b.operator.ask(protocol.Standby)
	a.runFor(20 * time.Second)
	if a.violation != nil {
		t.Fatal(a.violation)
	}
	if got := a.leader().agent.wait.Reason; got != protocol.ReasonWritesCeded {
		t.Errorf("the former source says %q", got)
	}
	if got := b.leader().agent.wait.Reason; got != protocol.ReasonSourceDiverged {
		t.Errorf("the cluster that took writes says %q", got)
	}
}

// strandAhead leaves the source's newest write on one member of the standby, which is then cut off, and has another member
// lead without that write. It returns both.
func strandAhead(a, b *world, period time.Duration) (*member, *transaction) {
	ahead := b.leader()
	b.isolate(ahead, period, bothLayers...)
	txn := a.leader().server().commit(true)
	b.runUntil(time.Second, func() bool { return ahead.disk.holds.has(txn) })
	b.sourceCutUntil = b.now + period + 5*time.Second
	return ahead, txn
}

// forceAfterStranding returns whether the forced cluster has the stranded write.
func forceAfterStranding(a, b *world) bool {
	_, txn := strandAhead(a, b, 5*time.Second)
	b.sourceCutUntil = b.now + time.Hour
	b.runFor(15 * time.Second)
	b.forced = true
	b.operator.ask(protocol.Writable)
	b.operator.request(protocol.ForcePromote, "")
	b.runFor(10 * time.Second)
	return b.leader().server().takesWrites() && b.leader().disk.holds.has(txn)
}

func TestSimulationOfAForcedPromotion(t *testing.T) {
	a, b := healthyPair(t, 3, ablation{})
	clones := a.counts["clones"]
	if saved := forceAfterStranding(a, b); !saved || b.violation != nil || a.counts["clones"] > clones {
		t.Errorf("the write was saved: %t, with %d clones (%v)", saved, a.counts["clones"]-clones, b.violation)
	}
	if outcome, _ := b.ledger.record.Outcome(protocol.ForcePromote); outcome.State != protocol.Succeeded {
		t.Errorf("the outcome is %+v", outcome)
	}

	a, b = healthyPair(t, 3, ablation{decide: openInPlace})
	if forceAfterStranding(a, b) {
		t.Error("the write was saved without an election too")
	}
}

// forkSource has the source lose its newest writes, as it does when its leader is forced.
func forkSource(a *world, lose func()) {
	survivor := a.members[(a.leader().ordinal+1)%3]
	a.isolate(survivor, 5*time.Second, replication)
	lose()
	for _, m := range a.members[:3] {
		if m != survivor {
			m.wipe(5 * time.Second)
		}
	}
	a.forced, a.ledger.forced = true, survivor
	a.operator.request(protocol.ForceLeader, survivor.pod)
	a.runFor(time.Minute)
}

func TestSimulationOfASourceThatLosesWrites(t *testing.T) {
	a, b := healthyPair(t, 3, ablation{})
	before := b.members[0].disk.executed
	a.operator.spec.Pools = []protocol.Pool{{Name: "reports"}, {Name: "delayed", Delay: time.Minute}}
	forkSource(a, func() {
		a.write()
		a.runFor(replicaDelay / 2)
	})
	if a.violation != nil {
		t.Fatal(a.violation)
	}
	if got := b.leader().agent.wait.Reason; got != protocol.ReasonSourceDiverged || !b.members[0].disk.executed.Contains(before) {
		t.Errorf("the standby says %q, and holds %s", got, b.members[0].disk.executed)
	}
	if b.leader().disk.executed.Last(a.leader().server().uuid) > 0 {
		t.Error("the standby has applied the new branch on top of the old one")
	}
	for _, m := range a.replicas {
		if !m.agent.previous.RoleStatus().Working {
			t.Errorf("%s is not working: %s", m.pod, m.agent.wait.Message)
		}
	}
	if a.counts["relay logs that a replica dropped"] == 0 {
		t.Error("the delayed replica has kept what the leader abandoned")
	}
}

func TestSimulationOfAMemberWithAWriteThatTheSourceLoses(t *testing.T) {
	keepsIt := func(without ablation) bool {
		a, b := healthyPair(t, 3, without)
		var ahead *member
		var txn *transaction
		forkSource(a, func() { ahead, txn = strandAhead(a, b, 20*time.Second) })
		if b.violation != nil || b.leader().disk.executed.Last(a.leader().server().uuid) == 0 {
			t.Fatalf("the standby has not gone on: %v", b.violation)
		}
		return ahead.disk.holds.has(txn)
	}
	if keepsIt(ablation{}) {
		t.Error("the member follows with a write that neither its leader nor the source has")
	}
	if !keepsIt(ablation{decide: neverExpectLess}) {
		t.Error("the member is rebuilt even if the lineage never shrinks")
	}
}
