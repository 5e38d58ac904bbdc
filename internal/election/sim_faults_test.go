package election_test

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// fault is something that goes wrong for a member, or that an administrator asks for. Most last for the period.
type fault struct {
	name   string
	inject func(w *world, m *member, period time.Duration)
}

var (
	mysqldCrash = fault{"mysqld crash", func(_ *world, m *member, _ time.Duration) { m.killMysqld() }}
	agentCrash  = fault{"agent crash", func(_ *world, m *member, period time.Duration) { m.killAgent(period) }}
	hostReboot  = fault{"host reboot", func(_ *world, m *member, period time.Duration) { m.reboot(period) }}
	podStop     = fault{"pod stop", func(_ *world, m *member, _ time.Duration) { m.stopPod() }}
	powerCut    = fault{"power cut", func(w *world, _ *member, period time.Duration) {
		for _, m := range w.members {
			m.reboot(w.between(0, period))
		}
	}}
	mysqldFreeze = fault{"mysqld freeze", func(w *world, m *member, period time.Duration) {
		if server := m.server(); server != nil {
			server.frozenUntil = max(server.frozenUntil, w.now+period)
		}
	}}
	agentFreeze = fault{"agent freeze", func(w *world, m *member, period time.Duration) {
		if m.agent != nil && !m.agent.stopping {
			m.agent.pausedUntil = max(m.agent.pausedUntil, w.now+period)
		}
	}}
	volumeWipe = fault{"volume wipe", func(w *world, m *member, period time.Duration) {
		if w.chance(10) || w.survivesWipe(m) {
			m.wipe(period)
		}
	}}

	isolation = fault{"isolation", func(w *world, m *member, period time.Duration) {
		w.isolate(m, period, bothLayers...)
		if w.chance(50) {
			m.apiDownUntil = w.now + period
		}
	}}
	partition = fault{"partition", func(w *world, _ *member, period time.Duration) {
		side, layers := w.rand.Uint(), w.someLayers()
		for _, a := range w.members {
			for _, b := range w.members {
				if side>>a.ordinal&1 != side>>b.ordinal&1 {
					w.cut(a, b, period, layers...)
				}
			}
		}
	}}
	oneWayCut = fault{"one-way cut", func(w *world, m *member, period time.Duration) {
		inbound, layers := w.chance(50), w.someLayers()
		for _, other := range w.members {
			switch {
			case w.chance(30):
			case inbound:
				w.cut(other, m, period, layers...)
			default:
				w.cut(m, other, period, layers...)
			}
		}
	}}
	lateStatuses = fault{"late statuses", func(w *world, m *member, period time.Duration) {
		w.slow(streams, m, w.between(0, 3*time.Second), period)
	}}
	slowReplication = fault{"slow replication", func(w *world, m *member, period time.Duration) {
		w.slow(replication, m, w.between(0, netTimeout), period)
	}}
	// strandedTail leaves a leader's last write on one follower, and takes both away.
	strandedTail = fault{"stranded tail", func(w *world, m *member, period time.Duration) {
		leader := w.leader()
		if leader == nil || leader == m {
			return
		}
		w.writeOnlyTo(leader, m)
		m.applierBlockedUntil = w.now + w.between(0, 2*period)
		w.after(10*ms, func() {
			w.isolate(m, period, bothLayers...)
			leader.killMysqld()
		})
	}}

	apiOutage   = fault{"API outage", func(w *world, m *member, period time.Duration) { m.apiDownUntil = w.now + period }}
	lostUpdates = fault{"record updates time out", func(w *world, m *member, period time.Duration) { m.updatesLostUntil = w.now + period }}
	lateWatch   = fault{"late watch", func(w *world, m *member, period time.Duration) { m.watchLateUntil = w.now + period }}
	leaseLoss   = fault{"Lease deletion", func(w *world, _ *member, period time.Duration) {
		w.api.missingUntil = w.now + period/4
		w.api.set("", nil)
	}}

	blockedApplier = fault{"blocked applier", func(w *world, m *member, period time.Duration) { m.applierBlockedUntil = w.now + period }}
	brokenApplier  = fault{"broken applier", func(w *world, m *member, period time.Duration) {
		d := m.disk
		d.broken = true
		if w.chance(60) {
			w.after(period, func() { d.broken = false })
		}
	}}
	errantWrite    = fault{"errant transaction", func(_ *world, m *member, _ time.Duration) { m.logErrant(false) }}
	harmlessErrant = fault{"harmless errant transaction", func(_ *world, m *member, _ time.Duration) { m.logErrant(true) }}
	binlogPurge    = fault{"binlog purge", func(_ *world, m *member, _ time.Duration) {
		if server := m.server(); server != nil {
			// MySQL keeps what a connected follower is still reading.
			position := m.disk.committed
			for _, c := range server.connections() {
				if c.open() {
					position = min(position, c.position)
				}
			}
			m.disk.purge(position)
		}
	}}

	scaling = fault{"scaling", func(w *world, _ *member, _ time.Duration) {
		w.operator.spec.Replicas = w.rand.IntN(maxMembers + 1)
		w.operator.spec.MinCopies = min(w.operator.spec.MinCopies, w.operator.spec.Replicas)
		w.logf("replicas: %d", w.operator.spec.Replicas)
	}}
	cordon = fault{"cordon", func(w *world, m *member, period time.Duration) {
		spec := &w.operator.spec
		spec.Cordoned = append(slices.Clone(spec.Cordoned), m.pod)
		w.after(period, func() { spec.Cordoned = spec.Cordoned[1:] })
	}}
	switchover = fault{"switchover request", func(w *world, m *member, _ time.Duration) {
		w.operator.request(protocol.Switchover, pick(w, []string{"", m.pod, m.pod}))
	}}
	rebuild = fault{"rebuild request", func(w *world, m *member, _ time.Duration) { w.operator.request(protocol.Rebuild, m.pod) }}
)

var allFaults = []fault{
	mysqldCrash, agentCrash, hostReboot, podStop, powerCut, mysqldFreeze, agentFreeze, volumeWipe,
	isolation, partition, oneWayCut, lateStatuses, slowReplication, strandedTail,
	apiOutage, lostUpdates, lateWatch, leaseLoss,
	blockedApplier, brokenApplier, errantWrite, binlogPurge,
	harmlessErrant, slowApplier, slowStatement, blockingReader, longStatement, largeCommit, backupLock, outsideReplica,
	scaling, cordon, switchover, rebuild,
}

func (m *member) logErrant(harmless bool) {
	if server := m.server(); server != nil && server.responsive() && server.receiver.follow != nil {
		txn := m.w.ledger.newTransaction(server.uuid, m.disk.nextNumber(server.uuid))
		txn.errant, txn.harmless = true, harmless
		m.disk.log(txn)
		m.disk.commitUpTo(len(m.disk.binlog))
	}
}

func (w *world) writeOnlyTo(leader, follower *member) {
	for _, other := range w.members {
		if other != follower {
			w.cut(leader, other, 20*ms, replication)
		}
	}
	w.write()
}

func (w *world) someLayers() []layer {
	return pick(w, [][]layer{{streams}, {replication}, bothLayers})
}

// survivesWipe keeps most wipes short of destroying a quorum, so that most runs must recover unaided.
func (w *world) survivesWipe(m *member) bool {
	afterWipe := w.ledger
	afterWipe.wiped = append(slices.Clone(afterWipe.wiped), m.voter())
	return m.disk.volume.Data != election.Member || !afterWipe.quorumDestroyed()
}
