package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Services configures the Services that clients connect to.
type Services struct {
	// Leader configures the Service <name>-leader, which takes writes.
	// +kubebuilder:default={}
	Leader Service `json:"leader,omitzero"`

	// Follower configures the Service <name>-follower, which takes reads. It points at the leader while no follower is
	// healthy and within maxLag.
	// +kubebuilder:default={}
	Follower FollowerService `json:"follower,omitzero"`

	// HAProxy configures the Service <name>-mysql-haproxy, which exists only with spec.haproxy.enabled.
	// +kubebuilder:default={}
	HAProxy Service `json:"haproxy,omitzero"`
}

// Service configures one Kubernetes Service.
//
// +kubebuilder:validation:XValidation:rule="!has(self.loadBalancerSourceRanges) || self.loadBalancerSourceRanges.size() == 0 || self.type == 'LoadBalancer'",message="needs type LoadBalancer",fieldPath=".loadBalancerSourceRanges"
type Service struct {
	// Type is the Service's type: ClusterIP (the default), NodePort or LoadBalancer.
	// +kubebuilder:default=ClusterIP
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// Labels are added to the Service.
	Labels Metadata `json:"labels,omitempty"`

	// Annotations are added to the Service.
	Annotations Metadata `json:"annotations,omitempty"`

	// LoadBalancerSourceRanges lists the CIDRs from which clients may connect. It needs the type LoadBalancer.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`
}

// FollowerService configures the Service that takes reads.
type FollowerService struct {
	Service `json:",inline"`

	// MaxLag is how far a follower may lag behind the leader before it is taken out of this Service. Default: 30s.
	// +kubebuilder:default="30s"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be at least 1s"
	MaxLag Duration `json:"maxLag,omitempty"`
}

// Metadata is a set of labels or annotations.
//
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('mysql.risso.dev/'))",message="keys that start with mysql.risso.dev/ are the operator's"
type Metadata map[string]string
