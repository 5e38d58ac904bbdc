package topology

import (
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

// DefaultMinCopies is spec.failover.minCopies if that is unset.
const DefaultMinCopies = 1

// MinCopies returns the minimum of copies that the agents enforce now, which may not yet be the spec's.
func (t *Topology) MinCopies() int {
	if !t.Settings.Enables(protocol.MinCopies) {
		return DefaultMinCopies
	}
	return max(t.Settings.MinCopies, DefaultMinCopies)
}

// Copies returns the least number of members that hold a write when it succeeds.
func (t *Topology) Copies() int { return max(t.Record.Acks+1, t.MinCopies()) }

// LacksCopies reports whether m is a leader that cannot commit because fewer members serve than MinCopies asks for.
//
// Nothing is wrong with such a leader, so the steps that bring the other members back must not wait for it to serve.
// For example, with minCopies 3 of 3 members, a canary that fails also blocks the leader's writes. If its rollback
// waited for a serving leader, neither would ever recover.
func (t *Topology) LacksCopies(m Member) bool {
	return m.Leads() && m.Running() && 1+len(t.Members.Filter(Not(Member.Leads), Member.Serving)) < t.MinCopies()
}

// Healthy reports whether m serves, or is a leader that only LacksCopies.
func (t *Topology) Healthy(m Member) bool { return m.Serving() || t.LacksCopies(m) }

// HealthyLeader returns the leader if it serves, or only LacksCopies.
func (t *Topology) HealthyLeader() (Member, bool) {
	if leader, ok := t.ServingLeader(); ok {
		return leader, true
	}
	return t.Members.Find(t.LacksCopies)
}

// LacksDonor reports whether m needs a clone that no healthy member can give. MySQL clones only between compatible
// releases, so this happens to a member that starts empty on the new image while the others still run the old one.
func (t *Topology) LacksDonor(m Member) bool {
	own, err := version.Parse(m.Report.Version)
	if err != nil || m.Role() != protocol.Joining || m.Stopping() || m.Image() != t.Applied.MysqlImage {
		return false
	}
	canDonate := func(donor Member) bool {
		theirs, err := version.Parse(donor.Report.Version)
		return err == nil && own.CanClone(theirs)
	}
	return t.Members.Any(Member.Leads, t.Healthy) && !t.Members.Any(t.Healthy, canDonate)
}

// CanSpareAFollower reports whether writes go on if one more follower is away, besides those that lack a donor.
func (t *Topology) CanSpareAFollower() bool {
	remaining := len(t.Members.Filter(Not(t.LacksDonor))) - 1
	return remaining >= t.Copies()
}
