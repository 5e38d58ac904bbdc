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

// renamesIn returns what RENAME TABLE or ALTER TABLE … RENAME does. The statement has run, so it is well-formed.
func renamesIn(statement, database []byte) (renames []rename) {
	if !mayRename.Match(statement) {
		return nil
	}
	w := &words{rest: statement, database: database}
	switch {
	case w.skip("RENAME") && w.skip("TABLE", "TABLES"):
		for more := true; more; more = w.skip(",") {
			from := w.table()
			w.skip("TO")
			renames = append(renames, rename{from, w.table()})
		}
	case w.skip("ALTER") && w.skip("TABLE"):
		for from := w.table(); len(w.rest) > 0; {
			if !w.skip("RENAME") {
				w.next()
			} else if !w.skip("COLUMN", "INDEX", "KEY") {
				w.skip("TO", "AS", "=")
				renames = append(renames, rename{from, w.table()})
			}
		}
	}
	return renames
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

// skip takes the next token only if it is one of these.
func (w *words) skip(keywords ...string) bool {
	ahead := *w
	word := ahead.next()
	found := slices.ContainsFunc(keywords, func(keyword string) bool { return bytes.EqualFold(word, []byte(keyword)) })
	if found {
		*w = ahead
	}
	return found
}

func (w *words) table() string {
	first := unquote(w.next())
	if w.skip(".") {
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
