package mysqlcluster

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
)

// patience is how long a fault that often passes by itself may last before a person is called.
const patience = 30 * time.Second

const (
	reasonImagePullFailed = "ImagePullFailed"
	reasonCrashLooping    = "CrashLooping"
	reasonPodRefused      = "PodRefused"
	reasonUnschedulable   = "Unschedulable"
)

// trouble is something that keeps Kubernetes from running a member's pod.
type trouble struct {
	reason, message string
	// container is the one that it is about, if any.
	container string
	// stallsAt is when it becomes a Stall. Zero means at once.
	stallsAt time.Time
}

func troublef(reason, format string, args ...any) *trouble {
	return &trouble{reason: reason, message: fmt.Sprintf(format, args...)}
}

func (t *trouble) patientSince(start time.Time) *trouble {
	t.stallsAt = start.Add(patience)
	return t
}

func (c *Cluster) troubleOf(m member) *trouble {
	switch {
	case m.pod == nil:
		return c.admissionTrouble(m)
	case m.stopping():
		return nil
	case m.pod.Spec.NodeName == "":
		return schedulingTrouble(m)
	}
	for _, status := range slices.Concat(m.pod.Status.InitContainerStatuses, m.pod.Status.ContainerStatuses) {
		if t := c.containerTrouble(m, status); t != nil {
			t.container = status.Name
			return t
		}
	}
	return nil
}

// admissionTrouble explains a missing pod, by the newest Event that is about it and about the present outage.
func (c *Cluster) admissionTrouble(m member) *trouble {
	ready := c.storedCondition(v1alpha1.ConditionReady)
	if ready.Status == "" || ready.Status == metav1.ConditionTrue {
		return nil
	}
	// The Event can be a little older than the status that first missed the pod.
	newest, cause := ready.LastTransitionTime.Add(-5*time.Second), ""
	for _, event := range c.Observed.CreateFailures {
		subject, failure, _ := strings.Cut(event.Message, " failed error: ")
		if isRefusal(failure) && strings.Contains(subject, "Pod "+m.name+" ") && event.LastTimestamp.After(newest) {
			newest, cause = event.LastTimestamp.Time, failure
		}
	}
	if cause == "" {
		return nil
	}
	fields := "spec.podPolicy"
	switch {
	case strings.Contains(cause, "persistentvolumeclaims"):
		fields = "spec.persistence and the namespace's quota"
	case strings.Contains(cause, "quota") || strings.Contains(cause, "usage per"):
		fields = "spec.mysqlOpts.resources and the namespace's quota"
	}
	return troublef(reasonPodRefused, "its pod cannot be created: %s. Check %s", sentence(cause), fields)
}

func isRefusal(failure string) bool {
	return strings.Contains(failure, "forbidden") || strings.Contains(failure, "denied") || strings.Contains(failure, "is invalid")
}

func (m member) whyUnscheduled() string {
	return sentence(strings.Split(m.condition(corev1.PodScheduled).Message, " preemption:")[0])
}

func schedulingTrouble(m member) *trouble {
	scheduled := m.condition(corev1.PodScheduled)
	if scheduled.Reason != corev1.PodReasonUnschedulable {
		return nil
	}
	cause := m.whyUnscheduled()
	aboutVolumes := strings.Contains(cause, "PersistentVolumeClaim") || strings.Contains(cause, "persistent volumes")
	t := troublef(reasonUnschedulable, "its pod cannot be scheduled: %s. Check spec.podPolicy and the nodes", cause)
	switch {
	case m.claim != nil && m.claim.Status.Phase == corev1.ClaimPending && aboutVolumes:
		t = troublef("ClaimUnbound", "its claim %s has no volume: %s. Check that the class in spec.persistence.storageClassName, "+
			"or a default class, exists and can supply spec.persistence.size", m.claim.Name, cause)
	case strings.Contains(cause, "Insufficient") && m.isProxy():
		t = troublef(reasonUnschedulable, "its pod cannot be scheduled: %s. Lower spec.haproxy.resources or add a node", cause)
	case strings.Contains(cause, "Insufficient"):
		t = troublef(reasonUnschedulable, "its pod cannot be scheduled: %s. Lower spec.mysqlOpts.resources or add a node", cause)
	}
	return t.patientSince(scheduled.LastTransitionTime.Time)
}

// fieldsOf names the parts of the spec that give a container its image, and that say how it runs.
func (c *Cluster) fieldsOf(m member, container string) (imageField, runField string) {
	switch {
	case container == mysqlContainer:
		return "spec.mysqlOpts.image", "spec.podPolicy"
	case container == proxyContainer && m.isProxy():
		return "spec.haproxy.image", "spec.haproxy.image and spec.podPolicy"
	case container == installContainer, m.isProxy():
		return "spec.podPolicy.agentImage", "spec.podPolicy"
	case container == exporterContainer && c.Spec.MetricsOpts.Enabled:
		return "spec.metricsOpts.image", "spec.metricsOpts.image and spec.podPolicy"
	}
	return "spec.podPolicy.sidecars", "spec.podPolicy.sidecars"
}

func (c *Cluster) containerTrouble(m member, status corev1.ContainerStatus) *trouble {
	imageField, runField := c.fieldsOf(m, status.Name)
	var waiting corev1.ContainerStateWaiting
	if status.State.Waiting != nil {
		waiting = *status.State.Waiting
	}
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
		return troublef(reasonImagePullFailed, "the image %s cannot be pulled: %s. Check %s, spec.imageRegistry and spec.podPolicy.imagePullSecrets",
			status.Image, sentence(waiting.Message), imageField)
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		return troublef("ContainerNotStarted", "its container %s cannot start: %s. Check %s", status.Name, sentence(waiting.Message), runField).
			patientSince(m.condition(corev1.PodReady).LastTransitionTime.Time)
	}

	exit := status.State.Terminated
	if waiting.Reason == "CrashLoopBackOff" {
		exit = status.LastTerminationState.Terminated
	} else if exit != nil && (exit.ExitCode == 0 || status.RestartCount == 0) {
		return nil
	}
	if exit == nil {
		return nil
	}
	advice := fmt.Sprintf("See `kubectl logs %s -c %s --previous`, and check %s", m.name, status.Name, imageField)
	if exit.Reason == "OOMKilled" && status.Name == mysqlContainer {
		advice = "Raise the memory in spec.mysqlOpts.resources, or use less in spec.mysqlOpts.mysqlConf"
	}
	return troublef(reasonCrashLooping, "its container %s keeps ending (%s, exit code %d). %s", status.Name, exit.Reason, exit.ExitCode, advice).
		patientSince(m.condition(corev1.PodReady).LastTransitionTime.Time)
}
