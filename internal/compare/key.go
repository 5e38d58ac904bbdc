package compare

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pkg/errors"
)

// key is the leading columns of an index, by which a table is cut into chunks. They need not be unique by themselves.
// A table that has no such index has the zero key, and is one chunk.
type key struct {
	index   string
	columns []column
}

// bound is a value of a key, as one SQL literal for each column. Nil is no bound.
type bound []string

// chunk is the rows above one bound, up to and including another.
type chunk struct {
	table
	key
	after, upTo bound
}

var (
	numberTypes = []string{"tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year"}
	timeTypes   = []string{"date", "datetime", "timestamp", "time"}
	stringTypes = []string{"char", "varchar", "binary", "varbinary"}
	// boundTypes are those whose values can be written exactly, and which sort as they compare. An ENUM does not.
	boundTypes = slices.Concat(numberTypes, timeTypes, stringTypes)

	plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	plainWord   = regexp.MustCompile(`^\w*$`)
)

func (t table) chooseKey() key {
	for start, first := range t.keys {
		if start > 0 && t.keys[start-1].index == first.index {
			continue
		}
		chosen := key{index: first.index}
		for _, part := range t.keys[start:] {
			at := slices.IndexFunc(t.columns, func(c column) bool { return c.name == part.column })
			if at < 0 || part.index != first.index || !part.ordered || part.descending != first.descending || !t.columns[at].bounds() {
				break
			}
			chosen.columns = append(chosen.columns, t.columns[at])
		}
		if len(chosen.columns) > 0 {
			return chosen
		}
	}
	return key{}
}

func (c column) bounds() bool {
	return !c.nullable && !c.virtual && slices.Contains(boundTypes, c.dataType) && plainWord.MatchString(c.charset)
}

func (c column) literal(value []byte) (string, error) {
	switch {
	case slices.Contains(numberTypes, c.dataType):
		if !plainNumber.Match(value) {
			return "", errors.Errorf("the column %s holds something that is not a number", identifier(c.name))
		}
		return string(value), nil
	case slices.Contains(timeTypes, c.dataType):
		return fmt.Sprintf("_ascii X'%x'", value), nil
	case c.charset == "":
		return fmt.Sprintf("_binary X'%x'", value), nil
	}
	return fmt.Sprintf("_%s X'%x' COLLATE %s", c.charset, value, identifier(c.collation)), nil
}

// beside spells out a comparison with a bound column by column, since MySQL uses no index for one between rows.
func (k key) beside(b bound, operator, lastOperator string) string {
	if b == nil {
		return "TRUE"
	}
	last := len(b) - 1
	condition := fmt.Sprintf("%s %s %s", identifier(k.columns[last].name), lastOperator, b[last])
	for i := last - 1; i >= 0; i-- {
		condition = fmt.Sprintf("%[1]s %[2]s %[3]s OR %[1]s = %[3]s AND (%[4]s)", identifier(k.columns[i].name), operator, b[i], condition)
	}
	return condition
}

func (c chunk) from() string {
	if c.index == "" {
		return " FROM " + c.name.String()
	}
	return fmt.Sprintf(" FROM %s FORCE INDEX (%s) WHERE (%s) AND (%s)",
		c.name, identifier(c.index), c.beside(c.after, ">", ">"), c.beside(c.upTo, "<", "<="))
}

// boundAt returns the key of the chunk's row at this offset, in this direction, or nil if it has too few.
func (c chunk) boundAt(ctx context.Context, s *session, direction string, offset int64) (found bound, err error) {
	var selected, order []string
	values, places := make([][]byte, len(c.key.columns)), make([]any, len(c.key.columns))
	for i, column := range c.key.columns {
		selected = append(selected, "CAST("+identifier(column.name)+" AS BINARY)")
		order = append(order, identifier(column.name)+" "+direction)
		places[i] = &values[i]
	}
	err = s.each(ctx, statementTimeout, func(rows *sql.Rows) error {
		err := rows.Scan(places...)
		found = make(bound, len(values))
		for i := 0; err == nil && i < len(values); i++ {
			found[i], err = c.key.columns[i].literal(values[i])
		}
		return err
	}, fmt.Sprintf("SELECT %s%s ORDER BY %s LIMIT 1 OFFSET %d", strings.Join(selected, ", "), c.from(), strings.Join(order, ", "), offset))
	return found, err
}
