package state

import (
	"encoding/hex"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// Settings are a session's schema and system variables at one moment. They are never changed in place, so that a
// prepared statement can keep those under which it was prepared.
type Settings struct {
	Schema    string
	variables map[string]string
	// resultsCollation is set if the login or SET NAMES has chosen one. No variable shows it, but each result names it.
	resultsCollation string
}

// Inherited returns the variables that are carried although the client has not set them. A driver reads these once, and
// then relies on them, so a member with another my.cnf must not change them under it.
func Inherited() []string {
	return []string{
		"autocommit", "character_set_client", "character_set_connection", "character_set_results", "collation_connection",
		"sql_mode", "time_zone", "transaction_isolation", "wait_timeout",
	}
}

// Inherit starts the settings of a new or reset session. values are those of Inherited.
func (s *State) Inherit(schema string, values []string) {
	edit := settingsEdit{schema: &schema, variables: map[string]string{}, collatesResults: true}
	for i, name := range Inherited() {
		edit.variables[name] = values[i]
	}
	s.settings = nil
	s.apply(edit)
}

// settingsEdit collects the reports of one result.
type settingsEdit struct {
	schema    *string
	variables map[string]string
	// collatesResults is true if collation_connection is among the variables, and was chosen for the results too.
	collatesResults bool
}

func (s *State) noteVariable(edit *settingsEdit, name, value string) {
	switch {
	case name == "last_insert_id" || name == "identity":
		id, err := strconv.ParseUint(value, 10, 64)
		if err == nil {
			s.results.readInsertID(id)
		}
	case isTracker(name):
	case cannotCarry(name):
		s.PinFor(protocol.PinSystemVariable)
	default:
		if edit.variables == nil {
			edit.variables = map[string]string{}
		}
		edit.variables[name] = value
	}
}

// cannotCarry reports whether setting a variable again to the reported value would not have the same effect.
func cannotCarry(name string) bool {
	switch name {
	case "timestamp": // DEFAULT is reported as the current time, which would stop the session's clock
	case "insert_id", "rand_seed1", "rand_seed2", "gtid_next": // the next statement uses them up
	case "original_commit_timestamp", "original_server_version", "immediate_server_version", "pseudo_replica_mode", "pseudo_slave_mode", "pseudo_thread_id":
	case "character_set_database", "collation_database": // a change of schema resets them, with no report
	case "profiling", "optimizer_trace": // they collect results on the server
	case "resultset_metadata": // the gateway's own queries need the metadata
	default:
		return false
	}
	return true
}

// implied returns the variable that an assignment to this one also sets, with no report. Its name sorts later.
func implied(name string) string {
	switch name {
	case "character_set_connection":
		return "collation_connection"
	case "character_set_server":
		return "collation_server"
	case "max_join_size":
		return "sql_big_selects"
	default:
		return ""
	}
}

func (s *State) apply(edit settingsEdit) {
	if edit.schema == nil && edit.variables == nil {
		return
	}
	next := Settings{variables: map[string]string{}}
	if s.settings != nil {
		next.Schema, next.resultsCollation = s.settings.Schema, s.settings.resultsCollation
		maps.Copy(next.variables, s.settings.variables)
	}
	if edit.schema != nil {
		next.Schema = *edit.schema
	}
	for name := range edit.variables {
		delete(next.variables, implied(name))
	}
	maps.Copy(next.variables, edit.variables)
	if _, resets := edit.variables["character_set_results"]; resets {
		next.resultsCollation = ""
	}
	if edit.collatesResults && next.variables["character_set_results"] == next.variables["character_set_connection"] {
		next.resultsCollation = next.variables["collation_connection"]
	}
	if reflect.DeepEqual(&next, s.settings) {
		return
	}
	s.settings = &next
	s.dialect.Charset = next.variables["character_set_client"]
	s.dialect.AnsiQuotes = strings.Contains(next.variables["sql_mode"], "ANSI_QUOTES")
}

// size is about how much memory the settings take.
func (s *Settings) size() int {
	const perEntry = 64
	size := len(s.Schema)
	for name, value := range s.variables {
		size += len(name) + len(value) + perEntry
	}
	return size
}

// WaitTimeout returns how long the server lets the session stay idle.
func (s *Settings) WaitTimeout() time.Duration {
	seconds, _ := strconv.Atoi(s.variables["wait_timeout"]) // the server has reported a number
	return time.Duration(seconds) * time.Second
}

// Assignment returns the statement that sets all the variables.
func (s *Settings) Assignment() string {
	var assignments []string
	if s.resultsCollation != "" {
		assignments = []string{"NAMES " + quoted(s.variables["character_set_results"]) + " COLLATE " + quoted(s.resultsCollation)}
	}
	for _, name := range slices.Sorted(maps.Keys(s.variables)) {
		if name != "character_set_results" || s.resultsCollation == "" {
			assignments = append(assignments, sessionVariable(name)+" = "+literal(name, s.variables[name]))
		}
	}
	return "SET " + strings.Join(assignments, ", ")
}

func quoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// sessionVariable keeps the dot in the name of a component's variable.
func sessionVariable(name string) string {
	return "@@SESSION." + strings.ReplaceAll(quoted(name), ".", "`.`")
}

// literal writes a value so that neither sql_mode nor the character set can change its meaning. The trackers report no
// types, and report NULL as empty.
func literal(name, value string) string {
	_, notNumber := strconv.ParseFloat(value, 64)
	switch {
	case value == "" && (name == "character_set_results" || name == "innodb_ft_user_stopword_table" || name == "innodb_tmpdir"):
		return "NULL"
	case notNumber == nil && strings.Trim(value, "-.0123456789") == "":
		return value
	default:
		return "_utf8mb4 x'" + hex.EncodeToString([]byte(value)) + "'"
	}
}
