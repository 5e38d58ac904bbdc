package mysqlcluster

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// firstRelease returns a healthy cluster as an operator with this agent image left it, whose agents know no feature.
func firstRelease(t *testing.T, agent, spec string) *fixture {
	f := running(t, "8.4.2", spec)
	template, err := New(&f.object, Defaults{MysqlImage: testDefaults.MysqlImage, AgentImage: agent}, Observed{}).NextTemplate()
	f.must(err)
	template.AgentFeatures = nil
	text, err := json.Marshal(template)
	f.must(err)
	set := f.observed.StatefulSet
	set.Annotations[TemplateAnnotation], set.Status.UpdateRevision = string(text), podDigest(template.Pod)
	f.startOld(0, 1, 2)
	return f
}

func (f *fixture) startOld(ordinals ...int) {
	for _, ordinal := range ordinals {
		f.start(ordinal, "8.4.2")
		f.reports[ordinal].Features = nil
	}
}

func (f *fixture) removePods(ordinals ...int) {
	for _, ordinal := range ordinals {
		f.observed.Pods[ordinal] = nil
	}
}

// storeSettings writes the ConfigMap, as the syncer does before it writes the StatefulSet.
func (f *fixture) storeSettings() protocol.Settings {
	f.t.Helper()
	text, err := f.cluster().Settings()
	f.must(err)
	f.observed.ConfigMap = &corev1.ConfigMap{Data: map[string]string{protocol.SettingsKey: text}}
	settings, err := protocol.Decode[protocol.Settings](text)
	f.must(err)
	return settings
}

// expectFeatures checks that all are on, or none, both before the StatefulSet is written and after.
func (f *fixture) expectFeatures(when string, on bool) {
	f.t.Helper()
	var want []protocol.Feature
	if on {
		want = protocol.KnownFeatures()
	}
	for range 2 {
		if got := f.storeSettings().Features; !slices.Equal(got, want) {
			f.t.Fatalf("%s: the features are %v, want %v", when, got, want)
		}
		f.reconcile()
	}
}

func (f *fixture) revision() string { return f.observed.StatefulSet.Status.UpdateRevision }

func TestFailoverSettings(t *testing.T) {
	for spec, want := range map[string]protocol.Settings{
		"{}": {MaxBacklog: time.Second, HandoverWait: 10 * time.Minute, MinCopies: 1},
		"{failover: {maxBacklog: 0s, handoverWait: 0s, minCopies: 3}}": {MinCopies: 3},
	} {
		got := healthy(t).spec(spec).storeSettings()
		if got.MaxBacklog != want.MaxBacklog || got.HandoverWait != want.HandoverWait || got.MinCopies != want.MinCopies {
			t.Errorf("%s: got %+v", spec, got)
		}
	}
}

func TestFeaturesStayOn(t *testing.T) {
	for _, spec := range []string{"{}", "{podPolicy: {agentImage: 'pinned:2'}}"} {
		f := running(t, "8.4.2", spec)
		f.observed = Observed{Time: now, StatefulSet: &appsv1.StatefulSet{}}
		f.expectFeatures("in a new cluster", true)

		f = running(t, "8.4.2", spec)
		f.expectFeatures("when healthy", true)
		f.notStarted(0, "{phase: Pending}")
		f.expectFeatures("with a pod that has not reported", true)
		f.spec("{replicas: 5, podPolicy: {labels: {a: b}}, failover: {minCopies: 2}}")
		f.expectFeatures("with more members and a new template", true)
		f.removePods(0, 1, 2)
		f.expectFeatures("with no pod", true)
	}
}

func TestFeaturesAreThoseThatAllKnow(t *testing.T) {
	f := healthy(t)
	f.reports[0].Features = []protocol.Feature{"FromTheFuture", protocol.MinCopies, protocol.LeaderLease}
	f.reports[2].Features = []protocol.Feature{"FromTheFuture", protocol.MinCopies, protocol.MaxBacklog}
	f.reports[1].Features = append(f.reports[1].Features, "FromTheFuture")
	if got := f.storeSettings().Features; !slices.Equal(got, []protocol.Feature{protocol.MinCopies}) {
		t.Errorf("got %v", got)
	}
}

func TestAFieldBringsNewAgents(t *testing.T) {
	// The second is a tag that was pushed again.
	for _, agent := range []string{"agent:0", testDefaults.AgentImage} {
		f := firstRelease(t, agent, "{}")
		before := f.revision()
		f.expectFeatures("after the operator's upgrade", false)
		f.expect("mysql:8.4.2", reasonReady, "")
		f.removePods(0, 1, 2)
		f.expectFeatures("while the template would start old agents", false)
		if f.revision() != before {
			t.Fatal("the operator's upgrade changed the pods")
		}
		f.startOld(0, 1, 2)

		f.spec("{failover: {minCopies: 2}}").expect("mysql:8.4.2", reasonRollingOut, "replacing db-mysql-2")
		renewed := f.revision()
		for _, ordinal := range []int{2, 0, 1} {
			f.expectFeatures("during the rollout", false)
			expectText(t, f.message(), "spec.failover.minCopies is not in effect")
			f.start(ordinal, "8.4.2")
		}
		f.expectFeatures("after the rollout", true)
		f.expect("mysql:8.4.2", reasonReady, "")
		f.object.Spec.Failover.MinCopies = nil
		if got := f.reconcile().last.agent(); got != testDefaults.AgentImage || f.revision() != renewed {
			t.Errorf("the agent is %s, and the revision went from %s to %s", got, renewed, f.revision())
		}
	}
}

func TestASilentOldPodKeepsFeaturesOff(t *testing.T) {
	f := firstRelease(t, "agent:0", "{}").spec("{podPolicy: {labels: {a: b}}}")
	f.expectFeatures("at first", false)
	f.start(0, "8.4.2")
	f.start(1, "8.4.2")
	f.notStarted(2, "{phase: Pending}")
	f.expectFeatures("with a silent old pod", false)
	f.removePods(2)
	f.expectFeatures("once that is gone", true)
}

func TestAnAgentThatStaysTooOld(t *testing.T) {
	for _, tc := range []struct {
		spec, cure string
		rollsOut   bool
	}{
		{"{podPolicy: {agentImage: 'pinned:0'}}", "spec.podPolicy.agentImage", false},
		{"{}", "--agent-image", true},
	} {
		f := firstRelease(t, "agent:0", tc.spec)
		before := f.revision()
		f.spec("{failover: {maxBacklog: 1s, handoverWait: 1m}}").reconcile()
		if rollsOut := f.revision() != before; rollsOut != tc.rollsOut {
			t.Errorf("%s: a rollout: %t", tc.spec, rollsOut)
		}
		f.startOld(0, 1, 2)
		f.expect("mysql:8.4.2", reasonAgentTooOld, "")
		f.expectFeatures("with old agents", false)
		expectText(t, conditionOf(f.object.Status, v1alpha1.ConditionStalled).Message,
			"spec.failover.maxBacklog and spec.failover.handoverWait are not in effect", tc.cure)
	}
}

func TestAnUnknownAgentImageCountsAsOldUntilItReports(t *testing.T) {
	f := healthy(t)
	f.expectFeatures("at first", true)
	f.spec("{podPolicy: {agentImage: 'pinned:2'}}").expectFeatures("before a pod runs it", false)
	f.start(2, "8.4.2")
	f.expectFeatures("once one does", true)

	f.spec("{paused: true}").expectFeatures("when paused", true)
	f.startOld(2)
	f.expectFeatures("when paused, with an old agent", false)
}
