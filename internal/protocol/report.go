package protocol

import "time"

// Role is a member's part in the cluster.
type Role string

// The roles.
const (
	Leader   Role = "Leader"
	Follower Role = "Follower"
	Joining  Role = "Joining"
	Diverged Role = "Diverged"
	Unknown  Role = "Unknown"
)

// Report is what an agent says of its member. Nothing in it changes with each write.
//
// A report outlives an agent that dies or is cut off. The Record alone says who leads.
type Report struct {
	Role Role `json:"role"`
	// Ready is true for a leader that can commit and that the leader Service points at, and for a voter that replicates.
	Ready bool `json:"ready"`
	// Term is that of the newest record that the member has acted on.
	Term uint64 `json:"term,omitempty"`
	// Version is mysqld's answer to SELECT VERSION().
	Version string `json:"version,omitempty"`
	// Message says what the member is doing or waiting for, if anything.
	Message string `json:"message,omitempty"`
	// Problem is set when only a person can help.
	Problem *Problem `json:"problem,omitempty"`

	// Started is when the running mysqld came up.
	Started time.Time `json:"started,omitzero"`
	// Crashes counts the times that mysqld, once up, has died or hung under this agent.
	Crashes int `json:"crashes,omitempty"`
	// ReplicationFailure is the last error that kept the member from replicating for long, under this agent.
	ReplicationFailure string `json:"replicationFailure,omitempty"`
	// Precheck is nil until the running mysqld has been asked.
	Precheck *UpgradePrecheck `json:"survey,omitempty"`

	// Config is the ConfigHash of the my.cnf that mysqld runs with. Within a pod, only a Reconfiguration changes it.
	Config string `json:"config,omitempty"`
	// RestartFor is that of a my.cnf that a Reconfiguration could not apply in full, so that it takes a new pod.
	RestartFor string `json:"restartFor,omitempty"`
	// CheckedConfig is that of the newest my.cnf that was tried on this image. If it failed, Problem says so.
	CheckedConfig string `json:"checkedConfig,omitempty"`

	// Needs lists the pods that must run before there can be a leader. They may lie above the spec's replicas.
	Needs []string `json:"needs,omitempty"`
	// Unreachable lists the members that the leader does not hear, whatever their own reports say.
	Unreachable []string `json:"unreachable,omitempty"`
	// Archive is set on a leader that archives, once it has looked at the storage.
	Archive *ArchiveReport `json:"archive,omitempty"`
	// Declared is set on a leader, once it has gone through the Declaration.
	Declared *Declared `json:"declared,omitempty"`
	// Notices holds the member's last few, oldest first.
	Notices []Notice `json:"notices,omitempty"`

	// Features lists those that the agent knows.
	Features []Feature `json:"features,omitempty"`
	// Slowed is true on a leader that delays or holds commits, so that a successor can catch up. Message says so too.
	Slowed bool `json:"slowed,omitempty"`
	// Tables is empty while every table is InnoDB's and every change was logged.
	Tables Tables `json:"tables,omitzero"`
}

// UpgradePrecheck lists what in the data would not survive a step to the next series.
type UpgradePrecheck struct {
	// NativePassword names the first few accounts that use mysql_native_password.
	NativePassword []string `json:"nativePassword,omitempty"`
}

// Problem becomes the cluster's Stalled condition.
type Problem struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// The reasons of a Problem.
const (
	// ReasonInvalidConfig means that mysqld refuses my.cnf.
	ReasonInvalidConfig = "InvalidConfig"
	// ReasonUnsupportedImage means that the image has no mysqld that can be used.
	ReasonUnsupportedImage = "UnsupportedImage"
	// ReasonServerFailing means that mysqld keeps ending before it is up.
	ReasonServerFailing = "ServerFailing"
	// ReasonVolumeFull means that the data volume has no room left.
	ReasonVolumeFull = "VolumeFull"
	// ReasonCloneFailing means that one clone after another fails.
	ReasonCloneFailing = "CloneFailing"
	// ReasonPasswordRefused means that MySQL's password policy refuses what a Secret holds.
	ReasonPasswordRefused = "PasswordRefused"
	// ReasonForeignVolume means that the volume holds data of another history.
	ReasonForeignVolume = "ForeignVolume"
	// ReasonForeignGTIDs means that transactions from elsewhere were put on a leader.
	ReasonForeignGTIDs = "ForeignGTIDs"
	// ReasonRebuildNeeded means that only a clone can bring the member back, and autoRebuild is off.
	ReasonRebuildNeeded = "RebuildNeeded"
	// ReasonQuorumLost means that too many voters have lost their data for any election to finish.
	ReasonQuorumLost = "QuorumLost"
	// ReasonRebuildFailed means that a member needs yet another rebuild, so that cloning it again would not help.
	ReasonRebuildFailed = "RebuildFailed"
	// ReasonReplicationFailing means that an applier keeps failing for a cause that no clone would remove.
	ReasonReplicationFailing = "ReplicationFailing"
	// ReasonMembersDiffer means that a member holds rows that the others lack.
	ReasonMembersDiffer = "MembersDiffer"
)

// Notice becomes one Event on the cluster. The agents may not create Events, because no Role can limit that by name.
type Notice struct {
	// ID is random, and fit to end an object's name.
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Warning bool      `json:"warning,omitempty"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
}
