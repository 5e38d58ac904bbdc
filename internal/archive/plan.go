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

// maxListed keeps a refusal short enough for a status.
const maxListed = 5

// Plan is a backup, and the segments to replay on it.
type Plan struct {
	Backup   backup.Backup
	Segments []Segment
	// Until is the moment that the restored data stands for.
	Until time.Time
	// Latest has the segments replayed to their end, which can be a little after Until.
	Latest bool
}

// Unrestorable says that what was asked for cannot be restored exactly, as opposed to a storage that fails.
// Find it with errors.As(err, new(archive.Refusal)).
type Unrestorable struct{ error }

func unrestorablef(format string, args ...any) error {
	return Unrestorable{errors.Errorf(format, args...)}
}

// planner is what a history holds. It has at least one backup.
type planner struct {
	timeline
	// all are the history's backups, and allowed those that the plan may start from. Both are newest first.
	all, allowed []baseBackup
}

// latest plans for all that the history holds.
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

// at plans for exactly the transactions that had committed by the moment.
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

// between returns the segments from a position in the run to a moment that it serves.
func (c chain) between(at Position, moment time.Time) []Segment {
	first, _ := c.find(at)
	last := max(first, slices.IndexFunc(c, func(l link) bool { return !l.until.Before(moment) }))
	// A segment that the backup holds whole is read only if it may show that the backup is too new.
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
