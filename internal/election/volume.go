package election

import (
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// Volume is what a member keeps beside its data. It is stored as JSON that other releases read, so fields are only
// ever added.
type Volume struct {
	Data Data `json:"data"`
	// ServerUUID is mysqld's server_uuid, from which its server_id is derived.
	ServerUUID string `json:"serverUUID,omitempty"`
	// VoterID is random, and names this copy of the data in the record.
	VoterID string `json:"voterID,omitempty"`
	// Record is the newest record that the member has seen. It also names the history of the data.
	Record *protocol.Record `json:"record,omitempty"`

	// Boot is the host's boot id. It is empty if the relay log was synced after mysqld last ran.
	Boot string `json:"boot,omitempty"`
	// RelayLogSuspect is true if relay log that was acknowledged may be gone.
	RelayLogSuspect bool `json:"doubtful,omitempty"`
	// Tail is set if the binlog may end in transactions that nobody acknowledged. It is the ServerUUID that they carry.
	Tail string `json:"tail,omitempty"`
	// Imported is true if transactions from elsewhere were imported while the member led. It may hold their only copy.
	Imported bool `json:"imported,omitempty"`
	// Diverged holds the transactions to save from the old data before that data is wiped.
	Diverged gtid.Set `json:"diverged,omitzero"`

	// Harmless holds the transactions of a read replica's own that changed no data.
	Harmless gtid.Set `json:"harmless,omitzero"`
	// Rebuilds outlasts the data, so that a rebuild that does not help is noticed.
	Rebuilds Rebuilds `json:"rebuilds,omitzero"`
	// Unlogged lists the tables that were changed with the binlog off while the member led. It may hold their only copy.
	Unlogged []string `json:"unlogged,omitempty"`
	// Emptied has an entry for each table that a clone or a restart has emptied. Once the table uses InnoDB, the entry
	// moves to Losses for good.
	Emptied []protocol.Loss `json:"emptied,omitempty"`
	Losses  []protocol.Loss `json:"losses,omitempty"`
	// Inventoried is false on a volume that only the first release has used, because that release noted no emptied tables.
	Inventoried bool `json:"inventoried,omitempty"`
}

// Rebuilds counts the times that a member has given up its data automatically in one term.
type Rebuilds struct {
	Term  uint64 `json:"term"`
	Count int    `json:"count"`
}

// Data says what the data directory holds.
type Data string

// The states of the data directory. A joining member goes through them in this order; a founder goes from Blank to Member.
const (
	// NoData means nothing of value: no directory, a half-made one, or one that was given up.
	NoData  Data = ""
	Blank   Data = "Blank"
	Cloning Data = "Cloning"
	Cloned  Data = "Cloned"
	Member  Data = "Member"
	// Unrecognized means files that no agent made. It is never stored.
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

// Initialized returns the volume with a blank data directory. Its identities are new, so that no GTID is ever reused.
func (v Volume) Initialized(serverUUID, voterID string) Volume {
	return Volume{Data: Blank, ServerUUID: serverUUID, VoterID: voterID, Boot: v.Boot, Rebuilds: v.Rebuilds}
}

// Cloned returns the volume with a complete copy of the donor's data.
func (v Volume) Cloned(clone Clone) Volume {
	v.Data, v.Record, v.Losses = Cloned, &clone.Record, clone.Losses
	return v
}

// CloneFinished returns the volume as a member that the leader can make a voter.
func (v Volume) CloneFinished(voterID string) Volume {
	v.Data, v.VoterID = Member, voterID
	return v
}

// InTail returns the transactions of set that a rewind may remove: those that the member wrote itself and that are
// outside the lineage. What came from earlier leaders is committed in the engine, so truncating the binlog would not undo it.
func (v Volume) InTail(set gtid.Set) gtid.Set {
	errant := v.Record.Lineage.Errant(set)
	return errant.Minus(errant.WithoutServer(v.Tail))
}

// WithoutTail returns the volume once its binlog is no longer to be truncated.
func (v Volume) WithoutTail() Volume {
	v.Tail = ""
	return v
}

// givenUp returns the volume once its data may be wiped. The voter id is dropped before the data is, so that an emptied
// volume never votes for the writes that it used to hold.
func (v Volume) givenUp(diverged gtid.Set) Volume {
	return Volume{Boot: v.Boot, Diverged: diverged, Rebuilds: v.Rebuilds}
}

// Cleared returns the volume with no data, and nothing left to save.
func (v Volume) Cleared() Volume { return v.givenUp(gtid.Set{}) }
