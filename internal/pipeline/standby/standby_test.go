package standby_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	ofServer = "{replicateFrom: {server: {host: old, user: u, passwordSecretRef: {name: s, key: k}}}}"
	leader   = 1
)

func edit(f *pipelinetest.Fixture, spec string) protocol.Intent {
	f.Spec(spec).Object.Generation++
	f.Reconcile()
	return f.StoreSettings().Intent
}

func standby(t *testing.T) *pipelinetest.Fixture {
	f := pipelinetest.Healthy(t)
	intent := edit(f, ofServer)
	f.Record.Access = protocol.Access{Mode: intent.Mode, Edit: intent.Edit}
	f.Reports[leader].Standby = &protocol.StandbyReport{SourceVersion: "8.4.0"}
	f.ExpectCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, "Ready")
	return f
}

func TestTheIntentChangesOnlyWithTheMode(t *testing.T) {
	f := pipelinetest.Healthy(t)
	for _, step := range []struct {
		spec       string
		mode       protocol.Mode
		generation int64
	}{
		{"{}", protocol.Writable, 0},
		{"{readOnly: true}", protocol.ReadOnly, 3},
		{"{failover: {stallTimeout: 20s}}", protocol.ReadOnly, 3},
		{ofServer, protocol.Standby, 5},
		{"{paused: true, replicateFrom: null}", protocol.Standby, 5},
		{"{paused: false, readOnly: false}", protocol.Writable, 7},
		{"{replicateFrom: {server: {host: db-leader.shop.svc.cluster.local, user: u, passwordSecretRef: {name: s, key: k}}}}", protocol.Writable, 7},
	} {
		if intent := edit(f, step.spec); intent.Mode != step.mode || intent.Edit.Generation != step.generation {
			t.Errorf("after %s the intent is %+v", step.spec, intent)
		}
	}
	pipelinetest.ExpectText(t, f.Message(), "is this cluster itself")
}

func TestOldAgentsAreGivenNeitherAModeNorAPool(t *testing.T) {
	for _, spec := range []string{"{readOnly: true}", ofServer, "{readReplicas: [{name: reports}]}"} {
		f := pipelinetest.Healthy(t)
		f.StartOld(0, 1, 2)
		f.Reconcile()
		if edit(f, spec) != (protocol.Intent{}) || f.StoreSettings().Pools != nil || f.Plan().Rollout.Done() {
			t.Errorf("with %s the settings are %+v", spec, f.StoreSettings())
		}
		pipelinetest.ExpectText(t, f.Message(), "not in effect until every member runs a newer agent")
	}
}

func TestTheStatusOfAStandby(t *testing.T) {
	f := standby(t)
	f.ExpectCondition(v1alpha1.ConditionReplicating, metav1.ConditionTrue, "Replicating")

	f.Reports[leader].Standby = &protocol.StandbyReport{Reason: protocol.ReasonSourceUnreachable, Message: "no route", SourceVersion: "8.0.40"}
	f.ExpectCondition(v1alpha1.ConditionReplicating, metav1.ConditionFalse, protocol.ReasonSourceUnreachable)
	f.ExpectCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, "Ready")
	pipelinetest.ExpectText(t, f.Message(), "the cluster is a standby", "NotReplicating, NoWayBack")

	edit(f, "{replicateFrom: null}")
	f.ExpectCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, "Promoting")
	if !f.Plan().Standby.MayNeedSource() {
		t.Error("the source is forgotten before the standby has opened")
	}

	f.Record.Access.Mode, f.Reports[leader].Standby = protocol.Writable, nil
	f.ExpectCondition(v1alpha1.ConditionReplicating, "", "")
	if f.Plan().Standby.MayNeedSource() {
		t.Error("the source's password is kept after the promotion")
	}
}

func TestAStandbyIsNotUpgradedBeyondItsSource(t *testing.T) {
	f := standby(t)
	f.Reports[leader].Standby.SourceVersion = "8.0.40"
	f.Spec("{mysqlOpts: {image: 'mysql:9.6.0'}}").AnswerCheck("9.6.0", nil)
	f.Reconcile()
	pipelinetest.ExpectText(t, f.Message(), "cannot follow this standby's source, which runs 8.0.40")
}

func TestTheListOfDatabasesIsFixedUntilThePromotion(t *testing.T) {
	f := standby(t)
	f.Observed.PVCs[0].Annotations[names.DatabasesAnnotation] = `["a"]`
	edit(f, "{replicateFrom: {server: {databases: [a, b]}}}")
	pipelinetest.ExpectText(t, f.Message(), "cannot change once the source is copied, and it was [a]")
	edit(f, "{replicateFrom: null}")
	f.Record.Access.Mode = protocol.Writable
	f.Reconcile()
	if intent := edit(f, ofServer); intent.Mode != protocol.Standby {
		t.Errorf("the promoted cluster cannot follow another source: %s", f.Message())
	}
}

func TestAPromotionDuringTheSeedStartsNoEmptyCluster(t *testing.T) {
	f := pipelinetest.Healthy(t).Spec(ofServer)
	f.Observed, f.Record, f.Object.Status = observed.Cluster{Time: pipelinetest.Epoch}, protocol.Record{}, v1alpha1.MysqlClusterStatus{}
	f.Observed.PVCs[0] = f.Plan().Restore.PVC()
	if task := f.TaskOf(f.Plan().Restore.Jobs()[0].Create); task.Seed.Server.Address() != "old:3306" || task.Seed.Server.TLS != protocol.TLSRequired {
		t.Errorf("the task is %+v", task.Seed)
	}
	f.StoreSettings()
	f.Spec("{replicateFrom: null}")
	for range 2 {
		f.StoreSettings()
		pipelinetest.ExpectText(t, f.NextStatus().LastOperation.Message, "removed before its source had been copied")
	}
}
