package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// minAcks is what spec.failover.minCopies asks for. Only the server enforces it, which may always be stricter than the
// record. So voters are replaced, and elections held, as they are without it.
func (s Snapshot) minAcks() int {
	if !s.Settings.Enables(protocol.MinCopies) {
		return 0
	}
	return max(s.Settings.MinCopies-1, 0)
}

// leastAcks is the fewest acknowledgements that the leader may wait for.
func (s Snapshot) leastAcks() int { return max(s.record().Acks, s.minAcks()) }

// blockedByMinCopies reports whether the leader could commit, but for minCopies.
func (s Snapshot) blockedByMinCopies() bool {
	acknowledgers := len(s.acknowledgers())
	return s.leading() != nil && s.leading().Acks >= s.minAcks() && acknowledgers >= s.record().Acks && acknowledgers < s.minAcks()
}

// holdsUpClone reports whether commits that wait for a new member would keep that member from ever arriving. MySQL
// does not finish a clone while the donor has a commit waiting.
func (s Snapshot) holdsUpClone() bool {
	otherDonor := slices.ContainsFunc(s.acknowledgers(), func(peer protocol.Status) bool {
		return replicates(peer, s.record().Term) && sameRows(peer, s.rows())
	})
	return s.blockedByMinCopies() && !otherDonor && slices.ContainsFunc(s.present(), func(peer protocol.Status) bool { return peer.Record == nil })
}

// MayProvision reports whether the leader should check its accounts. One that waits for a clone must, since it is no
// donor until then. It writes nothing if they are in place.
func (s Snapshot) MayProvision() bool { return s.RoleStatus().Working || s.holdsUpClone() }
