package protocol

// MaxListedTables bounds each list of tables in a Report.
const MaxListedTables = 20

// Table is a table whose engine is not InnoDB. A clone or a restore copies its definition, and none of its rows.
type Table struct {
	// Name is as SQL spells it: `database`.`table`.
	Name   string `json:"name"`
	Engine string `json:"engine"`
}

// Volatile reports whether the table loses its rows at each restart, so that nobody can count on them.
func (t Table) Volatile() bool { return t.Engine == "MEMORY" }

// Tables names the data that has fewer copies than the rest. Each list holds the first MaxListedTables.
type Tables struct {
	// NotInnoDB lists the member's tables that a clone or a restore would empty.
	NotInnoDB []Table `json:"notInnoDB,omitempty"`
	// Emptied lists those whose rows this member has lost, to a clone or a restart.
	Emptied []Table `json:"emptied,omitempty"`
	// Unlogged lists the tables that were changed on this member with the binlog off, and differ on another.
	Unlogged []string `json:"unlogged,omitempty"`
}

// Loss is one clone or restart that emptied tables which have since been converted to InnoDB. From then on, the
// difference would pass from clone to clone, so two members hold the same rows only if they have the same losses.
type Loss struct {
	// ID is that of the run of mysqld that found the tables empty.
	ID string `json:"id"`
	// Table is one of them, with the engine that it had.
	Table Table `json:"table"`
}
