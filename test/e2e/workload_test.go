//go:build sandbox

package e2e

import (
	"fmt"
	"testing"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestWorkloadsAcrossNodes runs alone, because its faults reach every pod on a node, or take all of the host's processors.
func TestWorkloadsAcrossNodes(t *testing.T) {
	runWorkloads(t, newFailoverCluster(t), []workload{
		{"an outside replica cannot acknowledge", checkOutsideReplica},
		{"a cut-off leader closes its clients", checkCutLeaderCloses},
		{"a harmless errant GTID stops nothing", checkHarmlessErrantGTIDs},
		{"a cordon waits for a long write", checkCordonWaits},
		{"a leader outlives the absence of its followers", checkAbsentFollowers},
		{"a large tail is cut", checkLargeTail},
		{"slow followers slow commits", checkSlowFollowers},
		{"one slow follower slows nothing", checkOneSlowFollower},
		{"losing a follower or the API server closes nothing", checkLossesCloseNothing},
	})
}

// TestWorkloadsThatBlock holds locks, and commits what takes long to send or to apply.
func TestWorkloadsThatBlock(t *testing.T) {
	t.Parallel()
	// An applier gives up on a row lock in seconds instead of minutes, and no reader is closed merely for a follower's lag.
	cluster := harness.NewNamespace(t).NewCluster(t, "db", `
failover: {stallTimeout: 8s}
services: {follower: {maxLag: 1h}}
mysqlOpts: {mysqlConf: {innodb_lock_wait_timeout: 1, replica_transaction_retries: 1}}`)
	runWorkloads(t, cluster, []workload{
		{"a backup lock is named", func(t *testing.T, cluster *harness.Cluster) { checkBackupLock(t, cluster, 0) }},
		{"a global read lock is named", checkGlobalReadLock},
		{"a slow commit kills nobody", checkSlowCommit},
		{"a winner closes its readers", checkWinnerClosesReaders},
		{"an old leader leads before followers that lag", checkOldLeaderReturns},
		{"a reader is closed after maxLag", checkReaderOutlastsMaxLag},
		{"row locks on followers cost no rebuild", checkRowLocks},
		{"a damaged relay log costs no rebuild", checkDamagedRelayLogs},
		{"broken appliers are rebuilt in turn", checkTwoBrokenAppliers},
	})
}

// TestWorkloadsInHandovers moves the leader while clients, or rows that only it holds, are in the way.
func TestWorkloadsInHandovers(t *testing.T) {
	t.Parallel()
	namespace := harness.NewNamespace(t)
	cluster := namespace.NewCluster(t, "db", fmt.Sprintf(
		"{failover: {stallTimeout: 8s}, haproxy: {enabled: true, image: %q}}", namespace.HAProxyImage(t, "2.6.0")))
	runWorkloads(t, cluster, []workload{
		{"no client is told read-only", checkNoReadOnlyErrors},
		{"a switchover waits for a long write", checkSwitchoverWaits},
		{"handoverWait ends the wait", checkHandoverWaitEnds},
		{"an unlogged import is named and kept", checkUnloggedImport},
		{"a MyISAM table is named and kept", checkMyISAMTable},
		{"a MEMORY table costs no clone", checkMemoryTable},
	})
}

// workload begins and ends with a healthy cluster, and needs no other to have run.
type workload struct {
	name string
	run  func(*testing.T, *harness.Cluster)
}

func runWorkloads(t *testing.T, cluster *harness.Cluster, workloads []workload) {
	cluster.AwaitHealthy(t)
	for _, workload := range workloads {
		cluster.Step(t, workload.name, func(t *testing.T) {
			workload.run(t, cluster)
			cluster.AwaitHealthy(t)
			cluster.CheckSameTables(t)
		})
	}
}
