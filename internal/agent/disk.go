package agent

import (
	"context"
	"regexp"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/mysqld"
	"risso.dev/mysql-operator/internal/protocol"
)

// Each level ends later than it begins, so that binlogs that come and go do not make the report flicker.
const (
	lowPercent, lowUntilPercent = 85, 80
	// InnoDB grows its files by up to this much at a time, and fails with less.
	fullBytes, fullUntilBytes = 16 << 20, 48 << 20

	lowMessage  = "its volume is nearly full. Raise spec.persistence.size"
	fullMessage = "its volume is full. Raise spec.persistence.size; it recovers by itself once there is room"
)

type fullness int

const (
	roomy fullness = iota
	low
	full
)

// next returns the level for a new measurement.
func (f fullness) next(space mysqld.Space) fullness {
	size := space.Used + space.Free
	switch {
	case size == 0: // some filesystems do not say
		return roomy
	case space.Free < fullBytes, f == full && space.Free < fullUntilBytes:
		return full
	case space.Used >= size/100*lowPercent, f != roomy && space.Used >= size/100*lowUntilPercent:
		return low
	default:
		return roomy
	}
}

// disk is what the member knows of the room on its volume.
type disk struct {
	// measured is written in the background, because a volume can hang.
	measured atomic.Pointer[mysqld.Space]
	logBytes atomic.Int64
	level    fullness
	size     uint64
}

func (d *disk) keepMeasuring(ctx context.Context, volume *mysqld.Volume) {
	// Coarse steps keep the little that a reconnecting receiver writes from passing for progress.
	const logStep = 256 << 10
	logs := volume.NewLogMeter()
	for ctx.Err() == nil {
		d.logBytes.Store(logs.Written() / logStep * logStep)
		if space, err := volume.Space(); err == nil { // otherwise mysqld fails too, and says more
			if d.measured.Store(&space); space.Free >= fullUntilBytes {
				volume.Reserve()
			}
		}
		time.Sleep(time.Second)
	}
}

func (a *agent) watchDisk() {
	space := a.disk.measured.Load()
	if space == nil {
		return
	}
	before, size := a.disk.level, space.Used+space.Free
	a.disk.level = before.next(*space)
	if before == roomy && a.disk.level != roomy {
		a.journal.notice(true, "VolumeFilling", "The volume of %s is over %d%% full. Raise spec.persistence.size", a.pod, lowPercent)
	}
	// What failed for lack of room need not rest any longer.
	if grown := size > a.disk.size+fullUntilBytes; grown || before == full && a.disk.level != full {
		a.disk.size, a.starts, a.clones = size, failures{}, failures{}
	}
}

var noRoom = regexp.MustCompile(`(?i)no space left on device|(errno:?|error number) 28\b|available space .* is not enough`)

func lacksRoom(err error) bool { return err != nil && noRoom.MatchString(err.Error()) }

// volumeFull also goes by the errors, because a clone or a start that does not fit may free what it took.
func (a *agent) volumeFull() bool {
	return a.disk.level == full || lacksRoom(a.starts.last) || lacksRoom(a.clones.last)
}

func fullVolume() *protocol.Problem {
	return &protocol.Problem{Reason: protocol.ReasonVolumeFull, Message: fullMessage}
}
