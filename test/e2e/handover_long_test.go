//go:build sandbox && long

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestHandover moves the leader on purpose, and repairs followers.
func TestHandover(t *testing.T) {
	runUnderLoad(t, newFailoverCluster(t), []scenario{
		{"endpoints that lag", checkLaggingEndpoints},
		{"node cordoned", checkCordon},
		{"drains with lag", checkDrains},
		{"broken applier", checkBrokenApplier},
		{"requests", checkRequests},
	})
}

func checkCordon(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	before := currentRecord(t, cluster)
	cluster.Cordon(t, cluster.Pod(t, before.Leader).Spec.NodeName)
	requireHandover(t, cluster, before, "cordoned")
}

func checkDrains(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	const lag = 3 * time.Second
	before, followers := currentRecord(t, cluster), cluster.Followers(t)
	first, second := cluster.Pod(t, before.Leader), cluster.Pod(t, followers[0])
	cluster.Edit(t, "failover: {maxBacklog: 0s}")
	cluster.AwaitHealthy(t)
	awaitClosed := cluster.ExpectEvent(t, "SessionClosed", "no successor that is current")
	blockApplier(t, cluster, followers[0])
	blockApplier(t, cluster, followers[1])
	load.AwaitWriteAfter(t, time.Now().Add(lag), harness.ReactionTime)
	evict := func(pod *corev1.Pod) error {
		return cluster.API.SubResource("eviction").Create(t.Context(), pod, &policyv1.Eviction{})
	}

	uncordon := cluster.Cordon(t, first.Spec.NodeName)
	harness.Must(t, evict(first))
	if err := evict(second); !apierrors.IsTooManyRequests(err) {
		t.Fatalf("the second eviction should have to wait, and gave: %v", err)
	}
	awaitClosed()
	requireHandover(t, cluster, before, "stopping")
	cluster.Edit(t, "failover: {maxBacklog: null}")
	uncordon()
	cluster.Drain(t, second.Spec.NodeName)()
	requireNotRebuilt(t, cluster, before)
}

func checkBrokenApplier(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	const clash = "INSERT INTO app.writes VALUES (0, 1)"
	before, broken := currentRecord(t, cluster), cluster.Followers(t)[0]
	writeOnFollower(t, cluster, broken, "OFF", clash)
	cluster.Writer(t).Run(t, clash)
	harness.Await(t, harness.ReactionTime, "the applier to fail", func() error {
		if report, err := cluster.Report(broken); err != nil || !strings.Contains(report.Message, "1062") {
			return errors.Errorf("it reports %q (%v)", report.Message, err)
		}
		return nil
	})
	requireRequestFails(t, cluster, protocol.Switchover, broken, "applier")
	awaitRebuilt(t, cluster, broken, before)
}

func checkRequests(t *testing.T, cluster *harness.Cluster, _ *harness.Load) {
	before, follower := currentRecord(t, cluster), cluster.Followers(t)[0]
	requireRequestFails(t, cluster, protocol.Rebuild, before.Leader, "is the leader")
	requireRequestFails(t, cluster, protocol.ForceLeader, follower, "is serving")
	requireSuccess(t, cluster, protocol.Rebuild, follower)
	awaitRebuilt(t, cluster, follower, before)
}
