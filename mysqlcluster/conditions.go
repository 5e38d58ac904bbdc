package mysqlcluster

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
)

// The reasons of the Reconciling condition. Each lasts until the cluster is ready or stalled.
const (
	workInitializing = "Initializing"
	workUpdating     = "Updating"
	workRecovering   = "Recovering"
)

// conditions returns the stored conditions, brought up to date.
func (c *Cluster) conditions(v verdict) []metav1.Condition {
	conditions := slices.Clone(c.Status.Conditions)
	set := conditionSetter(&conditions, c.Generation, c.Observed.Time)

	switch leader, ok := c.servingLeader(); {
	case ok:
		set(v1alpha1.ConditionAvailable, true, "LeaderServing", leader.name+" is the leader")
	case c.replicas() == 0:
		set(v1alpha1.ConditionAvailable, false, reasonStopped, "spec.replicas is 0")
	default:
		set(v1alpha1.ConditionAvailable, false, reasonNoLeader, c.whyNoLeader())
	}
	set(v1alpha1.ConditionReady, v.ready, v.reason, v.message)
	switch {
	case v.stalled:
		set(v1alpha1.ConditionReconciling, false, "Stalled", "")
		set(v1alpha1.ConditionStalled, true, v.reason, v.message)
	case v.ready:
		set(v1alpha1.ConditionReconciling, false, "Settled", "")
		set(v1alpha1.ConditionStalled, false, "NotStalled", "")
	default:
		set(v1alpha1.ConditionReconciling, true, c.work(v), v.message)
		set(v1alpha1.ConditionStalled, false, "NotStalled", "")
	}
	redundant, reason, message := c.redundancy()
	set(v1alpha1.ConditionRedundant, redundant, reason, message)
	if f := c.backupFault(); f != nil {
		set(v1alpha1.ConditionReadyForBackup, false, f.reason, f.message)
	} else {
		set(v1alpha1.ConditionReadyForBackup, true, reasonReady, "")
	}
	switch archived, why, known := c.archiveCondition(); {
	case !c.archives():
		meta.RemoveStatusCondition(&conditions, v1alpha1.ConditionBinlogsArchived)
	case known:
		set(v1alpha1.ConditionBinlogsArchived, archived, why.reason, why.message)
	}
	return conditions
}

func conditionSetter(conditions *[]metav1.Condition, generation int64, now time.Time) func(kind string, isTrue bool, reason, message string) {
	return func(kind string, isTrue bool, reason, message string) {
		status := metav1.ConditionFalse
		if isTrue {
			status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: kind, Status: status, Reason: reason, Message: clip.Plain(message, 2*maxMessageBytes),
			ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(now),
		})
	}
}

func (c *Cluster) storedCondition(kind string) metav1.Condition { return conditionOf(c.Status, kind) }

// conditionOf returns zero for one that is not there.
func conditionOf(status v1alpha1.MysqlClusterStatus, kind string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(status.Conditions, kind), metav1.Condition{})
}

// work tells a member that is down because of an edit from one that has failed.
func (c *Cluster) work(v verdict) string {
	last := c.storedCondition(v1alpha1.ConditionReconciling).Reason
	edited := c.Generation != c.Status.ObservedGeneration
	switch {
	case v.reason == reasonStopping:
		return workUpdating
	case c.initializing():
		return workInitializing
	case v.reason == reasonRollingOut, v.reason == reasonPaused, last == workUpdating, edited && last != workRecovering:
		return workUpdating
	}
	return workRecovering
}

// initializing reports whether the cluster has not been ready since it was created or started.
func (c *Cluster) initializing() bool {
	return c.Status.State == "" || c.Status.State == v1alpha1.StateInitializing || c.Status.State == v1alpha1.StateStopped
}

func (c *Cluster) state(v verdict) v1alpha1.ClusterState {
	_, available := c.servingLeader()
	switch {
	case c.replicas() == 0 && len(c.members) == 0:
		return v1alpha1.StateStopped
	case c.replicas() == 0:
		return v1alpha1.StateUpdating
	case v.ready:
		return v1alpha1.StateReady
	case v.stalled && available:
		return v1alpha1.StateDegraded
	case c.initializing():
		return v1alpha1.StateInitializing
	case !available:
		return v1alpha1.StateUnavailable
	case c.work(v) == workUpdating:
		return v1alpha1.StateUpdating
	}
	return v1alpha1.StateDegraded
}
