package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// maxEmptied keeps the volume's state small enough to store with every new record.
const maxEmptied = 2000

// Inventory is a recent list of the server's tables.
type Inventory struct {
	// NotInnoDB lists the tables of other engines. New lists those of them that the previous inventory did not have.
	NotInnoDB, New []protocol.Table
	// Converted names the tables of Volume.Emptied that use InnoDB now.
	Converted []string
}

// tableCopies tracks the tables in which this member's rows may differ from the others', although its GTIDs do not.
//
// A clone copies only InnoDB's rows, and a restart empties MEMORY tables. So each member notes on its volume which of its
// tables were emptied. While such a table keeps its engine, a clone would only empty it again. Once the table has been
// converted to InnoDB, a clone repairs it.
//
// For example: m-1 is cloned, and notes that its MyISAM table t is empty. An administrator converts t, and the note moves
// to Volume.Losses. The leader has no such loss, so m-1 is rebuilt. The new clone takes over the leader's losses, which
// are none.
type tableCopies struct {
	self  *self
	peers *roster
}

// noteFailedTable marks the table on which the applier has failed as emptied, since that table cannot roll back. It must
// run before the applier is started again, because the restart drops the rest of the failed transaction.
func (t *tableCopies) noteFailedTable() Action {
	volume, table := t.self.volume, t.self.mysqld.FailedTable
	noted := slices.ContainsFunc(volume.Emptied, func(loss protocol.Loss) bool { return loss.Table.Name == table.Name })
	if table == (protocol.Table{}) || noted {
		return nil
	}
	volume.Emptied = append(slices.Clone(volume.Emptied), protocol.Loss{ID: t.self.mysqld.Run, Table: table})
	return StoreVolume{Volume: volume, Why: "its applier has failed on " + table.Name + ", which cannot roll back"}
}

// trackEmptied keeps Volume.Emptied current as its tables are converted, renamed and dropped.
func (t *tableCopies) trackEmptied() Action {
	inventory, volume := t.self.mysqld.Inventory, t.self.volume
	if inventory == nil || volume.Data != Member || len(volume.Emptied) == 0 {
		return nil
	}
	listed := map[string]bool{}
	for _, table := range inventory.NotInnoDB {
		listed[table.Name] = true
	}
	volume.Emptied = nil
	for _, loss := range t.self.volume.Emptied {
		switch {
		case listed[loss.Table.Name]:
			volume.Emptied = append(volume.Emptied, loss)
		case !slices.Contains(inventory.Converted, loss.Table.Name):
			// The table was dropped or renamed. Any new table of the same engine may be it under another name.
			for _, table := range inventory.New {
				renamed := protocol.Loss{ID: loss.ID, Table: table}
				if table.Engine == loss.Table.Engine && !slices.Contains(volume.Emptied, renamed) {
					volume.Emptied = append(volume.Emptied, renamed)
				}
			}
		case !slices.ContainsFunc(volume.Losses, sameLoss(loss)):
			volume.Losses = append(slices.Clone(volume.Losses), loss)
		}
	}
	if slices.Equal(volume.Emptied, t.self.volume.Emptied) {
		return nil
	}
	return StoreVolume{Volume: volume, Why: "a table that it lost the rows of was converted, renamed or dropped"}
}

// convertedLoss says why the member differs from the leader in a table that a clone would now copy, if it does.
func (t *tableCopies) convertedLoss() string {
	leader, ok := t.peers.servingLeader()
	own := t.self.basicStatus()
	if !ok || t.self.mysqld == nil || len(onlyOn(own, leader)) > 0 {
		return ""
	}
	if differing := slices.Concat(lossesBeyond(own, leader), lossesBeyond(leader, own)); len(differing) > 0 {
		return "its rows of " + differing[0].Table.Name + " are not the leader's, from before that table was InnoDB's"
	}
	return ""
}

// explainUnlogged says that this leader was written to with the binlog off.
func (t *tableCopies) explainUnlogged() Action {
	unlogged := t.self.volume.Unlogged
	if len(unlogged) == 0 {
		return nil
	}
	return waitf("leads, and the members differ in %s: it was written to with the binlog off (sql_log_bin=0), and holds the only copy. "+
		"Ask for a rebuild of each follower, one at a time", nameTables(unlogged)).needsAdministrator(protocol.ReasonMembersDiffer)
}

// explainOnlyCopy says that this follower holds rows that its leader lacks.
func (t *tableCopies) explainOnlyCopy() Action {
	leader, ok := t.peers.servingLeader()
	if tables := onlyOn(t.self.basicStatus(), leader); ok && len(tables) > 0 {
		return waitf("may hold the only copy of rows of %s, which the leader %s lacks. To keep them, switch over to %s; "+
			"to drop them, ask for its rebuild", nameTables(tables), leader.Pod, t.self.pod).needsAdministrator(protocol.ReasonMembersDiffer)
	}
	return nil
}

// Started returns the volume once this run of mysqld has found these tables, before it has applied anything.
func (v Volume) Started(run string, notInnoDB []protocol.Table, isClone bool) Volume {
	cloned := v.Data == Cloned || isClone && !v.Inventoried
	emptied := slices.Clone(v.Emptied)
	for _, table := range notInnoDB {
		if table.Volatile() || cloned {
			emptied = slices.DeleteFunc(emptied, func(old protocol.Loss) bool { return old.Table.Name == table.Name })
			emptied = append(emptied, protocol.Loss{ID: run, Table: table})
		}
	}
	// If the list is too long, MEMORY tables are the first to be left out.
	slices.SortStableFunc(emptied, func(a, b protocol.Loss) int { return favor(!a.Table.Volatile(), !b.Table.Volatile()) })
	v.Emptied, v.Inventoried = emptied[:min(len(emptied), maxEmptied)], true
	return v
}

// tables returns as many of the volume's unlogged and emptied tables as a status can carry.
func (v Volume) tables() protocol.Tables {
	tables := protocol.Tables{Unlogged: firstTables(v.Unlogged)}
	for _, loss := range firstTables(v.Emptied) {
		tables.Emptied = append(tables.Emptied, loss.Table)
	}
	return tables
}

func firstTables[T any](tables []T) []T { return tables[:min(len(tables), protocol.MaxListedTables)] }
