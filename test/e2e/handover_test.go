//go:build sandbox

package e2e

import (
	"strings"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

func requireSuccess(t *testing.T, cluster *harness.Cluster, kind protocol.RequestType, target string) {
	t.Helper()
	outcome := cluster.Request(t, kind, target)
	if outcome.State != v1alpha1.RequestSucceeded {
		t.Fatalf("%s=%s: %+v", kind, target, outcome)
	}
}

func requireRequestFails(t *testing.T, cluster *harness.Cluster, kind protocol.RequestType, target, reason string) {
	t.Helper()
	before := currentRecord(t, cluster)
	outcome := cluster.Request(t, kind, target)
	if outcome.State != v1alpha1.RequestFailed || !strings.Contains(outcome.Message, reason) || currentRecord(t, cluster).Term != before.Term {
		t.Fatalf("%s=%s should be refused with %q and change nothing: %+v", kind, target, reason, outcome)
	}
}

// requireHandover waits for the next term, and fails unless the leader opened it for this cause and kept its server.
func requireHandover(t *testing.T, cluster *harness.Cluster, before protocol.Record, cause string) {
	t.Helper()
	after := cluster.AwaitLeaderAfter(t, before.Term)
	if after.Leader == before.Leader || after.Election.Preferred == "" || !strings.Contains(after.Election.Cause, cause) {
		t.Fatalf("%s should have handed over because of %q, and %s leads after %+v", before.Leader, cause, after.Leader, after.Election)
	}
}

func checkSwitchover(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	before, followers := currentRecord(t, cluster), cluster.Followers(t)
	other, target := followers[0], followers[1]
	pool := cluster.Writer(t).Pool(t)
	held, err := pool.Conn(t.Context())
	harness.Must(t, err)
	defer held.Close()
	harness.Must(t, pool.PingContext(t.Context())) // leaves a second session idle in the pool

	requireSuccess(t, cluster, protocol.Switchover, target)
	requireHandover(t, cluster, before, "switchover to "+target)
	cluster.AwaitEvent(t, "LeaderChanged", "switchover to "+target)
	requireNotRebuilt(t, cluster, before)
	if held.PingContext(t.Context()) == nil {
		t.Error("a session on the old leader is still open")
	}
	var host string
	harness.Must(t, pool.QueryRowContext(t.Context(), "SELECT @@hostname").Scan(&host))
	if host != target {
		t.Errorf("the pool is on %s, want %s", host, target)
	}
	// One of them has led. The other's agent, like one that has restarted, does not know that it ever did.
	for _, follower := range []string{before.Leader, other} {
		checkLateWriterIsClosed(t, cluster, follower)
	}
}

// checkLateWriterIsClosed connects as a kube-proxy that lags would, once the follower lets readers in.
func checkLateWriterIsClosed(t *testing.T, cluster *harness.Cluster, follower string) {
	login := cluster.Writer(t)
	login.Address = harness.Address(cluster.Pod(t, follower).Status.PodIP)
	harness.Await(t, harness.StartTime, follower+" to let readers in", func() error { return login.Expect("SELECT @@read_only", "1") })
	pool := login.Pool(t)
	reader, err := pool.Conn(t.Context())
	harness.Must(t, err)
	defer reader.Close()
	writer, err := pool.Conn(t.Context())
	harness.Must(t, err)
	defer writer.Close()
	if _, err := writer.ExecContext(t.Context(), "INSERT INTO writes VALUES (0, 0)"); err == nil {
		t.Fatal("a follower took a write")
	}
	harness.Await(t, harness.ReactionTime, "the writer's session to be closed", func() error {
		if writer.PingContext(t.Context()) == nil {
			return errors.New("it is open")
		}
		return nil
	})
	harness.Must(t, reader.PingContext(t.Context()))
}

func checkDeletedLeader(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	before := currentRecord(t, cluster)
	cluster.Delete(t, before.Leader, &corev1.Pod{})
	requireHandover(t, cluster, before, "stopping")
	requireNotRebuilt(t, cluster, before)
}

// awaitReaders waits until the follower Service reaches exactly these members.
func awaitReaders(t *testing.T, cluster *harness.Cluster, members ...string) {
	t.Helper()
	const samples = 20
	reader := cluster.Reader(t)
	harness.Await(t, harness.ReactionTime, "the follower Service", func() error {
		reached := map[string]bool{}
		for range samples {
			hosts, err := reader.Query("SELECT @@hostname")
			if err != nil {
				return err
			}
			reached[hosts[0]] = true
		}
		for _, member := range members {
			if !reached[member] || len(reached) != len(members) {
				return errors.Errorf("it reaches %v, want %q", reached, members)
			}
		}
		return nil
	})
}

func checkLagLimit(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	followers := cluster.Followers(t)
	cluster.Edit(t, "{services: {follower: {maxLag: 3s}}, failover: {maxBacklog: 0s, stallTimeout: 2m}}") // so that no reader is closed
	cluster.AwaitHealthy(t)
	unblockFirst := blockApplier(t, cluster, followers[0])
	awaitReaders(t, cluster, followers[1])
	unblockSecond := blockApplier(t, cluster, followers[1])
	awaitReaders(t, cluster, cluster.Leader(t))
	unblockFirst()
	unblockSecond()
	awaitReaders(t, cluster, followers...)
	cluster.Edit(t, "{services: {follower: {maxLag: null}}, failover: {maxBacklog: null, stallTimeout: 8s}}")
}

// writeOnFollower races the agent, which makes the server read-only again.
func writeOnFollower(t *testing.T, cluster *harness.Cluster, member, logBin, statement string) {
	t.Helper()
	pool := cluster.Root(t, member).Pool(t)
	pool.SetMaxOpenConns(1)
	harness.Await(t, harness.ReactionTime, "a write on "+member, func() error {
		for _, step := range []string{"SET sql_log_bin = " + logBin, "SET GLOBAL super_read_only = OFF", statement} {
			if _, err := pool.ExecContext(t.Context(), step); err != nil {
				return err
			}
		}
		return nil
	})
}

func checkErrantTransaction(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	before, followers := currentRecord(t, cluster), cluster.Followers(t)
	errant, serverUUID := followers[0], cluster.Root(t, followers[0]).Run(t, "SELECT @@server_uuid")
	cluster.Edit(t, "failover: {autoRebuild: false}")
	cluster.AwaitHealthy(t)
	writeOnFollower(t, cluster, errant, "ON", "CREATE TABLE app.errant (id INT PRIMARY KEY)")
	cluster.AwaitStalled(t, serverUUID)
	awaitReaders(t, cluster, followers[1])

	cluster.Edit(t, "failover: {autoRebuild: true}")
	awaitRebuilt(t, cluster, errant, before)
	cluster.AwaitEvent(t, "Diverged", serverUUID)
	saved := cluster.Kubectl(t, "exec", "--namespace", cluster.Name, errant, "--container", "mysql", "--",
		"sh", "-c", "cat "+protocol.VolumeDir+"/risso/saved/*-diverged.binlog")
	if !strings.Contains(saved, "errant") {
		t.Errorf("the errant transaction is not in what was saved: %q", saved)
	}
}
