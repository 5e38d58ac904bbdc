// Package route carries each member's protocol.Route from its agent to the proxies, as a stream of lines over HTTP.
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

// maxSubscribers is several times what a rollout of the most proxies needs.
const maxSubscribers = 256

// Feed is an agent's end.
type Feed struct {
	subscribers atomic.Int32

	lock   sync.Mutex
	latest protocol.Route
	// changed is closed, and replaced, with each new route.
	changed chan struct{}
}

// NewFeed returns a feed that says nothing until the first Publish.
func NewFeed() *Feed { return &Feed{changed: make(chan struct{})} }

// Publish sends the route to every proxy, if it is new.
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

// Followed reports whether any proxy listens.
func (f *Feed) Followed() bool { return f.subscribers.Load() > 0 }

// ServeHTTP repeats the route well within its timeout, so that silence means something.
func (f *Feed) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	defer f.subscribers.Add(-1)
	if f.subscribers.Add(1) > maxSubscribers || f.Latest().Timeout <= 0 {
		http.Error(w, "the agent is starting, or has too many listeners", http.StatusServiceUnavailable)
		return
	}
	control := http.NewResponseController(w)
	if control.SetReadDeadline(time.Time{}) != nil {
		return
	}
	for {
		route, changed := f.current()
		line, err := protocol.Encode(route)
		if err != nil || control.SetWriteDeadline(time.Now().Add(route.Timeout)) != nil {
			return
		}
		if _, err := io.WriteString(w, line+"\n"); err != nil || control.Flush() != nil {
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
