//go:build sandbox

package e2e

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
)

func checkStatus(t *testing.T, cluster *harness.Cluster, members int, version string) {
	object := cluster.Object(t)
	status := object.Status
	if status.State != v1alpha1.StateReady || int(status.ReadyMembers) != members || len(status.Members) != members {
		t.Errorf("the cluster is %s with %d of %d members ready, want %d", status.State, status.ReadyMembers, len(status.Members), members)
	}
	if running := cluster.Root(t, status.Leader).Run(t, "SELECT VERSION()"); status.Version != running || !strings.HasPrefix(running, version) {
		t.Errorf("the status says %q and the leader runs %q, want %s", status.Version, running, version)
	}
	var leaderService corev1.Service
	harness.Must(t, cluster.Get(cluster.Names.LeaderService(), &leaderService))
	if got := object.Annotations[v1alpha1.ClusterIPAnnotation]; got != leaderService.Spec.ClusterIP {
		t.Errorf("the annotation gives the address %q, want %s", got, leaderService.Spec.ClusterIP)
	}
}

// checkServices writes a row through the leader Service, and reads it from a follower, or from a leader that is alone.
func checkServices(t *testing.T, cluster *harness.Cluster) {
	writer, reader, note := cluster.Writer(t), cluster.Reader(t), rand.Text()
	writer.Run(t, "CREATE TABLE IF NOT EXISTS notes (note VARCHAR(64) PRIMARY KEY)")
	writer.Run(t, fmt.Sprintf("INSERT INTO notes VALUES ('%s')", note))
	harness.Must(t, writer.Expect("SELECT @@hostname", cluster.Leader(t)))

	readOnly := min(len(cluster.Followers(t)), 1)
	reader.Await(t, fmt.Sprintf("SELECT @@super_read_only FROM notes WHERE note = '%s'", note), strconv.Itoa(readOnly))
}

// checkLogs needs the slow log on, with a long_query_time below its sleep.
func checkLogs(t *testing.T, cluster *harness.Cluster) {
	leader, marker := cluster.Leader(t), "slow_"+rand.Text()
	cluster.Writer(t).Run(t, "SELECT SLEEP(0.5) AS "+marker)
	for log, text := range map[string]string{"error log": "ready for connections", "slow log": marker} {
		harness.Await(t, harness.ReactionTime, "the "+log+" on standard output", func() error {
			if !strings.Contains(cluster.Stdout(t, leader), text) {
				return errors.Errorf("%s has not printed %q", leader, text)
			}
			return nil
		})
	}
}

// checkUninterrupted needs a load that is still running.
func checkUninterrupted(t *testing.T, cluster *harness.Cluster, load *harness.Load) {
	t.Helper()
	_, stallTimeout := cluster.Timeouts(t)
	if err := load.CheckUninterrupted(stallTimeout); err != nil {
		t.Error(err)
	}
}
