package controllers_test

import (
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// expectDeleted checks which pods the operator has deleted since the last check.
func (w *world) expectDeleted(want ...string) {
	w.Helper()
	w.reconcileAgain()
	var got []string
	for _, write := range w.tap.take("DELETE /api/v1/namespaces/" + w.namespace + "/pods/") {
		got = append(got, path.Base(write))
	}
	if !slices.Equal(got, want) {
		w.Fatalf("the operator deleted %v, want %v", got, want)
	}
}

// expectReplaced waits for a new pod, and checks that no other was deleted.
func (w *world) expectReplaced(ordinal int, trigger func()) {
	w.Helper()
	old := w.pod(ordinal).UID
	trigger()
	w.eventually(podName(ordinal)+" to be replaced", func() bool { return w.pod(ordinal).UID != old })
	w.expectDeleted(podName(ordinal))
}

// finishRollout starts each new pod from the first follower's on.
func (w *world) finishRollout() {
	w.Helper()
	w.expectReplaced(1, func() { w.start(2) })
	w.start(1)
	w.expectReplaced(0, w.handOver)
	w.start(0)
	w.expectReady()
}

func TestRolloutReplacesFollowersThenTheLeader(t *testing.T) {
	w := readyWorld(t, "{upgradeOptions: {soak: 1s}}")
	w.defaults.AgentImage = "agent:2"
	w.startOperator()
	w.edit("{mysqlOpts: {image: 'mysql:9.6.0'}}")
	w.expectDeleted()
	w.expectReplaced(2, func() { w.answerCheck("9.6.0", nil) })
	w.startOperator()
	w.expectDeleted()
	w.finishRollout()
	if spec := w.pod(0).Spec; spec.Containers[0].Image != "mysql:9.6.0" || spec.InitContainers[0].Image != "agent:2" {
		t.Errorf("the new pod is %+v", spec)
	}
	if events := w.events("PodReplaced"); len(events) != 3 || w.exists(&batchv1.Job{}, "db-mysql-check") {
		t.Errorf("there are %d Events, or the Job is still there", len(events))
	}
}

func TestRestartRequest(t *testing.T) {
	w := readyWorld(t, "{}")
	w.expectReplaced(2, func() { w.patch(w.cluster(), "db", "metadata: {annotations: {mysql.risso.dev/restart: now}}") })
	w.finishRollout()
	if request := w.cluster().Status.Requests[0]; request.State != v1alpha1.RequestSucceeded {
		t.Errorf("the request is %+v", request)
	}
	w.patch(w.cluster(), "db", "metadata: {annotations: {mysql.risso.dev/restart: null}}")
	w.startOperator()
	w.expectDeleted()
}

func TestAFailedCheckTouchesNoMember(t *testing.T) {
	w := readyWorld(t, "{}")
	myCnf, generation := w.config(protocol.MyCnfKey), get(w, &appsv1.StatefulSet{}, "db-mysql").Generation
	expectUntouched := func(reason string, texts ...string) {
		t.Helper()
		w.expectStall(reason, texts...)
		w.expectNoWrites("with a failed check", func() {})
		if w.config(protocol.MyCnfKey) != myCnf || get(w, &appsv1.StatefulSet{}, "db-mysql").Generation != generation {
			t.Fatal("my.cnf or the StatefulSet has changed")
		}
	}
	w.edit("{mysqlOpts: {mysqlConf: {max_conections: 5}}}")
	pod := w.answerCheck("8.4.2", &protocol.Problem{Reason: protocol.ReasonInvalidConfig, Message: "unknown variable"})
	expectUntouched(protocol.ReasonInvalidConfig, "unknown variable", "spec.mysqlOpts.mysqlConf")
	if given := pod.Annotations["mysql.risso.dev/input"]; !strings.Contains(given, "max_conections") {
		t.Errorf("the check was given %q", given)
	}

	w.edit("{mysqlOpts: {image: missing, mysqlConf: null}}")
	w.bind(w.jobStatus("check", "{waiting: {reason: ErrImagePull, message: not found}}"), "node")
	expectUntouched("ImagePullFailed", "missing", "not found", "spec.mysqlOpts.image")

	w.edit("{mysqlOpts: {image: null}}")
	w.expectReady()
	w.expectGone(&batchv1.Job{}, "db-mysql-check")
}

func TestANewOperatorLetsABrokenClusterBeRepairedWithNoRestart(t *testing.T) {
	w := readyWorld(t, "{}")
	w.edit("{mysqlOpts: {mysqlConf: {gtid_mode: OFF}}}")
	w.defaults.AgentImage, w.defaults.MysqlImage = "agent:2", "mysql:9.6.0"
	w.startOperator()
	w.expectDeleted()
	w.edit("{mysqlOpts: {mysqlConf: null}}")
	w.expectReady()
	w.expectDeleted()
}

func TestACheckThatAQuotaRefuses(t *testing.T) {
	w := readyWorld(t, "{}")
	quota := &corev1.ResourceQuota{Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("3")}}}
	w.create(quota, "pods")
	w.eventually("the quota to count", func() bool { return len(get(w, quota, "pods").Status.Used) > 0 })
	w.edit("{mysqlOpts: {mysqlConf: {max_connections: 5}}}")
	w.expectStall("PodRefused", "db-mysql-check", "exceeded quota")
}

func TestMyCnfIsAppliedOnlineWhereItCanBe(t *testing.T) {
	w := readyWorld(t, "{}")
	answer := func(ordinal int, change func(r *protocol.Report, hash string)) {
		t.Helper()
		w.eventually(podName(ordinal)+" to be asked", func() bool { return w.settings().Reconfigure.Pod == podName(ordinal) })
		w.report(ordinal, func(r *protocol.Report) { change(r, w.settings().Reconfigure.Config) })
	}
	w.edit("{mysqlOpts: {mysqlConf: {max_connections: 5}}}")
	w.answerCheck("8.4.2", nil)
	for _, ordinal := range []int{2, 1, 0} {
		answer(ordinal, func(r *protocol.Report, hash string) { r.Config = hash })
	}
	w.expectReady()
	w.expectDeleted()

	w.edit("{mysqlOpts: {mysqlConf: {performance_schema_max_table_handles: 5}}}")
	w.answerCheck("8.4.2", nil)
	w.expectReplaced(2, func() {
		for _, ordinal := range []int{2, 1, 0} {
			answer(ordinal, func(r *protocol.Report, hash string) { r.RestartFor = hash })
		}
	})
	w.finishRollout()
}

func TestPausedChangesNothingButPassesRequestsOn(t *testing.T) {
	w := readyWorld(t, "{}")
	w.edit("{paused: true}")
	w.expectCondition(v1alpha1.ConditionReady, "Ready", "spec.paused")
	w.expectNoWrites("while paused", func() { w.delete(&corev1.Service{}, "db-follower") })

	w.edit("{replicas: 5, podPolicy: {labels: {a: b}}, failover: {stallTimeout: 20s}}")
	w.expectCondition(v1alpha1.ConditionReady, "Paused")
	w.patch(w.cluster(), "db", "metadata: {annotations: {mysql.risso.dev/switchover: any}}")
	w.delete(&corev1.Secret{}, "db-mysql-tls")
	get(w, &corev1.Secret{}, "db-mysql-tls")
	w.eventually("the request", func() bool { return len(w.settings().Requests) == 1 })
	if settings := w.settings(); settings.Replicas != 3 || settings.StallTimeout != 15*time.Second || w.exists(&corev1.Pod{}, podName(3)) {
		t.Errorf("the spec got through: %+v", settings)
	}
	w.expectDeleted()

	w.edit("{paused: false}")
	get(w, &corev1.Service{}, "db-follower")
	w.pod(4)
}

func (w *world) bind(pod *corev1.Pod, node string) {
	w.Helper()
	binding := &corev1.Binding{Target: corev1.ObjectReference{Name: node}}
	binding.Name = pod.Name
	w.must(admin.SubResource("binding").Create(w.Context(), pod, binding))
}

func TestAStaleCacheCostsNoSecondPod(t *testing.T) {
	w := readyWorld(t, "{}")
	w.tap.podWatch.Lock()
	catchUp := sync.OnceFunc(w.tap.podWatch.Unlock)
	defer catchUp()
	w.report(1, func(r *protocol.Report) { r.Ready = false })
	w.edit("{podPolicy: {labels: {a: b}}}")
	w.expectCondition(v1alpha1.ConditionReady, "RollingOut", "replacing "+podName(2))
	w.expectDeleted()

	catchUp()
	w.expectCondition(v1alpha1.ConditionReady, "RollingOut", "waiting for "+podName(1))
}

func TestACordonReachesTheAgentsEvenWithAnInvalidSpec(t *testing.T) {
	w := readyWorld(t, "{}")
	node := &corev1.Node{}
	w.create(node, w.namespace)
	w.bind(w.pod(0), node.Name)
	w.edit("{mysqlOpts: {mysqlConf: {gtid_mode: OFF}}}")
	w.reconcileAgain()

	w.patch(node, node.Name, "spec: {unschedulable: true}")
	w.eventually("the cordon", func() bool { return slices.Equal(w.settings().Cordoned, []string{podName(0)}) })
	w.patch(node, node.Name, "spec: {unschedulable: false}")
	w.eventually("its end", func() bool { return len(w.settings().Cordoned) == 0 })
}
