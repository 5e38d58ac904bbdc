package agent

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"risso.dev/mysql-operator/internal/agent/gateways"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/metrics"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// probeServer answers the kubelet, Prometheus, the plugin and the proxies. The loop writes its fields, and the HTTP
// handlers read them.
type probeServer struct {
	metrics  *metrics.Member
	routes   *route.Feed
	gateways *gateways.Hub
	ready    atomic.Bool
	// turnDue is when the loop must have begun another turn, in Unix seconds. It is zero until the loop runs.
	turnDue atomic.Int64
}

func newProbeServer(self identity, journal *journal.Journal) *probeServer {
	routes := route.NewFeed()
	return &probeServer{metrics: metrics.NewMember(self.namespace, string(self.names), self.pod), routes: routes, gateways: gateways.New(routes, journal)}
}

// expectTurnWithin makes the liveness probe fail unless it is called again within the timeout.
//
// Liveness depends on the loop, and not on mysqld: the agent deals with a mysqld that hangs, and a recovery, a clone or
// an upgrade may take hours. But a loop that hangs must be restarted. For example, a leader's loop blocks on its volume,
// while its streams go on sending heartbeats. Its peers still hear its last status, and so would never replace it.
func (p *probeServer) expectTurnWithin(timeout time.Duration) {
	p.turnDue.Store(time.Now().Add(timeout).Unix())
}

func (p *probeServer) serve(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+protocol.LivenessPath, func(w http.ResponseWriter, _ *http.Request) {
		if due := p.turnDue.Load(); due != 0 && time.Now().Unix() > due {
			http.Error(w, "the agent is stuck, as on a volume that hangs", http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET "+protocol.ReadinessPath, func(w http.ResponseWriter, _ *http.Request) {
		if !p.ready.Load() {
			http.Error(w, "not ready: the cluster's status says why", http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET "+protocol.StatsPath, func(w http.ResponseWriter, _ *http.Request) {
		if text, err := protocol.Encode(p.metrics.Stats()); err == nil {
			_, _ = io.WriteString(w, text)
		}
	})
	registry := prometheus.NewRegistry()
	registry.MustRegister(p.metrics, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux.Handle("GET "+protocol.MetricsPath, promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}))
	p.gateways.Handle(mux)
	const timeout = 10 * time.Second
	server := &http.Server{Handler: mux, ReadTimeout: timeout, WriteTimeout: timeout, MaxHeaderBytes: 4 << 10}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return errors.Wrap(err, "serving the probes")
	}
	return nil
}
