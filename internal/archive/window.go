package archive

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"risso.dev/mysql-operator/internal/backup"
)

// baseBackup is a backup that a restore can start from, with its position in the history.
type baseBackup struct {
	backup.Backup
	at Position
}

// basesOf adds each backup's position, and sorts the newest first.
func basesOf(backups []backup.Backup) []baseBackup {
	bases := make([]baseBackup, len(backups))
	for i, b := range backups {
		bases[i] = baseBackup{b, positionOf(b.GTIDs)}
	}
	slices.SortFunc(bases, func(a, b baseBackup) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Path, a.Path)) })
	return bases
}

// find returns the index of the first segment that reaches a position, and whether the chain passes through that
// position. For a position inside a segment only the count can be compared here. The Reader checks the rest.
func (c chain) find(at Position) (int, bool) {
	if at.Count <= c.start().Count {
		return 0, at == c.start()
	}
	i := sort.Search(len(c), func(i int) bool { return c[i].To.Count >= at.Count })
	return i, i < len(c) && (c[i].To.Count > at.Count || c[i].To == at)
}

// endsBefore reports whether the backup holds all of the chain and more. A larger count is not enough. A backup that
// was taken before the chain's last commit lacks that commit, so its extra transactions were abandoned by a forced
// leader.
func (c chain) endsBefore(b baseBackup) bool {
	return b.at.Count > c.end().Count && !c[len(c)-1].Newest.After(b.Time)
}

// window is a span of time in which any moment can be restored. It includes both ends.
type window struct{ from, until time.Time }

func (w window) holds(moment time.Time) bool { return !moment.Before(w.from) && !moment.After(w.until) }

// windowFrom returns the moments that a backup and this chain can restore together, and false if there are none.
//
// A window never starts before the backup's own time, because a backup may hold changes that were not logged. If the
// last transaction committed at 10:00 and the backup was taken at 10:30, it cannot restore 10:15.
func (c chain) windowFrom(b baseBackup) (window, bool) {
	_, found := c.find(b.at)
	return window{b.Time, c.until()}, found && !b.Time.After(c.until())
}

// windowsOf returns the widest window of each chain that has one, newest first.
func windowsOf(chains []chain, bases []baseBackup) []window {
	var windows []window
	for _, c := range chains {
		var widest window
		var found bool
		for _, b := range bases {
			if w, ok := c.windowFrom(b); ok && (!found || w.from.Before(widest.from)) {
				widest, found = w, true
			}
		}
		if found {
			windows = append(windows, widest)
		}
	}
	return windows
}
