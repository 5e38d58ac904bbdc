//go:build sandbox

package bench

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"risso.dev/mysql-operator/test/internal/harness"
)

// TestIdleAgent takes the worst of three agents.
func TestIdleAgent(t *testing.T) {
	const settling, window = 15 * time.Second, time.Minute
	cluster := newCluster(t)
	time.Sleep(settling)
	var agents []harness.Process
	var before []time.Duration
	for i, member := range cluster.Members(t) {
		agents = append(agents, harness.Process{PID: cluster.Mysqld(t, member).Status("PPid")})
		before = append(before, agents[i].ProcessorTime())
	}
	time.Sleep(window)
	var resident, private int
	var busy time.Duration
	for i, agent := range agents {
		resident, private, busy = max(resident, agent.Status("VmRSS")), max(private, agent.Status("RssAnon")), max(busy, agent.ProcessorTime()-before[i])
	}
	notes = append(notes, fmt.Sprintf("An idle agent: %.1f MiB resident (target 40), of which %.1f are not its program's file, and %.2f%% of a core (target 1)",
		float64(resident)/1024, float64(private)/1024, 100*busy.Seconds()/window.Seconds()))
}

// startByHand sets up lossless semi-sync as an administrator would.
func startByHand(t *testing.T, cluster *harness.Cluster) (leader harness.Login, followers []harness.Login) {
	const flags = "--plugin-load-add=semisync_source.so --plugin-load-add=semisync_replica.so --rpl-semi-sync-source-timeout=1000000000"
	var source string
	for i, name := range startPlainServers(t, cluster.Namespace, "mysql:8.4.2", flags) {
		login := awaitPlainServer(t, cluster.Namespace, name)
		if i == 0 {
			leader, source = login, cluster.Pod(t, name).Status.PodIP
			continue
		}
		login.Run(t, "SET GLOBAL rpl_semi_sync_replica_enabled = ON")
		login.Run(t, "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '"+source+"', SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1")
		login.Run(t, "START REPLICA")
		followers = append(followers, login)
	}
	leader.Run(t, "SET GLOBAL rpl_semi_sync_source_enabled = ON")
	leader.Await(t, "SELECT variable_value FROM performance_schema.global_status WHERE variable_name = 'Rpl_semi_sync_source_clients'", "2")
	return leader, followers
}

// TestThroughput takes turns between the two, which run side by side.
func TestThroughput(t *testing.T) {
	cluster := newCluster(t)
	plain, plainFollowers := startByHand(t, cluster)
	var followers []harness.Login
	for _, member := range cluster.Followers(t) {
		followers = append(followers, cluster.Root(t, member))
	}
	var ours, theirs []float64
	for run := range *runs + 1 {
		a, b := throughput(t, cluster.Writer(t), followers), throughput(t, plain, plainFollowers)
		t.Logf("run %d: %.0f rows a second, and by hand %.0f", run, a, b)
		if run > 0 { // the first warms up
			ours, theirs = append(ours, a), append(theirs, b)
		}
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	middle := len(ours) / 2
	notes = append(notes, fmt.Sprintf("Rows a second: %.0f of %.0f, and by hand %.0f of %.0f: %.0f%% (target 95)",
		ours[middle], ours, theirs[middle], theirs, 100*ours[middle]/theirs[middle]))
}

// throughput has eight clients insert without a pause. The time runs until the followers have applied it all, because
// on a small host a follower that falls behind leaves the leader more of the processors.
func throughput(t *testing.T, leader harness.Login, followers []harness.Login) float64 {
	const clients, span = 8, 8 * time.Second
	leader.Run(t, "CREATE TABLE IF NOT EXISTS flood (id BIGINT AUTO_INCREMENT PRIMARY KEY, note VARCHAR(200))")
	pool := leader.Pool(t)
	defer pool.Close()
	pool.SetMaxIdleConns(clients)
	ctx, cancel := context.WithTimeout(t.Context(), span+harness.ReactionTime)
	defer cancel()
	var rows atomic.Int64
	var writing sync.WaitGroup
	start := quietStart()
	for range clients {
		writing.Go(func() {
			for time.Since(start) < span {
				if _, err := pool.ExecContext(ctx, "INSERT INTO flood (note) VALUES (REPEAT('x', 200))"); err != nil {
					t.Error(err)
					return
				}
				rows.Add(1)
			}
		})
	}
	writing.Wait()
	written := leader.Run(t, "SELECT @@gtid_executed")
	for _, follower := range followers {
		harness.Must(t, follower.Patient().Expect("SELECT WAIT_FOR_EXECUTED_GTID_SET('"+written+"')", "0"))
	}
	return float64(rows.Load()) / time.Since(start).Seconds()
}
