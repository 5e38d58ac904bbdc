package mysqlcluster

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

var (
	now          = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	testDefaults = Defaults{MysqlImage: "mysql:8.4.2", AgentImage: "agent:1", ProxyImage: "haproxy:2.8.1", ExporterImage: "exporter:1"}
)

// fixture is a cluster named db that a test changes before it is interpreted.
type fixture struct {
	t        *testing.T
	object   v1alpha1.MysqlCluster
	observed Observed
	record   protocol.Record
	reports  [protocol.MaxMembers]protocol.Report
}

// healthy returns a settled cluster of three, which db-mysql-1 leads.
func healthy(t *testing.T) *fixture { return running(t, "8.4.2", "{}") }

func running(t *testing.T, version, spec string) *fixture {
	f := &fixture{t: t, record: protocol.Record{Term: 5, Leader: "db-mysql-1", Acks: 1}}
	f.object.ObjectMeta = metav1.ObjectMeta{Name: "db", Namespace: "shop", UID: "uid", Generation: 1}
	f.object.Status = v1alpha1.MysqlClusterStatus{ObservedGeneration: 1, State: v1alpha1.StateReady}
	f.spec("{replicas: 3, failover: {electionTimeout: 2s, stallTimeout: 15s}, services: {follower: {maxLag: 30s}}, upgradeOptions: {soak: 5m}}")
	f.spec(spec)
	f.observed = Observed{Time: now, StatefulSet: &appsv1.StatefulSet{Spec: appsv1.StatefulSetSpec{Replicas: new(int32(3))}}}
	f.sync()
	for ordinal := range 3 {
		name := NamesOf("db").Pod(ordinal)
		f.record.Voters = append(f.record.Voters, protocol.Voter{Pod: name, ID: strconv.Itoa(ordinal)})
		f.observed.Claims[ordinal] = &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data-" + name}}
		f.start(ordinal, version)
	}
	f.sync()
	return f
}

// start gives a member a healthy pod from the StatefulSet's template.
func (f *fixture) start(ordinal int, version string) {
	name, template := NamesOf("db").Pod(ordinal), AppliedTemplate(f.observed.StatefulSet)
	f.observed.Pods[ordinal] = &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Annotations: template.Pod.Annotations, CreationTimestamp: metav1.NewTime(f.observed.Time),
			Labels: map[string]string{revisionLabel: f.observed.StatefulSet.Status.UpdateRevision},
		},
		Spec: corev1.PodSpec{NodeName: "node"},
	}
	f.podStatus(ordinal, `{phase: Running, conditions: [{type: Ready, status: "True"}],
		containerStatuses: [{name: mysql, ready: true, state: {running: {}}}]}`)
	f.reports[ordinal] = protocol.Report{
		Role: protocol.Follower, Ready: true, Term: f.record.Term, Version: version, Config: template.Config, CheckedConfig: template.Config,
		Started: f.observed.Time, Precheck: &protocol.UpgradePrecheck{}, Features: protocol.KnownFeatures(),
	}
	if name == f.record.Leader {
		f.reports[ordinal].Role = protocol.Leader
	}
}

// sync stores what the syncers would.
func (f *fixture) sync() {
	cluster, set := f.cluster(), f.observed.StatefulSet
	for ordinal, claim := range f.observed.Claims {
		if annotations := cluster.ClaimAnnotations(ordinal); annotations != nil {
			claim.Annotations = annotations
		}
	}
	if next, err := cluster.NextTemplate(); err == nil && !cluster.Spec.Paused {
		text, err := json.Marshal(next)
		f.must(err)
		set.Annotations, set.Status.UpdateRevision = map[string]string{TemplateAnnotation: string(text)}, podDigest(next.Pod)
	}
}

// reconcile repeats what the reconciler stores until nothing more follows from it.
func (f *fixture) reconcile() *Cluster {
	for range 4 {
		f.patch(f.cluster().ImagesToRestore())
		status := f.cluster().NextStatus(nil)
		f.sync()
		f.object.Status = status
	}
	return f.cluster()
}

func (f *fixture) patch(patches []ImagePatch) {
	for _, patch := range patches {
		switch patch.Path {
		case "/spec/mysqlOpts/image":
			f.object.Spec.MysqlOpts.Image = patch.Image
		case "/spec/haproxy/image":
			f.object.Spec.HAProxy.Image = patch.Image
		default:
			f.object.Spec.PodPolicy.Sidecars[0].Image = patch.Image
		}
	}
}

// runCheck makes the Job that is asked for, with a pod of this status.
func (f *fixture) runCheck(status string) {
	f.t.Helper()
	f.observed.Check = ObservedJob{}
	f.observed.Check = f.jobWith(f.cluster().CheckJob().Create, status)
}

func (f *fixture) answerCheck(version string, problem *protocol.Problem) {
	f.t.Helper()
	message, err := protocol.Encode(protocol.Check{Version: version, Problem: problem})
	f.must(err)
	f.runCheck(fmt.Sprintf("{containerStatuses: [{name: mysql, state: {terminated: {message: %q}}}]}", message))
}

// expect reconciles, and checks the image in effect, the reason of Ready, and the start of the next step.
func (f *fixture) expect(image, reason, step string) {
	f.t.Helper()
	cluster := f.reconcile()
	ready, next := meta.FindStatusCondition(cluster.Status.Conditions, v1alpha1.ConditionReady), cluster.NextStep().Message
	if cluster.last.MysqlImage != image || ready.Reason != reason || !strings.HasPrefix(next, step) || step == "" && next != "" {
		f.t.Fatalf("got %s, %s (%s) and %q; want %s, %s and %q", cluster.last.MysqlImage, ready.Reason, ready.Message, next, image, reason, step)
	}
}

func (f *fixture) message() string { return f.object.Status.LastOperation.Message }

func (f *fixture) pass(span time.Duration) { f.observed.Time = f.observed.Time.Add(span) }

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// spec lays YAML over the spec.
func (f *fixture) spec(text string) *fixture {
	f.t.Helper()
	type withoutSalvage v1alpha1.MysqlClusterSpec
	f.must(yaml.UnmarshalStrict([]byte(text), (*withoutSalvage)(&f.object.Spec)))
	return f
}

func (f *fixture) podStatus(ordinal int, text string) {
	f.t.Helper()
	f.observed.Pods[ordinal].Status = corev1.PodStatus{}
	f.must(yaml.UnmarshalStrict([]byte(text), &f.observed.Pods[ordinal].Status))
}

// notStarted gives a pod this status, and no report.
func (f *fixture) notStarted(ordinal int, status string) {
	f.podStatus(ordinal, status)
	f.reports[ordinal] = protocol.Report{}
}

func (f *fixture) outdate(ordinals ...int) {
	for _, ordinal := range ordinals {
		f.observed.Pods[ordinal].Labels[revisionLabel] = "old"
	}
}

func (f *fixture) hash() string { return New(&f.object, testDefaults, Observed{}).config.hash() }

func (f *fixture) cluster() *Cluster {
	observed := f.observed
	if observed.Lease == nil && f.record.Term > 0 {
		record, err := protocol.Encode(f.record)
		f.must(err)
		observed.Lease = leaseWith(record)
	}
	for ordinal, pod := range observed.Pods {
		if pod != nil && f.reports[ordinal].Role != "" {
			report, err := protocol.Encode(f.reports[ordinal])
			f.must(err)
			observed.Pods[ordinal] = pod.DeepCopy()
			observed.Pods[ordinal].Annotations[protocol.ReportAnnotation] = report
		}
	}
	return New(&f.object, testDefaults, observed)
}

func leaseWith(record string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{protocol.RecordAnnotation: record}}}
}

func expectText(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("%q lacks %q", got, text)
		}
	}
}

const (
	pullFails = `{phase: Pending, containerStatuses: [{name: mysql, image: missing,
		state: {waiting: {reason: ImagePullBackOff, message: not found}}}]}`
	sidecarFails = `{phase: Pending, conditions: [{type: Ready, status: "False"}], containerStatuses: [
		{name: mysql, ready: true, state: {running: {}}}, {name: logs, state: {waiting: {reason: ErrImagePull}}}]}`
	outOfMemory = `{phase: Running, containerStatuses: [{name: mysql, restartCount: 4,
		state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]}`
	nodeLost = `{phase: Running, conditions: [{type: Ready, status: "False"}, {type: ContainersReady, status: "True"}],
		containerStatuses: [{name: mysql, ready: true, state: {running: {}}}]}`
)
