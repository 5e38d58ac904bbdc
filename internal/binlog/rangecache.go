package binlog

import "risso.dev/mysql-operator/internal/gtid"

const (
	widestQuestion = 1 << 16
	maxOrigins     = 1024
)

// keeper spares a scan of millions of transactions a set operation for each. It asks keep about a
// transaction together with those that will probably follow, and remembers a yes.
type keeper struct {
	keep func(gtid.Set) bool
	kept map[origin]numbers
}

// numbers includes both of its ends.
type numbers struct{ first, last int64 }

func newKeeper(keep func(gtid.Set) bool) keeper { return keeper{keep, map[origin]numbers{}} }

func (k keeper) keeps(id transactionID) bool {
	if known := k.kept[id.origin]; known.first <= id.number && id.number <= known.last {
		return true
	}
	if len(k.kept) >= maxOrigins {
		clear(k.kept)
	}
	for width := int64(widestQuestion); width > 0; width /= 16 {
		last := id.number + min(width-1, gtid.MaxNumber-id.number)
		if k.keep(id.span(id.number, last)) {
			k.kept[id.origin] = numbers{id.number, last}
			return true
		}
	}
	return false
}
