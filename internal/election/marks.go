package election

import "slices"

// volumeMarks keeps the warnings on the volume true, such as Volume.RelayLogSuspect and Volume.Imported.
type volumeMarks struct {
	self     *self
	timers   *Timers
	errant   *errantGTIDs
	receiver *receiver
}

// updateOnLeader notes what the leader may hold the only copy of. A leader holds every acknowledged write, so its relay log
// is no longer suspect.
func (m *volumeMarks) updateOnLeader() Action {
	old := m.self.volume
	volume := old
	volume.RelayLogSuspect, volume.Imported, volume.Unlogged = false, !m.errant.foreign().IsEmpty(), m.self.mysqld.Unlogged
	if volume.RelayLogSuspect == old.RelayLogSuspect && volume.Imported == old.Imported && slices.Equal(volume.Unlogged, old.Unlogged) {
		return nil
	}
	return StoreVolume{Volume: volume, Why: "it leads"}
}

// clearOnFollower drops a mark that no longer holds.
func (m *volumeMarks) clearOnFollower() Action {
	volume, server := m.self.volume, m.self.mysqld
	credential, admitted := m.receiver.credential()
	switch {
	case volume.Tail != "":
		return StoreVolume{Volume: volume.WithoutTail(), Why: "it stepped down with no commit waiting"}
	// The credential is newer than anything that an earlier run of mysqld acknowledged, so its floor includes all of that.
	case volume.RelayLogSuspect && admitted && server.Held().Contains(credential.Floor):
		volume.RelayLogSuspect = false
		return StoreVolume{Volume: volume, Why: "it holds again all that it can have acknowledged"}
	case volume.Imported && m.self.record.Lineage.Errant(server.Executed).IsEmpty():
		volume.Imported = false
		return StoreVolume{Volume: volume, Why: "what was imported is in the lineage"}
	case volume.Rebuilds.Count > 0 && m.timers.Healthy >= rebuildMemory:
		volume.Rebuilds = Rebuilds{}
		return StoreVolume{Volume: volume, Why: "its last rebuild has held"}
	default:
		return nil
	}
}
