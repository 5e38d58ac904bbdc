package binlog

import "risso.dev/mysql-operator/internal/gtid"

const (
	// widestRange is the most transactions that matchesAll is asked about at once.
	widestRange = 1 << 16
	// maxOrigins limits the size of the cache.
	maxOrigins = 1024
)

// rangeCache tests transactions one by one, without a set operation for each, which would be too slow for a scan of
// millions. It tests a transaction together with the range that will probably follow it, and remembers a range that
// matched.
//
// For example, once A:1-65536 has matched, the next 65,535 transactions of A each cost one map lookup. If a range does
// not match, narrower ones are tried, down to the transaction alone.
type rangeCache struct {
	// matchesAll reports whether every transaction of a set matches.
	matchesAll func(gtid.Set) bool
	// matched holds the last range that matched, for each origin.
	matched map[origin]numberRange
}

// numberRange is a range of transaction numbers. It includes both of its ends.
type numberRange struct{ first, last int64 }

func newRangeCache(matchesAll func(gtid.Set) bool) rangeCache {
	return rangeCache{matchesAll, map[origin]numberRange{}}
}

// notIn returns a cache that matches the transactions outside the set. It suits a search for a few among many, because
// the cache remembers only matches.
func notIn(set gtid.Set) rangeCache {
	return newRangeCache(func(tested gtid.Set) bool { return tested.Minus(set).Equal(tested) })
}

func (c rangeCache) matches(id transactionID) bool {
	if known := c.matched[id.origin]; known.first <= id.number && id.number <= known.last {
		return true
	}
	if len(c.matched) >= maxOrigins {
		clear(c.matched)
	}
	for width := int64(widestRange); width > 0; width /= 16 {
		last := id.number + min(width-1, gtid.MaxNumber-id.number)
		if c.matchesAll(id.span(id.number, last)) {
			c.matched[id.origin] = numberRange{id.number, last}
			return true
		}
	}
	return false
}
