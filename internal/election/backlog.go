package election

import (
	"math"
	"time"

	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// samplePeriod is the least time over which an applier's speed is measured.
	samplePeriod = 200 * time.Millisecond
	// usualRate, in transactions a second, is assumed of an applier that has had no chance to show its speed.
	usualRate = 500
	// forgetTime is how soon the usual rate is assumed again of an applier that was slow and now keeps up.
	forgetTime = 10 * time.Second
)

// applierMeter measures how fast the applier is. Its speed shows only while it is behind: otherwise it applies
// transactions as fast as they arrive.
type applierMeter struct {
	// rate is in transactions a second.
	rate float64
	// behind is true if the applier has not finished what it had received one sample ago.
	behind bool

	// age is how long ago the current sample began, when the server had executed and received these sets. While the
	// applier is behind, a sample lasts until a transaction ends.
	age                time.Duration
	executed, received gtid.Set
}

func (m *applierMeter) advance(st step) {
	is := st.is
	if st.was.Run == "" || is.Leading != nil {
		*m = applierMeter{rate: usualRate, executed: is.Executed, received: is.Received}
		return
	}
	// The sets come from probes, so the time is measured from probe to probe too.
	m.age += st.elapsed + st.was.Age - is.Age
	if m.age < samplePeriod {
		return
	}
	applied := float64(is.Executed.Minus(m.executed).Count())
	sample := applied / m.age.Seconds()
	m.behind = !is.Executed.Contains(m.received)
	switch {
	case m.behind && applied == 0:
		return
	case m.behind:
		// A geometric mean follows a change by any factor within a few samples, upwards or downwards.
		m.rate = math.Pow(m.rate, 0.25) * math.Pow(sample, 0.75)
	default:
		// The applier is at least as fast as this sample. The rate from when it was last behind fades over time.
		m.rate = max(sample, m.rate, min(m.rate*math.Exp(m.age.Seconds()/forgetTime.Seconds()), usualRate))
	}
	m.age, m.executed, m.received = 0, is.Executed, is.Received
}

// backlog estimates the work in a server's relay log. It is zero while the applier keeps up, or mysqld is down.
func (m *applierMeter) backlog(server *Mysqld) protocol.Backlog {
	if server == nil || !m.behind {
		return protocol.Backlog{}
	}
	seconds := min(float64(server.Backlog().Count())/m.rate, 1e9)
	return protocol.Backlog{Drain: time.Duration(seconds * float64(time.Second)), Rate: m.rate, Stuck: m.age}
}
