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

// key is the leading columns of an index, by which a table is split into chunks. These columns need not be unique by
// themselves. A table without a suitable index has the zero key, and is compared as one chunk.
type key struct {
	index   string
	columns []column
}

// bound is a value of a key, as one SQL literal for each column. A nil bound does not limit the range.
type bound []string

// chunk is the rows whose key is greater than after, and at most upTo.
type chunk struct {
	table
	key
	after, upTo bound
}

var (
	numberTypes = []string{"tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year"}
	timeTypes   = []string{"date", "datetime", "timestamp", "time"}
	stringTypes = []string{"char", "varchar", "binary", "varbinary"}
	// boundTypes are the types that a key may use. Their values can be written exactly, and ORDER BY agrees with "<" on
	// them, which is not so for an ENUM.
	boundTypes = slices.Concat(numberTypes, timeTypes, stringTypes)

	plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	plainWord   = regexp.MustCompile(`^\w*$`)
)

// chooseKey returns the usable leading columns of the first unique index that has any.
func (t table) chooseKey() key {
	for start, first := range t.keys {
		if start > 0 && t.keys[start-1].index == first.index {
			continue
		}
		chosen := key{index: first.index}
		for _, part := range t.keys[start:] {
			at := slices.IndexFunc(t.columns, func(c column) bool { return c.name == part.column })
			if at < 0 || part.index != first.index || !part.ordered || part.descending != first.descending || !t.columns[at].canBound() {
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

// canBound reports whether the column can be part of a key.
func (c column) canBound() bool {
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

// compareToBound returns a condition that compares the key with a bound, column by column. For example, (a, b) > (1, 2)
// becomes "a > 1 OR a = 1 AND (b > 2)". MySQL would use no index for the shorter form.
func (k key) compareToBound(b bound, operator, lastOperator string) string {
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
		c.name, identifier(c.index), c.compareToBound(c.after, ">", ">"), c.compareToBound(c.upTo, "<", "<="))
}

// boundAt returns the key of the chunk's row at this offset, when the rows are sorted in this direction. It returns nil
// if the chunk has too few rows.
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
