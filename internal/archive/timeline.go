package archive

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"risso.dev/mysql-operator/internal/backup"
)

// byRank orders segments by their claim to be the head. A later term wins even with fewer transactions,
// because a forced leader abandons some. The rest only makes the order total.
func byRank(a, b Segment) int {
	if order := cmp.Or(cmp.Compare(a.Term, b.Term), cmp.Compare(a.To.Count, b.To.Count)); order != 0 {
		return order
	}
	return cmp.Or(a.Until.Compare(b.Until), cmp.Compare(a.To.Digest, b.To.Digest),
		cmp.Compare(b.From.Count, a.From.Count), cmp.Compare(a.From.Digest, b.From.Digest), a.Newest.Compare(b.Newest))
}

// headOf returns the zero Segment if there is none.
func headOf(segments []Segment) Segment {
	if len(segments) == 0 {
		return Segment{}
	}
	return slices.MaxFunc(segments, byRank)
}

// run is a chain of segments without a gap, oldest first. It is never empty.
type chain []link

// link is a segment in a run. Its until takes in the segments before it, so it never goes back as clocks may.
type link struct {
	*Segment
	until time.Time
}

func (c chain) start() Position  { return c[0].From }
func (c chain) end() Position    { return c[len(c)-1].To }
func (c chain) until() time.Time { return c[len(c)-1].until }

// timeline is how a history's segments join.
type timeline struct {
	// chains lead to the head, with gaps between them. The newest is first.
	chains []chain
	// segments are sorted by their ends.
	segments []Segment
	paths    map[Position]longestPath
}

// longestPath is the last step of the chain to a position that reaches back farthest, and origin the count where that starts.
type longestPath struct {
	last   int
	origin int64
}

// timelineOf points into segments, which it sorts.
func timelineOf(segments []Segment) timeline {
	slices.SortFunc(segments, func(a, b Segment) int {
		if order := cmp.Compare(a.To.Count, b.To.Count); order != 0 {
			return order
		}
		return byRank(a, b)
	})
	t := timeline{segments: segments, paths: make(map[Position]longestPath, len(segments))}
	heads := make([]int, len(segments)) // heads[i] is the head of segments[:i+1].
	for i, s := range segments {
		next := longestPath{i, s.From.Count}
		if before, ok := t.paths[s.From]; ok {
			next.origin = before.origin
		}
		if known, ok := t.paths[s.To]; !ok || next.origin <= known.origin {
			t.paths[s.To] = next
		}
		if heads[i] = i; i > 0 && segments[heads[i-1]].outranks(s) {
			heads[i] = heads[i-1]
		}
	}
	for left := len(segments); left > 0; {
		links := t.chainTo(segments[heads[left-1]].To)
		t.chains = append(t.chains, links)
		left = sort.Search(left, func(i int) bool { return segments[i].To.Count > links.start().Count })
	}
	return t
}

func (t timeline) chainTo(end Position) chain {
	var links chain
	for step, ok := t.paths[end]; ok; step, ok = t.paths[t.segments[step.last].From] {
		links = append(links, link{Segment: &t.segments[step.last]})
	}
	slices.Reverse(links)
	var until time.Time
	for i := range links {
		until = later(until, links[i].Until)
		links[i].until = until
	}
	return links
}

// chainsAt returns the runs that may tell what the data was at a moment, most trusted first. That is the branch of the
// earliest leader that was still archiving then: a forced leader abandons transactions, but they were there until it did.
func (t timeline) chainsAt(moment time.Time) []chain {
	continued := make(map[Position]bool, len(t.segments))
	for _, s := range t.segments {
		continued[s.From] = true
	}
	for _, c := range t.chains {
		continued[c.end()] = true
	}
	var tips []Segment
	for _, s := range t.segments {
		if !continued[s.To] && !s.Until.Before(moment) {
			tips = append(tips, s)
		}
	}
	if len(tips) == 0 {
		return t.chains
	}
	return append([]chain{t.chainTo(slices.MinFunc(tips, byRank).To)}, t.chains...)
}

// baseBackup is a backup with its place in the history.
type baseBackup struct {
	backup.Backup
	at Position
}

// basesOf returns the newest first.
func basesOf(backups []backup.Backup) []baseBackup {
	bases := make([]baseBackup, len(backups))
	for i, b := range backups {
		bases[i] = baseBackup{b, positionOf(b.GTIDs)}
	}
	slices.SortFunc(bases, func(a, b baseBackup) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Path, a.Path)) })
	return bases
}

// find returns the first segment that reaches the position. Within a segment only the count can be compared
// here, and the Reader checks the rest.
func (c chain) find(at Position) (int, bool) {
	if at.Count <= c.start().Count {
		return 0, at == c.start()
	}
	i := sort.Search(len(c), func(i int) bool { return c[i].To.Count >= at.Count })
	return i, i < len(c) && (c[i].To.Count > at.Count || c[i].To == at)
}

// endsBefore reports whether the backup holds all of the run and more. A larger count is not enough: a backup
// from before the run's last commit lacks that, so what else it holds was abandoned by a forced leader.
func (c chain) endsBefore(b baseBackup) bool {
	return b.at.Count > c.end().Count && !c[len(c)-1].Newest.After(b.Time)
}

// window is a span of moments that can be restored, with both ends.
type window struct{ from, until time.Time }

func (w window) holds(moment time.Time) bool { return !moment.Before(w.from) && !moment.After(w.until) }

// windowFrom returns the moments that the backup and the run can restore together, if there are any. None is before the
// backup, even if no transaction lies between: it may hold changes that were not logged.
func (c chain) windowFrom(b baseBackup) (window, bool) {
	_, found := c.find(b.at)
	return window{b.Time, c.until()}, found && !b.Time.After(c.until())
}

// windowsOf returns one window for each run that has any, newest first.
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
