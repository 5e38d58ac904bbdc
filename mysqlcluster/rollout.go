package mysqlcluster

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/pipeline/status"
)

// Step is the one thing that a rollout may do now. A Step with only a message waits, and the zero Step means that
// there is nothing to roll out.
type Step struct {
	// Replace is the pod to delete.
	Replace *corev1.Pod
	// Reconfigure names the member that is to apply my.cnf online, and StepDown the leader that is to hand over.
	Reconfigure, StepDown string
	// Message says what is done or awaited.
	Message string
}

// NextStep plans the rollout.
func (c *Cluster) NextStep() Step { return Step(c.plan().Rollout.Step) }

// ReplacementEvent announces a rollout step that has deleted a pod.
func (c *Cluster) ReplacementEvent(step Step) *corev1.Event {
	return status.ReplacementEvent(c.input(), step.Replace, step.Message)
}

// JobPlan says what to do with the Job of one name. A Job cannot be edited, so one that is no longer wanted is
// deleted, and a later plan creates the next.
type JobPlan struct {
	Name   string
	Create *batchv1.Job
	Delete bool
}

// CheckJob plans the Job that tries the spec's image and my.cnf.
func (c *Cluster) CheckJob() JobPlan { return JobPlan(c.plan().Upgrade.Gate.CheckJob()) }
