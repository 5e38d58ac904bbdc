// Package gateways is the agent's side of the gateway. It knows which gateways are listening (hub.go), tells them about
// this member (route.go), has them park their sessions before it closes those (parking.go), and audits the sessions for
// them (audit.go).
package gateways

import (
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// silence is how long a gateway is waited for after its last check-in.
const silence = 3 * protocol.CheckInInterval

// Hub belongs to the loop, except for its HTTP handlers. Those use only listeners and auditor.
type Hub struct {
	feed    *route.Feed
	journal *journal.Journal

	listeners    listeners
	auditor      auditor
	parking      parking
	certificates certificateWatch
}

// listeners are the gateways that have a stream of routes open, by the name that each has given itself.
type listeners struct {
	// news is woken by each check-in and each departure.
	news task.Signal

	lock   sync.Mutex
	byName map[string]*listener
}

type listener struct {
	host      string
	streams   int
	checkedIn time.Time
	parked    uint64
}

// New returns a hub for the gateways that subscribe to this feed.
func New(feed *route.Feed, journal *journal.Journal) *Hub {
	h := &Hub{feed: feed, journal: journal, listeners: listeners{news: task.NewSignal(), byName: map[string]*listener{}}}
	h.auditor.turn = make(chan struct{}, 1)
	return h
}

// Handle adds the stream of routes, and what else the gateways ask for.
func (h *Hub) Handle(mux *http.ServeMux) {
	mux.HandleFunc("GET "+protocol.RoutePath, func(w http.ResponseWriter, request *http.Request) {
		if name := request.URL.Query().Get(protocol.GatewayParameter); name != "" {
			host, _, _ := net.SplitHostPort(request.RemoteAddr) // the server has written it
			defer h.listeners.join(name, host)()
		}
		h.feed.ServeHTTP(w, request)
	})
	mux.HandleFunc("POST "+protocol.CheckInPath, func(w http.ResponseWriter, request *http.Request) {
		parked, err := strconv.ParseUint(request.URL.Query().Get(protocol.ParkedParameter), 10, 64)
		if err != nil {
			http.Error(w, protocol.ParkedParameter+" must be a number", http.StatusBadRequest)
			return
		}
		h.listeners.checkIn(request.URL.Query().Get(protocol.GatewayParameter), parked)
	})
	mux.Handle("GET "+protocol.AuditPath, &h.auditor)
}

func (l *listeners) join(name, host string) (leave func()) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.byName[name] == nil {
		l.byName[name] = &listener{host: host}
	}
	gateway := l.byName[name]
	gateway.streams++
	gateway.checkedIn = time.Now()
	return func() {
		l.lock.Lock()
		defer l.lock.Unlock()
		gateway.streams--
		if gateway.streams == 0 {
			delete(l.byName, name)
		}
		l.news.Wake()
	}
}

func (l *listeners) checkIn(name string, parked uint64) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if gateway := l.byName[name]; gateway != nil {
		gateway.checkedIn, gateway.parked = time.Now(), max(gateway.parked, parked)
		l.news.Wake()
	}
}

// awaited counts the gateways that are alive, and have not carried out this parking.
func (l *listeners) awaited(parking uint64) (count int) {
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, gateway := range l.byName {
		if gateway.parked != parking && time.Since(gateway.checkedIn) < silence {
			count++
		}
	}
	return count
}

// Hosts returns the gateways' addresses.
func (h *Hub) Hosts() (hosts []string) {
	h.listeners.lock.Lock()
	defer h.listeners.lock.Unlock()
	for _, gateway := range h.listeners.byName {
		hosts = append(hosts, gateway.host)
	}
	return hosts
}

// HasOtherSubscribers reports whether anyone but a gateway follows the routes, as HAProxy's sidecar does.
func (h *Hub) HasOtherSubscribers() bool {
	h.listeners.lock.Lock()
	defer h.listeners.lock.Unlock()
	others := h.feed.Subscribers()
	for _, gateway := range h.listeners.byName {
		others -= gateway.streams
	}
	return others > 0
}
