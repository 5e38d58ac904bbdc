package status

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/observed"
)

func operationOf(cluster *observed.Cluster, summary health) v1alpha1.Operation {
	operation := v1alpha1.Operation{Type: v1alpha1.OperationReconcile, State: v1alpha1.OperationProcessing, Message: summary.Message}
	switch {
	case summary.ready:
		operation.State = v1alpha1.OperationSucceeded
	case summary.stalled || summary.Reason == reasonSyncFailed:
		operation.State = v1alpha1.OperationFailed
	}
	// Creation lasts until the cluster is first ready, and stays the last operation until something else happens.
	last := cluster.Status.LastOperation
	undisturbed := summary.ready && cluster.Generation == cluster.Status.ObservedGeneration
	if last.Type == "" || last.Type == v1alpha1.OperationCreate && (last.State != v1alpha1.OperationSucceeded || undisturbed) {
		operation.Type = v1alpha1.OperationCreate
	}
	return operation
}

// NextOperation returns next with its time, which moves to now only if next differs from last.
func NextOperation(last, next v1alpha1.Operation, now metav1.Time) v1alpha1.Operation {
	next.Message, next.LastUpdateTime = condition.Message(next.Message), last.LastUpdateTime
	if next != last {
		next.LastUpdateTime = now
	}
	return next
}
