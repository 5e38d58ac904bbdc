//go:build sandbox

package e2e

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

func statusVariable(name string) string {
	return fmt.Sprintf("SELECT variable_value FROM performance_schema.global_status WHERE variable_name = '%s'", name)
}

// checkSemiSync shows that a write cannot succeed until a follower holds it.
func checkSemiSync(t *testing.T, cluster *harness.Cluster) {
	leader, followers, writer := cluster.Root(t, cluster.Leader(t)), cluster.Followers(t), cluster.Writer(t)
	leader.Await(t, statusVariable("Rpl_semi_sync_source_clients"), strconv.Itoa(len(followers)))
	writer.Run(t, "CREATE TABLE held (id INT PRIMARY KEY)")

	var thaws []func()
	for _, follower := range followers {
		thaws = append(thaws, cluster.Mysqld(t, follower).Freeze(t))
	}
	ctx, cancel := context.WithTimeout(t.Context(), harness.ReactionTime)
	defer cancel()
	pool, result := writer.Pool(t), make(chan error, 1)
	go func() {
		_, err := pool.ExecContext(ctx, "INSERT INTO held VALUES (1)")
		result <- err
	}()
	leader.Await(t, "SELECT COUNT(*) > 0 FROM information_schema.processlist WHERE state LIKE 'Waiting for semi-sync ACK%'", "1")
	harness.Must(t, leader.Expect("SELECT COUNT(*) FROM app.held", "0"))
	if len(result) > 0 {
		t.Fatalf("the write ended while no follower could hold it, with the error %v", <-result)
	}

	for _, thaw := range thaws {
		thaw()
	}
	harness.Must(t, <-result)
	harness.Must(t, leader.Expect(statusVariable("Rpl_semi_sync_source_no_tx"), "0"))
	cluster.AwaitHealthy(t)
}

// checkGrowth adds members. Each must be cloned, under writes, and none of the first ones.
func checkGrowth(t *testing.T, cluster *harness.Cluster, members int) {
	first := cluster.Members(t)
	if cloned := cluster.EventMessages(t, "Cloned"); len(cloned) > 0 {
		t.Errorf("a first member was cloned: %q", cloned)
	}
	load := harness.StartLoad(t, cluster.Writer(t))
	cluster.Edit(t, fmt.Sprintf("replicas: %d", members))
	for _, member := range cluster.Members(t)[len(first):] {
		cluster.AwaitEvent(t, "Cloned", member)
	}
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	load.Stop() // on a small host, catching up with it takes minutes
	cluster.AwaitHealthy(t)
	cluster.CheckData(t, load)

	leader := cluster.Root(t, cluster.Leader(t))
	leader.Await(t, statusVariable("Rpl_semi_sync_source_clients"), strconv.Itoa(members-1))
	leader.Await(t, "SELECT @@rpl_semi_sync_source_wait_for_replica_count", strconv.Itoa(protocol.SettledAcks(members)))
}
