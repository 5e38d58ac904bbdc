// Package podhealth reads what Kubernetes says of a pod and its PVC, and explains why it does not run. It serves the
// members' pods, the proxies' and the Jobs' alike.
package podhealth

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/names"
)

// Pod is a pod that may not exist. Every method works if Object is nil.
type Pod struct {
	Object *corev1.Pod
}

// Exists reports whether there is a pod.
func (p Pod) Exists() bool { return p.Object != nil }

// Stopping reports whether the pod is being deleted.
func (p Pod) Stopping() bool { return p.Exists() && p.Object.DeletionTimestamp != nil }

// Image returns the image of the pod's main container, before any registry is put in front.
func (p Pod) Image() string {
	if !p.Exists() {
		return ""
	}
	return p.Object.Annotations[names.ImageAnnotation]
}

// Condition returns the pod's condition of this type, or the zero condition.
func (p Pod) Condition(conditionType corev1.PodConditionType) corev1.PodCondition {
	if p.Exists() {
		for _, c := range p.Object.Status.Conditions {
			if c.Type == conditionType {
				return c
			}
		}
	}
	return corev1.PodCondition{}
}

// Is reports whether a condition is True.
func (p Pod) Is(conditionType corev1.PodConditionType) bool {
	return p.Condition(conditionType).Status == corev1.ConditionTrue
}

// IsNot reports whether a condition is False. A condition that is missing or Unknown is neither True nor False.
func (p Pod) IsNot(conditionType corev1.PodConditionType) bool {
	return p.Condition(conditionType).Status == corev1.ConditionFalse
}

// MysqlContainer returns the status of the mysql container, or the zero status.
func (p Pod) MysqlContainer() corev1.ContainerStatus {
	if p.Exists() {
		for _, container := range p.Object.Status.ContainerStatuses {
			if container.Name == names.MysqlContainer {
				return container
			}
		}
	}
	return corev1.ContainerStatus{}
}

// Containers returns the statuses of the init containers, and then of the others.
func (p Pod) Containers() []corev1.ContainerStatus {
	if !p.Exists() {
		return nil
	}
	return slices.Concat(p.Object.Status.InitContainerStatuses, p.Object.Status.ContainerStatuses)
}

// NodeLost reports whether the pod's node has stopped reporting. Kubernetes' node controller then sets the pod's
// Ready to False, but leaves ContainersReady as the kubelet last wrote it.
func (p Pod) NodeLost() bool {
	return p.IsNot(corev1.PodReady) && p.Is(corev1.ContainersReady) && p.Condition(corev1.PodReady).Reason != "ReadinessGatesNotReady"
}

// WhyUnscheduled returns the scheduler's message, without its remarks on preemption.
func (p Pod) WhyUnscheduled() string {
	why, _, _ := strings.Cut(p.Condition(corev1.PodScheduled).Message, " preemption:")
	return condition.Sentence(why)
}
