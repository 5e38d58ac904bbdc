package election_test

import (
	"io"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	faultPeriod   = 20 * time.Second
	longestFault  = 10 * time.Second
	recoveryLimit = 2 * time.Minute
	// calmPeriod outlasts every timer but the timeout for a handover.
	calmPeriod = stallTimeout + time.Second
)

// mix says what goes wrong in a run. Whatever it leaves open is drawn from the seed.
type mix struct {
	replicas []int
	faults   []fault
	// aim may inject faults between a member's decision and its action.
	aim func(w *world, m *member, action election.Action)
}

// simulate founds a cluster, injects faults, and then demands that it recover.
func simulate(seed uint64, m mix, without ablation, trace io.Writer) *world {
	w := newWorld(seed, trace)
	open := m.replicas == nil
	if open {
		m.replicas = []int{1, 2, 2, 3, 3, 3, 3, 4, 5, 5, 6, 7}
	}
	// A few kinds of fault at a time meet each other far more often than all kinds would.
	if m.faults == nil {
		for range 2 + w.rand.IntN(10) {
			m.faults = append(m.faults, pick(w, allFaults))
		}
	}
	w.mix, w.ablation, w.probeAge = m, without, pick(w, []time.Duration{0, tick})
	w.start(pick(w, m.replicas))
	switch spec := &w.operator.spec; {
	case !open:
	case w.chance(10):
		spec.Features = nil
	case w.chance(15):
		spec.MinCopies = 1 + w.rand.IntN(spec.Replicas)
	}
	if w.chance(85) {
		w.runUntil(recoveryLimit, func() bool { return len(w.ledger.acknowledged) > 0 })
	}
	w.injectingFaults = true
	w.keepInjectingFaults(w.between(500*ms, 4*time.Second))
	w.runFor(faultPeriod)
	w.injectingFaults = false
	w.logf("FAULTS STOP")
	if w.operator.spec.Replicas == 0 {
		w.operator.spec.Replicas = 1 + w.rand.IntN(maxMembers)
	}
	w.demandRecovery()
	return w
}

func (w *world) keepInjectingFaults(longestGap time.Duration) {
	if w.injectingFaults {
		w.inject(pick(w, w.mix.faults), w.victim())
		w.after(w.between(0, longestGap), func() { w.keepInjectingFaults(longestGap) })
	}
}

// victim favours the leader.
func (w *world) victim() *member {
	if leader := w.leader(); leader != nil && w.chance(30) {
		return leader
	}
	return pick(w, w.members[:max(w.operator.settings.Pods, 1)])
}

func (w *world) leader() *member {
	if w.ledger.record.Leader == "" {
		return nil
	}
	return w.member(w.ledger.record.Leader)
}

func (w *world) inject(f fault, m *member) {
	w.injectFor(f, m, w.between(0, pick(w, []time.Duration{time.Second, longestFault, longestFault})))
}

func (w *world) injectFor(f fault, m *member, period time.Duration) {
	w.logf("FAULT %s: %s, %.1fs", f.name, m.pod, period.Seconds())
	w.counts["faults"]++
	w.counts[f.name]++
	f.inject(w, m, period)
}

// strike lands faults just before and just after actions, where chance alone would seldom put them.
func (w *world) strike(m *member, action election.Action) {
	if !w.injectingFaults {
		return
	}
	if w.mix.aim != nil {
		w.mix.aim(w, m, action)
	}
	percent := 1
	switch action.(type) {
	case election.UpdateRecord, election.Promote, election.SetAcks, election.Revoke, election.TruncateBinlog, election.Drain:
		percent = 8
	}
	if w.chance(percent) {
		w.after(w.between(0, 12*ms), func() {
			w.write()
			w.inject(pick(w, w.mix.faults), pick(w, []*member{m, m, w.victim()}))
		})
	}
}

// demandRecovery runs until the cluster is healthy. It helps as an administrator only where the design says that help is needed.
func (w *world) demandRecovery() {
	forced := false
	for deadline := w.now + recoveryLimit; w.violation == nil; {
		w.runFor(tick)
		switch problem := w.problem(); {
		case problem == "":
			calm := w.staysCalm()
			if calm {
				return
			}
		case w.now >= deadline:
			w.violate(noRecovery, "%s", problem)
		case w.now < deadline-recoveryLimit+2*longestFault:
		case !forced && w.saysQuorumLost() && w.ledger.quorumDestroyed():
			forced = true
			w.forceLeader()
		default:
			w.repairMembers()
		}
		if w.now >= deadline+recoveryLimit {
			w.violate(noRecovery, "it never comes to rest")
		}
	}
}

// repairMembers asks for a rebuild that a member is waiting for, or else mends the appliers if there is no leader.
func (w *world) repairMembers() {
	if m := w.nextToRebuild(); m != nil {
		w.counts["rebuilds that took an administrator"]++
		w.operator.request(protocol.Rebuild, m.pod)
	} else if w.ledger.record.Leader == "" {
		// With no leader to clone from, only mending an applier can free the writes in its relay log.
		for _, m := range w.members {
			m.disk.broken = false
		}
	}
}

// problem says what keeps the cluster from being healthy.
func (w *world) problem() string {
	record, replicas := w.api.record, w.operator.spec.Replicas
	switch {
	case record == nil || record.Leader == "":
		return "there is no leader"
	case !record.Settled(replicas):
		return "the voters are not settled"
	case len(w.running()) != replicas:
		return "the pods are not those of the spec"
	}
	for _, m := range w.running() {
		role := m.agent.previous.RoleStatus()
		if !role.Working || (role.Role == protocol.Leader) != (m.pod == record.Leader) || m.agent.wait.Message != "" {
			return m.pod + " is not working: " + m.agent.wait.Message
		}
		if m.server() == nil || m.server().offline {
			return m.pod + " is closed"
		}
		if !slices.Equal(m.disk.holds, w.leader().disk.holds) || !m.disk.executed.Equal(w.leader().disk.executed) {
			return m.pod + " differs from the leader"
		}
	}
	for _, request := range w.operator.spec.Requests {
		if outcome, _ := record.Outcome(request.Type); outcome.ID != request.ID || outcome.State == protocol.Running {
			return "a request for " + string(request.Type) + " has no outcome"
		}
	}
	return ""
}

// staysCalm reports whether writes succeed for a while, and no record is updated and no volume stored.
func (w *world) staysCalm() bool {
	changes := func() int { return w.counts["record updates"] + w.counts["stores"] }
	before, writes := changes(), w.counts["acknowledged writes"]
	disturbed := w.runUntil(calmPeriod, func() bool { return changes() != before })
	return !disturbed && w.counts["acknowledged writes"] > writes && w.runUntil(tick, func() bool { return w.problem() == "" })
}

// nextToRebuild returns a member whose status tells an administrator to ask for its rebuild now, or nil.
func (w *world) nextToRebuild() *member {
	waiting := slices.DeleteFunc(w.running(), func(m *member) bool {
		return !m.agent.idle || m.agent.wait.Reason != protocol.ReasonRebuildFailed && m.agent.wait.Reason != protocol.ReasonRebuildNeeded
	})
	// A member that is no longer a voter goes first, even if an earlier request is still running.
	if out := slices.IndexFunc(waiting, func(m *member) bool { return !w.ledger.record.HasVoter(m.voter()) }); out >= 0 {
		waiting = waiting[out:]
	}
	request, _ := w.operator.spec.Request(protocol.Rebuild)
	outcome, _ := w.ledger.record.Outcome(protocol.Rebuild)
	if len(waiting) == 0 || outcome.ID != request.ID || outcome.State == protocol.Running && w.ledger.record.HasVoter(waiting[0].voter()) {
		return nil
	}
	return waiting[0]
}

func (w *world) saysQuorumLost() bool {
	return slices.ContainsFunc(w.running(), func(m *member) bool { return m.agent.wait.Reason == protocol.ReasonQuorumLost })
}

// forceLeader names the member that a careful administrator would: one that still serves, or else the one with the most data.
func (w *world) forceLeader() {
	worth := func(m *member) int {
		if server := m.server(); server != nil && server.leading != nil {
			return w.payloads + 1
		}
		if m.disk.volume.Data != election.Member {
			return -1
		}
		return len(m.disk.all())
	}
	best := slices.MaxFunc(w.running(), func(a, b *member) int { return worth(a) - worth(b) })
	w.logf("FORCE %s", best.pod)
	w.counts["forced leaders"]++
	w.ledger.forced = best
	w.operator.request(protocol.ForceLeader, best.pod)
}
