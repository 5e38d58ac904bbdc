//go:build sandbox

package e2e

import (
	"context"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

// TestVolume has one member, so that no other can help it. Its container must come through all of it.
func TestVolume(t *testing.T) {
	namespace := harness.NewNamespace(t)
	volume := newLimitedVolume(t, namespace, resource.MustParse("512Mi"))
	cluster := namespace.NewCluster(t, "db",
		"{replicas: 1, failover: {stallTimeout: 8s}, persistence: {size: 512Mi, storageClassName: "+volume.name+"}}")
	cluster.AwaitHealthy(t)
	member := cluster.Names.Pod(0)
	container := func() string { return cluster.Pod(t, member).Status.ContainerStatuses[0].ContainerID }
	before := container()

	cluster.Step(t, "a long recovery", func(t *testing.T) { checkLongRecovery(t, cluster, member) })
	cluster.Step(t, "full, then grown", func(t *testing.T) { checkFullVolume(t, cluster, member, volume) })
	if after := container(); after != before {
		t.Errorf("the container %s was replaced by %s", before, after)
	}
}

// checkLongRecovery holds a starting mysqld up for longer than one that is up may hang.
func checkLongRecovery(t *testing.T, cluster *harness.Cluster, member string) {
	_, stallTimeout := cluster.Timeouts(t)
	crashed := cluster.Mysqld(t, member)
	crashed.Kill(t)
	var recovering harness.Process
	harness.Await(t, harness.ReactionTime, "the next mysqld", func() error {
		for _, recovering = range cluster.Processes(member) {
			if recovering.Name == "mysqld" && recovering.PID != crashed.PID {
				return nil
			}
		}
		return errors.New("there is none")
	})
	thaw := recovering.Freeze(t)
	time.Sleep(stallTimeout + 2*time.Second) // the length of the fault

	// The report shows that the agent's loop turns, and that is all that liveness depends on.
	if report, err := cluster.Report(member); err != nil || report.Message != "mysqld is starting" || report.Crashes != 1 {
		t.Errorf("the report is %+v (%v)", report, err)
	}
	pod := cluster.Pod(t, member)
	for _, probe := range []*corev1.Probe{pod.Spec.Containers[0].StartupProbe, pod.Spec.Containers[0].LivenessProbe} {
		if probe != nil {
			harness.Must(t, askProbe(t.Context(), pod.Status.PodIP, probe.HTTPGet))
		}
	}
	thaw()
	cluster.AwaitHealthy(t)
	if now := cluster.Mysqld(t, member); now.PID != recovering.PID {
		t.Error("the recovery was cut short")
	}
}

func askProbe(ctx context.Context, host string, probe *corev1.HTTPGetAction) error {
	ctx, cancel := context.WithTimeout(ctx, harness.ReactionTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, probe.Port.String())+probe.Path, nil)
	if err != nil {
		return errors.WithStack(err)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) // through no proxy, as the kubelet asks
	if err != nil {
		return errors.WithStack(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.Errorf("%s answers %s", probe.Path, response.Status)
	}
	return nil
}

func checkFullVolume(t *testing.T, cluster *harness.Cluster, member string, volume limitedVolume) {
	load := harness.StartLoad(t, cluster.Writer(t))
	if early := cluster.EventMessages(t, "VolumeFilling"); len(early) > 0 {
		t.Fatalf("a volume with room gave %q", early)
	}
	volume.fill(t, 60<<20)
	cluster.AwaitEvent(t, "VolumeFilling", "spec.persistence.size")
	cluster.AwaitReady(t)
	load.AwaitWriteAfter(t, time.Now(), harness.ReactionTime)

	volume.fill(t, 0)
	cluster.AwaitStalled(t, "its volume is full")
	cluster.Plugin().Expect(t, "status", "Blocked (VolumeFull)", "% of 512 MiB", `"size":"1Gi"`)
	// A crash on top of it must not hide the real cause.
	cluster.Mysqld(t, member).Kill(t)
	harness.Await(t, harness.ReactionTime, "the crash to be reported", func() error {
		report, err := cluster.Report(member)
		if err == nil && report.Crashes < 2 {
			return errors.Errorf("the report is %+v", report)
		}
		return err
	})
	cluster.AwaitStalled(t, "its volume is full")
	if stalled := meta.FindStatusCondition(cluster.Object(t).Status.Conditions, v1alpha1.ConditionStalled); stalled.Reason != protocol.ReasonVolumeFull {
		t.Errorf("the condition is %+v", stalled)
	}

	cluster.Edit(t, "persistence: {size: 1Gi}")
	size, pvc := resource.MustParse("1Gi"), &corev1.PersistentVolumeClaim{}
	harness.Await(t, harness.ReactionTime, "the PVC to ask for more", func() error {
		var pvcs corev1.PersistentVolumeClaimList
		harness.Must(t, cluster.List(&pvcs))
		pvc = &pvcs.Items[0]
		if !pvc.Spec.Resources.Requests.Storage().Equal(size) {
			return errors.Errorf("it asks for %s", pvc.Spec.Resources.Requests.Storage())
		}
		return nil
	})
	volume.grow(t, pvc, size)
	cluster.AwaitHealthy(t)
	load.AwaitWriteAfter(t, time.Now(), harness.StartTime)
	cluster.CheckData(t, load)
}
