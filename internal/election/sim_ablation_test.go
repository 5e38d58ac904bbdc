package election_test

import (
	"io"
	"os"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// ablation takes a rule out without changing the product's code.
type ablation struct {
	// see falsifies a snapshot before the rules get it.
	see func(*election.Snapshot)
	// decide overrules the action that the rules chose.
	decide func(election.Snapshot, election.Action) election.Action

	// Each of these has the simulated agent leave out a part of its work.
	keepsPasswords, skipsFenceSync, forgetsReboots, keepsVoterID, keepsNoLease bool
	passesUnacknowledged, trustsClosedSource, expectsEverything                bool
}

// searchLimit is how many seeds are tried for a run that shows the violation.
const searchLimit = 400

// TestSimulationMissesNoRule shows that each rule is needed, and that the simulation can tell.
func TestSimulationMissesNoRule(t *testing.T) {
	checkAblations(t, simulate, []ablated{
		{
			"a new server_uuid before the binlog is truncated", ablation{decide: truncateUnderOldIdentity},
			mix{replicas: []int{5}, faults: []fault{strandedTail}, aim: leadAgainAfterRewind}, reusedGTID,
		},
		{
			"a new password shuts a member out", ablation{keepsPasswords: true},
			mix{replicas: []int{3, 4}, faults: []fault{scaling, slowReplication}}, tooFewHolders,
		},
		{
			"a fence syncs the relay log", ablation{skipsFenceSync: true},
			mix{replicas: []int{3}, faults: []fault{strandedWrite}, aim: rebootWinner}, outsideLineage,
		},
		{
			"a reboot makes the relay log suspect", ablation{forgetsReboots: true},
			mix{replicas: []int{3}, faults: []fault{blockedApplier, slowReplication, hostReboot}}, tooFewHolders,
		},
		{
			"a barrier before tightening", ablation{see: barrierAlwaysPassed},
			mix{replicas: []int{3, 4}, faults: []fault{scaling, slowReplication}}, tooFewHolders,
		},
		{
			"adoption hears every voter", ablation{decide: adoptOwnRecord},
			mix{replicas: []int{2}, faults: []fault{isolation, agentCrash, leaseLoss}}, tooFewHolders,
		},
		{
			// The product guards this twice, so both guards go.
			"a voter leaves the record and discards its id before a clone", ablation{decide: rebuildWhileVoting, keepsVoterID: true},
			mix{replicas: []int{3}, faults: []fault{rebuild, slowReplication}}, tooFewHolders,
		},
		{
			"what was received must be in the lineage", ablation{see: hideRelayLogOutsideLineage},
			mix{replicas: []int{5}, faults: []fault{strandedTail}}, divergedFollower,
		},
		{
			"relaxing follows a confirmed update of the record", ablation{see: everyUpdateConfirmed},
			mix{replicas: []int{1}, faults: []fault{scaling}, aim: loseUpdateThatRaisesAcks}, tooFewHolders,
		},
		{
			"a leader closes when its lease has run out", ablation{keepsNoLease: true, see: everyPeerConfirms},
			mix{replicas: []int{3}, faults: []fault{isolation}}, staleLeader,
		},
		{
			"a winner waits for the last leader's lease", ablation{see: nobodyBacksLastLeader},
			mix{replicas: []int{3}, faults: []fault{leaseLoss}, aim: isolateLeaderAtAdoption}, staleLeader,
		},
		{
			"a leader opens once its followers hold what it does", ablation{decide: openAtOnce},
			mix{replicas: []int{3}, faults: []fault{unsentWrite}, aim: isolateAtPromotion}, tooFewHolders,
		},
		{
			"an outside replica is shut out", ablation{see: hideOutsiders},
			mix{replicas: []int{3}, faults: []fault{outsideReplica}}, tooFewHolders,
		},
	})
}

// ablated is a rule, the way to take it out, and the faults that then lead to a violation.
type ablated struct {
	rule    string
	without ablation
	mix     mix
	want    breach
}

func checkAblations(t *testing.T, simulate func(uint64, mix, ablation, io.Writer) *world, tests []ablated) {
	for _, test := range tests {
		t.Run(test.rule, func(t *testing.T) {
			if *onlySeed != 0 {
				t.Log(simulate(*onlySeed, test.mix, test.without, os.Stdout).violation)
				return
			}
			for seed := uint64(1); seed <= searchLimit; seed++ {
				found := simulate(seed, test.mix, test.without, nil).violation
				if found == nil || found.breach != test.want {
					continue
				}
				t.Logf("-seed=%d: %s", seed, found)
				if with := simulate(seed, test.mix, ablation{}, nil).violation; with != nil {
					t.Errorf("the same run breaks with the rule in: %s", with)
				}
				return
			}
			t.Errorf("without the rule, none of %d runs showed that %s", searchLimit, test.want)
		})
	}
}

func truncateUnderOldIdentity(s election.Snapshot, action election.Action) election.Action {
	if store, ok := action.(election.StoreVolume); ok && store.Volume.ServerUUID == s.Nonce {
		return election.TruncateBinlog{}
	}
	return action
}

func barrierAlwaysPassed(s *election.Snapshot) {
	if s.Mysqld != nil {
		s.Mysqld.Barrier = election.BarrierPassed
	}
}

func adoptOwnRecord(s election.Snapshot, action election.Action) election.Action {
	if _, waits := action.(election.Wait); !waits || s.Status().LostLease == "" || s.Volume.Record == nil {
		return action
	}
	record := *s.Volume.Record
	record.Term, record.Leader = record.Term+100, ""
	return election.UpdateRecord{Record: record, Why: "adopting its own record"}
}

func rebuildWhileVoting(s election.Snapshot, action election.Action) election.Action {
	if _, led := s.ServingLeader(); led && s.Status().NeedsRebuild != "" {
		return election.StoreVolume{Volume: election.Volume{Boot: s.Volume.Boot}, Why: "rebuilding at once"}
	}
	return action
}

func hideRelayLogOutsideLineage(s *election.Snapshot) {
	if record := s.Volume.Record; s.Mysqld != nil && record != nil && record.Leader != "" {
		s.Mysqld.Received = record.Lineage.WithoutErrant(s.Mysqld.Received)
	}
}

func everyUpdateConfirmed(s *election.Snapshot) { s.Lease.Own = true }

func everyPeerConfirms(s *election.Snapshot) {
	for i := range s.Peers {
		s.Peers[i].Unconfirmed = 0
	}
}

func nobodyBacksLastLeader(s *election.Snapshot) {
	for i, peer := range s.Peers {
		if peer.Status != nil {
			status := *peer.Status
			status.BacksLastLeader, s.Peers[i].Status = false, &status
		}
	}
	if record := s.Volume.Record; record != nil && record.Leader == "" {
		s.Settings.Features = nil
	}
}

// isolateLeaderAtAdoption keeps the leader from hearing of the election that an adoption opens. No silence has led to that
// election, so the leader still has its leader lease.
func isolateLeaderAtAdoption(w *world, m *member, action election.Action) {
	if update, ok := action.(election.UpdateRecord); ok && update.Record.Term > w.ledger.record.Term+1 && w.leader() != nil && w.leader() != m {
		w.isolate(w.leader(), longestFault, bothLayers...)
		w.leader().apiDownUntil = w.now + longestFault
	}
}

// unsentWrite leaves a write on the leader alone, and makes the next election need that member as it is.
var unsentWrite = fault{"unsent write", func(w *world, m *member, period time.Duration) {
	if leader := w.leader(); leader != nil && leader != m {
		w.writeOnlyTo(leader, leader)
		leader.killMysqld()
		m.killAgent(period)
	}
}}

func isolateAtPromotion(w *world, m *member, action election.Action) {
	if _, promotes := action.(election.Promote); promotes {
		w.isolate(m, time.Second, replication)
	}
}

func openAtOnce(s election.Snapshot, action election.Action) election.Action {
	if s.Mysqld != nil && s.Mysqld.Leading != nil && s.Mysqld.Leading.Closed && !s.Mysqld.Draining && s.Timers.SinceLeaderChange < tick {
		return election.OpenToClients{}
	}
	return action
}

func hideOutsiders(s *election.Snapshot) {
	if s.Mysqld != nil {
		s.Mysqld.OutsideReplicas = nil
	}
}

func leadAgainAfterRewind(w *world, m *member, action election.Action) {
	if _, truncates := action.(election.TruncateBinlog); truncates {
		w.after(1500*ms, func() { w.operator.request(protocol.Switchover, m.pod) })
	}
}

// strandedWrite leaves an acknowledged write in one follower's relay log only, and takes the leader away.
var strandedWrite = fault{"stranded write", func(w *world, m *member, period time.Duration) {
	if leader := w.leader(); leader != nil && leader != m {
		m.applierBlockedUntil = w.now + period
		w.writeOnlyTo(leader, m)
		w.after(10*ms, func() { leader.killAgent(period) })
	}
}}

func rebootWinner(w *world, m *member, action election.Action) {
	if update, ok := action.(election.UpdateRecord); ok && update.Record.Leader == m.pod && w.leader() == nil && w.chance(50) {
		w.after(30*ms, func() { w.injectFor(hostReboot, m, 100*ms) })
	}
}

// loseUpdateThatRaisesAcks also takes the followers away, so that the leader has cause to relax.
func loseUpdateThatRaisesAcks(w *world, m *member, action election.Action) {
	if update, ok := action.(election.UpdateRecord); ok && update.Record.Acks > w.ledger.record.Acks && w.leader() == m {
		w.injectFor(lostUpdates, m, 10*ms)
		for _, other := range w.running() {
			if other != m {
				w.inject(agentCrash, other)
			}
		}
	}
}
