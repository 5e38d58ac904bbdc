package harness

import "time"

// Gap is a time in which no write was acknowledged.
type Gap struct {
	Start  time.Time
	Length time.Duration
}

// Gaps cuts the time between these moments at each acknowledged write, and returns the pieces of at least this length.
func (l *Load) Gaps(from, to time.Time, shortest time.Duration) (gaps []Gap) {
	previous := from
	cutAt := func(moment time.Time) {
		if length := moment.Sub(previous); length >= shortest {
			gaps = append(gaps, Gap{previous, length})
		}
		previous = moment
	}
	for _, w := range l.writes() {
		if w.end.After(from) && w.end.Before(to) {
			cutAt(w.end)
		}
	}
	cutAt(to)
	return gaps
}

// LongestGap returns the longest time between these moments in which no write was acknowledged.
func (l *Load) LongestGap(from, to time.Time) (longest time.Duration) {
	for _, gap := range l.Gaps(from, to, 0) {
		longest = max(longest, gap.Length)
	}
	return longest
}
