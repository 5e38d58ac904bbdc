package v1alpha1

import corev1 "k8s.io/api/core/v1"

// MetricsOpts describes the mysqld_exporter beside each member.
type MetricsOpts struct {
	// Enabled adds the container, which replaces the pods, and the metrics Service.
	Enabled bool `json:"enabled,omitempty"`

	// Image has mysqld_exporter 0.14 or later as its entrypoint. Unset: the operator's default when the pods last changed.
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// Resources are the container's. Unset: small requests and limits.
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}

// HAProxy describes the proxies in front of the members.
type HAProxy struct {
	// Enabled adds the Deployment and its Service, which takes writes on port 3306 and reads on 3307.
	Enabled bool `json:"enabled,omitempty"`

	// Replicas is the number of proxies.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=32
	Replicas *int32 `json:"replicas,omitempty"`

	// Image has haproxy 2.6 or later on its PATH. Unset: the one that last ran, or else the operator's default.
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// Resources are those of the haproxy container. Unset: small requests and limits.
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}
