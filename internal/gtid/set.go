// Package gtid does arithmetic on MySQL's sets of global transaction identifiers (GTIDs).
//
// A GTID is the UUID of the server that first committed a transaction, an optional tag, and a number. Comments in this
// module shorten the UUID to a letter, so A:1-5 is the first five transactions of server A.
package gtid

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
)

// Set is an immutable set of GTIDs. The zero value is empty.
type Set struct {
	// spans holds the transaction numbers of each origin. Each list is sorted and not empty, and its spans neither
	// touch nor overlap, so equal sets have equal maps. For example, A:1-3 and A:4-6 are always stored as A:1-6.
	spans map[origin][]span
}

// origin is the part of a GTID before its number: a server's UUID and, since MySQL 8.3, an optional tag.
type origin struct{ uuid, tag string }

// span is a range of transaction numbers. It includes both of its ends.
type span struct{ first, last int64 }

// originOf ignores case, as MySQL does.
func originOf(uuid, tag string) origin { return origin{strings.ToLower(uuid), strings.ToLower(tag)} }

// Of returns the set that holds one transaction. The tag and the number are treated as by Range.
func Of(uuid, tag string, number int64) Set { return Range(uuid, tag, number, number) }

// Range returns the transactions from first to last, both included. The tag may be empty.
// Numbers below 1 or above MaxNumber name no transaction, and are left out.
func Range(uuid, tag string, first, last int64) Set {
	var set Builder
	set.add(originOf(uuid, tag), span{first, last})
	return set.Build()
}

// IsEmpty reports whether s holds no transaction.
func (s Set) IsEmpty() bool { return len(s.spans) == 0 }

// Contains reports whether s holds every transaction of other.
func (s Set) Contains(other Set) bool { return other.Minus(s).IsEmpty() }

// Equal reports whether both sets hold the same transactions.
func (s Set) Equal(other Set) bool { return maps.EqualFunc(s.spans, other.spans, slices.Equal) }

// Union returns the transactions that either set holds.
func (s Set) Union(other Set) Set {
	if other.IsEmpty() {
		return s
	}
	union := make(map[origin][]span, len(s.spans)+1)
	maps.Copy(union, s.spans)
	for from, spans := range other.spans {
		union[from] = merge(slices.Concat(union[from], spans))
	}
	return Set{union}
}

// Minus returns the transactions of s that other lacks.
func (s Set) Minus(other Set) Set {
	var rest map[origin][]span
	for from, spans := range s.spans {
		if left := subtract(spans, other.spans[from]); len(left) > 0 {
			if rest == nil {
				rest = map[origin][]span{}
			}
			rest[from] = left
		}
	}
	return Set{rest}
}

// Intersect returns the transactions that both sets hold.
func (s Set) Intersect(other Set) Set { return s.Minus(s.Minus(other)) }

// Unbounded returns every transaction, past or future, with the UUID and the tag of one in s.
func (s Set) Unbounded() Set {
	var all Builder
	for from := range s.spans {
		all.add(from, span{1, MaxNumber})
	}
	return all.Build()
}

// Interval is a run of transactions with one UUID and tag. It includes both of its ends.
type Interval struct {
	UUID, Tag   string
	First, Last int64
}

// Intervals returns the set's runs, sorted.
func (s Set) Intervals() []Interval {
	var intervals []Interval
	for from, spans := range s.spans {
		for _, span := range spans {
			intervals = append(intervals, Interval{from.uuid, from.tag, span.first, span.last})
		}
	}
	slices.SortFunc(intervals, func(a, b Interval) int {
		return cmp.Or(cmp.Compare(a.UUID, b.UUID), cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.First, b.First))
	})
	return intervals
}

// WithoutServer returns s without the transactions of the server with this UUID, whatever their tag.
func (s Set) WithoutServer(uuid string) Set {
	uuid = strings.ToLower(uuid)
	rest := maps.Clone(s.spans)
	maps.DeleteFunc(rest, func(from origin, _ []span) bool { return from.uuid == uuid })
	return Set{rest}
}

// Last returns the highest untagged number of the server with this UUID, or 0.
func (s Set) Last(uuid string) int64 {
	spans := s.spans[originOf(uuid, "")]
	if len(spans) == 0 {
		return 0
	}
	return spans[len(spans)-1].last
}

// Count returns the number of transactions, or math.MaxInt64 if there are more.
func (s Set) Count() int64 {
	var count int64
	for _, spans := range s.spans {
		for _, span := range spans {
			count += min(span.last-span.first+1, math.MaxInt64-count)
		}
	}
	return count
}

// All yields each transaction as a set of its own.
func (s Set) All() iter.Seq[Set] {
	return func(yield func(Set) bool) {
		for from, spans := range s.spans {
			for _, span := range spans {
				for number := span.first; number <= span.last; number++ {
					if !yield(Of(from.uuid, from.tag, number)) {
						return
					}
				}
			}
		}
	}
}

// merge sorts spans in place and joins those that touch.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	merged := spans[:0]
	for _, next := range spans {
		if n := len(merged) - 1; n >= 0 && next.first-1 <= merged[n].last {
			merged[n].last = max(merged[n].last, next.last)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// subtract returns the parts of spans that no hole covers. Both lists must be sorted.
func subtract(spans, holes []span) []span {
	var left []span
	for _, rest := range spans {
		for len(holes) > 0 && holes[0].last < rest.first {
			holes = holes[1:]
		}
		for _, hole := range holes {
			if hole.first > rest.last {
				break
			}
			if hole.first > rest.first {
				left = append(left, span{rest.first, hole.first - 1})
			}
			rest.first = hole.last + 1
		}
		if rest.first <= rest.last {
			left = append(left, rest)
		}
	}
	return left
}
