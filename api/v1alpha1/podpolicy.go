package v1alpha1

import corev1 "k8s.io/api/core/v1"

// PodPolicy shapes the pods.
type PodPolicy struct {
	// Labels are added to each pod.
	Labels Metadata `json:"labels,omitempty"`

	// Annotations are added to each pod.
	Annotations Metadata `json:"annotations,omitempty"`

	// ImagePullPolicy applies to every image but the sidecars'.
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// ImagePullSecrets hold the credentials for the registries.
	// +listType=atomic
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// ServiceAccountAnnotations are added to the pods' ServiceAccount.
	ServiceAccountAnnotations Metadata `json:"serviceAccountAnnotations,omitempty"`

	// PodSecurityContext replaces the default user and group, 999. An empty one leaves them to the platform, as OpenShift needs.
	PodSecurityContext *corev1.PodSecurityContext `json:"podSecurityContext,omitempty"`

	// ContainerSecurityContext applies to every container but the sidecars. What it leaves unset stays restricted.
	ContainerSecurityContext *corev1.SecurityContext `json:"containerSecurityContext,omitempty"`

	// NodeSelector limits the nodes that the pods may run on.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Tolerations are the pods' tolerations.
	// +listType=atomic
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// PriorityClassName is the pods' priority class.
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// SchedulerName is the pods' scheduler.
	SchedulerName string `json:"schedulerName,omitempty"`

	// Affinity is the pods' affinity. Unset: members prefer different nodes.
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// TopologySpreadConstraints spread the pods. Unset: members prefer different zones.
	// +listType=atomic
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitzero"`

	// Env is added to the mysql container.
	// +listType=map
	// +listMapKey=name
	Env []corev1.EnvVar `json:"env,omitempty"`

	// Volumes are added to each pod.
	// +listType=map
	// +listMapKey=name
	Volumes []corev1.Volume `json:"volumes,omitempty"`

	// VolumeMounts are added to the mysql container.
	// +listType=map
	// +listMapKey=mountPath
	VolumeMounts []corev1.VolumeMount `json:"volumeMounts,omitempty"`

	// Sidecars run beside the mysql container.
	// +listType=map
	// +listMapKey=name
	Sidecars []corev1.Container `json:"sidecars,omitempty"`

	// AgentImage supplies the agent. Unset: the operator's image at the cluster's last rollout.
	// +kubebuilder:validation:MaxLength=512
	AgentImage string `json:"agentImage,omitempty"`
}
