package archive

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pkg/errors"

	"risso.dev/mysql-operator/internal/backup"
	"risso.dev/mysql-operator/internal/protocol"
)

// maxListed is how many windows or histories an error lists, so that it stays short enough for a status.
const maxListed = 5

// Plan is a backup, and the segments to replay on it.
type Plan struct {
	Backup   backup.Backup
	Segments []Segment
	// Until is the moment that the restored data stands for.
	Until time.Time
	// Latest is true if the segments are to be replayed to their end, which can be a little after Until. Otherwise
	// the replay stops before the first transaction that committed after Until.
	Latest bool
}

// Unrestorable is the error for a request that cannot be restored exactly, as opposed to a storage that fails. Test
// for it with errors.As(err, new(archive.Unrestorable)).
type Unrestorable struct{ error }

func unrestorablef(format string, args ...any) error {
	return Unrestorable{errors.Errorf(format, args...)}
}

// planner picks the backup and the segments for a restore from one history, which has at least one backup.
//
// It takes the newest backup from which a chain leads to the target, so that there is little to replay. Say that
// transaction n committed at second n, that the segments are 0-10, 10-20, 20-30 and 30-40, and that backup A holds 5
// transactions and was taken at second 6, and backup B holds 20 and was taken at second 22:
//
//	latest     B, with 20-30 and 30-40
//	second 15  A, with 0-10 and 10-20
//	second 20  A again, because no backup is used for a time before its own
//	second 5   unrestorable: it is before the first backup
type planner struct {
	timeline
	// all holds the history's backups, and allowed holds those that the plan may start from. Both are newest first.
	all, allowed []baseBackup
}

// latest plans a restore of everything up to the head. Only the newest chain can do that. A backup that holds all of
// that chain is restored alone.
func (p planner) latest() (Plan, error) {
	for _, b := range p.allowed {
		if len(p.chains) == 0 || p.chains[0].end() == b.at || p.chains[0].endsBefore(b) {
			return Plan{Backup: b.Backup, Until: b.Time, Latest: true}, nil
		}
		c := p.chains[0]
		if first, ok := c.find(b.at); ok {
			if c[first].To == b.at {
				first++
			}
			return Plan{Backup: b.Backup, Segments: c[first:].segments(), Until: c.until(), Latest: true}, nil
		}
	}
	return Plan{}, unrestorablef("the archived binlogs do not lead from the backup %s to the latest transactions: some are missing, "+
		"or a forced leader abandoned what the backup holds. %s", path.Base(p.allowed[0].Path), p.describeRestorable())
}

// at plans a restore of exactly the transactions that had committed by the moment.
func (p planner) at(moment, now time.Time) (Plan, error) {
	if moment.After(now) {
		return Plan{}, unrestorablef("%s is in the future; use `until: %s` for all that is stored. %s", formatTime(moment), protocol.Latest, p.describeRestorable())
	}
	for _, c := range p.chainsAt(moment) {
		for _, b := range p.allowed {
			if w, ok := c.windowFrom(b); ok && w.holds(moment) {
				return Plan{Backup: b.Backup, Segments: c.between(b.at, moment), Until: moment}, nil
			}
		}
	}
	return Plan{}, unrestorablef("%s %s. %s", formatTime(moment), p.whyNot(moment), p.describeRestorable())
}

// between returns the segments that lead from a backup's position to a moment. The moment must be in the window of
// that backup and this chain.
func (c chain) between(at Position, moment time.Time) []Segment {
	first, _ := c.find(at)
	last := max(first, slices.IndexFunc(c, func(l link) bool { return !l.until.Before(moment) }))
	// A segment that the backup holds completely adds nothing. It is still read if it may have a transaction from
	// after the moment, because the Reader must then reject the backup as too new.
	if c[first].To == at && !c[first].Newest.After(moment) {
		first++
	}
	return c[first : last+1].segments()
}

func (c chain) segments() []Segment {
	var segments []Segment
	for _, l := range c {
		segments = append(segments, *l.Segment)
	}
	return segments
}

// whyNot explains why a moment cannot be restored, as the rest of a sentence that starts with the moment.
func (p planner) whyNot(moment time.Time) string {
	windows := windowsOf(p.chains, p.all)
	switch {
	case slices.ContainsFunc(windows, func(w window) bool { return w.holds(moment) }):
		return "cannot be reached from the backup " + path.Base(p.allowed[0].Path) + "; leave the backup out of the path to have one chosen"
	case len(p.chains) == 0:
		return "cannot be restored, as no binlogs are archived"
	case moment.After(p.chains[0].until()):
		return fmt.Sprintf("is after the end of the archive; use `until: %s` for all that is stored", protocol.Latest)
	case moment.Before(p.all[len(p.all)-1].Time):
		return "is before the first backup"
	default:
		return "is in a gap of the archived binlogs"
	}
}

// describeRestorable says what can be restored instead.
func (p planner) describeRestorable() string {
	var spans []string
	for _, w := range windowsOf(p.chains, p.all) {
		spans = append(spans, "from "+formatTime(w.from)+" to "+formatTime(w.until))
	}
	alone := "a backup alone, such as " + p.all[0].Path + ", by its path with no `until`"
	if len(spans) == 0 {
		return "What can be restored is " + alone
	}
	return "What can be restored is any moment " + joinList(spans) + ", or " + alone
}

func joinList(items []string) string {
	if more := len(items) - maxListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), more)
	}
	return strings.Join(items, ", ")
}

func formatTime(moment time.Time) string { return moment.UTC().Format(time.RFC3339Nano) }
