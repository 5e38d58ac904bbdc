//go:build sandbox && long

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

const errReadOnly = 1290

func checkSwitchoverWaits(t *testing.T, cluster *harness.Cluster) {
	requireHandoverWaits(t, cluster, "switchover", func(string) { askForSwitchover(t, cluster) })
}

// askForSwitchover does not wait for the outcome.
func askForSwitchover(t *testing.T, cluster *harness.Cluster) {
	t.Helper()
	cluster.Kubectl(t, "annotate", "--overwrite", "--namespace", cluster.Name, "mysqlcluster/"+string(cluster.Names),
		fmt.Sprintf("%s/%s=any@%d", v1alpha1.GroupVersion.Group, protocol.Switchover, time.Now().UnixNano()))
}

// checkHandoverWaitEnds has a write that takes a while to roll back, during which the others must be left alone.
func checkHandoverWaitEnds(t *testing.T, cluster *harness.Cluster) {
	cluster.Edit(t, "failover: {handoverWait: 3s}")
	before, write := currentRecord(t, cluster), startLongWrite(t, cluster, 200_000)
	root := cluster.Root(t, before.Leader)
	askForSwitchover(t, cluster)

	write.bystander.awaitClosed(t)
	harness.Await(t, harness.ReactionTime, "an answer from the old leader", func() error {
		open, err := root.Query("SELECT trx_state FROM information_schema.innodb_trx WHERE trx_rows_modified > 1000")
		if len(open) > 0 {
			t.Fatalf("the bystander was closed while the long write was %s", open[0])
		}
		return err
	})
	if err := <-write.result; err == nil {
		t.Error("the long write succeeded, so the bystander was closed first")
	}
	requireHandover(t, cluster, before, "switchover")
	requireNotRebuilt(t, cluster, before)
	cluster.Writer(t).Await(t, "SELECT COUNT(*) FROM long_write", "0")
	cluster.Edit(t, "failover: {handoverWait: null}")
}

// checkNoReadOnlyErrors is for pools, which drop a closed connection, but keep one that was refused and do not retry.
func checkNoReadOnlyErrors(t *testing.T, cluster *harness.Cluster) {
	loads := map[string]*harness.Load{
		"the leader Service": harness.StartLoad(t, cluster.Writer(t)),
		"HAProxy":            harness.StartLoad(t, cluster.Proxy(t, protocol.MysqlPort)),
	}
	for range 3 {
		requireSuccess(t, cluster, protocol.Switchover, "any")
		cluster.AwaitHealthy(t)
		for _, load := range loads {
			load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)
		}
	}
	for route, load := range loads {
		load.Stop()
		harness.Must(t, load.CheckRows(cluster.Writer(t)))
		if readOnly := slices.DeleteFunc(load.Failures(), func(err error) bool { return !isMySQLError(err, errReadOnly) }); len(readOnly) > 0 {
			t.Errorf("through %s, %d of %d errors were: %v", route, len(readOnly), len(load.Failures()), readOnly[0])
		}
	}
}
