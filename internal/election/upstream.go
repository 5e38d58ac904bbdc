package election

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// sourceMemory is how long a look at the source counts as current.
const sourceMemory = 2 * time.Second

// Source is what the member's relay knows of the source: that of the standby which it leads, or a read replica's leader.
//
// The relay is the part of the agent that reads the source's binlog, and passes it on to mysqld. It passes only what the
// member's protocol.Gate allows, which MySQL's own receiver could not do.
type Source struct {
	// State is nil until the source has been seen with a known set of committed transactions.
	State *protocol.SourceState
	// Age is how long ago that look began, or else how long the relay has tried. Quiet is how long the state had then
	// stayed the same.
	Age, Quiet time.Duration
	// Lag is how long ago the source last had nothing that this server lacks now.
	// Until CaughtUpOnce, it is an estimate.
	Lag          time.Duration
	CaughtUpOnce bool
	// Archive is true if the source is an archive. More is true while that has transactions beyond State.
	Archive, More bool
	// Failure says why the relay cannot read the source now. Reason is set if only an administrator can change that.
	Failure, Reason string
}

// Channel is the replication channel by which a standby's leader applies what the relay passes on. It is apart from a
// follower's channel, and what it has yet to apply counts in no vote, because the source can send that again.
type Channel struct {
	// Exists is true from the start of Pull until StopPulling has ended. Busy is true while either is under way.
	Exists, Busy        bool
	Receiving, Applying bool
	Received            gtid.Set
	ApplierError        string
	// Dispensable is the transaction that the applier has failed on, if the data is right without it. That is so for a
	// change to an account that was never copied.
	Dispensable gtid.Set
}

// upstream compares this server with its source, for a standby's leader and for a read replica.
type upstream struct {
	self *self
	spec *spec
}

// harmless returns the transactions that this server need not have in common with its source.
func (u *upstream) harmless() gtid.Set {
	return u.self.record.Access.Harmless.Union(u.self.volume.Harmless)
}

// state returns the source as it was last seen. A read replica goes only by the record's leader, because it may hold more
// than an earlier leader does.
func (u *upstream) state() (protocol.SourceState, bool) {
	state := u.self.mysqld.Source.State
	if state == nil || u.self.pool != "" && state.UUID != u.self.record.Lineage.ServerUUID {
		return protocol.SourceState{}, false
	}
	return *state, true
}

// current is like state, for a look that was taken just now. What an archive has shown stays true.
func (u *upstream) current() (protocol.SourceState, bool) {
	state, seen := u.state()
	source := u.self.mysqld.Source
	return state, seen && (source.Age < sourceMemory || source.Archive && source.Failure == "")
}

// surplus returns what this server has executed and its source has not. An archive can be read only from a position that
// it has, so until then a standby goes by what it has expected of its source.
func (u *upstream) surplus() gtid.Set {
	server := u.self.mysqld
	switch state, seen := u.state(); {
	case seen && u.self.pool != "":
		// The leader of a standby may have yet to get from its own source what an earlier leader has passed on.
		return server.Executed.Minus(state.Executed).Minus(u.harmless()).Minus(u.self.record.Lineage.Expected)
	case seen:
		return server.Executed.Minus(state.Executed).Minus(u.harmless())
	case server.Source.Archive:
		return server.Executed.Minus(u.self.record.Lineage.Expected).Minus(u.harmless())
	default:
		return gtid.Set{}
	}
}

// examine reads the part of the surplus that may yet prove harmless.
func (u *upstream) examine() Action {
	if unexamined := u.surplus().Minus(u.self.mysqld.Examined); !unexamined.IsEmpty() && !u.self.mysqld.Examining {
		return Examine{GTIDs: unexamined}
	}
	return nil
}

// newlyHarmless returns the part of the surplus that has proved harmless. It has to be noted, because the binlog that
// proves it will expire.
func (u *upstream) newlyHarmless() gtid.Set { return u.surplus().Intersect(u.self.mysqld.Harmless) }

// diverged returns the changes that this server holds and its source lacks.
func (u *upstream) diverged() gtid.Set {
	return u.surplus().Intersect(u.self.mysqld.Examined).Minus(u.self.mysqld.Harmless)
}

// lacking returns what the source was last seen to have, beyond this set.
func (u *upstream) lacking(held gtid.Set) gtid.Set {
	state, _ := u.state()
	return state.Executed.Minus(held).Minus(u.harmless())
}

// purged returns what the source can no longer send, beyond this set.
func (u *upstream) purged(held gtid.Set) gtid.Set {
	state, _ := u.state()
	return state.Purged.Minus(held).Minus(u.harmless())
}
