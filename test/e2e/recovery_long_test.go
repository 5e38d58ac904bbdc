//go:build sandbox && long

package e2e

import (
	"testing"
	"time"

	"github.com/pkg/errors"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestRecovery takes away more than a leader: all pods, the agreement between the members' GTIDs, and the cluster itself.
func TestRecovery(t *testing.T) {
	cluster := newFailoverCluster(t)
	runUnderLoad(t, cluster, []scenario{
		{"all pods force-deleted, one unschedulable", checkAllPodsLost},
	})
	cluster.Step(t, "dump with GTIDs imported", func(t *testing.T) { checkImportedDump(t, cluster) })
	cluster.Step(t, "kept volumes adopted", func(t *testing.T) { checkAdoption(t, cluster) })
}

func checkAllPodsLost(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	uncordon := cluster.Cordon(t, "node3")
	crashAll(t, cluster)
	load.AwaitWriteAfter(t, time.Now(), harness.StartTime)
	harness.Must(t, load.CheckRows(cluster.Writer(t)))
	uncordon()
}

// checkImportedDump does what a mysqldump from a server with GTIDs does: it sets gtid_purged, and logs nothing.
func checkImportedDump(t *testing.T, cluster *harness.Cluster) {
	const foreign = "11111111-2222-3333-4444-555555555555:1-9"
	before := currentRecord(t, cluster)
	pool := cluster.Root(t, before.Leader).Pool(t)
	pool.SetMaxOpenConns(1)
	for _, statement := range []string{
		"SET sql_log_bin = OFF", "SET GLOBAL gtid_purged = '+" + foreign + "'",
		"CREATE TABLE app.imported (id INT PRIMARY KEY)", "INSERT INTO app.imported VALUES (7)",
	} {
		_, err := pool.ExecContext(t.Context(), statement)
		harness.Must(t, err)
	}
	cluster.AwaitStalled(t, foreign)
	cluster.AwaitStalled(t, "force-leader")
	if now := currentRecord(t, cluster); now.Revision != before.Revision {
		t.Fatalf("the import changed the record to %+v", now)
	}

	requireSuccess(t, cluster, protocol.ForceLeader, before.Leader)
	cluster.AwaitHealthy(t)
	cluster.CheckSameTables(t)
	harness.Must(t, cluster.Writer(t).Expect("SELECT id FROM imported", "7"))
}

func checkAdoption(t *testing.T, cluster *harness.Cluster) {
	load, oldPassword := harness.StartLoad(t, cluster.Writer(t)), cluster.Writer(t).Password
	_, before := killLeader(t, cluster)
	cluster.AwaitHealthy(t)
	cluster.Delete(t, string(cluster.Names), &v1alpha1.MysqlCluster{})
	cluster.AwaitNoPods(t)
	load.Stop()
	harness.Await(t, harness.ReactionTime, "the Lease and the Secrets to go", func() error {
		if cluster.Get(cluster.Names.Base(), &coordinationv1.Lease{}) == nil || cluster.Get(cluster.Names.AppSecret(), &corev1.Secret{}) == nil {
			return errors.New("they are there")
		}
		return nil
	})

	cluster = cluster.NewCluster(t, string(cluster.Names), "")
	requireNotRebuilt(t, cluster, before)
	if cluster.Writer(t).Password == oldPassword {
		t.Error("the new cluster has the old password, so this shows nothing about credentials")
	}
	cluster.CheckData(t, load)
}

// TestRecoveryFromNothing loses every volume. With minCopies the forced leader cannot commit its own accounts without a
// follower, and the follower cannot be cloned without those accounts.
func TestRecoveryFromNothing(t *testing.T) {
	cluster := harness.NewNamespace(t).NewCluster(t, "db", "replicas: 2\nfailover: {minCopies: 2}")
	cluster.AwaitHealthy(t)
	before, members := currentRecord(t, cluster), cluster.Members(t)
	cluster.Edit(t, "replicas: 0")
	cluster.AwaitNoPods(t)
	for _, member := range members {
		cluster.Delete(t, "data-"+member, &corev1.PersistentVolumeClaim{})
	}
	cluster.Edit(t, "replicas: 2")
	cluster.AwaitStalled(t, "every member's volume is new")

	requireSuccess(t, cluster, protocol.ForceLeader, members[0])
	cluster.AwaitHealthy(t)
	if after := currentRecord(t, cluster); after.History == before.History {
		t.Errorf("the empty database goes on with the history %s of the lost one", before.History)
	}
	cluster.CheckData(t, harness.StartLoad(t, cluster.Writer(t)))
}

// TestRecoveryOfALeaderThatWritesNeed loses the leader's volume while minCopies asks for every member. The next leader
// can commit nothing until the clone is done, and must let that clone begin all the same.
func TestRecoveryOfALeaderThatWritesNeed(t *testing.T) {
	cluster := harness.NewNamespace(t).NewCluster(t, "db", "replicas: 3\nfailover: {minCopies: 3}")
	cluster.AwaitHealthy(t)
	before, load := currentRecord(t, cluster), harness.StartConnectingLoad(t, cluster.Writer(t))
	loseVolume(t, cluster, before.Leader)
	awaitRebuilt(t, cluster, before.Leader, before)
	load.AwaitWriteAfter(t, time.Now(), harness.StartTime)
	cluster.CheckData(t, load)
}
