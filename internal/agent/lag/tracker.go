// Package lag measures how far a copy of the data, such as a follower or the archive, is behind the leader.
package lag

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

// maxMarks bounds the memory that a copy takes while it is far behind.
const maxMarks = 512

// Tracker measures lag on this member's own clock: how long ago the leader last had nothing that the copy lacks now.
// Unlike MySQL's own figure, this one keeps growing while a follower is cut off.
//
// For example, the leader is seen with transactions 1-10 at 12:00:00, and with 1-20 at 12:00:05. At 12:00:07 the copy
// holds 1-15. It has reached the first mark and not the second, so its lag is 7 s.
//
// The zero value tracks a copy that has not caught up yet.
type Tracker struct {
	// marks holds what the leader had executed at moments that the copy has not reached, oldest first.
	marks []mark
	// asOf is the newest moment that the copy has reached. It is zero until the copy has caught up once.
	asOf time.Time
}

type mark struct {
	at       time.Time
	executed gtid.Set
}

// CaughtUpAt returns a tracker whose lag counts from this moment, until the copy reaches a mark.
func CaughtUpAt(moment time.Time) Tracker { return Tracker{asOf: moment} }

// NoteLeader records what the leader has executed now.
func (t *Tracker) NoteLeader(now time.Time, executed gtid.Set) {
	last := len(t.marks) - 1
	if last >= 0 && t.marks[last].executed.Equal(executed) {
		t.marks[last].at = now
		return
	}
	if len(t.marks) == maxMarks {
		t.thin()
	}
	t.marks = append(t.marks, mark{now, executed})
}

// thin keeps at most half of the marks, evenly spread in time. So a copy that is steadily a day behind still reaches one now and
// then, and its lag is at most a fiftieth too high.
func (t *Tracker) thin() {
	spacing, kept := t.marks[len(t.marks)-1].at.Sub(t.marks[0].at)/(maxMarks/2)+1, t.marks[:1]
	for _, m := range t.marks[1:] {
		if m.at.Sub(kept[len(kept)-1].at) >= spacing {
			kept = append(kept, m)
		}
	}
	t.marks = kept
}

// NoteCopy records what the copy holds now.
func (t *Tracker) NoteCopy(executed gtid.Set) {
	// The search starts from the newest mark, because a mark of a deposed leader may never be reached.
	for i := len(t.marks) - 1; i >= 0; i-- {
		if executed.Contains(t.marks[i].executed) {
			t.asOf, t.marks = t.marks[i].at, t.marks[i+1:]
			return
		}
	}
}

// CaughtUpOnce reports whether the copy has ever reached a mark.
func (t *Tracker) CaughtUpOnce() bool { return !t.asOf.IsZero() }

// AsOf returns the newest moment that the copy has reached, or zero.
func (t *Tracker) AsOf() time.Time { return t.asOf }

// Within reports whether the lag is known, and at most maxLag.
func (t *Tracker) Within(now time.Time, maxLag time.Duration) bool {
	return t.CaughtUpOnce() && now.Sub(t.asOf) <= maxLag
}

// Seconds returns the lag, or nil until the copy has caught up once.
func (t *Tracker) Seconds(now time.Time) *float64 {
	if !t.CaughtUpOnce() {
		return nil
	}
	return new(now.Sub(t.asOf).Round(time.Millisecond).Seconds())
}
