package plugin

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pkg/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/plugin/diagnosis"
)

// poll calls a step once, and describes its answer.
func poll(ctx context.Context, s step, cluster *v1alpha1.MysqlCluster) string {
	message, done, err := s(ctx, cluster)
	switch {
	case errors.As(err, new(permanentError)):
		return "failed: " + err.Error()
	case err != nil:
		return "retry: " + err.Error()
	case done:
		return "done: " + message
	}
	return message
}

func TestSteps(t *testing.T) {
	type cluster = v1alpha1.MysqlCluster
	unchanged := func(*cluster) {}
	unobserved := func(c *cluster) { c.Generation++ }
	request := func(value string, state v1alpha1.RequestState) func(*cluster) {
		return func(c *cluster) {
			c.Status.Requests = []v1alpha1.RequestStatus{{Type: "restart", Value: value, State: state, Message: "why"}}
		}
	}
	rejected := func(c *cluster) {
		c.Status.Upgrade.Rejected = []v1alpha1.RejectedImage{{Image: "mysql:bad", Reason: "why"}}
	}
	restart := requestFinished("restart", "now@2")
	for _, tc := range []struct {
		name   string
		step   step
		change func(*cluster)
		want   string
	}{
		{"spec observed", specObserved("paused"), unchanged, "done: paused"},
		{"spec not observed", specObserved("paused"), unobserved, diagnosis.WaitingForOperator},

		{"an earlier request succeeded", restart, request("now@1", v1alpha1.RequestSucceeded), diagnosis.WaitingForOperator},
		{"request running", restart, request("now@2", v1alpha1.RequestRunning), "why; rolling out"},
		{"request succeeded", restart, request("now@2", v1alpha1.RequestSucceeded), "done: why"},
		{"request failed", restart, request("now@2", v1alpha1.RequestFailed), "failed: why"},
		{"request removed", restart, func(c *cluster) { c.Annotations = nil }, "failed: its annotation was replaced or removed before the operator saw it"},

		{"upgraded", upgradeFinished("mysql:new"), unchanged, "done: db runs MySQL 8.4.2"},
		{"upgrade not observed", upgradeFinished("mysql:new"), unobserved, diagnosis.WaitingForOperator},
		{"upgrade not ready", upgradeFinished("mysql:new"), func(c *cluster) { c.Status.Conditions = nil }, "rolling out"},
		{"another image rejected", upgradeFinished("mysql:new"), rejected, "done: db runs MySQL 8.4.2"},
		{"this image rejected", upgradeFinished("mysql:bad"), rejected, "failed: mysql:bad was rejected: why"},
		{"the version check's image rejected", upgradeFinished(""), rejected, "failed: mysql:bad was rejected: why"},
	} {
		c := &cluster{ObjectMeta: metav1.ObjectMeta{Name: "db", Annotations: map[string]string{requestAnnotation("restart"): "now@2"}}}
		c.Spec.MysqlOpts.Image, c.Status.Version, c.Status.LastOperation.Message = "mysql:new", "8.4.2", "rolling out"
		c.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
		tc.change(c)
		if got := poll(t.Context(), tc.step, c); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestAStepFailsOnlyAfterTheClusterStaysStalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := unlessStalled(func(context.Context, *v1alpha1.MysqlCluster) (string, bool, error) { return "waiting", false, nil })
		for i, tc := range []struct {
			stalled metav1.ConditionStatus
			want    string
		}{
			{metav1.ConditionTrue, "waiting"},
			{metav1.ConditionFalse, "waiting"},
			{metav1.ConditionTrue, "waiting"},
			{metav1.ConditionTrue, "failed: the cluster is stalled: why"},
		} {
			cluster := &v1alpha1.MysqlCluster{}
			cluster.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionStalled, Status: tc.stalled, Message: "why"}}
			if got := poll(t.Context(), s, cluster); got != tc.want {
				t.Errorf("poll %d: got %q, want %q", i, got, tc.want)
			}
			time.Sleep(stalledTimeout + time.Second)
		}
	})
}
