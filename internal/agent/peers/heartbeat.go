package peers

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// echoParameter asks for heartbeats with an echo. An agent that does not know it sends empty lines, and is sent those.
const echoParameter = "echo"

// heartbeat is a line of a stream. Its echo tells the reader when the sender last heard the reader, at the earliest,
// without either comparing its clock with the other's. The leader lease rests on that.
//
// For example, A sends a heartbeat at 100 by its own clock, and B's next heartbeat echoes 100. When that arrives, A's
// clock says 350. So A knows that B heard it at most 250 ago, however long either line was in transit.
type heartbeat struct {
	// sent is the time by the sender's clock. echo repeats that field of the newest heartbeat that came from the reader.
	sent, echo int64
}

func (b heartbeat) String() string { return fmt.Sprint(b.sent, b.echo) }

func parseHeartbeat(line string) (beat heartbeat, ok bool) {
	if line == "" || line[0] == '{' {
		return beat, line == ""
	}
	_, err := fmt.Sscan(line, &beat.sent, &beat.echo)
	return beat, err == nil
}

// clock counts nanoseconds from a random number, so that an echo of an earlier agent in this pod means nothing to it.
type clock struct {
	start  time.Time
	offset int64
}

func newClock() clock { return clock{time.Now(), 1 + rand.Int64N(1<<62)} }

func (c clock) now() int64 { return c.offset + int64(time.Since(c.start)) }

// time returns the moment of a reading, and whether the reading can be this clock's own.
func (c clock) time(reading int64) (moment time.Time, isOwn bool) {
	return c.start.Add(time.Duration(reading - c.offset)), reading >= c.offset && reading <= c.now()
}
