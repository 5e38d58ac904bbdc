package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

const (
	// ClusterLabel holds the cluster's name on each of the cluster's objects. The operator never changes or deletes an
	// object that lacks this label, except to keep a PVC that holds backups from being pruned.
	ClusterLabel = "mysql.risso.dev/cluster"
	// ClusterIPAnnotation is the annotation on a MysqlCluster that holds the address of its leader Service.
	ClusterIPAnnotation = "ClusterIP"
	// CleanupFinalizer keeps a deleted cluster until the operator has removed what garbage collection cannot.
	CleanupFinalizer = "mysql.risso.dev/cleanup"
)

// MysqlCluster is a set of replicating MySQL servers, called members. One member is the leader (the primary), and
// the others are followers (replicas).
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=mysql,categories=risso
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=.status.state
// +kubebuilder:printcolumn:name=Desired,type=integer,JSONPath=.spec.replicas
// +kubebuilder:printcolumn:name=Current,type=integer,JSONPath=.status.readyMembers
// +kubebuilder:printcolumn:name=Leader,type=string,JSONPath=.status.leader
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=.status.version
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Warning,type=string,JSONPath=`.status.warnings[0].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=.status.lastOperation.message
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 40 && self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",message="metadata.name must start with a letter, hold only lower-case letters, digits and '-', and have at most 40 characters"
// +kubebuilder:validation:XValidation:rule="!has(self.spec) || !has(self.spec.readReplicas) || self.spec.readReplicas.all(pool, self.metadata.name.size() + pool.name.size() <= 51)",message="metadata.name and the name of a pool in spec.readReplicas may have at most 51 characters together"
type MysqlCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is the desired state of the cluster. With no spec, the cluster has three members.
	// +kubebuilder:default={}
	Spec MysqlClusterSpec `json:"spec,omitzero"`

	// Status is the state of the cluster as the operator last observed it.
	// +kubebuilder:default={}
	Status MysqlClusterStatus `json:"status,omitzero"`
}

// MysqlClusterList is a list of clusters.
//
// +kubebuilder:object:root=true
type MysqlClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []MysqlCluster `json:"items"`
}
