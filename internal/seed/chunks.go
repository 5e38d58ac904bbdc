package seed

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math/big"
	"slices"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/upstream"
)

const (
	// chunkBytes is about how much of a table one query reads. An ALTER TABLE on the source waits for that query.
	chunkBytes = 64 << 20
	maxChunks  = 100_000
)

// chunk is a range of a table's rows.
type chunk struct {
	*table
	// where is a condition, which is TRUE for a whole table.
	where string
}

// planChunks cuts the tables into ranges of their keys, and puts those first that cannot be cut and are large.
func (c *copier) planChunks(ctx context.Context) ([]chunk, error) {
	var whole, cut []chunk
	for _, t := range c.snapshot.catalog.tables {
		c.expectedRows += t.rows
		if t.splitter.name == "" || t.bytes < 2*chunkBytes {
			whole = append(whole, chunk{t, "TRUE"})
			continue
		}
		find := t.integerBounds
		if t.splitter.isString() {
			find = t.stringBounds
		}
		bounds, err := find(ctx, c.snapshot.sessions[0], min(t.bytes/chunkBytes, maxChunks))
		if err != nil {
			return nil, errors.Wrapf(err, "reading the keys of %s", t)
		}
		for _, where := range ranges(upstream.Identifier(t.splitter.name), bounds) {
			cut = append(cut, chunk{t, where})
		}
	}
	slices.SortStableFunc(whole, func(a, b chunk) int { return cmp.Compare(b.bytes, a.bytes) })
	return append(whole, cut...), nil
}

// ranges returns conditions of which each value of the key meets exactly one. The bounds are in the key's order.
func ranges(key string, bounds []string) (conditions []string) {
	lower := "TRUE"
	for _, bound := range bounds {
		conditions, lower = append(conditions, lower+" AND "+key+" < "+bound), key+" >= "+bound
	}
	return append(conditions, lower)
}

// integerBounds cuts the span of the key into n equal parts. A BIGINT UNSIGNED fits no int64.
func (t *table) integerBounds(ctx context.Context, session *sql.Conn, n int64) (bounds []string, err error) {
	var low, high sql.NullString
	key := upstream.Identifier(t.splitter.name)
	err = releasingLocks(ctx, session, func() error {
		return session.QueryRowContext(ctx, "SELECT MIN("+key+"), MAX("+key+") FROM "+t.String()).Scan(&low, &high)
	})
	from, lowOK := new(big.Int).SetString(low.String, 10)
	to, highOK := new(big.Int).SetString(high.String, 10)
	if !lowOK || !highOK {
		return nil, err
	}
	step := new(big.Int).Sub(to, from)
	step.Add(step.Div(step, big.NewInt(n)), big.NewInt(1))
	for bound := new(big.Int).Add(from, step); bound.Cmp(to) <= 0; bound.Add(bound, step) {
		bounds = append(bounds, bound.String())
	}
	return bounds, err
}

// stringBounds walks the key in about n steps, since nothing else says how strings are spread. That reads the table once more.
func (t *table) stringBounds(ctx context.Context, session *sql.Conn, n int64) (bounds []string, err error) {
	key, step := upstream.Identifier(t.splitter.name), max(t.rows/n, 100)
	for after := "TRUE"; len(bounds) < maxChunks; after = key + " > " + bounds[len(bounds)-1] {
		var found []upstream.Row
		query := fmt.Sprintf("SELECT HEX(%[1]s) AS bound FROM %[2]s FORCE INDEX (PRIMARY) WHERE %[3]s ORDER BY %[2]s.%[1]s LIMIT 1 OFFSET %[4]d", key, t, after, step)
		err := releasingLocks(ctx, session, func() (err error) {
			found, err = upstream.Table(ctx, session, query)
			return err
		})
		if err != nil || len(found) == 0 {
			return bounds, err
		}
		bound := "x'" + found[0]["bound"] + "'"
		if t.splitter.characterSet != "" {
			bound = "CONVERT(" + bound + " USING " + upstream.Identifier(t.splitter.characterSet) + ") COLLATE " + upstream.Identifier(t.splitter.collation)
		}
		bounds = append(bounds, bound)
	}
	return bounds, nil
}

// releasingLocks runs a read in the snapshot, and then gives up its lock on the table's definition. The transaction would
// otherwise keep that lock until the whole copy has ended.
func releasingLocks(ctx context.Context, session *sql.Conn, read func() error) error {
	if err := execAll(ctx, session, "SAVEPOINT chunk"); err != nil {
		return err
	}
	if err := read(); err != nil {
		return err
	}
	return execAll(ctx, session, "ROLLBACK TO SAVEPOINT chunk")
}
