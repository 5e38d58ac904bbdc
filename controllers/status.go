package controllers

import (
	"context"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/status"
)

const statusTimeout = 10 * time.Second

// publishStatus ends every reconcile, also one that failed or ran out of time.
func (r *clusterReconciler) publishStatus(ctx context.Context, a *attempt) {
	// A call that failed because the operator is stopping says nothing of the cluster.
	if a.stale() || a.retry && errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), statusTimeout)
	defer cancel()

	next := a.object.DeepCopy()
	if a.plan == nil {
		next.Status.LastOperation = unobservedOperation(a)
	} else {
		next.Status = status.Next(a.plan, a.errs)
		if err := r.createEvents(ctx, status.Events(a.plan, next.Status)...); err != nil {
			a.note(err)
			keepNoticesUnseen(a.object.Status, &next.Status)
		}
	}
	if !equality.Semantic.DeepEqual(a.object.Status, next.Status) {
		a.note(errors.Wrap(client.IgnoreNotFound(r.client.Status().Patch(ctx, next, lockedPatch(a.object))), "patching the status"))
	}
}

// patchStatus is for the version check and the backup schedule, which each own a part of the status.
func (r *clusterReconciler) patchStatus(ctx context.Context, object *v1alpha1.MysqlCluster, mutate func(*v1alpha1.MysqlClusterStatus)) error {
	next := object.DeepCopy()
	mutate(&next.Status)
	if equality.Semantic.DeepEqual(object.Status, next.Status) {
		return nil
	}
	return errors.Wrap(r.client.Status().Patch(ctx, next, lockedPatch(object)), "patching the status")
}

// unobservedOperation describes a deletion, or a reconcile that failed before it had seen the cluster's objects.
func unobservedOperation(a *attempt) v1alpha1.Operation {
	last := a.object.Status.LastOperation
	next := v1alpha1.Operation{Type: v1alpha1.OperationReconcile, State: v1alpha1.OperationSucceeded, Message: "cleaned up"}
	if a.object.DeletionTimestamp != nil {
		next.Type = v1alpha1.OperationDelete
	} else if last.Type == "" {
		next.Type = v1alpha1.OperationCreate
	}
	if len(a.errs) > 0 {
		next.State, next.Message = v1alpha1.OperationFailed, a.errs[0].Error()
	}
	return status.NextOperation(last, next, metav1.Now())
}

func (r *clusterReconciler) createEvents(ctx context.Context, events ...*corev1.Event) error {
	for _, event := range events {
		if err := client.IgnoreAlreadyExists(r.client.Create(ctx, event)); err != nil {
			return errors.Wrap(err, "creating an Event")
		}
	}
	return nil
}

// keepNoticesUnseen has the next reconcile try the members' notices again.
func keepNoticesUnseen(stored v1alpha1.MysqlClusterStatus, next *v1alpha1.MysqlClusterStatus) {
	lastNotices := map[string]string{}
	for _, member := range stored.Members {
		lastNotices[member.Name] = member.LastNotice
	}
	for i, member := range next.Members {
		next.Members[i].LastNotice = lastNotices[member.Name]
	}
}
