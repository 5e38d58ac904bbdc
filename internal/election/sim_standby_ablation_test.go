package election_test

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// TestSimulationMissesNoRuleOfAStandby is TestSimulationMissesNoRule for two clusters and their read replicas.
func TestSimulationMissesNoRuleOfAStandby(t *testing.T) {
	three := []int{3}
	checkAblations(t, simulateStandby, []ablated{
		{
			"only committed transactions pass the relay", ablation{passesUnacknowledged: true},
			mix{replicas: three, faults: []fault{slowReplication}}, tooFewHolders,
		},
		{
			"a source that is offline has committed nothing", ablation{trustsClosedSource: true},
			mix{replicas: three, faults: []fault{unsentWrite}, aim: isolateAtPromotion}, tooFewHolders,
		},
		{
			"the lineage expects a transaction before it is applied", ablation{expectsEverything: true, decide: neverExpect},
			mix{replicas: three, faults: []fault{mysqldCrash}}, outsideLineage,
		},
		{
			"a read-only leader's barrier waits for the followers", ablation{see: emptyMark},
			mix{replicas: []int{3, 4}, faults: []fault{resize, slowReplication}}, tooFewHolders,
		},
		{
			"a read-only leader's barrier is no transaction", ablation{decide: commitBarriers},
			mix{replicas: three, faults: []fault{resize}}, ownGTID,
		},
		{
			"a read-only leader releases only commits that are held", ablation{decide: releaseWhenStalled},
			mix{replicas: three, faults: []fault{slowReplication}}, tooFewHolders,
		},
		{
			"the source must be read-only", ablation{see: sourceLooksLike(func(s *protocol.SourceState) { s.ReadOnly, s.SuperReadOnly, s.Member = true, true, false })},
			mix{replicas: three, faults: []fault{carelessEdit}}, lostAcrossClusters,
		},
		{
			"a standby has applied all that its source has", ablation{see: sourceHasNoMore},
			mix{replicas: three, faults: []fault{losslessSwitch, failingStatement}}, lostAcrossClusters,
		},
		{
			"a standby waits for the right to write", ablation{see: sourceLooksLike(func(s *protocol.SourceState) { s.Sign, s.SuperReadOnly = nil, true })},
			mix{replicas: three, faults: []fault{carelessEdit}}, lostAcrossClusters,
		},
		{
			"a cluster that has ceded stays read-only", ablation{see: forgetCession},
			mix{replicas: three, faults: []fault{carelessEdit, losslessSwitch}}, lostAcrossClusters,
		},
		{
			"the record, and not the settings, decides how a winner is promoted", ablation{decide: promoteBySettings},
			mix{replicas: three, faults: []fault{carelessEdit, mysqldCrash}}, lostAcrossClusters,
		},
		{
			"a delayed replica is not cloned", ablation{see: hideDelayFromRebuilds},
			mix{replicas: three, faults: []fault{errantOnReplica}}, delayErased,
		},
	})
}

func neverExpect(s election.Snapshot, action election.Action) election.Action {
	if update, ok := action.(election.UpdateRecord); ok && update.Why == "expecting the source's transactions" && s.Mysqld.Channel.Exists {
		return election.Wait{}
	}
	return action
}

func neverExpectLess(s election.Snapshot, action election.Action) election.Action {
	if update, ok := action.(election.UpdateRecord); ok && s.Volume.Record != nil && update.Record.Access.Mode == protocol.Standby {
		update.Record.Lineage.Expected = update.Record.Lineage.Expected.Union(s.Volume.Record.Lineage.Expected)
		return update
	}
	return action
}

// openInPlace lets the leader win the election that opens a standby, as if there were none.
func openInPlace(s election.Snapshot, action election.Action) election.Action {
	if update, ok := action.(election.UpdateRecord); ok && update.Record.Leader == "" && update.Record.Access.UnloggedAccounts {
		update.Record.Lineage = protocol.Lineage{GTIDs: s.Mysqld.Executed, ServerUUID: s.Mysqld.UUID}
		return update
	}
	return action
}

func emptyMark(s *election.Snapshot) {
	if s.Mysqld != nil {
		s.Mysqld.Mark = gtid.Set{}
	}
}

func commitBarriers(_ election.Snapshot, action election.Action) election.Action {
	if _, marks := action.(election.MarkBarrier); marks {
		return election.PassBarrier{}
	}
	return action
}

func releaseWhenStalled(s election.Snapshot, action election.Action) election.Action {
	if _, waits := action.(election.Wait); waits && s.Standby() != nil && s.Timers.Stalled >= time.Second {
		return election.Release{}
	}
	return action
}

func sourceLooksLike(change func(*protocol.SourceState)) func(*election.Snapshot) {
	return func(s *election.Snapshot) {
		if s.Mysqld != nil && s.Mysqld.Source.State != nil {
			state := *s.Mysqld.Source.State
			change(&state)
			s.Mysqld.Source.State = &state
		}
	}
}

func sourceHasNoMore(s *election.Snapshot) {
	if s.Pool == "" && s.Settings.Intent.Mode != protocol.Standby {
		sourceLooksLike(func(state *protocol.SourceState) { state.Executed = s.Mysqld.Executed })(s)
	}
}

func forgetCession(s *election.Snapshot) {
	if record := s.Volume.Record; record != nil && record.Access.Mode == protocol.ReadOnly && s.Settings.Intent.Mode == protocol.Writable {
		copied := *record
		copied.Access.Ceded, s.Volume.Record = false, &copied
	}
}

func promoteBySettings(s election.Snapshot, action election.Action) election.Action {
	if promote, ok := action.(election.Promote); ok {
		promote.ReadOnly = s.Settings.Intent.Mode != protocol.Writable
		return promote
	}
	return action
}

// errantOnReplica is a change that an administrator makes on a replica. One with a delay then waits for that administrator.
var errantOnReplica = fault{"errant transaction on a read replica", func(w *world, _ *member, _ time.Duration) {
	if len(w.replicas) > 0 {
		w.replicas[1].logErrant(false)
		w.after(time.Second, func() { w.replicas[1].wipe(0) })
	}
}}

func hideDelayFromRebuilds(s *election.Snapshot) {
	if s.Mysqld != nil && s.RoleStatus().Role == protocol.Replica && !s.Mysqld.Examined.IsEmpty() {
		s.Settings.Pools = nil
	}
}
