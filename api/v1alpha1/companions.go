package v1alpha1

import corev1 "k8s.io/api/core/v1"

// MetricsOpts configures the mysqld_exporter container in each member's pod.
type MetricsOpts struct {
	// Enabled adds the exporter container to each member's pod, and creates the metrics Service. Changing it replaces
	// the pods. Default: false.
	Enabled bool `json:"enabled,omitempty"`

	// Image is an image whose entrypoint is mysqld_exporter 0.14 or later. Default: the operator's --exporter-image at
	// the time the pods last changed.
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// Resources are the exporter's requests and limits. Default: requests of 10m and 32Mi, and limits of 500m and 128Mi.
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}

// HAProxy configures the HAProxy Deployment in front of the members.
type HAProxy struct {
	// Enabled creates the HAProxy Deployment and its Service, which takes writes on port 3306 and reads on 3307. It
	// restarts no member. Default: false.
	Enabled bool `json:"enabled,omitempty"`

	// Replicas is the number of HAProxy pods. Default: 2.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=32
	Replicas *int32 `json:"replicas,omitempty"`

	// Image is an image with haproxy 2.6 or later on its PATH. Default: the image that last ran, or else the
	// operator's --haproxy-image.
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// Resources are the haproxy container's requests and limits. Default: requests of 50m and 64Mi, and limits of 1 CPU and 256Mi.
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}
