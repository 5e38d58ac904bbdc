package features_test

import (
	"encoding/json"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/protocol"
)

type fixture = pipelinetest.Fixture

// firstRelease returns a healthy cluster as an operator with this agent image left it, whose agents know no feature.
func firstRelease(t *testing.T, agent, spec string) *fixture {
	f := pipelinetest.Running(t, "8.4.2", spec)
	template := f.PlanFor(observed.Defaults{MysqlImage: pipelinetest.Defaults.MysqlImage, AgentImage: agent}, observed.Cluster{}).Templates.Members
	template.AgentFeatures = nil
	text, err := json.Marshal(template)
	f.Must(err)
	set := f.Observed.StatefulSet
	set.Annotations[applied.Annotation], set.Status.UpdateRevision = string(text), render.PodDigest(template.Pod)
	f.StartOld(0, 1, 2)
	return f
}

// expectFeatures checks that all are on, or none, both before the StatefulSet is written and after.
func expectFeatures(f *fixture, when string, on bool) {
	f.T.Helper()
	var want []protocol.Feature
	if on {
		want = protocol.KnownFeatures()
	}
	for range 2 {
		if got := f.StoreSettings().Features; !slices.Equal(got, want) {
			f.T.Fatalf("%s: the features are %v, want %v", when, got, want)
		}
		f.Reconcile()
	}
}

func revision(f *fixture) string { return f.Observed.StatefulSet.Status.UpdateRevision }

func TestFeaturesStayOn(t *testing.T) {
	for _, spec := range []string{"{}", "{podPolicy: {agentImage: 'pinned:2'}}"} {
		f := pipelinetest.Running(t, "8.4.2", spec)
		f.Observed = observed.Cluster{Time: pipelinetest.Epoch, StatefulSet: &appsv1.StatefulSet{}}
		expectFeatures(f, "in a new cluster", true)

		f = pipelinetest.Running(t, "8.4.2", spec)
		expectFeatures(f, "when healthy", true)
		f.NotStarted(0, "{phase: Pending}")
		expectFeatures(f, "with a pod that has not reported", true)
		f.Spec("{replicas: 5, podPolicy: {labels: {a: b}}, failover: {minCopies: 2}}")
		expectFeatures(f, "with more members and a new template", true)
		f.RemovePods(0, 1, 2)
		expectFeatures(f, "with no pod", true)
	}
}

func TestFeaturesAreThoseThatAllKnow(t *testing.T) {
	f := pipelinetest.Healthy(t)
	f.Reports[0].Features = []protocol.Feature{"FromTheFuture", protocol.MinCopies, protocol.LeaderLease}
	f.Reports[2].Features = []protocol.Feature{"FromTheFuture", protocol.MinCopies, protocol.MaxBacklog}
	f.Reports[1].Features = append(f.Reports[1].Features, "FromTheFuture")
	if got := f.StoreSettings().Features; !slices.Equal(got, []protocol.Feature{protocol.MinCopies}) {
		t.Errorf("got %v", got)
	}
}

func TestAFieldBringsNewAgents(t *testing.T) {
	// The second is a tag that was pushed again.
	for _, agent := range []string{"agent:0", pipelinetest.Defaults.AgentImage} {
		f := firstRelease(t, agent, "{}")
		before := revision(f)
		expectFeatures(f, "after the operator's upgrade", false)
		f.Expect("mysql:8.4.2", "Ready", "")
		f.RemovePods(0, 1, 2)
		expectFeatures(f, "while the template would start old agents", false)
		if revision(f) != before {
			t.Fatal("the operator's upgrade changed the pods")
		}
		f.StartOld(0, 1, 2)

		f.Spec("{failover: {minCopies: 2}}").Expect("mysql:8.4.2", "RollingOut", "replacing db-mysql-2")
		renewed := revision(f)
		for _, ordinal := range []int{2, 0, 1} {
			expectFeatures(f, "during the rollout", false)
			pipelinetest.ExpectText(t, f.Message(), "spec.failover.minCopies is not in effect")
			f.Start(ordinal, "8.4.2")
		}
		expectFeatures(f, "after the rollout", true)
		f.Expect("mysql:8.4.2", "Ready", "")
		f.Object.Spec.Failover.MinCopies = nil
		if got := f.Reconcile().Topology.Applied.PodAgentImage(); got != pipelinetest.Defaults.AgentImage || revision(f) != renewed {
			t.Errorf("the agent is %s, and the revision went from %s to %s", got, renewed, revision(f))
		}
	}
}

func TestASilentOldPodKeepsFeaturesOff(t *testing.T) {
	f := firstRelease(t, "agent:0", "{}").Spec("{podPolicy: {labels: {a: b}}}")
	expectFeatures(f, "at first", false)
	f.Start(0, "8.4.2")
	f.Start(1, "8.4.2")
	f.NotStarted(2, "{phase: Pending}")
	expectFeatures(f, "with a silent old pod", false)
	f.RemovePods(2)
	expectFeatures(f, "once that is gone", true)
}

func TestAnAgentThatStaysTooOld(t *testing.T) {
	for _, tc := range []struct {
		spec, remediation string
		rollsOut          bool
	}{
		{"{podPolicy: {agentImage: 'pinned:0'}}", "spec.podPolicy.agentImage", false},
		{"{}", "--agent-image", true},
	} {
		f := firstRelease(t, "agent:0", tc.spec)
		before := revision(f)
		f.Spec("{failover: {maxBacklog: 1s, handoverWait: 1m}}").Reconcile()
		if rollsOut := revision(f) != before; rollsOut != tc.rollsOut {
			t.Errorf("%s: a rollout: %t", tc.spec, rollsOut)
		}
		f.StartOld(0, 1, 2)
		f.Expect("mysql:8.4.2", "AgentTooOld", "")
		expectFeatures(f, "with old agents", false)
		pipelinetest.ExpectText(t, condition.Find(f.Object.Status.Conditions, v1alpha1.ConditionStalled).Message,
			"spec.failover.maxBacklog and spec.failover.handoverWait are not in effect", tc.remediation)
	}
}

func TestAnUnknownAgentImageCountsAsOldUntilItReports(t *testing.T) {
	f := pipelinetest.Healthy(t)
	expectFeatures(f, "at first", true)
	expectFeatures(f.Spec("{podPolicy: {agentImage: 'pinned:2'}}"), "before a pod runs it", false)
	f.Start(2, "8.4.2")
	expectFeatures(f, "once one does", true)

	expectFeatures(f.Spec("{paused: true}"), "when paused", true)
	f.StartOld(2)
	expectFeatures(f, "when paused, with an old agent", false)
}
