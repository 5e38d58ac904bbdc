package mysqlcluster

import (
	"fmt"

	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/protocol"
)

// The reasons of the Redundant condition.
const (
	reasonEnoughCopies  = "EnoughCopies"
	reasonTooFewCopies  = "TooFewCopies"
	reasonTablesEmptied = "TablesEmptied"
)

// minCopies returns the number that the agents enforce, which may not yet be the spec's.
func (c *Cluster) minCopies() int {
	if !c.settings.Enables(protocol.MinCopies) {
		return defaultMinCopies
	}
	return max(c.settings.MinCopies, defaultMinCopies)
}

// copies returns how many members hold a write that succeeds now, at the least.
func (c *Cluster) copies() int { return max(c.record.Acks+1, c.minCopies()) }

// redundancy returns the Redundant condition. A cluster that takes no writes may have it, since none succeeds on fewer copies.
func (c *Cluster) redundancy() (redundant bool, reason, message string) {
	if c.replicas() == 0 {
		return false, reasonStopped, "spec.replicas is 0"
	}
	if message := c.unloggedRows(); message != "" {
		return false, protocol.ReasonMembersDiffer, message
	}
	if message := c.emptiedTables(); message != "" {
		return false, reasonTablesEmptied, message
	}
	if c.record.Term == 0 {
		return false, reasonNoLeader, "the members have not recorded who holds the data"
	}
	promised := protocol.SettledAcks(c.replicas()) + 1
	message = fmt.Sprintf("a write succeeds once it is on %d of %d members", c.copies(), c.replicas())
	if c.copies() >= promised {
		return true, reasonEnoughCopies, message
	}
	message += fmt.Sprintf(", and should be on %d", promised)
	if m, ok := c.members.find(not(member.serving)); ok {
		message += fmt.Sprintf("; waiting for %s: %s", m.name, clip.Plain(c.describe(m), maxMessageBytes))
	}
	return false, reasonTooFewCopies, message + ". To have writes block instead, set spec.failover.minCopies"
}

// lacksCopies reports whether a leader cannot commit because fewer members are there than minCopies asks for.
// Nothing is wrong with such a leader, so what would bring the others back must not wait for it.
func (c *Cluster) lacksCopies(m member) bool {
	return m.leads && m.running() && 1+len(c.members.filter(not(isLeader), member.serving)) < c.minCopies()
}

// sound reports whether a member serves, or would if the others were there.
func (c *Cluster) sound(m member) bool { return m.serving() || c.lacksCopies(m) }

// soundLeader is servingLeader, or else one that only lacks copies.
func (c *Cluster) soundLeader() (member, bool) {
	if leader, ok := c.servingLeader(); ok {
		return leader, true
	}
	return c.members.find(c.lacksCopies)
}
