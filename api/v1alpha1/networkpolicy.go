package v1alpha1

import networkingv1 "k8s.io/api/networking/v1"

// NetworkPolicy limits who may connect to a cluster's pods. Risso's own traffic is always let through.
type NetworkPolicy struct {
	// Enabled creates the NetworkPolicy <name>-mysql, which keeps out everyone but the clients and the monitoring that
	// are listed. Default: false.
	Enabled bool `json:"enabled,omitempty"`

	// Clients may connect to MySQL, directly and through a proxy, and to the ports that your sidecars declare. An empty
	// list lets nobody in.
	Clients NetworkPeers `json:"clients,omitempty"`

	// Monitoring may connect to the ports that serve metrics, and to the ports that your sidecars declare. An empty
	// list lets nobody in.
	Monitoring NetworkPeers `json:"monitoring,omitempty"`
}

// NetworkPeers lists pods, namespaces and addresses, in the form of a NetworkPolicy's "from".
//
// +listType=atomic
// +kubebuilder:validation:MaxItems=64
// +kubebuilder:validation:XValidation:rule="self.all(peer, has(peer.ipBlock) != (has(peer.podSelector) || has(peer.namespaceSelector)))",message="each entry needs either an ipBlock, or one or both of podSelector and namespaceSelector"
type NetworkPeers []networkingv1.NetworkPolicyPeer
