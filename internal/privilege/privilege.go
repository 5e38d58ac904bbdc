// Package privilege knows MySQL's privileges, and at which level each can be granted. Privileges cannot be quoted in
// a GRANT statement, so [Parse] is what keeps other text out of one.
package privilege

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"
)

// Level is what a grant applies to.
type Level int

// The levels, each within the next.
const (
	Table Level = iota
	Database
	Server
)

// All stands for every privilege of a level.
const All = "ALL"

// LevelOf returns the level of a grant on a table of a database. An empty name means all of them.
func LevelOf(database, table string) Level {
	switch {
	case database == "":
		return Server
	case table == "":
		return Database
	}
	return Table
}

// added lists, for each level, the privileges that it has in addition to those of the level before.
var added = [...][]string{
	Table:    {"ALTER", "CREATE", "CREATE VIEW", "DELETE", "DROP", "INDEX", "INSERT", "REFERENCES", "SELECT", "SHOW VIEW", "TRIGGER", "UPDATE"},
	Database: {"ALTER ROUTINE", "CREATE ROUTINE", "CREATE TEMPORARY TABLES", "EVENT", "EXECUTE", "LOCK TABLES"},
	Server: {
		"CREATE ROLE", "CREATE TABLESPACE", "CREATE USER", "DROP ROLE", "FILE", "PROCESS", "RELOAD",
		"REPLICATION CLIENT", "REPLICATION SLAVE", "SHOW DATABASES", "SHUTDOWN", "SUPER",
	},
}

// Static returns the level's privileges, without the dynamic ones that each server and its plugins define.
func (l Level) Static() []string { return slices.Concat(added[:l+1]...) }

var dynamic = regexp.MustCompile(`^[A-Z]+(_[A-Z]+)+$`)

// IsDynamic reports whether a name has the form of a privilege that a server or a plugin defines, such as BACKUP_ADMIN.
func IsDynamic(name string) bool { return dynamic.MatchString(name) }

// Parse returns the privileges as MySQL spells them, sorted, and safe to put in a statement. If one of them is All,
// it returns only that.
func Parse(texts []string, level Level) ([]string, error) {
	var names []string
	for _, text := range texts {
		switch name := strings.ToUpper(strings.Join(strings.Fields(text), " ")); {
		case name == All || name == "ALL PRIVILEGES":
			names = append(names, All)
		case name == "USAGE": // This is MySQL's name for no privileges.
		case name == "GRANT OPTION":
			return nil, errors.Errorf("%q is given by spec.withGrantOption", text)
		case slices.Contains(level.Static(), name), level == Server && IsDynamic(name):
			names = append(names, name)
		case slices.Contains(Database.Static(), name):
			return nil, errors.Errorf("%q is for a whole database: give it without tables", text)
		case slices.Contains(Server.Static(), name):
			return nil, errors.Errorf(`%q is for the whole server: give it with the database "*"`, text)
		default:
			return nil, errors.Errorf(`%q is no privilege here: use ALL, %s, or with the database "*" one like BACKUP_ADMIN`, text, strings.Join(level.Static(), ", "))
		}
	}
	if slices.Contains(names, All) {
		return []string{All}, nil
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
