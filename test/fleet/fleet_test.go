//go:build sandbox

package fleet

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/test/internal/harness"
)

var idle = flag.Duration("idle", time.Minute, "how long to watch an operator that has nothing to do")

const (
	unrelatedSecrets = 10_000
	objectsOfCluster = 14
	edits            = 20
	longest          = 20 * time.Minute
)

func TestFleet(t *testing.T) {
	for _, size := range []int{100, 1000} {
		t.Run(fmt.Sprint(size, " clusters"), func(t *testing.T) { measure(t, size) })
	}
}

func measure(t *testing.T, size int) {
	p := startPlane(t)
	operated, byHand := p.newFleet(t, "operated", size), p.newFleet(t, "by-hand", size)
	each(t, unrelatedSecrets, func(number int) error {
		return p.Create(t.Context(), &corev1.Secret{ObjectMeta: operated.meta(number, fmt.Sprint("unrelated-", number)), Data: map[string][]byte{"key": make([]byte, 1<<10)}})
	})
	running := p.startOperator(t)
	awaitRest(t, 0)

	made := operated.timeUntil(t, func(status v1alpha1.MysqlClusterStatus) bool { return status.Binding.Name != "" }, func(number int) error {
		return p.Create(t.Context(), operated.cluster(number))
	})
	awaitRest(t, size)
	objects := operated.owned(t)
	of := func(number int) []client.Object { return objects[operated.cluster(number).Name] }
	for number := range size {
		if len(of(number)) != objectsOfCluster {
			t.Fatalf("cluster %d has %d objects", number, len(of(number)))
		}
	}
	ready := operated.timeUntil(t, func(status v1alpha1.MysqlClusterStatus) bool { return status.State == v1alpha1.StateReady }, func(number int) error {
		return operated.startMembers(t.Context(), number, of(number))
	})
	awaitRest(t, size)
	converging, _ := p.operatorWrites(t)
	idleWrites := p.writesDuring(t, func() { time.Sleep(*idle) })
	latencies := operated.editLatencies(t)
	awaitRest(t, size)
	peak := running.Status("VmHWM")
	restartWrites := p.writesDuring(t, func() {
		running.stop()
		running = p.startOperator(t)
		awaitRest(t, size)
	})
	peak = max(peak, running.Status("VmHWM"))
	running.stop()

	start := time.Now()
	each(t, size, func(number int) error { return byHand.createByHand(t.Context(), number, of(number)) })
	madeByHand := time.Since(start)
	each(t, size, func(number int) error { return byHand.startMembers(t.Context(), number, of(number)) })
	readyByHand := time.Since(start)

	report := func(what string, operator, plain time.Duration) {
		t.Logf("%s: %.1f s, and %.1f s for a plain client: %.2f times as long (target 1.5); %.0f ms a cluster",
			what, operator.Seconds(), plain.Seconds(), operator.Seconds()/plain.Seconds(), operator.Seconds()*1000/float64(size))
	}
	report("Every object is made", made, madeByHand)
	report("And with its pods, every cluster is Ready", made+ready, readyByHand)
	t.Logf("Writes: %.1f a cluster to converge, %d in %s of idling, and %d after a restart (target 0)", float64(converging)/float64(size), idleWrites, *idle, restartWrites)
	t.Logf("Most memory: %d MiB (target 250)", peak>>10)
	t.Logf("An edit takes effect in %d ms, and at worst %d (target 1000)", latencies[edits/2].Milliseconds(), latencies[edits-1].Milliseconds())
}

// timeUntil does something for each cluster, and returns how long it takes until every status is as wanted.
func (f fleet) timeUntil(t *testing.T, wanted func(v1alpha1.MysqlClusterStatus) bool, do func(int) error) time.Duration {
	ctx, cancel := context.WithTimeout(t.Context(), longest)
	defer cancel()
	// From the server's cache, which holds the events for a watcher that is starved of processor time.
	changes, err := f.Watch(ctx, &v1alpha1.MysqlClusterList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	harness.Must(t, err)
	defer changes.Stop()
	start, took := time.Now(), make(chan time.Duration, 1)
	go func() {
		defer close(took)
		done := map[string]bool{}
		for change := range changes.ResultChan() {
			if cluster, ok := change.Object.(*v1alpha1.MysqlCluster); ok && wanted(cluster.Status) {
				done[cluster.Name] = true
				if len(done) == f.size {
					took <- time.Since(start)
					return
				}
			}
		}
	}()
	each(t, f.size, do)
	duration, ok := <-took
	if !ok {
		t.Fatal("the watch ended before every cluster had converged")
	}
	return duration
}

// writesDuring also needs a heartbeat in the log, so that a dead operator cannot pass as a quiet one.
func (p *plane) writesDuring(t *testing.T, action func()) int {
	before, beats := p.operatorWrites(t)
	action()
	after, laterBeats := p.operatorWrites(t)
	if laterBeats == beats {
		t.Fatal("the operator has not renewed its lease")
	}
	return after - before
}

// editLatencies times labels from the spec to the leader Service, and sorts them.
func (f fleet) editLatencies(t *testing.T) (latencies []time.Duration) {
	for edit := range edits {
		number, service := edit*f.size/edits, &corev1.Service{}
		cluster, start := f.cluster(number), time.Now()
		harness.Must(t, f.Patch(t.Context(), cluster, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"services": {"leader": {"labels": {"edited": "yes"}}}}}`))))
		for service.Labels["edited"] == "" {
			time.Sleep(2 * time.Millisecond)
			if time.Since(start) > harness.ReactionTime {
				t.Fatalf("the edit of %s has had no effect", cluster.Name)
			}
			harness.Must(t, f.Get(t.Context(), client.ObjectKey{Namespace: cluster.Namespace, Name: f.names(number).LeaderService()}, service))
		}
		latencies = append(latencies, time.Since(start))
	}
	slices.Sort(latencies)
	return latencies
}
