package gateways

import (
	"slices"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// leader is the hub of m-0, which leads term 4. The real gateway meets it in that package's tests.
type leader struct {
	*Hub
	server Server
}

func newLeader() *leader {
	l := &leader{Hub: New(route.NewFeed(), new(journal.Journal)), server: Server{Term: 4}}
	l.turn()
	return l
}

// turn returns the route as the proxies see it.
func (l *leader) turn() protocol.Route {
	l.Publish(protocol.Route{Pod: "m-0", Term: l.server.Term, Writable: l.server.Term != 0}, &l.server, protocol.GatewaySettings{HandoverGrace: time.Minute})
	return l.feed.Latest()
}

func (l *leader) wait(duration time.Duration) {
	l.parking.began, l.parking.wanted = l.parking.began.Add(-duration), l.parking.wanted.Add(-duration)
}

func TestWhomAParkingWaitsFor(t *testing.T) {
	for name, tc := range map[string]struct {
		happen func(l *leader, leave func())
		parked bool
	}{
		"a gateway that is busy":    {func(l *leader, _ func()) { l.listeners.checkIn("a", 0) }, false},
		"a stranger":                {func(l *leader, _ func()) { l.listeners.checkIn("b", l.parking.request.ID) }, false},
		"one that has parked":       {func(l *leader, _ func()) { l.listeners.checkIn("a", l.parking.request.ID) }, true},
		"one that has left":         {func(_ *leader, leave func()) { leave() }, true},
		"one on a lost node":        {func(l *leader, _ func()) { l.listeners.byName["a"].checkedIn = time.Now().Add(-silence) }, true},
		"one that has had its time": {func(l *leader, _ func()) { l.wait(time.Minute + auditTime) }, true},
	} {
		l := newLeader()
		if !l.Park(4, "m-0") || !l.turn().Writable {
			t.Fatal("with no gateway, there is nothing to wait for")
		}
		leave := l.listeners.join("a", "192.0.2.1")
		l.Park(4, "m-0")
		if tc.happen(l, leave); l.Park(4, "m-0") != tc.parked {
			t.Errorf("%s: parked is %t", name, !tc.parked)
		}
	}
}

func TestHowLongAParkingStands(t *testing.T) {
	successor, both := []string{"m-1"}, []string{"m-1", "m-0"}
	for name, tc := range map[string]struct {
		pods   []string
		server Server
		after  time.Duration
		stands bool
	}{
		"the successor's, while the handover pauses": {successor, Server{Term: 4}, 4 * forgetTime, true},
		"the successor's, once it is given up":       {successor, Server{Term: 4}, successorTime, false},
		"the leader's, once it is given up":          {both, Server{Term: 4}, forgetTime, false},
		"while it drains":                            {both, Server{Term: 4, Draining: true}, time.Hour, true},
		"during the election":                        {both, Server{}, 2 * forgetTime, true},
		"after the election":                         {both, Server{}, electionTime, false},
		"when it leads again":                        {both, Server{Term: 5}, 0, false},
	} {
		l := newLeader()
		l.listeners.join("a", "192.0.2.1")
		l.Park(4, tc.pods...)
		if writable := l.feed.Latest().Writable; writable == slices.Contains(tc.pods, "m-0") || l.Successor("m-0") != "m-1" {
			t.Errorf("%s: HAProxy hears that writable is %t", name, writable)
		}
		l.server = tc.server
		l.wait(tc.after)
		if stands := l.turn().Gateway.Parking.ID != 0; stands != tc.stands {
			t.Errorf("%s: it stands is %t", name, stands)
		}
	}
}
