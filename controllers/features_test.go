package controllers_test

import (
	"slices"
	"testing"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

func (w *world) expectFeatures(want []protocol.Feature) {
	w.Helper()
	w.eventually("the features to change", func() bool { return slices.Equal(w.settings().Features, want) })
}

func TestAFieldThatNeedsNewerAgentsRollsThemOutOnce(t *testing.T) {
	w := newWorld(t)
	w.apply("spec: {}")
	if got := w.settings().Features; !slices.Equal(got, protocol.KnownFeatures()) {
		t.Errorf("a new cluster starts with the features %v", got)
	}
	w.bringUp()
	for ordinal := range 3 {
		w.report(ordinal, func(r *protocol.Report) { r.Features = nil })
	}
	w.expectFeatures(nil)
	w.defaults.AgentImage = "agent:2"
	w.startOperator()
	w.expectDeleted()

	w.expectReplaced(2, func() { w.edit("{failover: {minCopies: 2}}") })
	w.expectCondition(v1alpha1.ConditionReady, "RollingOut", "spec.failover.minCopies is not in effect")
	w.expectFeatures(nil)
	w.finishRollout()
	w.expectFeatures(protocol.KnownFeatures())
	if image, status := w.pod(0).Spec.InitContainers[0].Image, w.cluster().Status; image != "agent:2" || len(status.Warnings) > 0 {
		t.Errorf("the agent is %s, and the warnings are %q", image, status.Warnings)
	}
	w.expectNoWrites("after the rollout", func() {})
}

func TestTablesAtRiskAreNamedOnce(t *testing.T) {
	w := readyWorld(t, "{}")
	w.expectCondition(v1alpha1.ConditionRedundant, "EnoughCopies")
	tables := []protocol.Table{{Name: "`app`.`old`", Engine: "MyISAM"}}
	w.report(0, func(r *protocol.Report) { r.Tables.NotInnoDB = tables })
	w.report(2, func(r *protocol.Report) { r.Tables = protocol.Tables{NotInnoDB: tables, Emptied: tables} })
	w.expectCondition(v1alpha1.ConditionRedundant, "TablesEmptied", podName(2), "ALTER TABLE `app`.`old` ENGINE=InnoDB")
	w.expectReady()
	w.expectNoWrites("with tables at risk", func() {})
	if atRisk, emptied := w.events("TableNotInnoDB"), w.events("TablesEmptied"); len(atRisk) != 1 || len(emptied) != 1 {
		t.Errorf("the Events are %v and %v", atRisk, emptied)
	}
}
