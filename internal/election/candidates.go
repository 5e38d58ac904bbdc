package election

import (
	"cmp"
	"slices"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// candidates decides which members of a ballot may win, and ranks them.
//
// Invariant: the winner holds every acknowledged write. Each such write is in the lineage, and some vote of a quorum shows
// it. Nobody can tell which transactions were acknowledged, so a candidate must hold every transaction of the lineage
// that any vote shows. The ranking among the candidates is only a preference.
//
// For example: the lineage is all that server a wrote. m-1 votes with a:1-11, and m-2 with a:1-10 and the errant x:1. Only
// m-1 is a candidate, even if a switchover asked for m-2: a:11 may have been acknowledged, and x:1 cannot have been.
type candidates struct {
	self *self
	spec *spec
}

// ranked returns the members of the ballot that may win, best first.
func (c *candidates) ranked(ballot []protocol.Status) []protocol.Status {
	record := c.self.record
	var required gtid.Set
	for _, member := range ballot {
		required = required.Union(record.Lineage.WithoutErrant(member.Server.Vote.Held))
	}
	eligible := slices.DeleteFunc(slices.Clone(ballot), func(member protocol.Status) bool {
		cannotApply := member.Server.ApplierError != "" && !member.Server.Backlog().IsEmpty()
		return cannotApply || !member.Server.Vote.Held.Contains(required)
	})
	nothingErrant := func(m protocol.Status) bool { return record.Lineage.Errant(m.Server.Vote.Held).IsEmpty() }
	preferred := func(m protocol.Status) bool { return m.Pod == record.Election.Preferred }
	hasEveryRow := func(m protocol.Status) bool {
		return !slices.ContainsFunc(ballot, func(other protocol.Status) bool { return len(onlyOn(other, m)) > 0 })
	}
	ledLast := func(m protocol.Status) bool { return m.Pod == record.LastLeader }
	slices.SortFunc(eligible, func(a, b protocol.Status) int {
		return cmp.Or(
			favor(nothingErrant(a), nothingErrant(b)),
			favor(!a.Stopping, !b.Stopping),
			favor(preferred(a), preferred(b)),
			favor(hasEveryRow(a), hasEveryRow(b)),
			c.spec.compareAsLeaders(a, b),
			favor(ledLast(a), ledLast(b)),
			cmp.Compare(a.Server.Vote.Backlog, b.Server.Vote.Backlog),
			cmp.Compare(a.Pod, b.Pod),
		)
	})
	return eligible
}
