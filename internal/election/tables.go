package election

import (
	"slices"

	"risso.dev/mysql-operator/internal/protocol"
)

// Members with equal GTIDs can hold different rows. A clone copies only InnoDB's rows, and a restart empties MEMORY
// tables. So each member notes on its volume which of its tables were emptied.
//
// While such a table keeps its engine, a clone would only empty it again. Once it is converted to InnoDB, a clone is
// the cure. For example: m-1 is cloned, and notes that its MyISAM table t is empty. An administrator converts t, and
// the note becomes a Loss. The leader has no such Loss, so m-1 is rebuilt, and takes over the leader's: none.

// maxEmptied keeps the volume's state small enough to store with every new record.
const maxEmptied = 2000

// Inventory is a recent list of the server's tables.
type Inventory struct {
	// NotInnoDB lists those of other engines, and New those of them that the list before did not have.
	NotInnoDB, New []protocol.Table
	// Converted names the tables of Volume.Emptied that are InnoDB's now.
	Converted []string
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
	slices.SortStableFunc(emptied, func(a, b protocol.Loss) int { return favor(!a.Table.Volatile(), !b.Table.Volatile()) })
	v.Emptied, v.Inventoried = emptied[:min(len(emptied), maxEmptied)], true
	return v
}

// noteFailedTable comes before the applier is started again, which drops the rest of the transaction that failed.
func (s Snapshot) noteFailedTable() Action {
	volume, table := s.Volume, s.Mysqld.FailedTable
	noted := slices.ContainsFunc(volume.Emptied, func(loss protocol.Loss) bool { return loss.Table.Name == table.Name })
	if table == (protocol.Table{}) || noted {
		return nil
	}
	volume.Emptied = append(slices.Clone(volume.Emptied), protocol.Loss{ID: s.Mysqld.Run, Table: table})
	return StoreVolume{Volume: volume, Why: "its applier has failed on " + table.Name + ", which cannot roll back"}
}

// trackEmptiedTables follows the emptied tables as they are converted, renamed and dropped.
func (s Snapshot) trackEmptiedTables() Action {
	inventory, volume := s.Mysqld.Inventory, s.Volume
	if inventory == nil || volume.Data != Member || len(volume.Emptied) == 0 {
		return nil
	}
	listed := map[string]bool{}
	for _, table := range inventory.NotInnoDB {
		listed[table.Name] = true
	}
	volume.Emptied = nil
	for _, loss := range s.Volume.Emptied {
		switch {
		case listed[loss.Table.Name]:
			volume.Emptied = append(volume.Emptied, loss)
		case !slices.Contains(inventory.Converted, loss.Table.Name):
			// It was dropped, or else it is one of the new ones under another name.
			for _, table := range inventory.New {
				if renamed := (protocol.Loss{ID: loss.ID, Table: table}); table.Engine == loss.Table.Engine && !slices.Contains(volume.Emptied, renamed) {
					volume.Emptied = append(volume.Emptied, renamed)
				}
			}
		case !slices.ContainsFunc(volume.Losses, sameLoss(loss)):
			volume.Losses = append(slices.Clone(volume.Losses), loss)
		}
	}
	if slices.Equal(volume.Emptied, s.Volume.Emptied) {
		return nil
	}
	return StoreVolume{Volume: volume, Why: "a table that it lost the rows of was converted, renamed or dropped"}
}

func sameLoss(a protocol.Loss) func(protocol.Loss) bool {
	return func(b protocol.Loss) bool { return a.ID == b.ID && a.Table.Volatile() == b.Table.Volatile() }
}

// lossesBeyond returns those of a member that another does not share.
func lossesBeyond(member, other protocol.Status) []protocol.Loss {
	return slices.DeleteFunc(slices.Clone(member.Losses), func(loss protocol.Loss) bool { return slices.ContainsFunc(other.Losses, sameLoss(loss)) })
}

// convertedLoss says why the member differs from the leader in a table that a clone would now copy.
func (s Snapshot) convertedLoss() string {
	leader, ok := s.ServingLeader()
	if !ok || s.Mysqld == nil || len(onlyOn(s.rows(), leader)) > 0 {
		return ""
	}
	if differing := slices.Concat(lossesBeyond(s.rows(), leader), lossesBeyond(leader, s.rows())); len(differing) > 0 {
		return "its rows of " + differing[0].Table.Name + " are not the leader's, from before that table was InnoDB's"
	}
	return ""
}

// Tables returns what the member reports of tables that have fewer copies than the rest.
func (s Snapshot) Tables() protocol.Tables {
	tables := s.Volume.tables()
	if s.Mysqld != nil && s.Mysqld.Inventory != nil {
		tables.NotInnoDB = firstTables(s.Mysqld.Inventory.NotInnoDB)
	}
	return tables
}

func (v Volume) tables() protocol.Tables {
	tables := protocol.Tables{Unlogged: firstTables(v.Unlogged)}
	for _, loss := range firstTables(v.Emptied) {
		tables.Emptied = append(tables.Emptied, loss.Table)
	}
	return tables
}

func firstTables[T any](tables []T) []T { return tables[:min(len(tables), protocol.MaxListedTables)] }
