//go:build sandbox

package e2e

import (
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestFailover takes the leader away in every way. Each step must heal unaided, with no acknowledged row lost.
func TestFailover(t *testing.T) {
	cluster := newFailoverCluster(t)
	cluster.Step(t, "never written to, twice", func(t *testing.T) {
		for range 2 {
			killLeader(t, cluster)
		}
		cluster.AwaitHealthy(t)
		cluster.CheckSameTables(t)
	})
	runUnderLoad(t, cluster, []scenario{
		{"mysqld killed", checkKilledLeader},
		{"more writers than connections", checkThunderingHerd},
		{"appliers blocked", checkBlockedAppliers},
		{"cut off with a client beside it", checkCutLeader},
		{"frozen", checkFrozenLeader},
		{"node lost", checkLostNode},
		{"volumes lost with the operator down", checkLostVolumes},
	})
}

// scenario is a fault on a healthy cluster that takes writes.
type scenario struct {
	name string
	run  func(*testing.T, *harness.Cluster, *harness.Load)
}

func runUnderLoad(t *testing.T, cluster *harness.Cluster, scenarios []scenario) {
	for _, scenario := range scenarios {
		cluster.Step(t, scenario.name, func(t *testing.T) {
			load := harness.StartLoad(t, cluster.Writer(t))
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

func checkKilledLeader(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	awaitEvent := cluster.ExpectEvent(t, "LeaderChanged", "mysqld stopped on "+cluster.Leader(t))
	before, _ := killLeader(t, cluster)
	awaitEvent()
	requireNotRebuilt(t, cluster, before)
}

// checkThunderingHerd fills the new leader's connections with commits that wait, before any follower has attached.
func checkThunderingHerd(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	before, followers := currentRecord(t, cluster), cluster.Followers(t)
	for _, member := range followers {
		cluster.Root(t, member).Run(t, "SET GLOBAL max_connections = 8") // as many as the load has clients
	}
	_, after := killLeader(t, cluster)
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	harness.Await(t, harness.StartTime, before.Leader+" to follow the saturated leader", func() error {
		return cluster.CheckMember(before.Leader, after)
	})
	for _, member := range followers {
		root := cluster.Root(t, member)
		_, port, _ := net.SplitHostPort(root.Address)
		root.Address = strings.TrimSuffix(root.Address, port) + strconv.Itoa(protocol.AdminPort)
		root.Run(t, "SET GLOBAL max_connections = DEFAULT")
	}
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

func checkBlockedAppliers(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	cluster.Edit(t, "failover: {maxBacklog: 0s}") // or the readers would be closed sooner
	cluster.AwaitHealthy(t)
	for _, follower := range cluster.Followers(t) {
		defer blockApplier(t, cluster, follower)()
	}
	load.AwaitWriteAfter(t, time.Now().Add(time.Second), harness.ReactionTime)
	killLeader(t, cluster)
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	cluster.Edit(t, "failover: {maxBacklog: null}")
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

func checkLostVolumes(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	first := cluster.Names.Pod(0)
	if cluster.Leader(t) == first {
		requireSuccess(t, cluster, protocol.Switchover, "any")
	}
	start := cluster.StopOperator(t)
	before := currentRecord(t, cluster)
	mysqld := cluster.Mysqld(t, before.Leader)
	loseVolume(t, cluster, before.Leader)
	mysqld.KillContainer(t) // before it can hand over
	if after := cluster.AwaitLeaderAfter(t, before.Term); after.Leader == before.Leader {
		t.Fatalf("the emptied %s was chosen", after.Leader)
	}
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	awaitRebuilt(t, cluster, before.Leader, before)

	if cluster.Leader(t) == first {
		killLeader(t, cluster)
	}
	before = currentRecord(t, cluster)
	loseVolume(t, cluster, first)
	awaitRebuilt(t, cluster, first, before)
	start()
	cluster.AwaitEvent(t, "Cloned", first+" was cloned")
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
