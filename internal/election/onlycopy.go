package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// onlyOn names the tables in which the holder has rows that the other member lacks. MEMORY tables are left out, because
// nobody relies on their rows.
//
// Invariant: the only copy of a row is never wiped unless an administrator asks for that. GTIDs do not show such rows,
// which come from writes with the binlog off and from tables that a clone does not copy. So the holder is not rebuilt
// automatically, an election favours it, and as the leader it hands over to a member without the rows only if its pod is
// stopping.
//
// For example: m-0 leads and has a MyISAM table t. m-1 and m-2 are clones, so their t is empty, and onlyOn(m-0, m-1) names
// t. A switchover to m-1 is refused. If m-0 fails and comes back diverged, it keeps its data and asks for an administrator.
func onlyOn(holder, other protocol.Status) []string {
	alsoLost := lostTables(holder, holder.Losses)
	names := slices.DeleteFunc(lostTables(other, lossesBeyond(other, holder)), func(name string) bool { return slices.Contains(alsoLost, name) })
	return slices.Concat(holder.Tables.Unlogged, names)
}

// lostTables names a member's emptied tables and the tables of these losses, apart from MEMORY tables.
func lostTables(member protocol.Status, losses []protocol.Loss) (names []string) {
	tables := slices.Clone(member.Tables.Emptied)
	for _, loss := range losses {
		tables = append(tables, loss.Table)
	}
	for _, table := range tables {
		if !table.Volatile() {
			names = append(names, table.Name)
		}
	}
	return names
}

// sameRows reports whether a clone of the follower would be as good as a clone of the leader. An emptied table rules that
// out, because the table may have been converted to InnoDB a moment ago.
func sameRows(follower, leader protocol.Status) bool {
	return len(follower.Tables.Emptied)+len(follower.Tables.Unlogged)+len(leader.Tables.Unlogged) == 0 &&
		len(lossesBeyond(follower, leader))+len(lossesBeyond(leader, follower)) == 0
}

// lossesBeyond returns the losses of a member that the other member does not share.
func lossesBeyond(member, other protocol.Status) []protocol.Loss {
	return slices.DeleteFunc(slices.Clone(member.Losses), func(loss protocol.Loss) bool { return slices.ContainsFunc(other.Losses, sameLoss(loss)) })
}

// sameLoss matches the losses that come from the same event as a: the same run of mysqld, and the same kind of table.
func sameLoss(a protocol.Loss) func(protocol.Loss) bool {
	return func(b protocol.Loss) bool { return a.ID == b.ID && a.Table.Volatile() == b.Table.Volatile() }
}
