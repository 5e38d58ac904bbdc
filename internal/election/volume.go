package election

import (
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// Volume is what a member keeps beside its data. It is stored as JSON, so it only ever grows.
type Volume struct {
	Data Data `json:"data"`
	// ServerUUID is mysqld's, and its server_id derives from it.
	ServerUUID string `json:"serverUUID,omitempty"`
	VoterID    string `json:"voterID,omitempty"`
	// Record is the newest that the member has seen. It also names the history of the data.
	Record *protocol.Record `json:"record,omitempty"`

	// Boot is the host's boot id, unless the relay log was synced after mysqld last ran.
	Boot string `json:"boot,omitempty"`
	// RelayLogSuspect is true if relay log that was acknowledged may be gone.
	RelayLogSuspect bool `json:"doubtful,omitempty"`
	// Tail is the ServerUUID under which the binlog may end in transactions that nobody acknowledged.
	Tail string `json:"tail,omitempty"`
	// Imported is true if transactions from elsewhere were put on it while it led. It may hold their only copy.
	Imported bool `json:"imported,omitempty"`
	// Diverged is what to save from the old data before that is wiped.
	Diverged gtid.Set `json:"diverged,omitzero"`

	// Rebuilds outlasts the data, so that a rebuild that does not help is noticed.
	Rebuilds Rebuilds `json:"rebuilds,omitzero"`
	// Unlogged lists the tables that were changed with the binlog off while it led. It may hold their only copy.
	Unlogged []string `json:"unlogged,omitempty"`
	// Emptied has an entry for each table whose rows a clone or a restart took. Once the table is InnoDB's, the entry
	// moves to Losses for good.
	Emptied []protocol.Loss `json:"emptied,omitempty"`
	Losses  []protocol.Loss `json:"losses,omitempty"`
	// Inventoried is false on a volume that only the first release has used, which noted no such tables.
	Inventoried bool `json:"inventoried,omitempty"`
}

// Rebuilds counts the times that a member has given up its data unasked in one term.
type Rebuilds struct {
	Term  uint64 `json:"term"`
	Count int    `json:"count"`
}

// Data says what the data folder holds.
type Data string

// The states of the data folder. A joining member goes through them in this order; a founder goes from Blank to Member.
const (
	// NoData is nothing of value: no folder, a half-made one, or one that was given up.
	NoData  Data = ""
	Blank   Data = "Blank"
	Cloning Data = "Cloning"
	Cloned  Data = "Cloned"
	Member  Data = "Member"
	// Unrecognized is files that no agent made. It is never stored.
	Unrecognized Data = "Unrecognized"
)

// Booted returns the volume as an agent must store it before anything else. A host that went down may have taken
// unsynced relay log with it.
func (v Volume) Booted(bootID string) Volume {
	if v.Data == Member && v.Boot != "" && v.Boot != bootID {
		v.RelayLogSuspect = true
	}
	v.Boot = bootID
	return v
}

// Initialized returns the volume with a blank data folder. Its identities are new, so that no GTID is ever reused.
func (v Volume) Initialized(serverUUID, voterID string) Volume {
	return Volume{Data: Blank, ServerUUID: serverUUID, VoterID: voterID, Boot: v.Boot, Rebuilds: v.Rebuilds}
}

// Cloned returns the volume with a whole copy of the donor's data.
func (v Volume) Cloned(clone Clone) Volume {
	v.Data, v.Record, v.Losses = Cloned, &clone.Record, clone.Losses
	return v
}

// CloneFinished returns the volume as a member that the leader can make a voter.
func (v Volume) CloneFinished(voterID string) Volume {
	v.Data, v.VoterID = Member, voterID
	return v
}

// InTail returns the transactions of set that a rewind may cut: the member's own, outside the lineage. What it had
// from earlier leaders is committed in the engine, so cutting it would not undo it.
func (v Volume) InTail(set gtid.Set) gtid.Set {
	outside := v.Record.Lineage.Errant(set)
	return outside.Minus(outside.WithoutServer(v.Tail))
}

// WithoutTail returns the volume once its binlog will not be cut any more.
func (v Volume) WithoutTail() Volume {
	v.Tail = ""
	return v
}

// givenUp returns the volume with no claim to its data. The voter id goes first, so that an emptied volume never
// answers for writes that it held.
func (v Volume) givenUp(diverged gtid.Set) Volume {
	return Volume{Boot: v.Boot, Diverged: diverged, Rebuilds: v.Rebuilds}
}

// Cleared returns the volume with no data, and nothing left to save.
func (v Volume) Cleared() Volume { return v.givenUp(gtid.Set{}) }
