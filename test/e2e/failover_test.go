//go:build sandbox

package e2e

import (
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// scenario is a fault on a healthy cluster that takes writes.
type scenario struct {
	name string
	run  func(*testing.T, *harness.Cluster, *harness.Load)
}

func runUnderLoad(t *testing.T, cluster *harness.Cluster, scenarios []scenario) {
	runUnder(t, cluster, harness.StartLoad, scenarios)
}

// runUnder gives each scenario a load of its own, and checks afterwards that the cluster has healed and lost none of its rows.
func runUnder(t *testing.T, cluster *harness.Cluster, startLoad func(*testing.T, harness.Login) *harness.Load, scenarios []scenario) {
	for _, scenario := range scenarios {
		cluster.Step(t, scenario.name, func(t *testing.T) {
			load := startLoad(t, cluster.Writer(t))
			scenario.run(t, cluster, load)
			cluster.AwaitHealthy(t)
			load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
			cluster.CheckData(t, load)
		})
	}
}

// newFailoverCluster shortens stallTimeout, which several scenarios wait out.
func newFailoverCluster(t *testing.T) *harness.Cluster {
	cluster := harness.NewNamespace(t).NewCluster(t, "db", "failover: {stallTimeout: 8s}"+harness.OnePerNode)
	cluster.AwaitHealthy(t)
	return cluster
}

func currentRecord(t *testing.T, cluster *harness.Cluster) protocol.Record {
	t.Helper()
	return cluster.AwaitLeaderAfter(t, 0)
}

func killLeader(t *testing.T, cluster *harness.Cluster) (before, after protocol.Record) {
	t.Helper()
	before = currentRecord(t, cluster)
	cluster.Mysqld(t, before.Leader).Kill(t)
	return before, cluster.AwaitLeaderAfter(t, before.Term)
}

// requireNotRebuilt fails if any member has another copy of the data than it had in this record.
func requireNotRebuilt(t *testing.T, cluster *harness.Cluster, before protocol.Record) {
	t.Helper()
	cluster.AwaitHealthy(t)
	now := currentRecord(t, cluster)
	for _, voter := range before.Voters {
		if !now.HasVoter(voter) {
			t.Errorf("%s was rebuilt", voter.Pod)
		}
	}
}

// checkFailoversBeforeAnyWrite needs a cluster that no client has written to.
func checkFailoversBeforeAnyWrite(t *testing.T, cluster *harness.Cluster) {
	for range 2 {
		killLeader(t, cluster)
	}
	cluster.AwaitHealthy(t)
	cluster.CheckSameTables(t)
}

func checkKilledLeader(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	awaitEvent := cluster.ExpectEvent(t, "LeaderChanged", "mysqld stopped on "+cluster.Leader(t))
	before, _ := killLeader(t, cluster)
	awaitEvent()
	requireNotRebuilt(t, cluster, before)
}

// blockApplier holds a table lock on a follower, so that it receives and acknowledges, but does not apply.
func blockApplier(t *testing.T, cluster *harness.Cluster, member string) (unblock func()) {
	t.Helper()
	pool := cluster.Root(t, member).Pool(t)
	pool.SetMaxOpenConns(1)
	_, err := pool.ExecContext(t.Context(), "LOCK TABLES app.writes READ")
	harness.Must(t, err)
	return func() { harness.Must(t, pool.Close()) }
}

func checkCutLeader(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	before := currentRecord(t, cluster)
	awaitRewind := cluster.ExpectEvent(t, "Rewound", before.Leader)
	beside := harness.StartLoad(t, cluster.Mysqld(t, before.Leader).Beside(t, cluster.Writer(t)))
	heal := cluster.CutNode(t, cluster.Pod(t, before.Leader).Spec.NodeName)
	cut := time.Now()
	// The others do not wait for the old leader.
	cluster.AwaitLeaderAfter(t, before.Term)
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	heal()

	awaitRewind()
	requireNotRebuilt(t, cluster, before)
	beside.Stop()
	if count := beside.AcknowledgedAfter(cut); count > 0 || len(beside.Failures()) == 0 {
		t.Errorf("the client beside the cut-off leader saw %d successes and %d errors", count, len(beside.Failures()))
	}
	harness.Must(t, beside.CheckRows(cluster.Writer(t)))
}

func checkFrozenLeader(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	before := currentRecord(t, cluster)
	cluster.Mysqld(t, before.Leader).Freeze(t)
	cluster.AwaitLeaderAfter(t, before.Term)
	cluster.AwaitEvent(t, "ServerKilled", before.Leader)
	requireNotRebuilt(t, cluster, before)
}

func checkLostNode(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	before := currentRecord(t, cluster)
	start := cluster.KillNode(t, cluster.Pod(t, before.Leader).Spec.NodeName)
	cluster.AwaitLeaderAfter(t, before.Term)
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	harness.Await(t, harness.ReactionTime, "the lost pod to lose its role", func() error {
		if role := cluster.Pod(t, before.Leader).Labels[protocol.RoleLabel]; role == "leader" {
			return errors.New("it is labelled as the leader")
		}
		return nil
	})
	start()
	requireNotRebuilt(t, cluster, before)
}

func loseVolume(t *testing.T, cluster *harness.Cluster, member string) {
	t.Helper()
	cluster.Delete(t, "data-"+member, &corev1.PersistentVolumeClaim{})
	cluster.Delete(t, member, &corev1.Pod{}, client.GracePeriodSeconds(1))
}

// awaitRebuilt waits until the member votes, and replicates, with another copy of the data than in this record.
func awaitRebuilt(t *testing.T, cluster *harness.Cluster, member string, before protocol.Record) {
	t.Helper()
	harness.Await(t, harness.StartTime, member+" to be rebuilt", func() error {
		record, err := cluster.Record()
		if err != nil {
			return err
		}
		for _, voter := range record.Voters {
			if voter.Pod == member && !before.HasVoter(voter) && record.Settled(len(before.Voters)) {
				return cluster.CheckMember(member, record)
			}
		}
		return errors.Errorf("the voters are %v", record.Voters)
	})
}
