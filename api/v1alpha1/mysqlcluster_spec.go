package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// MysqlClusterSpec is the desired state of a cluster.
//
// +kubebuilder:validation:XValidation:rule="!has(self.failover) || !has(self.failover.minCopies) || !has(self.replicas) || self.replicas == 0 || self.failover.minCopies <= self.replicas",message="must not exceed spec.replicas, or no write could succeed",fieldPath=".failover.minCopies"
type MysqlClusterSpec struct {
	// Replicas is the number of MySQL servers (members), including the leader. 0 stops the pods and keeps the data. Default: 3.
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=7
	Replicas *int32 `json:"replicas,omitempty"`

	// Paused stops the operator from syncing objects, rolling out changes and running schedules. Failover, certificate
	// renewal and deletion continue.
	Paused bool `json:"paused,omitempty"`

	// ImageRegistry is a prefix for every image name that has no registry. Changing it replaces the pods. Default: the
	// operator's --image-registry.
	// +kubebuilder:validation:MaxLength=255
	ImageRegistry string `json:"imageRegistry,omitempty"`

	// MysqlOpts configures the MySQL servers: their image, my.cnf, resources, and the application's database and account.
	// +kubebuilder:default={}
	MysqlOpts MysqlOpts `json:"mysqlOpts,omitzero"`

	// Failover says when the leader (the primary) is replaced, and what is done to keep a failover short and safe.
	// +kubebuilder:default={}
	Failover Failover `json:"failover,omitzero"`

	// Persistence configures the PVC that holds each member's data.
	// +kubebuilder:default={}
	Persistence Persistence `json:"persistence,omitzero"`

	// Services configures the cluster's Services.
	// +kubebuilder:default={}
	Services Services `json:"services,omitzero"`

	// NetworkPolicy limits who may connect to the cluster's pods. Changing it restarts no pod.
	NetworkPolicy NetworkPolicy `json:"networkPolicy,omitzero"`

	// TLS configures the encryption of client connections. The members always use TLS among themselves.
	TLS TLS `json:"tls,omitzero"`

	// PodPolicy customizes the pods: metadata, scheduling, security contexts, volumes and sidecars. Changing it
	// replaces the pods, one at a time.
	PodPolicy PodPolicy `json:"podPolicy,omitzero"`

	// MetricsOpts configures an optional mysqld_exporter container in each member's pod.
	MetricsOpts MetricsOpts `json:"metricsOpts,omitzero"`

	// HAProxy configures an optional HAProxy Deployment, which holds new connections while the leader changes.
	HAProxy HAProxy `json:"haproxy,omitzero"`

	// Gateway configures an optional gateway, which keeps sessions open through switchovers, rollouts and upgrades.
	Gateway Gateway `json:"gateway,omitzero"`

	// UpdateStrategy says who replaces outdated pods: the operator with SmartUpdate (the default), or you with OnDelete.
	// +kubebuilder:default=SmartUpdate
	UpdateStrategy UpdateStrategy `json:"updateStrategy,omitempty"`

	// UpgradeOptions configures automatic upgrades, the canary that tests each new MySQL image, and downgrades.
	// +kubebuilder:default={}
	UpgradeOptions UpgradeOptions `json:"upgradeOptions,omitzero"`

	// MaintenanceWindow says when rollouts and automatic upgrades may begin. Repairs and requests do not wait for it.
	// Default: at any time.
	MaintenanceWindow *MaintenanceWindow `json:"maintenanceWindow,omitempty"`

	// Backup configures the backup storage, the backup schedule and the binlog archive. Changing it restarts no member.
	Backup BackupOptions `json:"backup,omitzero"`

	// RestoreFrom names a backup, or a point in time, from which a new cluster is restored. It is ignored once the
	// cluster has data.
	RestoreFrom *RestoreSource `json:"restoreFrom,omitempty"`

	// ReadOnly makes the cluster refuse every write, root's too, through failovers and restarts. Changing it restarts no pod. Default: false.
	ReadOnly bool `json:"readOnly,omitempty"`

	// ReplicateFrom makes the cluster a read-only standby of a server or an archive. Removing it promotes the cluster, once no write
	// can be lost.
	ReplicateFrom *ReplicationSource `json:"replicateFrom,omitempty"`

	// ReadReplicas lists pools of servers that take reads and never vote. Each has its own size, settings, delay and Service.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	ReadReplicas []ReadReplicaPool `json:"readReplicas,omitempty"`

	// Unreadable lists the stored fields that could not be decoded and were left unset. It is not part of the API.
	Unreadable []string `json:"-"`
}

// MysqlOpts configures the MySQL servers of a cluster.
type MysqlOpts struct {
	// Image is any image with mysqld 8.0.32 or later. Changing it starts an upgrade. Default: the image that last ran
	// on the data, or else the operator's default.
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// Database is the name of the database that is created for the application. It cannot be changed. Default: app.
	// +kubebuilder:default=app
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	// +kubebuilder:validation:XValidation:rule="!(self.lowerAscii() in ['mysql', 'sys', 'information_schema', 'performance_schema'])",message="must not be one of MySQL's own schemas"
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[\x{1}-\x{FFFF}]*$') && !self.matches(r'[\s\v]$')`,message="MySQL takes no name that ends in white space, or holds NUL or a character beyond U+FFFF"
	// +kubebuilder:validation:XValidation:rule=`size(self) + size(self.findAll(r'[_%\\]')) <= 64`,message="may have 64 characters, of which '_', '%' and a backslash count twice, because a grant escapes them"
	// +kubebuilder:validation:XValidation:rule=`size(self) + 4 * size(self.findAll(r'[^A-Za-z0-9_]')) <= 255`,message="is too long for the name of its folder: 255 bytes, with 5 for each character but an ASCII letter, a digit or '_'"
	// +kubebuilder:validation:XValidation:rule="size(bytes(self)) <= 127",message="may have at most 127 bytes, because MySQL misreads the relay log of a session in a database with a longer name"
	Database string `json:"database,omitempty"`

	// User is the name of the application's MySQL account, which has all privileges on the application's database. It
	// cannot be changed. Default: app.
	// +kubebuilder:default=app
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	// +kubebuilder:validation:XValidation:rule="self != 'root' && !self.startsWith('mysql.') && !self.startsWith('risso_')",message="must not be root, or start with 'mysql.' or 'risso_': those are system accounts"
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[\x{1}-\x{FFFF}]*$') && self == self.trim()`,message="MySQL takes no name that starts or ends in white space, or holds NUL or a character beyond U+FFFF"
	User string `json:"user,omitempty"`

	// PasswordSecretRef selects the application account's password in a Secret. A new value takes effect with no
	// restart. Default: a generated password.
	PasswordSecretRef *SecretKeyRef `json:"passwordSecretRef,omitempty"`

	// RootPasswordSecretRef selects root's password in a Secret. A new value takes effect with no restart. Default: a
	// generated password.
	RootPasswordSecretRef *SecretKeyRef `json:"rootPasswordSecretRef,omitempty"`

	// InitSQL lists files of SQL that run once, in order, as root, before a new cluster is Ready. They never run on
	// restored or existing data.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	InitSQL []InitSQLFile `json:"initSQL,omitempty"`

	// MysqlConf holds my.cnf settings as strings, numbers or booleans. Keys ignore case, and '-' equals '_'. A change
	// applies online if it can, or else restarts pods.
	// +kubebuilder:validation:MaxProperties=200
	MysqlConf map[string]apiextensionsv1.JSON `json:"mysqlConf,omitempty"`

	// Resources are the mysql container's requests and limits. The buffer pool is sized from the memory limit, or else
	// the request. A change replaces the pods.
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}

// SecretKeyRef selects one value of a Secret in the cluster's namespace.
type SecretKeyRef struct {
	// Name is the name of the Secret, which must be in the same namespace.
	// +required
	Name SecretName `json:"name"`

	// Key is the key of the value in the Secret's data.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}

// SecretName names a Secret in the cluster's namespace.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
type SecretName string

// Duration is a span of time, such as 500ms or 1m30s. It is a string, so that it is stored exactly as it was written.
//
// +kubebuilder:validation:MaxLength=20
// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')",message="must be a duration in ms, s, m or h, such as 1m30s"
type Duration string

// Failover says when the leader is replaced, and what is done to keep a failover short and safe.
type Failover struct {
	// ElectionTimeout is how long the leader may be unreachable before the followers elect a new one. A crash of
	// mysqld starts an election at once. Default: 2s.
	// +kubebuilder:default="2s"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('500ms') && duration(self) <= duration('1h')",message="must be from 500ms to 1h"
	ElectionTimeout Duration `json:"electionTimeout,omitempty"`

	// StallTimeout is how long the leader's mysqld may hang, or fail to commit, before it is killed and a new leader
	// is elected. Default: 15s.
	// +kubebuilder:default="15s"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="must be from 1s to 24h"
	StallTimeout Duration `json:"stallTimeout,omitempty"`

	// AutoRebuild lets a member that cannot otherwise rejoin the cluster replace its data with a clone of a healthy
	// member. Default: true.
	// +kubebuilder:default=true
	AutoRebuild *bool `json:"autoRebuild,omitempty"`

	// The fields below get their defaults from the operator and not from the CRD. Setting one of them may start a
	// rollout to newer agents, so the operator must be able to tell whether you set it.

	// MaxBacklog limits lag: the leader slows commits while every follower needs longer than this to catch up. 0s
	// slows them only for a handover. Default: 1s.
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('24h')",message="must be at most 24h"
	MaxBacklog Duration `json:"maxBacklog,omitempty"`

	// HandoverWait is how long a planned change of leader waits for a long-running write before it closes that
	// session. Default: 10m.
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('24h')",message="must be at most 24h"
	HandoverWait Duration `json:"handoverWait,omitempty"`

	// MinCopies is how many members, including the leader, must hold a write. Writes block rather than succeed on
	// fewer. At most spec.replicas. Default: 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=7
	MinCopies *int32 `json:"minCopies,omitempty"`
}

// Persistence configures the PVC that holds each member's data.
//
// +kubebuilder:validation:XValidation:rule="!has(self.autoGrow) || !has(self.size) || !isQuantity(string(self.size)) || !isQuantity(string(self.autoGrow.limit)) || !quantity(string(self.autoGrow.limit)).isLessThan(quantity(string(self.size)))",message="must be at least spec.persistence.size",fieldPath=".autoGrow.limit"
type Persistence struct {
	// Size is the size of each member's PVC. Raising it expands the PVCs with no restart. Lowering it rebuilds the members on
	// new PVCs, one at a time. Default: 10Gi.
	// +kubebuilder:default="10Gi"
	// +kubebuilder:validation:XValidation:rule="isQuantity(string(self)) && !quantity(string(self)).isLessThan(quantity('500M'))",message="must be a quantity of at least 500M, such as 10Gi"
	Size *resource.Quantity `json:"size,omitempty"`

	// StorageClassName is the StorageClass of the members' PVCs. Changing it rebuilds the members on new PVCs, one at
	// a time. Default: the default class.
	// +kubebuilder:validation:MaxLength=253
	StorageClassName *string `json:"storageClassName,omitempty"`

	// AutoGrow expands the PVCs by half whenever one is 80% full, up to a limit. The spec is not changed. Default: off.
	AutoGrow *AutoGrow `json:"autoGrow,omitempty"`

	// WhenDeleted says whether the members' PVCs are kept (Retain) or deleted (Delete) when the cluster is deleted.
	// Default: Retain.
	// +kubebuilder:default=Retain
	WhenDeleted DeletionPolicy `json:"whenDeleted,omitempty"`
}

// DeletionPolicy says whether data is deleted together with the object that describes it.
//
// +kubebuilder:validation:Enum=Retain;Delete
type DeletionPolicy string

// The deletion policies.
const (
	Retain DeletionPolicy = "Retain"
	Delete DeletionPolicy = "Delete"
)

// TLS configures the encryption of client connections.
type TLS struct {
	// SecretName names a Secret with your own certificate for MySQL, in tls.crt, tls.key and ca.crt. Default: the
	// operator issues a certificate and renews it.
	SecretName SecretName `json:"secretName,omitempty"`

	// Required makes MySQL refuse clients that do not use TLS. Default: false.
	Required bool `json:"required,omitempty"`
}
