//go:build sandbox

package chaos

import (
	"syscall"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

const readReplica = "db-reports-0"

// copies are the cluster's standby and its read replica. The faults of the nodes hit them too.
type copies struct {
	cluster, standby *harness.Cluster
	// namespace is the standby's own, so that its pods and its logs are not taken for the cluster's.
	namespace *harness.Namespace
	source    string
	reseeds   int
}

func startCopies(t *testing.T, cluster *harness.Cluster) *copies {
	c := &copies{cluster: cluster, namespace: harness.NewNamespace(t), source: cluster.AsSource(t)}
	c.namespace.SetSourcePassword(t, string(cluster.Secret(t, harness.SourceSecret)["password"]))
	cluster.Edit(t, "readReplicas: [{name: reports}]")
	cluster.AwaitHealthy(t)
	c.seed(t)
	return c
}

func (c *copies) seed(t *testing.T) {
	c.standby = c.namespace.NewCluster(t, "standby", "{replicas: 2, persistence: {whenDeleted: Delete}, replicateFrom: "+c.source+"}")
	c.standby.AwaitReplicating(t)
}

// check demands that both copies come to hold what the cluster does, whose writes have stopped.
//
// A member that has just been cloned has no older binlogs. If it leads before a standby has got those, the standby stalls, as it
// should. Nothing else may keep it from following.
func (c *copies) check(t *testing.T, anyClone bool) {
	leader := c.cluster.Root(t, c.cluster.Leader(t))
	var purged bool
	harness.Await(t, healTime, "the standby to catch up unaided", func() error {
		replicating := meta.FindStatusCondition(c.standby.Object(t).Status.Conditions, v1alpha1.ConditionReplicating)
		if purged = anyClone && replicating.Reason == protocol.ReasonBinlogsPurged; purged {
			return nil
		}
		if err := c.standby.CheckHealthy(); err != nil {
			return err
		}
		caughtUp := "SELECT GTID_SUBSET('" + leader.Run(t, "SELECT @@gtid_executed") + "', @@gtid_executed)"
		return errors.Wrap(c.standby.Root(t, c.standby.Leader(t)).Expect(caughtUp, "1"), replicating.Message)
	})
	if purged {
		t.Log("the standby needs binlogs from before the leader's clone, and is seeded again")
		c.reseeds++
		c.namespace.Delete(t, "standby", &v1alpha1.MysqlCluster{})
		for ordinal := range 2 {
			c.namespace.AwaitGone(t, "data-"+c.standby.Names.Pod(ordinal), &corev1.PersistentVolumeClaim{})
		}
		c.seed(t)
	}
	harness.AwaitSameTables(t, leader, c.standby.Root(t, c.standby.Leader(t)))
	c.standby.CheckSameTables(t)
	harness.AwaitSameTables(t, leader, c.cluster.Root(t, readReplica))
}

func killStandbyLeader(e *episode) (hit, error) {
	record, err := e.copies.standby.Record()
	if err != nil {
		return hit{}, err
	}
	return killMysqldIn(e.copies.namespace, record.LastLeader)
}

func killReadReplica(e *episode) (hit, error) { return killMysqldIn(e.cluster.Namespace, readReplica) }

func killMysqldIn(namespace *harness.Namespace, pod string) (hit, error) {
	for _, process := range namespace.Processes(pod) {
		if process.Name == "mysqld" {
			return hit{subject: pod}, errors.WithStack(syscall.Kill(process.PID, syscall.SIGKILL))
		}
	}
	return hit{}, nil
}
