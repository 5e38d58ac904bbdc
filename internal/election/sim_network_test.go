package election_test

import "time"

// layer is a kind of traffic between members. Each can fail apart from the other.
type layer int

const (
	streams layer = iota
	replication
)

var bothLayers = []layer{streams, replication}

// network holds each direction of each layer between each two members.
type network [2][maxPods][maxPods]route

type route struct {
	cutUntil, slowUntil time.Duration
	delay               time.Duration
	lastArrival         time.Duration
}

func (w *world) route(l layer, from, to *member) *route {
	return &w.network[l][from.ordinal][to.ordinal]
}

func (w *world) reaches(l layer, from, to *member) bool {
	return w.now >= w.route(l, from, to).cutUntil
}

// transmit delivers in order, or not at all.
func (w *world) transmit(l layer, from, to *member, deliver func()) {
	if !w.reaches(l, from, to) {
		return
	}
	r, delay := w.route(l, from, to), w.between(ms/5, 2*ms)
	if w.now < r.slowUntil {
		delay += r.delay
	}
	r.lastArrival = max(r.lastArrival, w.now+delay)
	w.after(r.lastArrival-w.now, deliver)
}

func (w *world) cut(from, to *member, period time.Duration, layers ...layer) {
	for _, l := range layers {
		r := w.route(l, from, to)
		r.cutUntil = max(r.cutUntil, w.now+period)
	}
}

func (w *world) separate(a, b *member, period time.Duration, layers ...layer) {
	w.cut(a, b, period, layers...)
	w.cut(b, a, period, layers...)
}

func (w *world) isolate(m *member, period time.Duration, layers ...layer) {
	for _, other := range w.pods() {
		w.separate(m, other, period, layers...)
	}
}

// slow delays all that comes to a member.
func (w *world) slow(l layer, to *member, delay, period time.Duration) {
	for _, from := range w.members {
		r := w.route(l, from, to)
		r.delay, r.slowUntil = delay, w.now+period
	}
}
