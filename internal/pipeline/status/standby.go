package status

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/standby"
	"risso.dev/mysql-operator/internal/protocol"
)

const reasonNotReplicating = "NotReplicating"

// awaitedSource keeps a standby from becoming ready before it has followed its source once. After that, an outage of the source
// is only a warning, because the standby is needed most just then.
func awaitedSource(plan *pipeline.Plan) *condition.Cause {
	if !plan.Standby.IsStandby() {
		return nil
	}
	cluster, why := plan.Cluster, plan.Standby.Replication()
	before := cluster.Condition(v1alpha1.ConditionReady)
	isNew := isInitializing(cluster) && cluster.Status.State != v1alpha1.StateStopped ||
		before.Status != metav1.ConditionTrue && (before.Reason == standby.ReasonChangingMode || before.Reason == reasonNotReplicating)
	if why.Reason == standby.ReasonReplicating || !isNew {
		return nil
	}
	return condition.Causef(reasonNotReplicating, "waiting to follow the source: %s", why.Message)
}

func standbyWarnings(plan *pipeline.Plan) (warnings []v1alpha1.Warning) {
	if !plan.Standby.IsStandby() {
		return nil
	}
	if why := plan.Standby.Replication(); why.Reason == protocol.ReasonSourceUnreachable {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonNotReplicating, Message: "the standby falls behind, because " + why.Message})
	}
	if why := plan.Standby.WayBack(); why != "" {
		warnings = append(warnings, v1alpha1.Warning{Reason: condition.ReasonNoWayBack, Message: why})
	}
	return warnings
}
