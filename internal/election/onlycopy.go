package election

import (
	"fmt"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/protocol"
)

// rows returns the part of this member's status that onlyOn and sameRows read.
func (s Snapshot) rows() protocol.Status {
	return protocol.Status{Pod: s.Pod, Tables: s.Volume.tables(), Losses: s.Volume.Losses}
}

// onlyOn names the tables in which the holder has rows that the other lacks. Nobody counts on a MEMORY table's.
func onlyOn(holder, other protocol.Status) []string {
	lost := func(member protocol.Status, losses []protocol.Loss) (names []string) {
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
	alsoLost := lost(holder, holder.Losses)
	names := slices.DeleteFunc(lost(other, lossesBeyond(other, holder)), func(name string) bool { return slices.Contains(alsoLost, name) })
	return slices.Concat(holder.Tables.Unlogged, names)
}

// sameRows reports whether a clone of the follower would be as good as one of the leader. An emptied table rules that
// out, because it may have been converted a moment ago.
func sameRows(follower, leader protocol.Status) bool {
	return len(follower.Tables.Emptied)+len(follower.Tables.Unlogged)+len(leader.Tables.Unlogged) == 0 &&
		len(lossesBeyond(follower, leader))+len(lossesBeyond(leader, follower)) == 0
}

// onlyCopyObstacle says why this leader does not hand over to any of those that could otherwise take over.
func (s Snapshot) onlyCopyObstacle() string {
	possible := s.possibleSuccessors()
	if len(possible) == 0 || len(s.successors()) > 0 {
		return ""
	}
	cure := "Convert each with ALTER TABLE … ENGINE=InnoDB, and the followers are rebuilt"
	if len(s.Volume.Unlogged) > 0 {
		cure = "Ask for a rebuild of each follower, one at a time"
	}
	return fmt.Sprintf("%s may hold the only copy of rows of %s, which %s lacks. %s", s.Pod, nameTables(onlyOn(s.rows(), possible[0])), possible[0].Pod, cure)
}

// mayHoldUnloggedRows is true until the leader has looked, after the handover was asked for, and found out. A watch that
// has stopped working does not hold it up for long.
func (s Snapshot) mayHoldUnloggedRows() bool {
	return s.Mysqld.Comparing || s.Mysqld.Unwatched > s.Timers.Handover && s.Timers.Handover < handoverPatience/2
}

func (s Snapshot) explainUnlogged() Action {
	if len(s.Volume.Unlogged) == 0 {
		return nil
	}
	return waitf("leads, and the members differ in %s: it was written to with the binlog off (sql_log_bin=0), and holds the only copy. "+
		"Ask for a rebuild of each follower, one at a time", nameTables(s.Volume.Unlogged)).stalled(protocol.ReasonMembersDiffer)
}

func (s Snapshot) explainOnlyCopy() Action {
	leader, ok := s.ServingLeader()
	if tables := onlyOn(s.rows(), leader); ok && len(tables) > 0 {
		return waitf("may hold the only copy of rows of %s, which the leader %s lacks. To keep them, switch over to %s; "+
			"to drop them, ask for its rebuild", nameTables(tables), leader.Pod, s.Pod).stalled(protocol.ReasonMembersDiffer)
	}
	return nil
}

func nameTables(names []string) string {
	const most = 4
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
