//go:build sandbox

package chaos

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/test/internal/harness"
)

const (
	longestFault = 12 * time.Second
	apiServer    = "API server"
)

// episode injects faults into a healthy cluster, and undoes each after a while. It repairs nothing.
type episode struct {
	t       *testing.T
	cluster *harness.Cluster
	copies  *copies
	disks   *harness.Disks
	random  *rand.Rand

	// pods and leader are as they were last seen, for while the API server is down.
	pods   []corev1.Pod
	leader string
	// fewest is the least replicas that have been asked for, and wiped is set once a volume has gone.
	fewest int
	wiped  bool
	// lostPower is set once a node has.
	lostPower bool

	active      []active
	injected    []*injection
	overlapping int
}

// active is a fault that has yet to be undone. No two are on one subject.
type active struct {
	subject string
	until   time.Time
	undo    func() error
	record  *injection
}

func newEpisode(t *testing.T, others *copies, disks *harness.Disks, random *rand.Rand) *episode {
	return &episode{t: t, cluster: others.cluster, copies: others, disks: disks, random: random, fewest: len(others.cluster.Members(t))}
}

func (e *episode) run(count int) {
	defer e.undoAll()
	for next := time.Now(); len(e.injected) < count; time.Sleep(50 * time.Millisecond) {
		e.undoDue()
		if !time.Now().After(next) {
			continue
		}
		injected := e.inject(allFaults[e.random.IntN(len(allFaults))])
		if injected {
			next = time.Now().Add(e.duration(longestGap))
		}
	}
}

func (e *episode) duration(longest time.Duration) time.Duration {
	return time.Duration(e.random.Int64N(int64(longest)))
}

// inject returns false for a fault that cannot be done now, which then does not count.
func (e *episode) inject(f fault) bool {
	if e.busy(apiServer) && f.needsAPI {
		return false
	}
	e.look()
	start := time.Now()
	hit, err := f.inject(e)
	if err != nil {
		e.t.Logf("%s was not injected: %v", f.name, err)
	}
	if err != nil || hit.subject == "" {
		return false
	}
	record := &injection{name: f.name, members: hit.members, start: start, end: time.Now(), callsFor: f.callsFor}
	e.injected = append(e.injected, record)
	if len(e.active) > 0 {
		e.overlapping++
	}
	lasts := time.Duration(0)
	if hit.undo != nil {
		lasts = e.duration(longestFault)
		e.active = append(e.active, active{hit.subject, time.Now().Add(lasts), hit.undo, record})
	}
	e.t.Logf("%s %s: %s, for %.1f s (the leader was %s)", clock(start), f.name, hit.subject, lasts.Seconds(), e.leader)
	return true
}

func (e *episode) busy(subject string) bool {
	return slices.ContainsFunc(e.active, func(a active) bool { return a.subject == subject })
}

// undoDue keeps those that cannot be undone yet, such as while the API server is down.
func (e *episode) undoDue() {
	e.active = slices.DeleteFunc(e.active, func(a active) bool {
		if time.Now().Before(a.until) {
			return false
		}
		err := a.undo()
		a.record.end = time.Now()
		return err == nil
	})
}

func (e *episode) undoAll() {
	for end := time.Now().Add(harness.StartTime); len(e.active) > 0; time.Sleep(50 * time.Millisecond) {
		e.undoDue()
		if time.Now().After(end) {
			e.t.Fatalf("the fault on %s cannot be undone: %v", e.active[0].subject, e.active[0].undo())
		}
	}
}

func (e *episode) look() {
	var pods corev1.PodList
	if e.busy(apiServer) || e.cluster.List(&pods, client.MatchingLabels{"app.kubernetes.io/component": "database"}) != nil {
		return
	}
	e.pods = slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Spec.NodeName == "" })
	if record, err := e.cluster.Record(); err == nil {
		e.leader = record.LastLeader
	}
}

// victim is the leader half of the time, and otherwise any member. It is zero if there is none.
func (e *episode) victim() corev1.Pod {
	at := slices.IndexFunc(e.pods, func(pod corev1.Pod) bool { return pod.Name == e.leader })
	switch {
	case len(e.pods) == 0:
		return corev1.Pod{}
	case at < 0 || e.random.IntN(2) == 0:
		at = e.random.IntN(len(e.pods))
	}
	return e.pods[at]
}

func (e *episode) membersOn(nodes ...string) (members []string) {
	for _, pod := range e.pods {
		if slices.Contains(nodes, pod.Spec.NodeName) {
			members = append(members, pod.Name)
		}
	}
	return members
}
