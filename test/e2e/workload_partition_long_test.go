//go:build sandbox && long

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/test/internal/harness"
)

// checkCutLeaderCloses uses statements that change no row on the old leader, and so would wait for no acknowledgement.
func checkCutLeaderCloses(t *testing.T, cluster *harness.Cluster) {
	prepare(t, cluster, "CREATE TABLE registers (id INT PRIMARY KEY, v INT)", "INSERT INTO registers VALUES (1, 1)")
	before, writer := currentRecord(t, cluster), cluster.Writer(t)
	mysqld := cluster.Mysqld(t, before.Leader)
	application, root := mysqld.Beside(t, writer), mysqld.Beside(t, cluster.Root(t, before.Leader))
	stale := map[string]*heldSession{
		"SELECT v FROM registers":                 holdSession(t, application),
		"UPDATE registers SET v = 1 WHERE id = 1": holdSession(t, application),
		"DELETE FROM registers WHERE id = 2":      holdSession(t, application),
		"SELECT v FROM app.registers":             holdSession(t, root),
	}

	heal := cluster.CutNode(t, cluster.Pod(t, before.Leader).Spec.NodeName)
	writer.Address = harness.Address(cluster.Pod(t, cluster.AwaitLeaderAfter(t, before.Term).Leader).Status.PodIP)
	writer.Await(t, "REPLACE INTO registers VALUES (1, 2), (2, 2)", "")
	for statement, session := range stale {
		if session.try(t, statement) == nil {
			t.Errorf("the old leader said OK to %q after its successor had taken a write", statement)
		}
	}
	if _, err := application.Query("SELECT v FROM registers"); err == nil {
		t.Fatal("the old leader lets the application log in")
	}
	root.Await(t, "SELECT @@offline_mode", "1")
	heal()
	requireNotRebuilt(t, cluster, before)
}

func checkLossesCloseNothing(t *testing.T, cluster *harness.Cluster) {
	before := currentRecord(t, cluster)
	electionTimeout, _ := cluster.Timeouts(t)
	session := holdSession(t, cluster.Writer(t), "CREATE TABLE beats (id SERIAL)")
	beat := func() error { return session.try(t, "INSERT INTO beats VALUES ()") }

	heal := cluster.CutNode(t, cluster.Pod(t, cluster.Followers(t)[0]).Spec.NodeName)
	throughout(t, 3*electionTimeout, beat)
	heal()
	awaitCaughtUp(t, cluster, before)
	start := cluster.StopAPIServer(t)
	throughout(t, 3*electionTimeout, beat)
	start()
	harness.Must(t, beat())
}

// checkHarmlessErrantGTIDs makes them on the one follower whose acknowledgement writes need.
func checkHarmlessErrantGTIDs(t *testing.T, cluster *harness.Cluster) {
	prepare(t, cluster, "CREATE TABLE analyzed (id INT PRIMARY KEY, v INT)", "INSERT INTO analyzed VALUES (1, 1)")
	before, followers, requireAlive := currentRecord(t, cluster), cluster.Followers(t), watchLeader(t, cluster)
	application, root, leader := applicationAt(t, cluster, followers[0]), cluster.Root(t, followers[0]), cluster.Root(t, before.Leader)
	load := harness.StartLightLoad(t, cluster.Writer(t))
	watchAcks(t, cluster)
	heal := cluster.CutNode(t, cluster.Pod(t, followers[1]).Spec.NodeName)

	for _, errant := range []struct {
		login     harness.Login
		statement string
	}{{application, "ANALYZE TABLE analyzed UPDATE HISTOGRAM ON v"}, {root, "FLUSH PRIVILEGES"}} {
		earlier := root.Run(t, "SELECT @@gtid_executed")
		answer, err := errant.login.Query(errant.statement)
		added := root.Run(t, fmt.Sprintf("SELECT GTID_SUBTRACT(@@gtid_executed, '%s')", earlier))
		if !strings.Contains(added, root.Run(t, "SELECT @@server_uuid")) {
			t.Fatalf("%s logged no GTID, so this shows nothing. It gave %q (%v)", errant.statement, answer, err)
		}
		load.AwaitWriteAfter(t, time.Now().Add(2*time.Second), harness.ReactionTime) // by then the agent has seen it
		leader.Await(t, fmt.Sprintf("SELECT GTID_SUBSET('%s', @@gtid_executed)", added), "1")
	}
	heal()
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
	load.Stop()
	awaitCaughtUp(t, cluster, before)
	requireAlive()
	cluster.CheckData(t, load)
}

// checkAbsentFollowers shows that the time for which a commit had nobody to acknowledge it is not taken for a stall.
func checkAbsentFollowers(t *testing.T, cluster *harness.Cluster) {
	before, followers, requireAlive := currentRecord(t, cluster), cluster.Followers(t), watchLeader(t, cluster)
	_, stallTimeout := cluster.Timeouts(t)
	load := harness.StartConnectingLoad(t, cluster.Writer(t))
	var uncordons []func()
	for _, follower := range followers {
		uncordons = append(uncordons, cluster.Cordon(t, cluster.Pod(t, follower).Spec.NodeName))
	}
	for _, follower := range followers {
		cluster.Delete(t, follower, &corev1.Pod{})
	}
	for _, follower := range followers {
		awaitUnscheduled(t, cluster, follower)
	}
	time.Sleep(stallTimeout) // the length of the fault
	for _, uncordon := range uncordons {
		uncordon()
	}
	load.AwaitWriteAfter(t, time.Now(), harness.StartTime)
	load.Stop()
	awaitCaughtUp(t, cluster, before)
	requireAlive()
	cluster.CheckData(t, load)
}

func awaitUnscheduled(t *testing.T, cluster *harness.Cluster, member string) {
	t.Helper()
	harness.Await(t, harness.StopTime, member+" to have no node", func() error {
		var pod corev1.Pod
		if err := cluster.Get(member, &pod); err != nil || pod.Spec.NodeName == "" {
			return err
		}
		return errors.Errorf("it is on %s", pod.Spec.NodeName)
	})
}
