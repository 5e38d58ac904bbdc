package compare

import (
	"context"
	"slices"
	"time"

	"github.com/pkg/errors"
)

const (
	firstChunkRows = 1000
	maxChunkRows   = 256_000
	// The chunk size doubles after a read that is faster than quickChunk, and halves after one that is slower than
	// slowChunk.
	quickChunk = 100 * time.Millisecond
	slowChunk  = 500 * time.Millisecond
)

// walk records how far a table has been found equal. It survives a lost session, and DDL that does not change the key,
// so that a retry continues where the last attempt stopped.
type walk struct {
	key key
	// after is the end of the last chunk that was equal.
	after bound
	// size is the number of rows in the next chunk.
	size int64
	// steps counts the chunks that were equal.
	steps int
}

func newWalk() *walk { return &walk{size: firstChunkRows} }

// compareRows compares a table chunk by chunk, and stops at the first chunk that differs.
func (c *comparison) compareRows(ctx context.Context, t table, w *walk) (same bool, err error) {
	whole := chunk{table: t, key: t.chooseKey()}
	if whole.index == "" {
		result, err := c.compareChunk(ctx, whole, false)
		if err == nil && result.same {
			c.reportProgress(result.rows)
		}
		return result.same, err
	}
	if w.key.index != whole.index || !slices.Equal(w.key.columns, whole.key.columns) {
		w.key, w.after = whole.key, nil
	}
	// The walk ends at the last key that either server has now. Otherwise it could follow newly inserted rows for ever.
	lastOfCopy, err := whole.boundAt(ctx, &c.copy, "DESC", 0)
	if err != nil {
		return false, err
	}
	lastOfSource, err := whole.boundAt(ctx, &c.source, "DESC", 0)
	if err != nil {
		return false, err
	}
	for _, last := range []bound{lastOfSource, lastOfCopy} {
		for last != nil && !slices.Equal(w.after, last) {
			whole.after, whole.upTo = w.after, last
			same, err := c.step(ctx, whole, w)
			if err != nil || !same {
				return false, err
			}
		}
	}
	return true, nil
}

// step compares the first chunk of the remaining rows. If writers keep that chunk too busy, it only reduces the chunk
// size, and returns true so that the walk tries again.
func (c *comparison) step(ctx context.Context, rest chunk, w *walk) (same bool, err error) {
	end, err := rest.boundAt(ctx, &c.source, "ASC", w.size-1)
	if err != nil {
		return false, err
	}
	if end != nil && slices.Equal(end, rest.after) {
		return false, errors.New("its key does not sort as it compares")
	}
	if end != nil {
		rest.upTo = end
	}
	result, err := c.compareChunk(ctx, rest, w.size > 1)
	if errors.Is(err, errSplit) {
		w.size = max(1, min(w.size, result.rows)/8)
		return true, nil
	}
	if err != nil || !result.same {
		return false, err
	}
	switch {
	case result.took > slowChunk:
		w.size = max(1, w.size/2)
	case result.took < quickChunk, w.size < firstChunkRows:
		w.size = min(maxChunkRows, w.size*2)
	}
	w.after = rest.upTo
	w.steps++
	c.reportProgress(result.rows)
	return true, nil
}

func (c *comparison) reportProgress(rows int64) {
	if c.Progress != nil {
		c.Progress(rows)
	}
}
