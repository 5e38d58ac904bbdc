package protocol

import "time"

// Role is a member's part in the cluster.
type Role string

// The roles. A Joining member is on its way to becoming a follower. A Diverged member holds data that the cluster's
// history lacks, and serves no client.
const (
	Leader   Role = "Leader"
	Follower Role = "Follower"
	Joining  Role = "Joining"
	Diverged Role = "Diverged"
	Unknown  Role = "Unknown"
	// Replica is a member of a pool of read replicas.
	Replica Role = "Replica"
)

// Report is what an agent tells the operator about its member. The agent writes it to ReportAnnotation on its own pod,
// and the operator and the plugin read it. No field changes with each write to the database, so a steady cluster causes
// no API traffic. Figures that do change that often are in Stats.
//
// A report stays on the pod when its agent dies or is cut off, so it may be out of date. Only the Record says who
// leads.
type Report struct {
	// Role is the member's role, as its own agent sees it.
	Role Role `json:"role"`
	// Ready is true for a leader that can commit and that the leader Service points at, and for a voter that replicates.
	Ready bool `json:"ready"`
	// Term is the term of the newest Record that the member has acted on.
	Term uint64 `json:"term,omitempty"`
	// Version is the result of SELECT VERSION().
	Version string `json:"version,omitempty"`
	// Message says what the member is doing or waiting for, if anything.
	Message string `json:"message,omitempty"`
	// Problem is set when the member cannot recover without an administrator.
	Problem *Problem `json:"problem,omitempty"`
	// Failures describes work of the agent's that keeps failing, although the member may serve without it.
	Failures []string `json:"failures,omitempty"`

	// Started is when the running mysqld came up.
	Started time.Time `json:"started,omitzero"`
	// Crashes counts how often mysqld has died or hung after it came up, since this agent started.
	Crashes int `json:"crashes,omitempty"`
	// KilledForMemory is when the kernel last killed mysqld for lack of memory, and left the agent running.
	KilledForMemory time.Time `json:"killedForMemory,omitzero"`
	// ReplicationFailure is the last error that kept the member from replicating for a long time, since this agent
	// started.
	ReplicationFailure string `json:"replicationFailure,omitempty"`
	// Precheck is nil until the agent has run the upgrade precheck on the running mysqld.
	Precheck *UpgradePrecheck `json:"survey,omitempty"`

	// Config is the ConfigHash of the my.cnf that mysqld runs with. While the pod lives, only a Reconfiguration changes
	// it.
	Config string `json:"config,omitempty"`
	// RestartFor is the ConfigHash of a my.cnf that a Reconfiguration could not apply in full. The operator has to
	// replace the pod to apply it.
	RestartFor string `json:"restartFor,omitempty"`
	// CheckedConfig is the ConfigHash of the newest my.cnf that the agent has validated with this image's mysqld. If
	// mysqld rejected it, Problem says why.
	CheckedConfig string `json:"checkedConfig,omitempty"`
	// Ignored lists the settings that the running mysqld started without.
	Ignored []IgnoredSetting `json:"ignored,omitempty"`

	// Needs lists the pods that must run before there can be a leader. Their ordinals may be beyond spec.replicas.
	Needs []string `json:"needs,omitempty"`
	// Unreachable is set on the leader. It lists the members that the leader does not hear from, whatever their own
	// reports say.
	Unreachable []string `json:"unreachable,omitempty"`
	// Archive is set on a leader that archives its binlog, once it has read the storage.
	Archive *ArchiveReport `json:"archive,omitempty"`
	// Standby is set on the leader of a standby.
	Standby *StandbyReport `json:"standby,omitempty"`
	// Declared is set on the leader, once it has tried every entry of the Declaration.
	Declared *Declared `json:"declared,omitempty"`
	// InitSQL is set on the leader, while the Settings ask for it.
	InitSQL InitSQLReport `json:"initSQL,omitzero"`
	// Notices holds the member's last few notices, oldest first.
	Notices []Notice `json:"notices,omitempty"`

	// Features lists the features that this agent knows.
	Features []Feature `json:"features,omitempty"`
	// Slowed is true on a leader that delays or holds commits so that a successor can catch up. Message says the same
	// in words.
	Slowed bool `json:"slowed,omitempty"`
	// Tables is empty as long as every table uses InnoDB and every change was written to the binlog.
	Tables Tables `json:"tables,omitzero"`
	// ReadsUnsettled is true on a leader until the follower Service has had the time to lead to followers alone.
	ReadsUnsettled bool `json:"readsUnsettled,omitempty"`
	// Events is set on the leader, once it has looked at the scheduled events.
	Events *ScheduledEvents `json:"events,omitempty"`
	// Disk holds the figures that Settings.Measure asks for.
	Disk Disk `json:"disk,omitzero"`
}

// UpgradePrecheck lists what in a member's data would stop working after an upgrade to the next series of MySQL. The
// agent reports it, and the operator reads it before it starts such an upgrade.
type UpgradePrecheck struct {
	// NativePassword names the first few accounts that use mysql_native_password.
	NativePassword []string `json:"nativePassword,omitempty"`
}

// Problem is a fault that needs an administrator. An agent or the check Job reports it, and the operator turns it into
// the cluster's Stalled condition.
type Problem struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// The reasons of a Problem.
const (
	// ReasonInvalidConfig means that mysqld rejects my.cnf.
	ReasonInvalidConfig = "InvalidConfig"
	// ReasonUnsupportedImage means that the image has no mysqld that can be used.
	ReasonUnsupportedImage = "UnsupportedImage"
	// ReasonServerFailing means that mysqld keeps exiting before it has come up.
	ReasonServerFailing = "ServerFailing"
	// ReasonVolumeFull means that the data volume has no room left.
	ReasonVolumeFull = "VolumeFull"
	// ReasonCloneFailing means that one clone after another fails.
	ReasonCloneFailing = "CloneFailing"
	// ReasonPasswordRefused means that MySQL's password policy rejects a password from a Secret.
	ReasonPasswordRefused = "PasswordRefused"
	// ReasonCertificateRefused means that a running mysqld does not load a new certificate.
	ReasonCertificateRefused = "CertificateRefused"
	// ReasonForeignVolume means that the volume holds data that is not from this cluster's history.
	ReasonForeignVolume = "ForeignVolume"
	// ReasonCopiedVolume means that the volume holds the data of a cluster with another name, and that this cluster has no
	// data of its own yet.
	ReasonCopiedVolume = "CopiedVolume"
	// ReasonForeignGTIDs means that another server's transactions were imported into a leader, as by loading a dump
	// that sets gtid_purged.
	ReasonForeignGTIDs = "ForeignGTIDs"
	// ReasonRebuildNeeded means that only a clone can bring the member back, and autoRebuild is off.
	ReasonRebuildNeeded = "RebuildNeeded"
	// ReasonQuorumLost means that too many voters have lost their data for any election to finish.
	ReasonQuorumLost = "QuorumLost"
	// ReasonRebuildFailed means that a member needs a rebuild again after it has had several, so another clone would
	// not help.
	ReasonRebuildFailed = "RebuildFailed"
	// ReasonReplicationFailing means that an applier keeps failing for a cause that no clone would remove.
	ReasonReplicationFailing = "ReplicationFailing"
	// ReasonMembersDiffer means that a member holds rows that the others lack.
	ReasonMembersDiffer = "MembersDiffer"
)

// MaxFailures is how many Failures a Report lists at most.
const MaxFailures = 5

// ReasonAgentFailing is the reason of the Event, and of the warning in the status, for each of a Report's Failures.
const ReasonAgentFailing = "AgentFailing"

// Notice is something that happened on a member. The agent lists it in its Report, and the operator records it as one
// Event on the cluster. The agents may not create Events themselves, because an RBAC Role cannot limit that permission
// by name.
type Notice struct {
	// ID is random, and is valid as the end of an object's name.
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Warning bool      `json:"warning,omitempty"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
}
