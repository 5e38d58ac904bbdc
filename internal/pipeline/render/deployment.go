package render

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/topology"
)

// proxyDrainSeconds lets every kube-proxy learn that a pod is stopping, before the pod stops listening.
const proxyDrainSeconds = 5

// DeploymentImages are the images of a managed Deployment's pod.
type DeploymentImages struct {
	// Main is for the container that the version check tracks, and Agent for one that runs Risso's own binary.
	Main, Agent string
}

// deploymentParts adds each managed Deployment's own containers and volumes to its pod, by component.
var deploymentParts = map[string]func(*observed.Cluster, *corev1.PodTemplateSpec, DeploymentImages){
	names.HAProxyContainer: addHAProxy,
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
	pod.Spec.TerminationGracePeriodSeconds = new(int64(2 * proxyDrainSeconds))
	pod.Spec.TopologySpreadConstraints = preferSeparateZones(deployment.Selector)
	// The user's pod affinities are about the members, so only the node affinity carries over.
	pod.Spec.Affinity = preferSeparateNodes(deployment.Selector)
	if policy.Affinity != nil {
		pod.Spec.Affinity.NodeAffinity = policy.Affinity.NodeAffinity
	}
	deploymentParts[deployment.Component](cluster, &pod, images)
	return pod
}
