package protocol

import "risso.dev/mysql-operator/internal/gtid"

// Mode says who writes to a cluster.
type Mode string

// The modes. Only a Writable cluster takes its clients' writes. A Standby applies those of its source.
const (
	Writable Mode = ""
	ReadOnly Mode = "ReadOnly"
	Standby  Mode = "Standby"
)

// Edit identifies one version of a MysqlCluster's spec.
type Edit struct {
	// Cluster is the object's UID.
	Cluster    string `json:"cluster"`
	Generation int64  `json:"generation"`
}

// After reports whether e is newer than other. An edit of another object is newer, since the pods of a deleted cluster
// do not outlive it.
func (e Edit) After(other Edit) bool {
	return e != Edit{} && (e.Cluster != other.Cluster || e.Generation > other.Generation)
}

// Intent is the part of the Settings that asks for a mode. It is zero in a cluster that has only ever been Writable.
type Intent struct {
	Mode Mode `json:"mode,omitempty"`
	Edit Edit `json:"edit"`
}

// Access is the part of the Record that says who writes. The mode is there, and not only in the Settings, because a member
// with outdated settings may be elected.
//
// Of a cluster and its standbys, one has the right to write. It may be read-only and keep that right, or cede it to one
// standby. For example, A becomes read-only, its standby B claims the right, A records B as its Successor, and B opens.
// If spec.readOnly is then removed from A, as by a reverted commit, A stays read-only.
type Access struct {
	Mode Mode `json:"mode,omitempty"`
	// Edit is the one that asked for the mode. Only a later edit changes it.
	Edit Edit `json:"edit,omitzero"`
	// Ceded is true while the cluster lacks the right to write. Successor is the claim that it gave that right to, if any.
	Ceded     bool  `json:"ceded,omitempty"`
	Successor Claim `json:"successor,omitzero"`
	// ClaimID is random, and new each time that the cluster becomes a standby.
	ClaimID string `json:"claimID,omitempty"`
	// Harmless holds transactions that changed no data, and that only one of this cluster and its source need have. A
	// read-only server logs such a transaction for FLUSH PRIVILEGES, for example.
	Harmless gtid.Set `json:"harmless,omitzero"`
	// UnloggedAccounts is true from when the cluster opens until its leader has logged the accounts. Each member has kept
	// those by itself until then.
	UnloggedAccounts bool `json:"unloggedAccounts,omitempty"`
}

// Sign returns what a read-only leader shows its standbys.
func (a Access) Sign() Sign {
	return Sign{Standby: a.Mode == Standby, Ceded: a.Ceded, Successor: a.Successor.ID}
}

// Claim is a standby's request for the right to write. It reaches the source's agent in the user variable ClaimVariable
// of a session that reads the binlog, because SQL is the only route between two clusters.
type Claim struct {
	// ID is the standby's Access.ClaimID.
	ID string `json:"id"`
	// Cluster is <namespace>/<name>, for messages.
	Cluster string `json:"cluster"`
	// Harmless is the standby's Access.Harmless. It is not kept in Access.Successor.
	Harmless gtid.Set `json:"harmless,omitzero"`
}

// ClaimVariable names the user variable that holds a Claim.
const ClaimVariable = "risso_claim"

// Sign tells a standby that its source is the leader of a cluster whose record says read-only. A follower is read-only
// too, and so is a leader in a handover, but neither shows a sign.
type Sign struct {
	Standby bool `json:"standby"`
	Ceded   bool `json:"ceded"`
	// Successor is the ID of the claim that has been granted.
	Successor string `json:"successor,omitempty"`
}

// A sign is the value of the global variable init_replica, between these two texts. Any account can read that variable,
// and a read-only server can set it. mysqld runs it when an applier starts, so it has the form of a statement that does nothing.
const (
	SignPrefix = "DO 'risso "
	SignSuffix = "'"
)
