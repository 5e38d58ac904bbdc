// Package route carries each member's protocol.Route from its agent to the proxy sidecars and the gateways, as a stream
// of lines over HTTP. The agent publishes to a [Feed], and each of the others runs a [Watcher].
//
// A route is sent when it changes, and repeated four times within its Timeout. So silence means that the agent is
// gone: with a Timeout of 4 s a line comes every second, and a subscriber drops the route 4 s after the last one.
package route

import (
	"io"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

// maxSubscribers is several times what the largest number of proxies needs, even while they are being replaced.
const maxSubscribers = 256

// Feed is the agent's end of the streams. It is safe for concurrent use.
type Feed struct {
	subscribers atomic.Int32

	lock   sync.Mutex
	latest protocol.Route
	// changed is closed, and replaced, with each new route.
	changed chan struct{}
}

// NewFeed returns a feed that turns subscribers away until the first Publish.
func NewFeed() *Feed { return &Feed{changed: make(chan struct{})} }

// Publish sends the route to every subscriber, unless it equals the last one.
func (f *Feed) Publish(route protocol.Route) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if !reflect.DeepEqual(f.latest, route) {
		close(f.changed)
		f.latest, f.changed = route, make(chan struct{})
	}
}

// Latest returns what was last published.
func (f *Feed) Latest() protocol.Route {
	route, _ := f.current()
	return route
}

func (f *Feed) current() (protocol.Route, <-chan struct{}) {
	f.lock.Lock()
	defer f.lock.Unlock()
	return f.latest, f.changed
}

// Subscribers returns how many are subscribed.
func (f *Feed) Subscribers() int { return int(f.subscribers.Load()) }

// ServeHTTP streams routes to one subscriber, until that disconnects or stops reading.
func (f *Feed) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	subscribers := f.subscribers.Add(1)
	defer f.subscribers.Add(-1)
	if subscribers > maxSubscribers || f.Latest().Timeout <= 0 {
		http.Error(w, "the agent is starting, or has too many listeners", http.StatusServiceUnavailable)
		return
	}
	control := http.NewResponseController(w)
	// The server's read timeout would end the stream.
	if err := control.SetReadDeadline(time.Time{}); err != nil {
		return
	}
	for {
		route, changed := f.current()
		if err := writeRoute(w, control, route); err != nil {
			return
		}
		select {
		case <-request.Context().Done():
			return
		case <-changed:
		case <-time.After(route.Timeout / 4):
		}
	}
}

// writeRoute sends one line. It fails if the subscriber does not take the line within the route's timeout.
func writeRoute(w io.Writer, control *http.ResponseController, route protocol.Route) error {
	line, err := protocol.Encode(route)
	if err != nil {
		return err
	}
	if err := control.SetWriteDeadline(time.Now().Add(route.Timeout)); err != nil {
		return err
	}
	if _, err := io.WriteString(w, line+"\n"); err != nil {
		return err
	}
	return control.Flush()
}
