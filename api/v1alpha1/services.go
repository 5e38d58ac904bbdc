package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Services configures the cluster's Services.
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

	// Gateway configures the Service <name>-mysql-gateway, which exists only with spec.gateway.enabled.
	Gateway Service `json:"gateway,omitzero"`

	// Metrics configures the Service <name>-mysql-metrics, which exists only with spec.metricsOpts.enabled.
	Metrics Service `json:"metrics,omitzero"`

	// Headless configures the Service <name>-mysql, which gives each member a DNS name.
	Headless HeadlessService `json:"headless,omitzero"`
}

// Service configures one Kubernetes Service.
//
// +kubebuilder:validation:XValidation:rule="!has(self.loadBalancerSourceRanges) || self.loadBalancerSourceRanges.size() == 0 || self.type == 'LoadBalancer'",message="needs type LoadBalancer",fieldPath=".loadBalancerSourceRanges"
// +kubebuilder:validation:XValidation:rule="!has(self.loadBalancerClass) || self.type == 'LoadBalancer'",message="needs type LoadBalancer",fieldPath=".loadBalancerClass"
// +kubebuilder:validation:XValidation:rule="!has(self.externalTrafficPolicy) || self.type != 'ClusterIP'",message="needs type NodePort or LoadBalancer",fieldPath=".externalTrafficPolicy"
// +kubebuilder:validation:XValidation:rule="!has(self.ipFamilies) || self.ipFamilies.size() < 2 || has(self.ipFamilyPolicy) && self.ipFamilyPolicy != 'SingleStack'",message="two families need ipFamilyPolicy PreferDualStack or RequireDualStack",fieldPath=".ipFamilies"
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

	// LoadBalancerClass chooses who provides the load balancer. Changing it replaces the load balancer, and so its
	// address. It needs the type LoadBalancer.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`
	LoadBalancerClass string `json:"loadBalancerClass,omitempty"`

	// ExternalTrafficPolicy is Cluster, or Local to keep the addresses of clients from outside. It needs the type
	// NodePort or LoadBalancer. Default: Cluster.
	// +kubebuilder:validation:Enum=Cluster;Local
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// InternalTrafficPolicy is Cluster, or Local to let a client reach only the pods on its own node. Default: Cluster.
	// +kubebuilder:validation:Enum=Cluster;Local
	InternalTrafficPolicy corev1.ServiceInternalTrafficPolicy `json:"internalTrafficPolicy,omitempty"`

	// IPFamilyPolicy is SingleStack, PreferDualStack or RequireDualStack. Default: SingleStack.
	// +kubebuilder:validation:Enum=SingleStack;PreferDualStack;RequireDualStack
	IPFamilyPolicy corev1.IPFamilyPolicy `json:"ipFamilyPolicy,omitempty"`

	// IPFamilies lists IPv4, IPv6 or both. The first can change only if you then delete the Service. Default: the
	// Kubernetes cluster's own order.
	// +listType=set
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:Enum=IPv4;IPv6
	IPFamilies []corev1.IPFamily `json:"ipFamilies,omitempty"`
}

// HeadlessService configures the Service that names the members. It has no address, so it takes only metadata.
type HeadlessService struct {
	// Labels are added to the Service.
	Labels Metadata `json:"labels,omitempty"`

	// Annotations are added to the Service.
	Annotations Metadata `json:"annotations,omitempty"`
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
