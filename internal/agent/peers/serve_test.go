package peers

import (
	"testing"
	"time"
)

func TestHeartbeatsMeetAndAreNeverLate(t *testing.T) {
	const interval = 250 * time.Millisecond
	beat := time.Date(2026, 1, 1, 0, 0, 1, 0, time.UTC)
	for _, before := range []time.Duration{1, interval / 3, interval} {
		if got := untilBeat(beat.Add(-before), interval); got != before {
			t.Errorf("%s before a beat, it waits %s", before, got)
		}
	}
}
