package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Gateway configures the Deployment that keeps clients' sessions open while the leader changes.
type Gateway struct {
	// Enabled creates the gateway's Deployment and Service, for writes on port 3306 and reads on 3307. It restarts only
	// members whose agent is too old. Default: false.
	Enabled bool `json:"enabled,omitempty"`

	// Replicas is the number of gateway pods. Default: 2.
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=32
	Replicas *int32 `json:"replicas,omitempty"`

	// Image is Risso's own image. Changing it replaces the gateways, which closes their sessions. Default: the agent's
	// image at the time the gateways last changed.
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// Resources are each gateway's requests and limits. The memory limit sets how many sessions it takes. Default:
	// requests of 100m and 128Mi, and limits of 2 and 1Gi.
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`

	// HandoverGrace is how long a planned change of leader waits for open transactions. The other sessions pause
	// meanwhile. Default: 2s.
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('10s')",message="must be at most 10s"
	HandoverGrace Duration `json:"handoverGrace,omitempty"`

	// RSALogin lets the sessions of clients without TLS move. Each such client must then be willing to fetch the
	// server's public key. Default: false.
	RSALogin bool `json:"rsaLogin,omitempty"`
}
