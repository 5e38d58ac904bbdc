package pools_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/protocol"
)

type fixture struct{ *pipelinetest.Fixture }

// withPools has two replicas in reports and one in delayed, all healthy on 8.0.
func withPools(t *testing.T) fixture {
	f := fixture{pipelinetest.RunningVersion(t, "8.0.33").Spec("{readReplicas: [{name: reports, replicas: 2}, {name: delayed, delay: 1h}]}")}
	f.Observed.Pools = map[string]observed.Pool{}
	f.reconcile()
	for _, pod := range []string{"db-reports-0", "db-reports-1", "db-delayed-0"} {
		f.start(pod, nil)
	}
	f.expect("", "")
	return f
}

func (f fixture) reconcile() {
	f.Reconcile()
	for _, pool := range f.Plan().Pools {
		objects, exists := f.Observed.Pools[pool.Name]
		if !exists {
			objects = observed.Pool{StatefulSet: &appsv1.StatefulSet{}, Pods: map[string]*corev1.Pod{}}
		}
		f.Must(applied.Write(objects.StatefulSet, pool.Template))
		objects.StatefulSet.Status.UpdateRevision = render.PodDigest(pool.Template.Pod)
		f.Observed.Pools[pool.Name] = objects
	}
	f.StoreSettings()
	f.Reconcile()
}

// start gives a replica a new pod from its pool's template. change may alter that and its report.
func (f fixture) start(name string, change func(*corev1.Pod, *protocol.Report)) {
	pool := f.Observed.Pools[strings.Split(name, "-")[1]]
	template, err := applied.Read(pool.StatefulSet)
	f.Must(err)
	pod := f.Observed.Pods[0].DeepCopy()
	pod.Name, pod.Annotations, pod.CreationTimestamp = name, maps.Clone(template.Pod.Annotations), metav1.NewTime(f.Observed.Time)
	pod.Labels = map[string]string{names.RevisionLabel: pool.StatefulSet.Status.UpdateRevision, protocol.ReadableLabel: "true"}
	report := protocol.Report{Role: protocol.Replica, Ready: true, Version: "8", Config: template.ConfigHash, Started: f.Observed.Time}
	if change != nil {
		change(pod, &report)
	}
	pod.Annotations[protocol.ReportAnnotation], err = protocol.Encode(report)
	f.Must(err)
	pool.Pods[name] = pod
}

// expect checks how the next steps of the pools' rollout and of the members' begin.
func (f fixture) expect(ofPools, ofMembers string) {
	f.T.Helper()
	f.reconcile()
	plan := f.Plan()
	begins := func(got, want string) bool { return strings.HasPrefix(got, want) && (want != "" || got == "") }
	if !begins(plan.Pools.Rollout(), ofPools) || !begins(plan.Rollout.Step.Message, ofMembers) {
		f.T.Fatalf("the pools: %q, the members: %q; want %q and %q", plan.Pools.Rollout(), plan.Rollout.Step.Message, ofPools, ofMembers)
	}
}

func upgrading(t *testing.T) fixture {
	f := withPools(t)
	f.Spec("{mysqlOpts: {image: 'mysql:8.4.2'}}").AnswerCheck("8.4.2", nil)
	f.expect("replacing db-reports-1", "the read replicas go first")
	f.Observed.Check = observed.Job{}
	return f
}

func TestPoolsAreUpgradedFirstAndADelayedOneAfterTheCanary(t *testing.T) {
	f := upgrading(t)
	f.start("db-reports-1", nil)
	f.expect("waiting for db-reports-1 to run mysql:8.4.2 well", "the read replicas go first")
	f.Advance(5 * time.Minute)
	f.expect("replacing db-reports-0", "the read replicas go first")
	f.start("db-reports-0", func(_ *corev1.Pod, report *protocol.Report) { report.Ready = false })
	f.expect("waiting for db-reports-0", "the read replicas go first")
	f.start("db-reports-0", nil)
	f.expect("", "replacing db-mysql-2")
	f.Start(2, "8.4.2")
	f.expect("", pipelinetest.Soaking)
	f.Advance(5 * time.Minute)
	f.expect("replacing db-delayed-0", "replacing db-mysql-0")
}

func TestAReplicaThatDoesNotComeBackHoldsUpOnlyItsPool(t *testing.T) {
	f := upgrading(t)
	f.start("db-reports-1", func(_ *corev1.Pod, report *protocol.Report) { report.Ready, report.Crashes = false, 3 })
	f.expect("waiting for db-reports-1", "the read replicas go first")
	f.Advance(10 * time.Minute)
	f.expect("waiting for db-reports-1", "replacing db-mysql-2")
}

func TestAnImageThatFailsOnAReplicaTouchesNoMember(t *testing.T) {
	f := upgrading(t)
	f.start("db-reports-1", func(_ *corev1.Pod, report *protocol.Report) { *report = pipelinetest.Failing() })
	f.expect("replacing db-reports-1, which is outdated and serves nobody", "")
	if image := f.Plan().Topology.Applied.MysqlImage; image != pipelinetest.OldImage {
		t.Errorf("the members are to run %s", image)
	}
}

func TestEditsOfAPool(t *testing.T) {
	for edit, step := range map[string]string{
		"mysqlConf: {sort_buffer_size: 1M}":  "applying my.cnf to db-reports-1",
		"resources: {limits: {memory: 2Gi}}": "replacing db-reports-1",
		"delay: 1m":                          "",
	} {
		f := withPools(t)
		f.Spec("{readReplicas: [{name: reports, replicas: 2, " + edit + "}]}")
		f.expect(step, "")
		if delayed, listed := f.StoreSettings().Pool("delayed"); !f.Plan().Pools[1].Remove || !listed || delayed.Delay != time.Hour {
			t.Errorf("a pool that is being removed has the settings %+v", delayed)
		}
	}
}

func TestAnInvalidPoolChangesNothing(t *testing.T) {
	const apart = "{podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k, labelSelector: {matchLabels: {app.kubernetes.io/instance: db}}}]}}"
	for spec, message := range map[string]string{
		"readReplicas: [{name: reports, mysqlConf: {lower_case_table_names: 1}}]": `spec.readReplicas[reports].mysqlConf["lower_case_table_names"]: must be`,
		"readReplicas: [{name: reports, mysqlConf: {sync_binlog: 0}}]":            `spec.readReplicas[reports].mysqlConf["sync_binlog"]: may not be`,
		"readReplicas: [{name: reports, resources: {limits: {memory: 200Mi}}}]":   "spec.readReplicas[reports].resources.limits.memory: 200Mi is too little",
		"podPolicy: {affinity: " + apart + "}":                                    "selects the read replicas too",
	} {
		f := withPools(t)
		f.Spec("{" + spec + "}").Reconcile()
		pipelinetest.ExpectText(t, f.Message(), message)
		for _, pool := range f.Plan().Pools {
			if pool.Remove || pool.Step.Message != "" || pool.Template.ConfigHash != pool.Applied.ConfigHash {
				t.Errorf("with %s, %s is to change", spec, pool.Name)
			}
		}
	}
}

func TestAReplicaNeverKeepsAMemberOffItsNode(t *testing.T) {
	f := withPools(t)
	f.Spec(`{podPolicy: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
		{topologyKey: k, labelSelector: {matchLabels: {app.kubernetes.io/component: database}}}]}}}}`)
	template := f.Plan().Pools[0].Template.Pod
	apart := template.Spec.Affinity.PodAntiAffinity
	preferred := apart.PreferredDuringSchedulingIgnoredDuringExecution
	if len(apart.RequiredDuringSchedulingIgnoredDuringExecution) > 0 || len(preferred) != 2 || !render.Selects(preferred[1].PodAffinityTerm.LabelSelector, template.Labels) {
		t.Errorf("the replicas have %+v", apart)
	}
}
