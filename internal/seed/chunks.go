package seed

import (
	"cmp"
	"context"
	"database/sql"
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
		if t.splitter == "" || t.bytes < 2*chunkBytes {
			whole = append(whole, chunk{t, "TRUE"})
			continue
		}
		var low, high sql.NullString
		key, session := upstream.Identifier(t.splitter), c.snapshot.sessions[0]
		err := releasingLocks(ctx, session, func() error {
			return session.QueryRowContext(ctx, "SELECT MIN("+key+"), MAX("+key+") FROM "+t.String()).Scan(&low, &high)
		})
		if err != nil {
			return nil, errors.Wrapf(err, "reading the keys of %s", t)
		}
		for _, where := range ranges(key, low.String, high.String, min(t.bytes/chunkBytes, maxChunks)) {
			cut = append(cut, chunk{t, where})
		}
	}
	slices.SortStableFunc(whole, func(a, b chunk) int { return cmp.Compare(b.bytes, a.bytes) })
	return append(whole, cut...), nil
}

// ranges returns up to n conditions of which each value of the key meets exactly one. A BIGINT UNSIGNED fits no int64.
func ranges(key, low, high string, n int64) []string {
	from, lowOK := new(big.Int).SetString(low, 10)
	to, highOK := new(big.Int).SetString(high, 10)
	if !lowOK || !highOK {
		return []string{"TRUE"}
	}
	step := new(big.Int).Sub(to, from)
	step.Add(step.Div(step, big.NewInt(n)), big.NewInt(1))
	var conditions []string
	lower := "TRUE"
	for bound := new(big.Int).Add(from, step); bound.Cmp(to) <= 0; bound.Add(bound, step) {
		conditions, lower = append(conditions, lower+" AND "+key+" < "+bound.String()), key+" >= "+bound.String()
	}
	return append(conditions, lower)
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
