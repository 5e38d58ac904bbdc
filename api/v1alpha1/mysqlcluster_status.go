package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The types of a cluster's conditions.
const (
	// ConditionAvailable is true while a leader serves.
	ConditionAvailable = "Available"
	// ConditionReady is true while the cluster is as its spec asks.
	ConditionReady = "Ready"
	// ConditionReconciling is true while work is under way. It is never true together with Stalled.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true while only a person can help.
	ConditionStalled = "Stalled"
	// ConditionRedundant is true while a write that succeeds is on as many copies as the cluster's size promises.
	ConditionRedundant = "Redundant"
	// ConditionReadyForBackup is true while the storage is set and usable, and a healthy member can be copied.
	ConditionReadyForBackup = "ReadyForBackup"
	// ConditionBinlogsArchived is true while the archive is current and has no gap. It is there only when archiving.
	ConditionBinlogsArchived = "BinlogsArchived"
)

// MysqlClusterStatus is what the operator last saw.
type MysqlClusterStatus struct {
	// ObservedGeneration is the generation that this status describes, or -1 before the first.
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Available, Ready, Reconciling, Stalled, Redundant, ReadyForBackup and BinlogsArchived.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// State is Initializing, Ready, Updating, Degraded, Unavailable or Stopped.
	State ClusterState `json:"state,omitempty"`

	// Leader is the pod that takes writes.
	Leader string `json:"leader,omitempty"`

	// ReadyMembers is how many members are healthy.
	// +kubebuilder:default=0
	ReadyMembers int32 `json:"readyMembers"`

	// Replicas is how many pods exist.
	// +kubebuilder:default=0
	Replicas int32 `json:"replicas"`

	// Selector matches the members' pods.
	Selector string `json:"selector,omitempty"`

	// Members describes each member.
	// +listType=map
	// +listMapKey=name
	Members []MemberStatus `json:"members,omitempty"`

	// Warnings holds what a person should know although the cluster may be Ready.
	// +listType=atomic
	Warnings []Warning `json:"warnings,omitempty"`

	// Version is what the members last all answered to SELECT VERSION().
	Version string `json:"version,omitempty"`

	// Components gives the images in effect.
	// +listType=map
	// +listMapKey=name
	Components []ComponentStatus `json:"components,omitempty"`

	// LastOperation describes the last reconcile.
	LastOperation Operation `json:"lastOperation,omitzero"`

	// Requests holds the newest request of each type.
	// +listType=map
	// +listMapKey=type
	Requests []RequestStatus `json:"requests,omitempty"`

	// Upgrade is the version job's account.
	Upgrade UpgradeStatus `json:"upgrade,omitzero"`

	// Backup says what can be restored.
	Backup BackupStatus `json:"backup,omitzero"`

	// Restore says what came of spec.restoreFrom.
	Restore RestoreStatus `json:"restore,omitzero"`

	// Binding names the application's Secret, for Service Binding.
	Binding Binding `json:"binding,omitzero"`
}

// ClusterState sums up the conditions in one word.
type ClusterState string

// The states of a cluster.
const (
	StateInitializing ClusterState = "Initializing"
	StateReady        ClusterState = "Ready"
	StateUpdating     ClusterState = "Updating"
	StateDegraded     ClusterState = "Degraded"
	StateUnavailable  ClusterState = "Unavailable"
	StateStopped      ClusterState = "Stopped"
)

// MemberStatus describes one member.
type MemberStatus struct {
	// Name is that of its pod.
	// +required
	Name string `json:"name"`
	// Role is Leader, Follower, Joining, Diverged or Unknown.
	Role string `json:"role,omitempty"`
	// Ready is true while it leads or replicates, and its pod is ready.
	Ready bool `json:"ready"`
	// Version is its answer to SELECT VERSION().
	Version string `json:"version,omitempty"`
	// Message says what it is doing, or what is wrong with it.
	Message string `json:"message,omitempty"`
	// LastNotice identifies the newest of its notices that has become an Event.
	LastNotice string `json:"lastNotice,omitempty"`
}

// Warning is something that does not keep a cluster from being Ready.
type Warning struct {
	// Reason is NotInEffect, NoSpareMember, CommitsSlowed or TableNotInnoDB.
	// +required
	Reason string `json:"reason"`
	// Message says what it is about, and what to do.
	Message string `json:"message,omitempty"`
}

// ComponentStatus gives the image in effect for one part of the cluster.
type ComponentStatus struct {
	// Name is mysql, agent, haproxy, metrics, or that of a tracked sidecar.
	// +required
	Name string `json:"name"`
	// Image is what a new pod runs.
	Image string `json:"image,omitempty"`
	// Version is what the running component reports, if it does.
	Version string `json:"version,omitempty"`
	// Message says why the image is not the expected one.
	Message string `json:"message,omitempty"`
	// Held is the spec's image, if that is not rolled out because it is older.
	Held HeldImage `json:"held,omitzero"`
}

// HeldImage is an image that would be a downgrade.
type HeldImage struct {
	// Image is its name, as the spec gives it.
	Image string `json:"image,omitempty"`
	// Version is that of its mysqld, if a check was needed to tell.
	Version string `json:"version,omitempty"`
}

// Operation describes a reconcile.
type Operation struct {
	// Type is Create, Reconcile or Delete.
	Type OperationType `json:"type,omitempty"`
	// State is Processing, Succeeded or Failed.
	State OperationState `json:"state,omitempty"`
	// Message says what was done, what is awaited or what went wrong.
	Message string `json:"message,omitempty"`
	// LastUpdateTime is when the other fields last changed.
	LastUpdateTime metav1.Time `json:"lastUpdateTime,omitzero"`
}

// OperationType says what a reconcile was for.
type OperationType string

// The types of an operation.
const (
	OperationCreate    OperationType = "Create"
	OperationReconcile OperationType = "Reconcile"
	OperationDelete    OperationType = "Delete"
)

// OperationState says how far a reconcile came.
type OperationState string

// The states of an operation.
const (
	OperationProcessing OperationState = "Processing"
	OperationSucceeded  OperationState = "Succeeded"
	OperationFailed     OperationState = "Failed"
)

// RequestStatus answers a request that was made by annotation.
type RequestStatus struct {
	// Type is the annotation's name, without its prefix.
	// +required
	Type string `json:"type"`
	// Value is the annotation's value.
	Value string `json:"value,omitempty"`
	// ID tells this request from earlier ones with the same value.
	ID string `json:"id,omitempty"`
	// State is Pending, Running, Succeeded, Failed or Ignored.
	State RequestState `json:"state,omitempty"`
	// Message says what came of it.
	Message string `json:"message,omitempty"`
}

// RequestState says how far a request has come.
type RequestState string

// The states of a request.
const (
	RequestPending   RequestState = "Pending"
	RequestRunning   RequestState = "Running"
	RequestSucceeded RequestState = "Succeeded"
	RequestFailed    RequestState = "Failed"
	// RequestIgnored is the state of a request that was there when the cluster was created.
	RequestIgnored RequestState = "Ignored"
)

// Binding names a Secret that tells an application how to connect.
type Binding struct {
	// Name is the Secret's name.
	Name string `json:"name,omitempty"`
}
