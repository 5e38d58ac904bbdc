package protocol

// MaxListedTables bounds each list of tables in a Report.
const MaxListedTables = 20

// Table is a table whose engine is not InnoDB. A clone or a restore copies its definition, and none of its rows.
type Table struct {
	// Name is as SQL spells it: `database`.`table`.
	Name   string `json:"name"`
	Engine string `json:"engine"`
}

// Volatile reports whether the table loses its rows at each restart, so that no application can rely on them.
func (t Table) Volatile() bool { return t.Engine == "MEMORY" }

// Tables names the tables whose rows may not be on every member. Each agent sends it to its peers in the Status, and to
// the operator in the Report. Each list holds at most MaxListedTables.
type Tables struct {
	// NotInnoDB lists the member's tables that a clone or a restore would empty.
	NotInnoDB []Table `json:"notInnoDB,omitempty"`
	// Emptied lists the tables whose rows this member has lost in a clone or a restart.
	Emptied []Table `json:"emptied,omitempty"`
	// Unlogged lists the tables that were changed on this member with the binlog off, and that differ on another
	// member.
	Unlogged []string `json:"unlogged,omitempty"`
}

// Loss records one clone or restart that emptied tables which have since been converted to InnoDB. Once they are
// converted, every clone of the member inherits the missing rows. So two members hold the same rows only if they have
// the same losses.
//
// For example, B is cloned from A, and gets an empty copy of a MyISAM table. The table is then converted to InnoDB, and
// C is cloned from B. All three have equal GTIDs and only InnoDB tables, but B and C share a loss that A does not have.
type Loss struct {
	// ID is the Server.Run of the mysqld that found the tables empty.
	ID string `json:"id"`
	// Table is one of the emptied tables, with the engine that it had then.
	Table Table `json:"table"`
}
