package compare

import (
	"context"
	"regexp"
	"strings"

	"risso.dev/mysql-operator/internal/gtid"
)

// Standby describes a copy that is the leader of a standby. Its source may run an older series, from 5.7 on.
type Standby struct {
	// Harmless holds the source's transactions that changed no data, and that the copy will never have.
	Harmless gtid.Set
}

// sourceIsOld reports whether the source runs 5.7, which locks and prints differently.
func (c *comparison) sourceIsOld(ctx context.Context) (bool, error) {
	if c.Standby == nil {
		return false, nil
	}
	return value[bool](ctx, &c.source, "SELECT VERSION() LIKE '5.%'")
}

var displayWidth = regexp.MustCompile(`^(tinyint|smallint|mediumint|int|bigint|year)\(\d+\)`)

// acrossSeries returns the column without what two series spell differently for the same definition.
func (c column) acrossSeries() column {
	c.fullType = strings.Replace(displayWidth.ReplaceAllString(c.fullType, "$1"), "geometrycollection", "geomcollection", 1)
	c.dataType = strings.Replace(c.dataType, "geometrycollection", "geomcollection", 1)
	c.charset, c.collation = strings.Replace(c.charset, "utf8mb3", "utf8", 1), strings.Replace(c.collation, "utf8mb3", "utf8", 1)
	return c
}

// oldJSONText spells a document as 5.7 does, which prints the double 1.0 as 1.
func oldJSONText(name string) string {
	return "REPLACE(REPLACE(REPLACE(CONCAT(" + name + ", ','), '.0,', ','), '.0]', ']'), '.0}', '}')"
}
