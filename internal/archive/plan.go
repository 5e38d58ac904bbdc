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

func refusef(format string, args ...any) error { return Unrestorable{errors.Errorf(format, args...)} }

// choice is what a history holds. It has at least one backup.
type choice struct {
	timeline
	// all are the history's backups, and allowed those that the plan may start from. Both are newest first.
	all, allowed []base
}

// latest plans for all that the history holds.
func (c choice) latest() (Plan, error) {
	for _, b := range c.allowed {
		if len(c.runs) == 0 || c.runs[0].end() == b.at || c.runs[0].endsBefore(b) {
			return Plan{Backup: b.Backup, Until: b.Time, Latest: true}, nil
		}
		r := c.runs[0]
		if first, ok := r.find(b.at); ok {
			if r[first].To == b.at {
				first++
			}
			return Plan{Backup: b.Backup, Segments: r[first:].segments(), Until: r.until(), Latest: true}, nil
		}
	}
	return Plan{}, refusef("the archived binlogs do not lead from the backup %s to the latest transactions: some are missing, "+
		"or a forced leader abandoned what the backup holds. %s", path.Base(c.allowed[0].Path), c.offer())
}

// at plans for exactly the transactions that had committed by the moment.
func (c choice) at(moment, now time.Time) (Plan, error) {
	if moment.After(now) {
		return Plan{}, refusef("%s is in the future; use `until: %s` for all that is stored. %s", stamp(moment), protocol.Latest, c.offer())
	}
	for _, r := range c.runsAt(moment) {
		for _, b := range c.allowed {
			if w, ok := r.serves(b); ok && w.holds(moment) {
				return Plan{Backup: b.Backup, Segments: r.between(b.at, moment), Until: moment}, nil
			}
		}
	}
	return Plan{}, refusef("%s %s. %s", stamp(moment), c.whyNot(moment), c.offer())
}

// between returns the segments from a position in the run to a moment that it serves.
func (r run) between(at Position, moment time.Time) []Segment {
	first, _ := r.find(at)
	last := max(first, slices.IndexFunc(r, func(l link) bool { return !l.until.Before(moment) }))
	// A segment that the backup holds whole is read only if it may show that the backup is too new.
	if r[first].To == at && !r[first].Newest.After(moment) {
		first++
	}
	return r[first : last+1].segments()
}

func (r run) segments() []Segment {
	var segments []Segment
	for _, l := range r {
		segments = append(segments, *l.Segment)
	}
	return segments
}

func (c choice) whyNot(moment time.Time) string {
	windows := windowsOf(c.runs, c.all)
	switch {
	case slices.ContainsFunc(windows, func(w window) bool { return w.holds(moment) }):
		return "cannot be reached from the backup " + path.Base(c.allowed[0].Path) + "; leave the backup out of the path to have one chosen"
	case len(c.runs) == 0:
		return "cannot be restored, as no binlogs are archived"
	case moment.After(c.runs[0].until()):
		return fmt.Sprintf("is after the end of the archive; use `until: %s` for all that is stored", protocol.Latest)
	case moment.Before(c.all[len(c.all)-1].Time):
		return "is before the first backup"
	default:
		return "is in a gap of the archived binlogs"
	}
}

// offer says what can be restored instead.
func (c choice) offer() string {
	var spans []string
	for _, w := range windowsOf(c.runs, c.all) {
		spans = append(spans, "from "+stamp(w.from)+" to "+stamp(w.until))
	}
	alone := "a backup alone, such as " + c.all[0].Path + ", by its path with no `until`"
	if len(spans) == 0 {
		return "What can be restored is " + alone
	}
	return "What can be restored is any moment " + enumerate(spans) + ", or " + alone
}

func enumerate(items []string) string {
	if more := len(items) - maxListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), more)
	}
	return strings.Join(items, ", ")
}

func stamp(moment time.Time) string { return moment.UTC().Format(time.RFC3339Nano) }
