package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Services describes the addresses that clients use.
type Services struct {
	// Leader is the Service that takes writes.
	// +kubebuilder:default={}
	Leader Service `json:"leader,omitzero"`

	// Follower is the Service that takes reads. It uses the leader while no follower is fit.
	// +kubebuilder:default={}
	Follower FollowerService `json:"follower,omitzero"`

	// HAProxy is the proxies' Service.
	// +kubebuilder:default={}
	HAProxy Service `json:"haproxy,omitzero"`
}

// Service shapes one Service.
//
// +kubebuilder:validation:XValidation:rule="!has(self.loadBalancerSourceRanges) || self.loadBalancerSourceRanges.size() == 0 || self.type == 'LoadBalancer'",message="needs type LoadBalancer",fieldPath=".loadBalancerSourceRanges"
type Service struct {
	// Type is the Service's type.
	// +kubebuilder:default=ClusterIP
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	Type corev1.ServiceType `json:"type,omitempty"`

	// Labels are added to the Service.
	Labels Metadata `json:"labels,omitempty"`

	// Annotations are added to the Service.
	Annotations Metadata `json:"annotations,omitempty"`

	// LoadBalancerSourceRanges limits the clients of a load balancer, by CIDR.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`
}

// FollowerService shapes the Service that takes reads.
type FollowerService struct {
	Service `json:",inline"`

	// MaxLag is how far a follower may be behind and still take reads.
	// +kubebuilder:default="30s"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be at least 1s"
	MaxLag Duration `json:"maxLag,omitempty"`
}

// Metadata is a set of labels or annotations.
//
// +kubebuilder:validation:MaxProperties=64
// +kubebuilder:validation:XValidation:rule="self.all(key, !key.startsWith('mysql.risso.dev/'))",message="keys that start with mysql.risso.dev/ are the operator's"
type Metadata map[string]string
