package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DropFinalizer is on the MysqlUser or MysqlDatabase that manages its name, and holds it until its deletionPolicy is carried out.
const DropFinalizer = "mysql.risso.dev/drop"

// MysqlUser is an account of a cluster, with exactly the hosts and privileges that it lists.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=risso
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=.spec.clusterName
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Secret,type=string,JSONPath=.status.binding.name
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 242",message="metadata.name may have at most 242 characters, because it names a Secret"
// +kubebuilder:validation:XValidation:rule="has(self.spec.user) || self.metadata.name.size() <= 32 && self.metadata.name != 'root' && !self.metadata.name.startsWith('mysql.')",message="must be set if metadata.name has over 32 characters, or is that of a system account",fieldPath=".spec.user"
// +kubebuilder:validation:XValidation:rule="(has(self.spec.user) ? self.spec.user : self.metadata.name) == (has(oldSelf.spec.user) ? oldSelf.spec.user : self.metadata.name)",message="cannot be changed",fieldPath=".spec.user"
type MysqlUser struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// Spec is the account that is asked for.
	// +required
	Spec MysqlUserSpec `json:"spec"`

	// Status says whether MySQL has it.
	// +kubebuilder:default={}
	Status MysqlUserStatus `json:"status,omitzero"`
}

// MysqlUserList is a list of users.
//
// +kubebuilder:object:root=true
type MysqlUserList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []MysqlUser `json:"items"`
}

// MysqlUserSpec is the account that is asked for.
type MysqlUserSpec struct {
	// ClusterName is a cluster in this namespace. It cannot change.
	// +required
	// +kubebuilder:validation:MaxLength=40
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	ClusterName string `json:"clusterName"`

	// User is the account's name. Unset: the object's. It cannot change.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self != 'root' && !self.startsWith('mysql.') && !self.startsWith('risso_')",message="must not be root, or start with 'mysql.' or 'risso_': those are system accounts"
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[\x{1}-\x{FFFF}]*$') && self == self.trim()`,message="MySQL takes no name that starts or ends in white space, or holds NUL or a character beyond U+FFFF"
	User string `json:"user,omitempty"`

	// Hosts are where it may log in from: addresses, patterns such as 10.1.%, or networks such as 10.1.0.0/16.
	// +kubebuilder:default={"%"}
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=255
	// +kubebuilder:validation:items:Pattern=`^[-A-Za-z0-9._%:/]+$`
	Hosts []string `json:"hosts,omitempty"`

	// PasswordSecretRef holds its password. Unset: one is generated.
	PasswordSecretRef *SecretKeyRef `json:"passwordSecretRef,omitempty"`

	// Permissions is all that it may do. Whatever else it holds is revoked.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Permissions []Permission `json:"permissions,omitempty"`

	// WithGrantOption lets it pass its privileges on.
	WithGrantOption bool `json:"withGrantOption,omitempty"`

	// RequireTLS refuses its logins without TLS.
	RequireTLS bool `json:"requireTLS,omitempty"`

	// MaxConnections bounds its sessions on each member, for each of its hosts. 0 sets no bound of its own.
	// +kubebuilder:validation:Minimum=0
	MaxConnections int32 `json:"maxConnections,omitempty"`

	// DeletionPolicy Delete drops the account with this object, unless its cluster or namespace is going or gone.
	// +kubebuilder:default=Delete
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Permission gives privileges on the tables of one database.
//
// +kubebuilder:validation:XValidation:rule="self.database != '*' || !has(self.tables) || self.tables.all(table, table == '*')",message="must be unset if database is '*'",fieldPath=".tables"
type Permission struct {
	// Database is a name, in which '_' and '%' stand for themselves, or '*' for the whole server.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[\x{1}-\x{FFFF}]*$') && !self.matches(r'[\s\v]$')`,message="MySQL takes no name that ends in white space, or holds NUL or a character beyond U+FFFF"
	// +kubebuilder:validation:XValidation:rule=`size(self) + size(self.findAll(r'[_%\\]')) <= 64`,message="may have 64 characters, of which '_', '%' and a backslash count twice, because a grant escapes them"
	Database string `json:"database"`

	// Tables are names, or '*' for all. Unset: all. An empty list is refused, so that it cannot widen the grant.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=64
	// +kubebuilder:validation:items:Pattern=`^[\x{1}-\x{FFFF}]*[\x{21}-\x{FFFF}]$`
	Tables []string `json:"tables,omitempty"`

	// Privileges are MySQL's, such as SELECT, CREATE VIEW or ALL, in any letter case.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=32
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z_ ]+$`
	Privileges []string `json:"privileges"`
}

// MysqlUserStatus says whether MySQL has the account.
type MysqlUserStatus struct {
	DeclarationStatus `json:",inline"`

	// Binding names the account's Secret, for Service Binding.
	Binding Binding `json:"binding,omitzero"`
}

// DeclarationStatus says whether MySQL is as an object asks.
type DeclarationStatus struct {
	// ObservedGeneration is the generation that this status describes, or -1 before the first.
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling and Stalled.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Revision identifies what a leader last answered for, so that the conditions outlast a change of leader.
	Revision string `json:"revision,omitempty"`

	// WasApplied is true once MySQL has matched this object. No database is dropped for one that it never has.
	WasApplied bool `json:"wasApplied,omitempty"`
}

// UserName returns the account's name.
func (u *MysqlUser) UserName() string {
	if u.Spec.User != "" {
		return u.Spec.User
	}
	return u.Name
}

// BindingSecretName names the Secret that tells an application how to log in as this user.
func (u *MysqlUser) BindingSecretName() string { return u.Name + "-mysql-user" }
