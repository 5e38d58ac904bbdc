package binlog

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	mayRename = regexp.MustCompile(`(?i)RENAME`)
	// token matches a name or string in each kind of quotes, a word, or one other character.
	token = regexp.MustCompile("^(?s:`(?:[^`]|``)*`|\"(?:[^\"]|\"\")*\"|'(?:[^'\\\\]|\\\\.)*'|[\\w$\\x{80}-\\x{10FFFF}]+|.)")
)

type rename struct{ from, to string }

// renamesIn returns the renames that a RENAME TABLE or an ALTER TABLE … RENAME makes. database is the default database.
// The server has run the statement, so it can be assumed to be well-formed.
func renamesIn(statement, database []byte) (renames []rename) {
	if !mayRename.Match(statement) {
		return nil
	}
	w := &words{rest: statement, database: database}
	verb, object := w.next(), w.next()
	switch {
	case isOneOf(verb, "RENAME") && isOneOf(object, "TABLE", "TABLES"):
		for more := true; more; more = w.skip(",") {
			from := w.table()
			w.skip("TO")
			renames = append(renames, rename{from, w.table()})
		}
	case isOneOf(verb, "ALTER") && isOneOf(object, "TABLE"):
		for from := w.table(); len(w.rest) > 0; {
			word := w.next()
			if isOneOf(word, "RENAME") && !isOneOf(w.peek(), "COLUMN", "INDEX", "KEY") {
				w.skip("TO", "AS", "=")
				renames = append(renames, rename{from, w.table()})
			}
		}
	}
	return renames
}

func isOneOf(word []byte, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return bytes.EqualFold(word, []byte(keyword)) })
}

// words takes tokens off the front of a statement.
type words struct{ rest, database []byte }

func (w *words) next() []byte {
	for skipped := filler.Find(w.rest); skipped != nil; skipped = filler.Find(w.rest) {
		w.rest = w.rest[len(skipped):]
	}
	word := token.Find(w.rest)
	w.rest = w.rest[len(word):]
	return word
}

// skip takes the next token only if it is one of the keywords, and reports whether it was.
func (w *words) skip(keywords ...string) bool {
	found := isOneOf(w.peek(), keywords...)
	if found {
		w.next()
	}
	return found
}

// peek returns the next token without taking it.
func (w *words) peek() []byte {
	ahead := *w
	return ahead.next()
}

func (w *words) table() string {
	first := unquote(w.next())
	qualified := w.skip(".")
	if qualified {
		return TableName(first, unquote(w.next()))
	}
	return TableName(w.database, first)
}

func unquote(name []byte) []byte {
	if len(name) < 2 || name[0] != '`' && name[0] != '"' {
		return name
	}
	return bytes.ReplaceAll(name[1:len(name)-1], []byte{name[0], name[0]}, name[:1])
}
