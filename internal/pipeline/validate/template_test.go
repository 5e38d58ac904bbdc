package validate_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
)

func TestATemplateThatCannotBeReadChangesNoPod(t *testing.T) {
	for annotation, why := range map[string]string{`{"format":2,"pod":[]}`: "format 2", `{"pod":`: "unexpected end"} {
		f := pipelinetest.Healthy(t).Spec("{podPolicy: {labels: {a: b}}}")
		f.Observed.StatefulSet.Annotations[applied.Annotation] = annotation
		f.Outdate(2)
		f.ExpectCondition(v1alpha1.ConditionStalled, metav1.ConditionTrue, "TemplateUnreadable")
		pipelinetest.ExpectText(t, f.Message(), why, applied.Annotation)
		if plan := f.Plan(); plan.Rollout.Step.Replace != nil || f.Observed.StatefulSet.Annotations[applied.Annotation] != annotation {
			t.Errorf("with %s, the step is %q", annotation, plan.Rollout.Step.Message)
		}
		f.ExpectCondition(v1alpha1.ConditionAvailable, metav1.ConditionTrue, "LeaderServing")

		delete(f.Observed.StatefulSet.Annotations, applied.Annotation)
		f.Expect("mysql:8.4.2", "RollingOut", "replacing db-mysql-2")
	}
}
