package upstream

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/version"
)

const (
	// surveyTimeout leaves time to list very many tables.
	surveyTimeout = 10 * time.Minute
	// leastRetention is how long binlogs should be kept to outlast a copy, and an outage of the standby.
	leastRetention = 24 * time.Hour
	maxNamed       = 3
)

// Target describes the server that is to hold the copy.
type Target struct {
	Version version.Version
	// CaseMode is its lower_case_table_names.
	CaseMode string
	// FreeBytes is the room on its volume.
	FreeBytes int64
}

// Survey is what a look at a source has found, before it is copied.
type Survey struct {
	Version version.Version
	// Databases are those to copy, and Bytes is roughly their size.
	Databases []string
	Bytes     int64
	// Problems keep the source from being followed, and DumpProblems from being copied by a dump. Each says how to fix it.
	Problems, DumpProblems []string
	// WhyNoClone is empty if nothing is known to speak against a clone.
	WhyNoClone string
	// CloneCnf holds the lines of my.cnf that a server must have in order to clone the source.
	CloneCnf string
	Warnings []string
}

// surveyor holds what the checks share.
type surveyor struct {
	Survey
	server    Server
	target    Target
	pool      *sql.DB
	variables map[string]string
	grants    grants
	// account is the source's name for the account, quoted for a statement.
	account string
}

// Survey finds all that the source lacks at once, so that its administrator need not come back for each thing.
func (s Server) Survey(ctx context.Context, target Target) (Survey, error) {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	state, err := s.State(ctx)
	if err != nil {
		return Survey{}, errors.New(s.Explain(err))
	}
	if _, known := state.Committed(); !known {
		return Survey{}, errors.New(WhyNothingCommitted(s, state))
	}
	v := &surveyor{server: s, target: target}
	if v.Version, err = version.Parse(state.Version); err != nil {
		return Survey{}, err
	}
	if v.pool, err = s.Open(nil); err != nil {
		return Survey{}, err
	}
	defer v.pool.Close()
	for _, step := range []func(context.Context) error{v.readServer, v.checkDatabases, v.checkLogFilters, v.checkTables, v.checkForeignKeys, v.checkClone} {
		if err := step(ctx); err != nil {
			return Survey{}, errors.New(s.Explain(err))
		}
	}
	v.checkVersion()
	v.checkBinlog(state)
	v.checkPrivileges()
	return v.Survey, nil
}

// State looks at the source once. It does not ask whether a read-only source replicates.
func (s Server) State(ctx context.Context) (protocol.SourceState, error) {
	lookout, err := s.Look(ctx)
	if err != nil {
		return protocol.SourceState{}, err
	}
	defer lookout.Close()
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	return lookout.variables(ctx)
}

func (v *surveyor) problemf(format string, args ...any) {
	v.Problems = append(v.Problems, fmt.Sprintf(format, args...))
}

func (v *surveyor) readServer(ctx context.Context) error {
	rows, err := Table(ctx, v.pool, "SHOW GLOBAL VARIABLES")
	if err != nil {
		return err
	}
	v.variables = map[string]string{}
	for _, row := range rows {
		v.variables[row["Variable_name"]] = row["Value"]
	}
	if err := v.pool.QueryRowContext(ctx, "SELECT CURRENT_USER()").Scan(&v.account); err != nil {
		return errors.WithStack(err)
	}
	at := strings.LastIndexByte(v.account, '@')
	v.account = Identifier(v.account[:max(at, 0)]) + "@" + Identifier(v.account[at+1:])
	v.grants, err = ownGrants(ctx, v.pool)
	return err
}

func (v *surveyor) checkVersion() {
	const fix = "Set spec.mysqlOpts.image to MySQL %s"
	from, to := v.Version.Series(), v.target.Version.Series()
	between, skips := from.Skips(to)
	switch eight := (version.Series{Major: 8}); {
	case from.Compare(version.Series{Major: 5, Minor: 7}) < 0:
		v.problemf("it runs MySQL %s. Upgrade it to 5.7 first", v.Version)
	case from.Compare(eight) < 0 && to != eight:
		v.problemf("it runs MySQL %s, which only 8.0 can follow. "+fix+", and upgrade after the move", v.Version, eight)
	case from.Compare(to) > 0:
		v.problemf("it runs MySQL %s, which is newer than the image's %s. "+fix+" or later", v.Version, v.target.Version, from)
	case from.Compare(eight) >= 0 && skips:
		v.problemf("it runs MySQL %s, which the image's %s cannot follow. "+fix+" or %s", v.Version, v.target.Version, from, between)
	}
	if mode := v.variables["lower_case_table_names"]; (mode == "0") != (v.target.CaseMode == "0") {
		v.problemf("it has lower_case_table_names = %s. Set that to %d in spec.mysqlOpts.mysqlConf", mode, min(mode[0]-'0', 1))
	}
}

func (v *surveyor) checkBinlog(state protocol.SourceState) {
	if v.variables["log_bin"] != "ON" {
		v.problemf("it keeps no binlog. Restart it with log_bin and a server_id, or turn on a managed service's backups")
	}
	if v.variables["gtid_mode"] != "ON" {
		v.problemf("it has no GTIDs. With no restart, run these one by one: SET GLOBAL enforce_gtid_consistency = ON; SET GLOBAL gtid_mode = OFF_PERMISSIVE; " +
			"SET GLOBAL gtid_mode = ON_PERMISSIVE; and, once the status Ongoing_anonymous_transaction_count is 0, SET GLOBAL gtid_mode = ON. Put both in its my.cnf too")
	}
	if format, known := v.variables["binlog_format"]; known && format != "ROW" {
		v.problemf("it has binlog_format = %s. Run SET GLOBAL binlog_format = ROW, and let its clients reconnect", format)
	}
	if state.ReadOnly && v.variables["log_slave_updates"] == "OFF" {
		v.problemf("it is read-only, and does not log what it replicates. Restart it with log_slave_updates, or follow its primary")
	}
	seconds, _ := strconv.ParseInt(v.variables["binlog_expire_logs_seconds"], 10, 64) // 5.7 counts in whole days
	switch kept := time.Duration(seconds) * time.Second; {
	case strings.HasPrefix(v.variables["basedir"], "/rdsdbbin"):
		v.Warnings = append(v.Warnings, "RDS purges binlogs within minutes, unless you have run CALL mysql.rds_set_configuration('binlog retention hours', 168)")
	case kept > 0 && kept < leastRetention:
		v.Warnings = append(v.Warnings, fmt.Sprintf("the source keeps its binlogs for only %s, and a longer copy or outage would need a new copy. "+
			"Run SET GLOBAL binlog_expire_logs_seconds = 604800 there", kept))
	}
}

// DumpPrivileges are needed on each database that is copied. Without most of them, MySQL would hide objects and give no error.
var DumpPrivileges = []string{"SELECT", "SHOW VIEW", "TRIGGER", "EVENT", "LOCK TABLES"}

func (v *surveyor) checkPrivileges() {
	grant := func(privileges []string, on string) string {
		return fmt.Sprintf("its account lacks privileges. Run GRANT %s ON %s TO %s", strings.Join(privileges, ", "), on, v.account)
	}
	if lacks := v.grants.lacks("", "REPLICATION SLAVE", "REPLICATION CLIENT"); len(lacks) > 0 {
		v.Problems = append(v.Problems, grant(lacks, "*.*"))
	}
	if lacks := v.grants.lacks("", DumpPrivileges...); len(lacks) > 0 && len(v.server.Databases) == 0 {
		v.DumpProblems = append(v.DumpProblems, grant(lacks, "*.*"))
		return
	}
	for _, database := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(v.server.Databases, v.Databases)))) {
		if lacks := v.grants.lacks(database, DumpPrivileges...); len(lacks) > 0 {
			v.DumpProblems = append(v.DumpProblems, grant(lacks, Identifier(database)+".*"))
		}
	}
	// Routines are hidden from an account that has only a database's privileges.
	switch seesAll := len(v.grants.lacks("", "SELECT")) == 0; {
	case !seesAll && v.Version.Major < 8 && len(v.grants.lacks("mysql", "SELECT")) > 0:
		v.DumpProblems = append(v.DumpProblems, grant([]string{"SELECT"}, "mysql.*"))
	case !seesAll && v.Version.Major >= 8 && len(v.grants.lacks("", "SHOW_ROUTINE")) > 0:
		v.DumpProblems = append(v.DumpProblems, grant([]string{"SHOW_ROUTINE"}, "*.*"))
	}
}

func (v *surveyor) filter() Filter {
	return Filter{Databases: v.server.Databases, FoldsCase: v.target.CaseMode != "0"}
}

func (v *surveyor) checkDatabases(ctx context.Context) error {
	rows, err := Table(ctx, v.pool, "SELECT SCHEMA_NAME AS name FROM information_schema.SCHEMATA ORDER BY 1")
	for _, row := range rows {
		// mysqld lists any directory among its data as a database, such as a filesystem's lost+found.
		if v.filter().Copies(row["name"]) && !strings.HasPrefix(row["name"], "#mysql50#") {
			v.Databases = append(v.Databases, row["name"])
		}
	}
	for _, name := range v.server.Databases {
		if !slices.ContainsFunc(v.Databases, Filter{Databases: []string{name}, FoldsCase: v.filter().FoldsCase}.Copies) {
			v.problemf("it has no database %s that its account can see. Correct spec.replicateFrom.server.databases", Identifier(name))
		}
	}
	return err
}

// checkLogFilters finds a database whose changes the source does not log. Nothing would show later that a standby lacks them.
func (v *surveyor) checkLogFilters(ctx context.Context) error {
	statement := "SHOW BINARY LOG STATUS"
	if v.Version.Compare(version.Version{Major: 8, Minor: 2}) < 0 {
		statement = "SHOW MASTER STATUS"
	}
	status, err := Table(ctx, v.pool, statement)
	if ErrorNumber(err) == errPrivilegeNeeded || len(status) == 0 && err == nil {
		return nil // the privilege or the binlog is missing, which another check says
	}
	if err != nil {
		return err
	}
	only, never := status[0]["Binlog_Do_DB"], status[0]["Binlog_Ignore_DB"]
	unlogged := slices.DeleteFunc(slices.Clone(v.Databases), func(database string) bool {
		lists := func(list string) bool { return strings.Contains(","+list+",", ","+database+",") }
		return lists(only) || only == "" && !lists(never)
	})
	if len(unlogged) > 0 {
		v.problemf("it does not log the changes to %s. Restart it without binlog_do_db and binlog_ignore_db, or list only the other databases in spec.replicateFrom.server.databases",
			listFew(unlogged))
	}
	return nil
}

func (v *surveyor) checkTables(ctx context.Context) error {
	tables, err := Table(ctx, v.pool, `SELECT TABLE_SCHEMA AS db, TABLE_NAME AS name, ENGINE AS engine, DATA_LENGTH + INDEX_LENGTH AS bytes
		FROM information_schema.TABLES WHERE TABLE_TYPE = 'BASE TABLE' ORDER BY 1, 2`)
	var conversions []string
	for _, table := range tables {
		if !slices.Contains(v.Databases, table["db"]) {
			continue
		}
		bytes, _ := strconv.ParseInt(table["bytes"], 10, 64) // it is NULL for a table that cannot be opened
		v.Bytes += bytes
		if table["engine"] != "InnoDB" {
			conversions = append(conversions, "ALTER TABLE "+Identifier(table["db"])+"."+Identifier(table["name"])+" ENGINE = InnoDB")
		}
	}
	if len(conversions) > 0 {
		v.problemf("no snapshot covers its tables that are not InnoDB's. Run %s", listFew(conversions))
	}
	if v.Bytes > v.target.FreeBytes {
		v.problemf("its data takes %d MiB, and the volume has room for %d. Raise spec.persistence.size", v.Bytes>>20, v.target.FreeBytes>>20)
	}
	return err
}

// checkForeignKeys finds the keys that would stop the applier, because their parent is left behind.
func (v *surveyor) checkForeignKeys(ctx context.Context) error {
	if len(v.server.Databases) == 0 {
		return nil
	}
	links, err := Table(ctx, v.pool, "SELECT DISTINCT CONSTRAINT_SCHEMA AS child, UNIQUE_CONSTRAINT_SCHEMA AS parent FROM information_schema.REFERENTIAL_CONSTRAINTS")
	for _, link := range links {
		if v.filter().Copies(link["child"]) && !v.filter().Copies(link["parent"]) {
			v.problemf("%s has a foreign key into %s. Add that to spec.replicateFrom.server.databases", Identifier(link["child"]), Identifier(link["parent"]))
		}
	}
	return err
}

var plainWord = regexp.MustCompile(`^\w{1,64}$`)

func (v *surveyor) checkClone(context.Context) error {
	for _, variable := range []string{"character_set_server", "collation_server", "character_set_filesystem"} {
		if value := v.variables[variable]; plainWord.MatchString(value) {
			v.CloneCnf += variable + " = " + value + "\n"
		}
	}
	_, hasPlugin := v.variables["clone_buffer_size"]
	switch verifies := v.server.TLS == protocol.TLSVerifyCA; {
	case len(v.server.Databases) > 0:
		v.WhyNoClone = "a clone copies every database"
	case !v.target.Version.CanClone(v.Version):
		v.WhyNoClone = fmt.Sprintf("MySQL %s cannot clone from %s", v.target.Version, v.Version)
	case !hasPlugin:
		v.WhyNoClone = "the source lacks the plugin: INSTALL PLUGIN clone SONAME 'mysql_clone.so'"
	case len(v.grants.lacks("", "BACKUP_ADMIN")) > 0:
		v.WhyNoClone = "the account lacks the privilege: GRANT BACKUP_ADMIN ON *.* TO " + v.account
	case v.server.TLS == protocol.TLSVerifyIdentity || verifies && v.server.Authorities == "":
		v.WhyNoClone = "a clone checks no host's name, and trusts only tls.caSecretRef"
	}
	return nil
}

func listFew(items []string) string {
	if more := len(items) - maxNamed; more > 0 {
		return fmt.Sprintf("%s; and the like for %d more", strings.Join(items[:maxNamed], "; "), more)
	}
	return strings.Join(items, "; ")
}
