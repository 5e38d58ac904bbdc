//go:build sandbox

package e2e

import (
	"os/exec"
	"testing"

	"github.com/pkg/errors"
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
	requireRequestFails(t, cluster, protocol.Switchover, "any", "only copy")

	for _, follower := range cluster.Followers(t) {
		requireSuccess(t, cluster, protocol.Rebuild, follower)
		awaitRebuilt(t, cluster, follower, before)
		harness.Must(t, cluster.Root(t, follower).Expect(
			"SELECT (SELECT COUNT(*) FROM imported.invoices), (SELECT COUNT(*) FROM app.customers)", "2 3"))
	}
	cluster.AwaitHealthy(t)
	cluster.Plugin().Run(t, "check")
}
