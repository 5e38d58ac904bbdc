package agent

import (
	"time"

	"risso.dev/mysql-operator/internal/gtid"
)

// maxMarks bounds the memory of a follower that is far behind.
const maxMarks = 256

// freshness measures a follower's lag on its own clock: how long ago the leader had nothing that the follower lacks now.
// Unlike MySQL's own figure, that keeps growing while the follower is cut off.
type freshness struct {
	// marks holds what the leader had executed at moments that the follower has not reached, oldest first.
	marks []mark
	// asOf is the newest such moment that it has reached. It is zero until the follower has caught up once.
	asOf time.Time
}

type mark struct {
	at       time.Time
	executed gtid.Set
}

func (f *freshness) noteLeader(now time.Time, executed gtid.Set) {
	last := len(f.marks) - 1
	if last >= 0 && f.marks[last].executed.Equal(executed) {
		f.marks[last].at = now
		return
	}
	if len(f.marks) == maxMarks {
		for i := range maxMarks / 2 {
			f.marks[i] = f.marks[2*i+1]
		}
		f.marks = f.marks[:maxMarks/2]
	}
	f.marks = append(f.marks, mark{now, executed})
}

func (f *freshness) noteOwn(executed gtid.Set) {
	// From the newest, because a mark of a deposed leader may never be reached.
	for i := len(f.marks) - 1; i >= 0; i-- {
		if executed.Contains(f.marks[i].executed) {
			f.asOf, f.marks = f.marks[i].at, f.marks[i+1:]
			return
		}
	}
}

func (f *freshness) caughtUpOnce() bool { return !f.asOf.IsZero() }

func (f *freshness) within(now time.Time, maxLag time.Duration) bool {
	return f.caughtUpOnce() && now.Sub(f.asOf) <= maxLag
}

// lagSeconds is nil until it has caught up once.
func (f *freshness) lagSeconds(now time.Time) *float64 {
	if !f.caughtUpOnce() {
		return nil
	}
	return new(now.Sub(f.asOf).Round(time.Millisecond).Seconds())
}
