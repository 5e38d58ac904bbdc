package seed

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/binlog"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/upstream"
)

// The copy holds no lock for long, so DDL can get in between. These checks look for that in the source's binlog.

var (
	definition = regexp.MustCompile(`^(?i:CREATE|ALTER|DROP|RENAME)\b`)
	// swap matches what gives a name other rows than the snapshot has under it. After any other change of a table, MySQL
	// either still shows the snapshot's rows or gives an error.
	swap = regexp.MustCompile(`^(?is:RENAME\s+TABLES?|ALTER\s+TABLE\b.*\b(RENAME|CHANGE|(EXCHANGE|DROP|TRUNCATE)\s+PARTITION))\b`)
	// nameOrText matches a name in either kind of quotes, a string, or a bare word.
	nameOrText = regexp.MustCompile("`(?:[^`]|``)*`|\"(?:[^\"]|\"\")*\"|'(?:[^'\\\\]|\\\\.|'')*'|[\\pL\\pN_$]+")
)

func (s *snapshot) requireSameDefinitions(ctx context.Context, since gtid.Set) error {
	found, err := s.findStatement(ctx, since, func(id gtid.Set, text string) bool { return s.gtids.Contains(id) && definition.MatchString(text) })
	if found != "" {
		return disturbed{errors.Errorf("the source ran %s while its definitions were read", found)}
	}
	return err
}

// requireNoSwap lets a swap pass that came after its tables had been read, so that a nightly rotation ends no long copy.
func (s *snapshot) requireNoSwap(ctx context.Context) error {
	found, err := s.findStatement(ctx, s.gtids, func(id gtid.Set, text string) bool {
		return slices.ContainsFunc(swapped(text), func(name string) bool {
			return slices.ContainsFunc(s.catalog.tables, func(t *table) bool { return strings.EqualFold(t.object, name) && t.readBy.Contains(id) })
		})
	})
	if found != "" {
		return errors.Errorf("the source ran %s before that table was copied, so rows may be missing", found)
	}
	return err
}

// swapped returns all names in a statement that may swap a table's rows, and none for any other statement.
func swapped(text string) (names []string) {
	keywords := nameOrText.ReplaceAllStringFunc(text, func(token string) string {
		quote := token[:1]
		if !strings.ContainsAny(quote, "`\"'") {
			names = append(names, token)
			return token
		}
		names = append(names, strings.ReplaceAll(token[1:len(token)-1], quote+quote, quote))
		return " ? "
	})
	if !swap.MatchString(keywords) {
		return nil
	}
	return names
}

// findStatement returns the start of a statement on the copied databases that matches.
func (s *snapshot) findStatement(ctx context.Context, after gtid.Set, matches func(gtid.Set, string) bool) (found string, err error) {
	const shownBytes = 60
	err = s.source.Statements(ctx, after, func(id gtid.Set, statement binlog.Statement) {
		if text := upstream.WithoutComments(statement); found == "" && s.filter.Statement(statement) == binlog.Keep && matches(id, text) {
			found = clip.Text(text, shownBytes)
		}
	})
	return found, errors.Wrap(err, "reading the source's binlog, which it must keep for longer than the copy takes")
}
