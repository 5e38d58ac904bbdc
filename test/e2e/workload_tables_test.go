//go:build sandbox

package e2e

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// checkUnloggedImport does what myloader does by default.
func checkUnloggedImport(t *testing.T, cluster *harness.Cluster) {
	prepare(t, cluster, "CREATE TABLE customers (id INT PRIMARY KEY)", "INSERT INTO customers VALUES (1)")
	before, tables := currentRecord(t, cluster), []string{"invoices", "customers"}
	for _, statements := range [][]string{
		{"CREATE DATABASE imported", "CREATE TABLE imported.invoices (id INT PRIMARY KEY)"},
		{"INSERT INTO imported.invoices VALUES (1), (2)", "INSERT INTO app.customers VALUES (2), (3)"},
	} {
		session := holdSession(t, cluster.Root(t, before.Leader), "SET SQL_LOG_BIN = 0")
		session.run(t, statements...)
		session.end()
	}

	t.Run("the status says so", func(t *testing.T) {
		harness.Await(t, harness.ReactionTime, "the status to say that the members differ", func() error {
			status := cluster.Object(t).Status
			stalled := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionStalled)
			if !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled) || stalled.Reason != "MembersDiffer" {
				return errors.Errorf("the cluster is %s, and Stalled is %+v", status.State, stalled)
			}
			if !meta.IsStatusConditionFalse(status.Conditions, "Redundant") {
				return errors.New("the condition Redundant is not False")
			}
			return checkHolds(stalled.Message, tables...)
		})
	})
	t.Run("check names the tables", func(t *testing.T) {
		output, err := cluster.Plugin().Try(t, "check")
		if !errors.As(err, new(*exec.ExitError)) {
			t.Fatalf("it should fail, and gave %v", err)
		}
		harness.Must(t, checkHolds(output+err.Error(), tables...))
	})
	requireRefusal(t, cluster, protocol.Switchover, "any", "only copy")

	for _, follower := range cluster.Followers(t) {
		requireSuccess(t, cluster, protocol.Rebuild, follower)
		awaitRebuilt(t, cluster, follower, before)
		harness.Must(t, cluster.Root(t, follower).Expect(
			"SELECT (SELECT COUNT(*) FROM imported.invoices), (SELECT COUNT(*) FROM app.customers)", "2 3"))
	}
	cluster.AwaitHealthy(t)
	cluster.Plugin().Run(t, "check")
}

func checkMemoryTable(t *testing.T, cluster *harness.Cluster) {
	prepare(t, cluster, "CREATE TABLE carts (id INT PRIMARY KEY, v INT) ENGINE=MEMORY", "INSERT INTO carts VALUES (1, 0), (2, 0), (3, 0)")
	before, followers, writer := currentRecord(t, cluster), cluster.Followers(t), cluster.Writer(t)
	watchAcks(t, cluster)
	for i, restart := range []func(member string){
		func(member string) { cluster.Mysqld(t, member).Kill(t) },
		func(member string) { cluster.Delete(t, member, &corev1.Pod{}) },
	} {
		old := cluster.Mysqld(t, followers[i])
		restart(followers[i])
		harness.Await(t, harness.StopTime, "another mysqld on "+followers[i], func() error {
			if cluster.Mysqld(t, followers[i]).PID == old.PID {
				return errors.New("the old one runs")
			}
			return nil
		})
		// The follower no longer has the rows that the first two change.
		writer.Run(t, "UPDATE carts SET v = v + 1")
		writer.Run(t, fmt.Sprintf("DELETE FROM carts WHERE id = %d", 1+i))
		writer.Run(t, fmt.Sprintf("INSERT INTO carts VALUES (%d, 0)", 4+i))
		awaitCaughtUp(t, cluster, before)
	}
	awaitInStatus(t, cluster, "carts", "ENGINE=InnoDB")
	awaitCaughtUp(t, cluster, before)

	writer.Run(t, "ALTER TABLE carts ENGINE=InnoDB")
	for _, follower := range followers {
		awaitRebuilt(t, cluster, follower, before)
	}
	harness.Must(t, writer.Expect("SELECT id, v FROM carts ORDER BY id", "3 2\n4 1\n5 0"))
}

func checkMyISAMTable(t *testing.T, cluster *harness.Cluster) {
	prepare(t, cluster, "CREATE TABLE legacy (id INT PRIMARY KEY, v INT) ENGINE=MyISAM", "INSERT INTO legacy VALUES (1, 0), (2, 0), (3, 0)")
	first, followers, writer := currentRecord(t, cluster), cluster.Followers(t), cluster.Writer(t)
	clone, other := followers[0], followers[1]
	watchAcks(t, cluster)
	requireSuccess(t, cluster, protocol.Rebuild, clone)
	awaitRebuilt(t, cluster, clone, first)
	cloned := currentRecord(t, cluster)
	requireRefusal(t, cluster, protocol.Switchover, clone, "only copy")
	awaitInStatus(t, cluster, "legacy", "ENGINE=InnoDB")

	writer.Run(t, "UPDATE legacy SET v = 1 WHERE id = 1")
	writer.Run(t, "DELETE FROM legacy WHERE id = 2")
	awaitCaughtUp(t, cluster, cloned)

	writer.Run(t, "ALTER TABLE legacy ENGINE=InnoDB")
	awaitRebuilt(t, cluster, clone, cloned)
	harness.Must(t, cluster.Root(t, clone).Expect("SELECT id, v FROM app.legacy ORDER BY id", "1 1\n3 0"))
	now := currentRecord(t, cluster)
	for _, voter := range first.Voters {
		if voter.Pod == other && !now.HasVoter(voter) {
			t.Errorf("%s was rebuilt, although it had every row", other)
		}
	}
}
