package upstream

import (
	"regexp"
	"slices"
	"strings"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/protocol"
)

// OwnDatabases are MySQL's own. Each server keeps them for itself, and a managed service writes to tables of its own there.
var OwnDatabases = []string{"mysql", "sys", "information_schema", "performance_schema"}

// eventNotes is the one table in mysql that a standby wants: which scheduled events a source that is a MysqlCluster runs.
const eventNotes = "risso_events"

// Filter chooses what a standby applies of its source's changes.
type Filter struct {
	// Databases is empty for all but MySQL's own.
	Databases []string
	// FoldsCase is true if the servers ignore the case of a database's name.
	FoldsCase bool
	// Managed returns the users whose accounts the standby keeps itself, apart from root and the system accounts.
	Managed func() []string
}

// Copies reports whether a database is one that the standby holds.
func (f Filter) Copies(database string) bool {
	same := func(name string) bool { return name == database || f.FoldsCase && strings.EqualFold(name, database) }
	if len(f.Databases) > 0 {
		return slices.ContainsFunc(f.Databases, same)
	}
	return !slices.ContainsFunc(OwnDatabases, same)
}

// Rows implements binlog.Filter.
func (f Filter) Rows(database, table string) binlog.Verdict {
	switch {
	case f.Copies(database):
		return binlog.Keep
	case database == "mysql" && table == eventNotes:
		return binlog.Dispensable
	default:
		return binlog.Drop
	}
}

var (
	accountStatement  = regexp.MustCompile(`^(?i:(CREATE|ALTER|DROP|RENAME)\s+(USER|ROLE)|GRANT|REVOKE|SET\s+(PASSWORD|DEFAULT\s+ROLE))\b`)
	databaseStatement = regexp.MustCompile(`^(?i:(CREATE|ALTER|DROP)\s+(DATABASE|SCHEMA))\b`)
	// serverStatement matches what concerns one server's own files and libraries.
	serverStatement = regexp.MustCompile(`^(?i:ALTER\s+INSTANCE|FLUSH)\b`)
)

// Statement implements binlog.Filter. It drops a statement only if the event shows that it changes nothing that is copied.
// Any other is left to fail in the applier, which loses nothing.
func (f Filter) Statement(statement binlog.Statement) binlog.Verdict {
	switch words := WithoutComments(statement); {
	case accountStatement.MatchString(words) && f.namesManagedUser(words):
		return binlog.Drop
	case accountStatement.MatchString(words), serverStatement.MatchString(words), strings.HasPrefix(words, "CREATE TABLE IF NOT EXISTS mysql."+eventNotes):
		return binlog.Dispensable
	case databaseStatement.MatchString(words) && statement.Database != "" && !f.Copies(statement.Database):
		return binlog.Drop
	case len(statement.Changes) > 0 && !slices.ContainsFunc(statement.Changes, f.Copies):
		return binlog.Drop
	case len(statement.Changes) == 0 && !f.copiesSubjectOf(words, statement.Database):
		return binlog.Drop
	default:
		return binlog.Keep
	}
}

// unlisted matches the statements on one object for which mysqld lists no database, up to the first part of the object's name.
var unlisted = regexp.MustCompile(`^(?is:TRUNCATE(?:\s+TABLE)?|(?:CREATE|ALTER|DROP)\s+(?:DEFINER\s*=\s*\S+\s+)?EVENT(?:\s+IF(?:\s+NOT)?\s+EXISTS)?)\s+` +
	"(`(?:[^`]|``)+`|[\\pL\\pN_$]+)" + `\s*(\.?)`)

// copiesSubjectOf is true unless the statement is known to be on an object in a database that is not copied.
func (f Filter) copiesSubjectOf(words, current string) bool {
	switch match := unlisted.FindStringSubmatch(words); {
	case match == nil || strings.EqualFold(match[1], "TABLE") || strings.EqualFold(match[1], "IF"):
		return true // an unusual quote hides the name
	case match[2] == "":
		return current == "" || f.Copies(current)
	default:
		return f.Copies(unquote(match[1]))
	}
}

var quotedOrComment = regexp.MustCompile("`[^`]*`|" + `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|/\*!\d*|(?s:/\*.*?\*/)|\*/|(?:#|--\s)[^\n]*`)

// WithoutComments returns a statement with a space for each comment, such as the one in gh-ost's `rename /* gh-ost */ table`.
func WithoutComments(statement binlog.Statement) string {
	return quotedOrComment.ReplaceAllStringFunc(string(statement.Words()), func(token string) string {
		if strings.ContainsAny(token[:1], "'\"`") {
			return token
		}
		return " "
	})
}

// accountToken matches a quoted text, a word, or one of the signs that join names.
var accountToken = regexp.MustCompile("'(?:[^'\\\\]|\\\\.|'')*'|\"(?:[^\"\\\\]|\\\\.|\"\")*\"|`(?:[^`]|``)*`|[\\pL\\pN_$]+|[.@]")

// namesManagedUser reports whether an account statement names an account that the standby keeps itself. It tells a user from
// a database or a host of the same name by the sign beside it.
func (f Filter) namesManagedUser(statement string) bool {
	managed, tokens := f.Managed(), accountToken.FindAllString(statement, -1)
	for i, token := range tokens {
		if i > 0 && (tokens[i-1] == "." || tokens[i-1] == "@") || i+1 < len(tokens) && tokens[i+1] == "." {
			continue
		}
		if quote := token[:1]; strings.ContainsAny(quote, "'\"`") {
			token = strings.NewReplacer(quote+quote, quote, `\`+quote, quote, `\\`, `\`).Replace(token[1 : len(token)-1])
		}
		if token == "root" || strings.HasPrefix(token, protocol.AccountPrefix) || strings.HasPrefix(token, "mysql.") || slices.Contains(managed, token) {
			return true
		}
	}
	return false
}
