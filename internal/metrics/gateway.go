package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"risso.dev/mysql-operator/internal/protocol"
)

// Closure is a reason why a gateway has closed a session that it could not move.
type Closure string

// The reasons.
const (
	ClosedPinned        Closure = "Pinned"
	ClosedInTransaction Closure = "InTransaction"
	ClosedUnanswered    Closure = "Unanswered"
	ClosedUnverified    Closure = "Unverified"
	ClosedResultLost    Closure = "ResultLost"
	ClosedRestoreFailed Closure = "RestoreFailed"
)

// Limit is one of the limits at which a gateway refuses a client.
type Limit string

// The limits.
const (
	LimitSessions  Limit = "Sessions"
	LimitLogins    Limit = "Logins"
	LimitLoginSize Limit = "LoginSize"
	LimitLoginTime Limit = "LoginTime"
	LimitHold      Limit = "Hold"
)

// GatewaySample counts a gateway's sessions at one moment.
type GatewaySample struct {
	protocol.GatewayStats
	// ByPort is by "write" and "read".
	ByPort      map[string]int
	MaxSessions int
}

// Gateway collects one gateway's metrics. It is safe for concurrent use.
type Gateway struct {
	family
	identity []string
	sample   func() GatewaySample

	sessions, maxSessions, pinned *prometheus.Desc
	moved                         prometheus.Counter
	closed, refused               *prometheus.CounterVec
	held                          prometheus.Histogram
}

// NewGateway returns the collector of this pod. Each scrape calls sample.
func NewGateway(namespace, cluster, pod string, sample func() GatewaySample) *Gateway {
	const gatewayLabel = "gateway"
	g := &Gateway{family: family{labels: []string{namespaceLabel, clusterLabel, gatewayLabel}}, identity: []string{namespace, cluster, pod}, sample: sample}
	g.sessions = g.add("risso_gateway_sessions", "The sessions that have logged in.", "port")
	g.maxSessions = g.add("risso_gateway_max_sessions", "How many connections the gateway accepts, going by its limits of memory and open files.")
	g.pinned = g.add("risso_gateway_pinned_sessions", "The sessions that a change of their member would close.", "reason")
	labels := prometheus.Labels{namespaceLabel: namespace, clusterLabel: cluster, gatewayLabel: pod}
	g.moved = prometheus.NewCounter(prometheus.CounterOpts{
		Name: "risso_gateway_moves_total", Help: "How often a session has gone on with a new connection to a member.", ConstLabels: labels,
	})
	g.closed = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "risso_gateway_closed_sessions_total", Help: "The sessions that were closed because they could not move.", ConstLabels: labels,
	}, []string{"reason"})
	g.refused = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "risso_gateway_refusals_total", Help: "The clients that got an error for one of the gateway's limits.", ConstLabels: labels,
	}, []string{"limit"})
	g.held = prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "risso_gateway_pause_seconds", Help: "How long a command or a new connection has waited for a member, for each that had to.",
		ConstLabels: labels, Buckets: []float64{0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128},
	})
	// Create every series at zero, so that its first event shows as an increase.
	for _, reason := range []Closure{ClosedPinned, ClosedInTransaction, ClosedUnanswered, ClosedUnverified, ClosedResultLost, ClosedRestoreFailed} {
		g.closed.WithLabelValues(string(reason))
	}
	for _, limit := range []Limit{LimitSessions, LimitLogins, LimitLoginSize, LimitLoginTime, LimitHold} {
		g.refused.WithLabelValues(string(limit))
	}
	return g
}

// Moved counts a session that has been restored on a member.
func (g *Gateway) Moved() { g.moved.Inc() }

// Closed counts a session that could not move.
func (g *Gateway) Closed(reason Closure) { g.closed.WithLabelValues(string(reason)).Inc() }

// Refused counts a client that has met a limit.
func (g *Gateway) Refused(limit Limit) { g.refused.WithLabelValues(string(limit)).Inc() }

// Held records a wait for a member.
func (g *Gateway) Held(wait time.Duration) { g.held.Observe(wait.Seconds()) }

func (g *Gateway) parts() []prometheus.Collector {
	return []prometheus.Collector{g.moved, g.closed, g.refused, g.held}
}

// Describe implements a part of prometheus.Collector.
func (g *Gateway) Describe(to chan<- *prometheus.Desc) {
	g.family.Describe(to)
	for _, part := range g.parts() {
		part.Describe(to)
	}
}

// Collect implements a part of prometheus.Collector.
func (g *Gateway) Collect(to chan<- prometheus.Metric) {
	s, sample := series{to: to, labels: g.identity}, g.sample()
	for port, sessions := range sample.ByPort {
		s.gauge(g.sessions, float64(sessions), port)
	}
	s.gauge(g.maxSessions, float64(sample.MaxSessions))
	for _, reason := range protocol.Pins() {
		s.gauge(g.pinned, float64(sample.Pinned[reason]), string(reason))
	}
	for _, part := range g.parts() {
		part.Collect(to)
	}
}
