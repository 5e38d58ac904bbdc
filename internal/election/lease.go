package election

import (
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// Lease is the member's view of the Kubernetes Lease that holds the record. It has nothing to do with the leader lease,
// which is a span of time.
type Lease struct {
	// Read is true once the API server itself has returned the Lease. A watch event does not count.
	Read bool
	// SinceRead is how long ago it last did so.
	SinceRead time.Duration
	// Stale is true if the Lease should be read again.
	Stale bool
	// BackingOff is true for a moment after a call to the API server has failed, so that the member gets other things done.
	BackingOff bool
	// Version is what an update of the record compares. It is empty if there is no Lease.
	Version string
	Record  *protocol.Record
	// Own is true if Record comes from a confirmed update by this member, which has tried no other update since. Only
	// then is it certain that none of its updates can still land.
	Own bool
	// Expected is the newest record that was known to exist before the last read.
	Expected protocol.Stamp
}

// AfterUpdate returns the view once an update of the record has succeeded.
func (l Lease) AfterUpdate(version string, record protocol.Record) Lease {
	return Lease{Read: true, Version: version, Record: &record, Own: true}
}

// AfterFailedUpdate returns the view after a conflict, or after a timeout that leaves the result unknown.
func (l Lease) AfterFailedUpdate() Lease {
	l.Own, l.Stale = false, true
	return l
}

// AfterFailedRead returns the view after a read that got no answer. The member reads again until it gets one.
func (l Lease) AfterFailedRead() Lease {
	l.Stale = true
	return l
}

// AfterEvent returns the view once a watch has shown this version. A watch can be late, so it is believed only if it
// shows a newer record. Any other change has the member read the Lease again.
func (l Lease) AfterEvent(version string, record *protocol.Record) Lease {
	switch {
	case !l.Read || version == l.Version:
	case record != nil && l.Record != nil && record.History == l.Record.History && record.Stamp().After(l.Record.Stamp()):
		l.Version, l.Record, l.Own = version, record, false
	default:
		l.Stale = true
	}
	return l
}

// leaseView compares the copies of the record: the Lease's, the volume's and the peers'. Its rules keep the first two
// current.
type leaseView struct {
	Lease
	self  *self
	peers *roster
}

// read keeps the view current. A peer with a newer record prompts a read too, so the member needs no working watch.
func (l *leaseView) read() Action {
	newest := l.newestRecord().Stamp()
	behind := newest.After(l.Expected) && (l.Record == nil || newest.After(l.Record.Stamp()))
	if (!l.Read || l.Stale || behind) && !l.BackingOff {
		return ReadLease{}
	}
	if !l.Read {
		return waitf("cannot read the Lease from the API server")
	}
	return nil
}

func (l *leaseView) afterRead(version string, record *protocol.Record) Lease {
	same := record != nil && l.Record != nil && record.History == l.Record.History && record.Stamp() == l.Record.Stamp()
	return Lease{Read: true, Version: version, Record: record, Own: l.Own && same, Expected: l.newestRecord().Stamp()}
}

// saveRecord puts a record on the volume before the member acts on it, so that the record outlives the Lease.
func (l *leaseView) saveRecord() Action {
	if l.Record == nil {
		return nil
	}
	record, volume := *l.Record, l.self.volume
	founder := volume.Data == Blank && record.HasVoter(l.self.voter)
	if !founder && (volume.Record == nil || !record.Stamp().After(volume.Record.Stamp())) {
		return nil
	}
	if founder {
		volume.Data = Member
	}
	volume.Record = &record
	if record.Leader == l.self.pod && l.self.mysqld != nil && votedIn(&l.self.mysqld.Server, record.Term) {
		// The member has won. From now on its binlog may end in transactions that nobody acknowledged.
		volume.Tail = volume.ServerUUID
	}
	return StoreVolume{Volume: volume, Why: "a new record"}
}

// afterConfirming guards an action that lets more writes succeed.
//
// Invariant: the leader's server is never less strict than the record, nor than any record that can still land. An
// update that timed out may land later. So unless its last update was confirmed, the leader first writes the record
// again unchanged. That gives the Lease a new version, against which the earlier update must fail.
//
// For example: m-0 leads with acks 0. It sets its server to wait for one acknowledgement, and its update to acks 1 times
// out. Then its follower crashes. If m-0 went back to committing alone and the update landed afterwards, the record would
// claim two copies of writes that have one, and the follower could be elected without them.
func (l *leaseView) afterConfirming(action Action) Action {
	if l.Own {
		return action
	}
	return UpdateRecord{Record: nextRevision(l.self.record), Why: "confirming the record"}
}

// unlessBackingOff holds back an update that can wait, so that the rules after it run while the API server is away.
func (l *leaseView) unlessBackingOff(update UpdateRecord) Action {
	if l.BackingOff {
		return nil
	}
	return update
}

// newestRecord returns the newest record of the member's history that is on its own volume or on a peer's.
func (l *leaseView) newestRecord() protocol.Record {
	newest := l.self.record
	for _, peer := range l.peers.all {
		if peer.Status == nil || peer.Status.Record == nil {
			continue
		}
		if theirs := peer.Status.Record; theirs.History == newest.History && theirs.Stamp().After(newest.Stamp()) {
			newest = *theirs
		}
	}
	return newest
}

// lost reports whether the Lease has no record, or has gone back in time, as it does when etcd is restored.
func (l *leaseView) lost() bool {
	if !l.Read {
		return false
	}
	return l.Record == nil || !l.foreignVolume() && l.Expected.After(l.Record.Stamp())
}

// foreignVolume reports whether the volume holds the data of another history than the Lease's.
func (l *leaseView) foreignVolume() bool {
	return l.self.volume.Record != nil && l.Record != nil && l.self.record.History != l.Record.History
}

// hasCurrentRecord reports whether the member holds the cluster's data, and has saved the record that it last saw.
func (l *leaseView) hasCurrentRecord() bool {
	return l.self.volume.Data == Member && l.Read && !l.lost() && !l.foreignVolume() && l.self.record.Stamp() == l.Record.Stamp()
}

// termEnded reports whether any copy of the record shows that the leader of this term has been deposed.
func (l *leaseView) termEnded(term uint64) bool {
	return l.newestRecord().Term > term || l.foreignVolume() || l.Record != nil && l.Record.Term > term
}
