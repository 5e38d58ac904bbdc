package gateways

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// auditTime is what a gateway gets beyond the grace, for its audit and its answer.
	auditTime = 2 * time.Second
	// longestBlock is how long Park keeps the loop waiting.
	longestBlock = 100 * time.Millisecond
	// forgetTime is how long a parking stands after the loop has last asked for it. The election rules do not say when
	// they give a handover up: they just stop asking.
	forgetTime = 500 * time.Millisecond
	// successorTime takes its place while only the successor's readers are concerned. They lose nothing by staying away,
	// and a handover that has paused for a long write need not start over.
	successorTime = 10 * time.Second
	// electionTime is how long a leader's parking stands after its vote. Its successor has yet to close its readers.
	electionTime = 5 * time.Second
)

// parking is the agent's request to the gateways, while it has one.
type parking struct {
	request       protocol.Parking
	began, wanted time.Time
	// done lists the pods whose sessions are parked.
	done []string
}

// Park asks the gateways to park their sessions on these members, and reports whether they have, or have had their time.
// The caller asks again on each turn until then. Within a handover, a later call may add members.
//
// term is the leader's, or zero on a member that does not lead.
func (h *Hub) Park(term uint64, pods ...string) bool {
	p, route := &h.parking, h.feed.Latest()
	if p.request.Term != term {
		*p = parking{}
	}
	p.wanted = time.Now()
	if containsAll(p.done, pods) {
		return true
	}
	if p.request.ID == 0 && len(h.Hosts()) == 0 {
		return true
	}
	if !containsAll(p.request.Pods, pods) {
		// The clock keeps the IDs growing, also from one run of the agent to the next.
		p.request, p.began = protocol.Parking{ID: uint64(p.wanted.UnixMicro()), Pods: pods, Term: term}, p.wanted
		h.feed.Publish(p.addTo(route))
	}
	limit, block := route.Gateway.Settings.HandoverGrace+auditTime, time.After(longestBlock)
	for h.listeners.awaited(p.request.ID) > 0 && time.Since(p.began) < limit {
		select {
		case <-h.listeners.news:
		case <-block:
			return false
		}
	}
	p.done = p.request.Pods
	return true
}

// Withdraw lets the sessions go on.
func (h *Hub) Withdraw() { h.parking = parking{} }

// Parks reports whether the gateways have been asked to park the sessions of this member.
func (h *Hub) Parks(pod string) bool { return slices.Contains(h.parking.request.Pods, pod) }

// Successor returns the other member whose sessions are being parked for a handover, or nothing.
func (h *Hub) Successor(self string) string {
	if pods := h.parking.request.Pods; len(pods) > 0 && pods[0] != self {
		return pods[0]
	}
	return ""
}

func containsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(pod string) bool { return !slices.Contains(all, pod) })
}

func (p *parking) keepOrWithdraw(self string, server *Server) {
	limit := forgetTime
	switch {
	case server == nil, server.Term != 0 && server.Term != p.request.Term:
		limit = 0
	case server.Draining:
		p.wanted = time.Now()
	case p.request.Term != 0 && server.Term == 0:
		limit = electionTime
	case !slices.Contains(p.request.Pods, self):
		limit = successorTime
	}
	if time.Since(p.wanted) >= limit {
		*p = parking{}
	}
}

// addTo also keeps HAProxy from sending new sessions to a leader whose own are being parked.
func (p *parking) addTo(route protocol.Route) protocol.Route {
	gateway := *route.Gateway
	gateway.Parking = p.request
	route.Gateway = &gateway
	if route.Term != 0 && slices.Contains(p.request.Pods, route.Pod) {
		route.Writable, route.Readable = false, false
	}
	return route
}
