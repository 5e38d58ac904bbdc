package members

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// world has a writer on member 0, which leads term 4, and a reader on member 1.
type world struct {
	view           *View
	now            time.Time
	routes         route.Routes
	writer, reader *Link
}

func address(ordinal int) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, 2, byte(ordinal)}) }

func pod(ordinal int) string { return protocol.Names("db").Pod(ordinal) }

func newWorld() *world {
	w := &world{view: &View{}, now: time.Now(), routes: route.Routes{}}
	w.set(0, protocol.Route{Term: 4, Writable: true}, protocol.GatewayRoute{Online: true})
	w.set(1, protocol.Route{Readable: true}, protocol.GatewayRoute{Online: true})
	w.writer, w.reader = w.view.Attach(w.view.Pick(Write), Write, nil), w.view.Attach(w.view.Pick(Read), Read, nil)
	w.set(2, protocol.Route{Readable: true}, protocol.GatewayRoute{Online: true})
	return w
}

func (w *world) set(ordinal int, r protocol.Route, gateway protocol.GatewayRoute) {
	gateway.Writable, gateway.Readable = r.Writable, r.Readable
	r.Pod, r.Gateway, gateway.Run = pod(ordinal), &gateway, gateway.Run+"run"
	w.routes[address(ordinal)] = r
	w.wait(0)
}

func (w *world) silence(ordinal int) {
	delete(w.routes, address(ordinal))
	w.wait(0)
}

func (w *world) wait(duration time.Duration) {
	w.now = w.now.Add(duration)
	w.view = w.view.next(w.routes, w.now, func(address netip.Addr, r protocol.Route) *Member {
		return &Member{Pod: r.Pod, address: address, run: runOf(r), links: map[*Link]bool{}}
	})
}

func TestAdvice(t *testing.T) {
	online, leader := protocol.GatewayRoute{Online: true}, protocol.Route{Term: 4, Writable: true}
	parking := func(pods ...string) protocol.GatewayRoute {
		return protocol.GatewayRoute{Online: true, Parking: protocol.Parking{ID: 1, Term: 4, Pods: pods}}
	}
	for name, tc := range map[string]struct {
		happen         func(w *world)
		writer, reader Advice
		// picks has the ordinals that a new writer and a new reader would get.
		picks string
	}{
		"healthy":               {func(*world) {}, Use, Use, "0 2"},
		"a follower lags":       {func(w *world) { w.set(1, protocol.Route{}, online) }, Use, Leave, "0 2"},
		"commits wait":          {func(w *world) { w.set(0, protocol.Route{Term: 4}, online) }, Use, Use, "- 2"},
		"the successor's turn":  {func(w *world) { w.set(0, leader, parking(pod(1))) }, Use, Parked, "0 2"},
		"the leader's turn":     {func(w *world) { w.set(0, leader, parking(pod(2), pod(0))) }, Parked, Use, "- 1"},
		"the leader has closed": {func(w *world) { w.set(0, leader, protocol.GatewayRoute{}) }, Unreachable, Use, "- 2"},
		"mysqld has restarted": {func(w *world) {
			w.set(1, protocol.Route{Readable: true}, protocol.GatewayRoute{Online: true, Run: "2"})
		}, Use, Lost, "0 *"},
		"a new leader, not open":        {func(w *world) { w.set(2, protocol.Route{Term: 5}, online) }, Lost, Use, "- 1"},
		"a parking during the election": {func(w *world) { w.set(0, protocol.Route{}, parking(pod(1), pod(0))) }, Parked, Parked, "- 2"},
		"a parking after the election": {func(w *world) {
			w.set(0, protocol.Route{}, parking(pod(2), pod(0)))
			w.set(2, protocol.Route{Term: 5, Writable: true}, online)
		}, Lost, Use, "2 1"},
		"silence":                        {func(w *world) { w.silence(0); w.silence(1) }, Unreachable, Unreachable, "- 2"},
		"a lost node":                    {func(w *world) { w.silence(0); w.silence(1); w.wait(silenceHold) }, Unreachable, Lost, "- 2"},
		"only the agent is out of reach": {func(w *world) { w.writer.Member.greets.Store(true); w.silence(0); w.wait(silenceHold) }, Use, Use, "- 2"},
		"the only follower is parked":    {func(w *world) { w.silence(2); w.set(0, leader, parking(pod(1))) }, Use, Parked, "0 0"},
		"heard again":                    {func(w *world) { w.silence(0); w.wait(time.Hour); w.set(0, leader, online) }, Use, Use, "0 2"},
		"the deposed leader is heard, and its successor is not": {func(w *world) {
			w.set(2, protocol.Route{Term: 5, Writable: true}, online)
			w.silence(2)
		}, Lost, Use, "- 1"},
	} {
		w := newWorld()
		tc.happen(w)
		if writer, reader := w.view.Advise(w.writer), w.view.Advise(w.reader); writer != tc.writer || reader != tc.reader {
			t.Errorf("%s: the advice is %d and %d, want %d and %d", name, writer, reader, tc.writer, tc.reader)
		}
		for i, port := range []Port{Write, Read} {
			got, want := "-", strings.Fields(tc.picks)[i]
			if member := w.view.Pick(port); member != nil {
				got = strings.TrimPrefix(member.Pod, "db-mysql-")
			}
			if got != want && want != "*" {
				t.Errorf("%s: a new %s session goes to %s, want %s", name, port, got, want)
			}
		}
	}
}
