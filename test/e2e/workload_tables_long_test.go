//go:build sandbox && long

package e2e

import (
	"fmt"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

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
	requireRequestFails(t, cluster, protocol.Switchover, clone, "only copy")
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
