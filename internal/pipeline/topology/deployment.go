package topology

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/podhealth"
	"risso.dev/mysql-operator/internal/protocol"
)

// ReasonProxyNotReady is the reason given while a managed Deployment's pods are not ready.
const ReasonProxyNotReady = "ProxyNotReady"

// Deployment is a Deployment that the operator manages beside the members, such as HAProxy's. The later stages choose
// its image, roll that back if it fails, and report its health from these fields, whichever Deployment it is.
//
// A new one needs a file like haproxy.go, an entry in New and in names.Cluster.Deployments, its containers in package
// render, and its syncers.
type Deployment struct {
	// Name is the Deployment's name, and Selector selects its pods.
	Name     string
	Selector map[string]string
	// Component names its main container, its entry in status.components, and its field in the spec.
	Component string
	// OfferedAs is the version service's name for it. It is empty if the main container runs Risso's own binary.
	OfferedAs string
	// PodNoun is what messages call its pods.
	PodNoun string

	Enabled bool
	// Replicas is how many pods are to run. It is zero while the members are stopped.
	Replicas int32
	// SpecImage is the image that the spec names, if any, and DefaultImage is the operator's.
	SpecImage, DefaultImage string

	// Stored is nil if the Deployment does not exist. Applied is the pod template that it was last given.
	Stored  *appsv1.Deployment
	Applied corev1.PodTemplateSpec
	// Pods leaves out the pods that have ended, since Kubernetes has replaced those. It is empty unless Enabled is set.
	Pods []DeploymentPod
}

// DeploymentPod is one pod of a managed Deployment.
type DeploymentPod struct {
	Name  string
	Pod   podhealth.Pod
	Issue *podhealth.Issue
}

// Field returns the path of its part of the spec.
func (d Deployment) Field() string { return "spec." + d.Component }

// Tracked reports whether the version check may choose its image.
func (d Deployment) Tracked() bool { return d.OfferedAs != "" }

// agentContainer names the container that runs Risso's own binary, and follows the agents.
func (d Deployment) agentContainer() string {
	if d.Tracked() {
		return names.ProxySidecarContainer
	}
	return d.Component
}

// ResourceFields names the fields that size its containers.
func (d Deployment) ResourceFields() string {
	if d.Tracked() {
		return d.Field() + ".resources, " + d.Field() + ".sidecarResources"
	}
	return d.Field() + ".resources"
}

// PodsWithIssues returns the pods that Kubernetes cannot run, or that do not become ready.
func (d Deployment) PodsWithIssues() []DeploymentPod {
	return slices.DeleteFunc(slices.Clone(d.Pods), func(pod DeploymentPod) bool { return pod.Issue == nil })
}

// EnabledDeployments returns the managed Deployments that the spec asks for.
func (t *Topology) EnabledDeployments() []Deployment {
	return slices.DeleteFunc(slices.Clone(t.Deployments), func(d Deployment) bool { return !d.Enabled })
}

// withObserved completes what the spec says of a Deployment with what Kubernetes holds.
func (d Deployment) withObserved(cluster *observed.Cluster) Deployment {
	if !d.Enabled || cluster.Replicas() == 0 {
		d.Replicas = 0
	}
	found := cluster.Deployments[d.Name]
	d.Stored, d.Applied = found.Deployment, applied.ReadDeployment(found.Deployment)
	for i, object := range found.Pods {
		if d.Enabled && object.Status.Phase != corev1.PodFailed && object.Status.Phase != corev1.PodSucceeded {
			pod := podhealth.Pod{Object: &found.Pods[i]}
			issue := cmp.Or(podhealth.Diagnose(pod, nil, d.fields()), d.notReadyIssue(cluster, pod))
			d.Pods = append(d.Pods, DeploymentPod{Name: object.Name, Pod: pod, Issue: issue})
		}
	}
	return d
}

func (d Deployment) fields() podhealth.Fields {
	image := d.Field() + ".image"
	return podhealth.Fields{
		Resources:  d.Field() + ".resources",
		Containers: map[string]podhealth.ContainerFields{d.Component: {Image: image, Resources: d.Field() + ".resources", Run: image + " and spec.podPolicy"}},
		Others:     podhealth.ContainerFields{Image: "spec.podPolicy.agentImage", Resources: d.Field() + ".sidecarResources", Run: "spec.podPolicy"},
	}
}

// notReadyIssue is the issue of a proxy that runs and is not ready, although there is a leader for it to find.
func (d Deployment) notReadyIssue(cluster *observed.Cluster, pod podhealth.Pod) *podhealth.Issue {
	available := cluster.Condition(v1alpha1.ConditionAvailable)
	if available.Status != metav1.ConditionTrue || pod.Stopping() || pod.Object.Status.Phase != corev1.PodRunning || !pod.IsNot(corev1.ContainersReady) {
		return nil
	}
	issue := podhealth.Issuef(ReasonProxyNotReady, "its pod is not ready. If that lasts, see `kubectl logs %s -c %s`, and check that it may reach the members on port %d",
		pod.Object.Name, d.agentContainer(), protocol.ProbePort)
	issue.Container = d.Component
	// It gets more time than other issues, because DNS may take half a minute to name the first member.
	since := slices.MaxFunc([]time.Time{available.LastTransitionTime.Time, pod.Condition(corev1.ContainersReady).LastTransitionTime.Time}, time.Time.Compare)
	return issue.WithGraceFrom(since.Add(2 * podhealth.GracePeriod))
}
