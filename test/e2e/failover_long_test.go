//go:build sandbox && long

package e2e

import (
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestFailover takes the leader away in the ways that TestHighAvailability leaves out.
// Each step must heal unaided, with no acknowledged row lost.
func TestFailover(t *testing.T) {
	runUnderLoad(t, newFailoverCluster(t), []scenario{
		{"more writers than connections", checkThunderingHerd},
		{"appliers blocked", checkBlockedAppliers},
		{"volumes lost with the operator down", checkLostVolumes},
	})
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
