package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// MysqlClusterSpec is the cluster that is asked for.
//
// +kubebuilder:validation:XValidation:rule="!has(self.failover) || !has(self.failover.minCopies) || !has(self.replicas) || self.replicas == 0 || self.failover.minCopies <= self.replicas",message="must not exceed spec.replicas, or no write could succeed",fieldPath=".failover.minCopies"
type MysqlClusterSpec struct {
	// Replicas is the number of members. 0 stops the pods and keeps the data.
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=7
	Replicas *int32 `json:"replicas,omitempty"`

	// Paused stops syncing, rollouts and schedules. Failover, certificate renewal and deletion go on.
	Paused bool `json:"paused,omitempty"`

	// ImageRegistry is put in front of every image that names no registry. Unset: the operator's.
	// +kubebuilder:validation:MaxLength=255
	ImageRegistry string `json:"imageRegistry,omitempty"`

	// MysqlOpts describes the servers.
	// +kubebuilder:default={}
	MysqlOpts MysqlOpts `json:"mysqlOpts,omitzero"`

	// Failover says when a leader is replaced.
	// +kubebuilder:default={}
	Failover Failover `json:"failover,omitzero"`

	// Persistence describes each member's volume.
	// +kubebuilder:default={}
	Persistence Persistence `json:"persistence,omitzero"`

	// Services describes the addresses that clients use.
	// +kubebuilder:default={}
	Services Services `json:"services,omitzero"`

	// TLS describes how clients' connections are encrypted. Members always use TLS among themselves.
	TLS TLS `json:"tls,omitzero"`

	// PodPolicy shapes the pods.
	PodPolicy PodPolicy `json:"podPolicy,omitzero"`

	// MetricsOpts describes the mysqld_exporter beside each member.
	MetricsOpts MetricsOpts `json:"metricsOpts,omitzero"`

	// HAProxy describes the proxies in front of the members.
	HAProxy HAProxy `json:"haproxy,omitzero"`

	// UpdateStrategy says who replaces a pod that is out of date: the operator, or with OnDelete a person.
	// +kubebuilder:default=SmartUpdate
	UpdateStrategy UpdateStrategy `json:"updateStrategy,omitempty"`

	// UpgradeOptions says how images change.
	// +kubebuilder:default={}
	UpgradeOptions UpgradeOptions `json:"upgradeOptions,omitzero"`

	// Backup says where and when the cluster is backed up.
	Backup BackupOptions `json:"backup,omitzero"`

	// RestoreFrom names the data to start with. It is used only while the cluster has none.
	RestoreFrom *RestoreSource `json:"restoreFrom,omitempty"`

	// Unreadable says which stored fields could not be decoded, and were left unset. It is not part of the API.
	Unreadable []string `json:"-"`
}

// MysqlOpts describes the servers.
type MysqlOpts struct {
	// Image is any image with mysqld 8.0.32 or later. Unset: the one that last ran on the data, or else the operator's default.
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image,omitempty"`

	// Database is created for the application. It cannot change.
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

	// User is the application's account, with all privileges on the database. It cannot change.
	// +kubebuilder:default=app
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed"
	// +kubebuilder:validation:XValidation:rule="self != 'root' && !self.startsWith('mysql.') && !self.startsWith('risso_')",message="must not be root, or start with 'mysql.' or 'risso_': those are system accounts"
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[\x{1}-\x{FFFF}]*$') && self == self.trim()`,message="MySQL takes no name that starts or ends in white space, or holds NUL or a character beyond U+FFFF"
	User string `json:"user,omitempty"`

	// PasswordSecretRef holds the user's password. Unset: one is generated.
	PasswordSecretRef *SecretKeyRef `json:"passwordSecretRef,omitempty"`

	// RootPasswordSecretRef holds root's password. Unset: one is generated.
	RootPasswordSecretRef *SecretKeyRef `json:"rootPasswordSecretRef,omitempty"`

	// MysqlConf holds settings for my.cnf, as strings, numbers or booleans. In keys, '-' and '_' and letter case are the same.
	// +kubebuilder:validation:MaxProperties=200
	MysqlConf map[string]apiextensionsv1.JSON `json:"mysqlConf,omitempty"`

	// Resources are those of the mysql container. The buffer pool follows the memory limit, or else the request.
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}

// SecretKeyRef names one value of a Secret in the cluster's namespace.
type SecretKeyRef struct {
	// Name is the Secret's name.
	// +required
	Name SecretName `json:"name"`

	// Key is the key in its data.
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

// Duration is a span of time, such as 500ms or 1m30s. It is text so that it stays as it was written.
//
// +kubebuilder:validation:MaxLength=20
// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')",message="must be a duration in ms, s, m or h, such as 1m30s"
type Duration string

// Failover says when a leader is replaced.
type Failover struct {
	// ElectionTimeout is the silence after which a leader is replaced. A crash is acted on at once.
	// +kubebuilder:default="2s"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('500ms') && duration(self) <= duration('1h')",message="must be from 500ms to 1h"
	ElectionTimeout Duration `json:"electionTimeout,omitempty"`

	// StallTimeout is how long a leader may hang, or fail to commit, before it is replaced.
	// +kubebuilder:default="15s"
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('24h')",message="must be from 1s to 24h"
	StallTimeout Duration `json:"stallTimeout,omitempty"`

	// AutoRebuild clones a member that cannot otherwise rejoin.
	// +kubebuilder:default=true
	AutoRebuild *bool `json:"autoRebuild,omitempty"`

	// The operator defaults the fields below, because setting one may start a rollout to newer agents.

	// MaxBacklog is how long the quickest successor may need to catch up before commits are slowed. With 0s, they are slowed only for a handover. Unset: 1s.
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('24h')",message="must be at most 24h"
	MaxBacklog Duration `json:"maxBacklog,omitempty"`

	// HandoverWait is how long a handover that is in no hurry waits for a long write. Unset: 10m.
	// +kubebuilder:validation:XValidation:rule="duration(self) <= duration('24h')",message="must be at most 24h"
	HandoverWait Duration `json:"handoverWait,omitempty"`

	// MinCopies is how many members must hold a write. Writes block rather than succeed on fewer. It may not exceed replicas. Unset: 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=7
	MinCopies *int32 `json:"minCopies,omitempty"`
}

// Persistence describes each member's volume.
//
// +kubebuilder:validation:XValidation:rule="has(self.storageClassName) ? has(oldSelf.storageClassName) && self.storageClassName == oldSelf.storageClassName : !has(oldSelf.storageClassName)",message="cannot be changed",fieldPath=".storageClassName"
type Persistence struct {
	// Size is that of each volume. It may grow.
	// +kubebuilder:default="10Gi"
	// +kubebuilder:validation:XValidation:rule="isQuantity(string(self)) && !quantity(string(self)).isLessThan(quantity('500M'))",message="must be a quantity of at least 500M, such as 10Gi"
	Size *resource.Quantity `json:"size,omitempty"`

	// StorageClassName is the volumes' class. Unset: the default class. It cannot change.
	// +kubebuilder:validation:MaxLength=253
	StorageClassName *string `json:"storageClassName,omitempty"`

	// WhenDeleted says what becomes of the volumes when the cluster is deleted.
	// +kubebuilder:default=Retain
	WhenDeleted DeletionPolicy `json:"whenDeleted,omitempty"`
}

// DeletionPolicy says whether data goes with the object that describes it.
//
// +kubebuilder:validation:Enum=Retain;Delete
type DeletionPolicy string

// The deletion policies.
const (
	Retain DeletionPolicy = "Retain"
	Delete DeletionPolicy = "Delete"
)

// TLS describes how clients' connections are encrypted.
type TLS struct {
	// SecretName holds MySQL's certificate, in tls.crt, tls.key and ca.crt. Unset: one is issued and renewed.
	SecretName SecretName `json:"secretName,omitempty"`

	// Required refuses clients that do not use TLS.
	Required bool `json:"required,omitempty"`
}
