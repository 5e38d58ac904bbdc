package render

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

const proxyDrainSeconds = int64(protocol.ProxyDrainTime / time.Second)

// DeploymentImages are the images of a managed Deployment's pod.
type DeploymentImages struct {
	// Main is for the container that the version check tracks, and Agent for one that runs Risso's own binary.
	Main, Agent string
}

// deploymentParts adds each managed Deployment's own containers and volumes to its pod, by component.
var deploymentParts = map[string]func(*observed.Cluster, *corev1.PodTemplateSpec, DeploymentImages){
	names.HAProxyContainer: addHAProxy,
	names.GatewayContainer: addGateway,
}

// DeploymentPod returns the pod template of a managed Deployment.
func DeploymentPod(cluster *observed.Cluster, deployment topology.Deployment, images DeploymentImages) corev1.PodTemplateSpec {
	policy := cluster.Spec.PodPolicy
	pod := corev1.PodTemplateSpec{Spec: basePod(cluster)}
	pod.Labels = cluster.Names().Labels(policy.Labels)
	maps.Copy(pod.Labels, deployment.Selector)
	pod.Annotations = map[string]string{defaultContainerAnnotation: deployment.Component}
	maps.Copy(pod.Annotations, policy.Annotations)
	pod.Annotations[names.ImageAnnotation] = images.Main

	pod.Spec.AutomountServiceAccountToken = new(false)
	pod.Spec.TerminationGracePeriodSeconds = new(2 * proxyDrainSeconds)
	pod.Spec.TopologySpreadConstraints = preferSeparateZones(deployment.Selector)
	// The user's pod affinities are about the members, so only the node affinity carries over.
	pod.Spec.Affinity = preferSeparateNodes(deployment.Selector)
	if policy.Affinity != nil {
		pod.Spec.Affinity.NodeAffinity = policy.Affinity.NodeAffinity
	}
	deploymentParts[deployment.Component](cluster, &pod, images)
	for i := range pod.Spec.Containers {
		pod.Spec.Containers[i].Lifecycle = &corev1.Lifecycle{PreStop: drainHook(cluster, deployment)}
	}
	return pod
}

// drainHook keeps a stopping container running until no new client is sent to it. Where the kubelet cannot sleep, it
// waits for the sidecar instead, since an image may have no program that sleeps. Pods that do so go on doing so after
// Kubernetes is upgraded, because replacing them would close their sessions.
func drainHook(cluster *observed.Cluster, deployment topology.Deployment) *corev1.LifecycleHandler {
	waitsForSidecar := func(container corev1.Container) bool {
		return container.Lifecycle != nil && container.Lifecycle.PreStop != nil && container.Lifecycle.PreStop.HTTPGet != nil
	}
	if cluster.LacksSleepHook || slices.ContainsFunc(deployment.Applied.Spec.Containers, waitsForSidecar) {
		return &corev1.LifecycleHandler{HTTPGet: &corev1.HTTPGetAction{Path: protocol.ProxyDrainPath, Port: intstr.FromInt32(protocol.ProbePort)}}
	}
	return &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: proxyDrainSeconds}}
}
