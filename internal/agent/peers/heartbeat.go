package peers

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// echoParameter asks for heartbeats with an echo. An agent that does not know it sends empty lines, and is sent those.
const echoParameter = "echo"

// heartbeat is a line of a stream. Its echo tells the reader that the sender heard it, at that time or later, without
// either reading the other's clock.
type heartbeat struct {
	// sent is by the sender's clock, and echo is the sent of the newest heartbeat that it had from the reader.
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

// time returns the moment of one of its own readings.
func (c clock) time(reading int64) (moment time.Time, isOwn bool) {
	return c.start.Add(time.Duration(reading - c.offset)), reading >= c.offset && reading <= c.now()
}
