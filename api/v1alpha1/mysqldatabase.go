package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MysqlDatabase is a database of a cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=risso
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=.spec.clusterName
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="has(self.spec.database) || self.metadata.name.size() <= 64 && !(self.metadata.name in ['mysql', 'sys'])",message="must be set if metadata.name has over 64 characters, or is that of one of MySQL's own schemas",fieldPath=".spec.database"
// +kubebuilder:validation:XValidation:rule="(has(self.spec.database) ? self.spec.database : self.metadata.name) == (has(oldSelf.spec.database) ? oldSelf.spec.database : self.metadata.name)",message="cannot be changed",fieldPath=".spec.database"
type MysqlDatabase struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is the database that is asked for.
	// +required
	Spec MysqlDatabaseSpec `json:"spec"`

	// Status says whether MySQL has it.
	// +kubebuilder:default={}
	Status DeclarationStatus `json:"status,omitzero"`
}

// MysqlDatabaseList is a list of databases.
//
// +kubebuilder:object:root=true
type MysqlDatabaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []MysqlDatabase `json:"items"`
}

// MysqlDatabaseSpec is the database that is asked for.
type MysqlDatabaseSpec struct {
	// ClusterName is a cluster in this namespace. It cannot change.
	// +required
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	ClusterName string `json:"clusterName"`

	// Database is its name. Unset: the object's. It cannot change.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="!(self.lowerAscii() in ['mysql', 'sys', 'information_schema', 'performance_schema'])",message="must not be one of MySQL's own schemas"
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[\x{1}-\x{FFFF}]*$') && !self.matches(r'[\s\v]$')`,message="MySQL takes no name that ends in white space, or holds NUL or a character beyond U+FFFF"
	// +kubebuilder:validation:XValidation:rule=`size(self) + 4 * size(self.findAll(r'[^A-Za-z0-9_]')) <= 255`,message="is too long for the name of its folder: 255 bytes, with 5 for each character but an ASCII letter, a digit or '_'"
	// +kubebuilder:validation:XValidation:rule="size(bytes(self)) <= 127",message="may have at most 127 bytes, because MySQL misreads the relay log of a session in a database with a longer name"
	Database string `json:"database,omitempty"`

	// CharacterSet is the default for new tables.
	// +kubebuilder:default=utf8mb4
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]+$`
	CharacterSet string `json:"characterSet,omitempty"`

	// Collation is the default for new tables. Empty: any of the character set, and at first its default.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_]*$`
	Collation string `json:"collation,omitempty"`

	// DeletionPolicy Delete drops the database with this object, unless its cluster or namespace is going or gone.
	// +kubebuilder:default=Retain
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// DatabaseName returns the database's name.
func (d *MysqlDatabase) DatabaseName() string {
	if d.Spec.Database != "" {
		return d.Spec.Database
	}
	return d.Name
}
