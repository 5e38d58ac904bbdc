package election

import "risso.dev/mysql-operator/internal/protocol"

// Lease is the member's view of the Lease.
type Lease struct {
	// Read is true once the API server itself has answered.
	Read bool
	// Stale is true if it should be asked again.
	Stale bool
	// BackingOff is true for a moment after a call has failed, so that the member gets other things done.
	BackingOff bool
	// Version is what a swap compares. It is empty if there is no Lease.
	Version string
	Record  *protocol.Record
	// Own is true if Record is from this member's own confirmed swap, and it has tried none since. Only then can no
	// swap of its own still land.
	Own bool
	// Expected is the newest record that was known to exist before the last read.
	Expected protocol.Stamp
}

// AfterRead returns the view once the ReadLease that was decided on s has succeeded.
func (s Snapshot) AfterRead(version string, record *protocol.Record) Lease {
	old := s.Lease
	same := record != nil && old.Record != nil && record.History == old.Record.History && record.Stamp() == old.Record.Stamp()
	return Lease{Read: true, Version: version, Record: record, Own: old.Own && same, Expected: s.newestKnown()}
}

// AfterUpdate returns the view once a swap has succeeded.
func (l Lease) AfterUpdate(version string, record protocol.Record) Lease {
	return Lease{Read: true, Version: version, Record: &record, Own: true}
}

// AfterFailedUpdate returns the view after a conflict, or a timeout that leaves the result unknown.
func (l Lease) AfterFailedUpdate() Lease {
	l.Own, l.Stale = false, true
	return l
}

// AfterEvent returns the view once a watch has shown this. A watch can be late, so it is believed only about progress.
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

// readLease keeps the view current. A peer with a newer record is a hint that needs no working watch.
func (s Snapshot) readLease() Action {
	newest := s.newestKnown()
	behind := newest.After(s.Lease.Expected) && (s.Lease.Record == nil || newest.After(s.Lease.Record.Stamp()))
	if (!s.Lease.Read || s.Lease.Stale || behind) && !s.Lease.BackingOff {
		return ReadLease{}
	}
	if !s.Lease.Read {
		return waitf("cannot read the Lease from the API server")
	}
	return nil
}

// newestRecord returns the newest copy of the member's history, among its own and its peers'.
func (s Snapshot) newestRecord() protocol.Record {
	newest := s.record()
	for _, peer := range s.Peers {
		if peer.Status == nil || peer.Status.Record == nil {
			continue
		}
		if theirs := peer.Status.Record; theirs.History == newest.History && theirs.Stamp().After(newest.Stamp()) {
			newest = *theirs
		}
	}
	return newest
}

func (s Snapshot) newestKnown() protocol.Stamp { return s.newestRecord().Stamp() }

// leaseLost reports whether the Lease has no record, or has gone back in time.
func (s Snapshot) leaseLost() bool {
	if !s.Lease.Read {
		return false
	}
	return s.Lease.Record == nil || !s.foreignVolume() && s.Lease.Expected.After(s.Lease.Record.Stamp())
}

func (s Snapshot) foreignVolume() bool {
	return s.Volume.Record != nil && s.Lease.Record != nil && s.Volume.Record.History != s.Lease.Record.History
}

// hasCurrentRecord reports whether the member has data of the cluster, and has saved the record that it last saw.
func (s Snapshot) hasCurrentRecord() bool {
	return s.Volume.Data == Member && s.Lease.Read && !s.leaseLost() && !s.foreignVolume() &&
		s.record().Stamp() == s.Lease.Record.Stamp()
}

// saveRecord puts a record on the volume before the member acts on it, so that it outlives the Lease.
func (s Snapshot) saveRecord() Action {
	record, volume := *s.Lease.Record, s.Volume
	founder := volume.Data == Blank && record.HasVoter(s.voter())
	if !founder && (volume.Record == nil || !record.Stamp().After(volume.Record.Stamp())) {
		return nil
	}
	if founder {
		volume.Data = Member
	}
	volume.Record = &record
	if record.Leader == s.Pod && s.Mysqld != nil && answers(&s.Mysqld.Server, record.Term) {
		volume.Tail = volume.ServerUUID
	}
	return StoreVolume{Volume: volume, Why: "a new record"}
}
