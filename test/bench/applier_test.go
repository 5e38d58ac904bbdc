//go:build sandbox

package bench

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"risso.dev/mysql-operator/test/internal/harness"
	"risso.dev/mysql-operator/test/tools"
)

// tuning is one way to set up a follower's applier.
type tuning struct {
	workers int
	// synced is whether commits are synced to disk. A member's always are: the other case shows what that costs.
	synced bool
}

func (u tuning) String() string {
	if u.synced {
		return fmt.Sprint(u.workers, " workers")
	}
	return fmt.Sprint(u.workers, " workers, not synced")
}

func (u tuning) apply(t *testing.T, follower harness.Login) {
	flush := 0
	if u.synced {
		flush = 1
	}
	follower.Run(t, fmt.Sprintf("SET GLOBAL replica_parallel_workers = %d, GLOBAL sync_binlog = %d, GLOBAL innodb_flush_log_at_trx_commit = %[2]d", u.workers, flush))
}

// TestApplierSpeed shows how a follower's settings change the speed at which it applies sysbench's backlog, on each series.
// It uses plain servers, because an agent would restart the applier that the test stops.
func TestApplierSpeed(t *testing.T) {
	tunings := []tuning{{1, true}, {4, true}, {8, true}, {16, true}, {32, true}, {8, false}}
	for _, version := range tools.MysqlVersions() {
		t.Run(version, func(t *testing.T) {
			source, follower := startPair(t, version)
			rates := map[tuning][]float64{}
			for range *runs {
				for _, tuning := range tunings {
					tuning.apply(t, follower)
					rates[tuning] = append(rates[tuning], applyRate(t, source, follower))
				}
			}
			for _, tuning := range tunings {
				notes = append(notes, fmt.Sprintf("Transactions applied a second on %s with %s: %.0f of %.0f", version, tuning, median(rates[tuning]), rates[tuning]))
			}
		})
	}
}

// startPair returns a follower that receives, and whose applier is stopped.
func startPair(t *testing.T, version string) (source, follower harness.Login) {
	const likeMembers = "--loose-binlog-transaction-dependency-tracking=WRITESET --innodb-log-writer-threads=OFF"
	namespace := harness.NewNamespace(t)
	pods := startPlainServers(t, namespace, namespace.MysqlImage(t, version), likeMembers)
	source, follower = awaitPlainServer(t, namespace, pods[0]), awaitPlainServer(t, namespace, pods[1])
	host := namespace.Pod(t, pods[0]).Status.PodIP
	follower.Run(t, "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '"+host+"', SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1")
	follower.Run(t, "START REPLICA IO_THREAD")
	applyRate(t, source, follower) // this one includes sysbench's tables
	return source, follower
}

// applyRate lets a backlog grow, and times the applier on it while nothing else runs.
func applyRate(t *testing.T, source, follower harness.Login) float64 {
	const growth = time.Second
	sysbench := harness.StartSysbench(t, source, sysbenchThreads)
	time.Sleep(growth)
	sysbench.Stop()
	source.Await(t, "SELECT COUNT(*) FROM information_schema.innodb_trx", "0")
	written := source.Run(t, "SELECT @@gtid_executed")
	follower.Await(t, "SELECT GTID_SUBSET('"+written+"', received_transaction_set) FROM performance_schema.replication_connection_status", "1")

	before, start := lastTransaction(t, follower), quietStart()
	follower.Run(t, "START REPLICA SQL_THREAD")
	harness.Must(t, follower.Patient().Expect("SELECT WAIT_FOR_EXECUTED_GTID_SET('"+written+"')", "0"))
	took := time.Since(start)
	follower.Patient().Run(t, "STOP REPLICA SQL_THREAD")
	return float64(lastTransaction(t, follower)-before) / took.Seconds()
}

// lastTransaction is for a server whose GTIDs are one range from 1.
func lastTransaction(t *testing.T, server harness.Login) int {
	number, err := strconv.Atoi(server.Run(t, "SELECT IF(@@gtid_executed = '', 0, SUBSTRING_INDEX(@@gtid_executed, '-', -1))"))
	harness.Must(t, err)
	return number
}
