package agent

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/pkg/errors"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"risso.dev/mysql-operator/internal/protocol"
)

// serveProbes answers the kubelet, Prometheus, the plugin and the proxies. Liveness does not depend on mysqld: the agent
// deals with one that hangs, and a recovery, a clone or an upgrade may take hours.
func (a *agent) serveProbes(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+protocol.LivenessPath, func(w http.ResponseWriter, _ *http.Request) {
		// Its peers would go on hearing its last status, and so never replace it.
		if due := a.turnDue.Load(); due != 0 && time.Now().Unix() > due {
			http.Error(w, "the agent is stuck, as on a volume that hangs", http.StatusServiceUnavailable)
		}
	})
	routes.HandleFunc("GET "+protocol.ReadinessPath, func(w http.ResponseWriter, _ *http.Request) {
		if !a.ready.Load() {
			http.Error(w, "not ready: the cluster's status says why", http.StatusServiceUnavailable)
		}
	})
	routes.HandleFunc("GET "+protocol.StatsPath, func(w http.ResponseWriter, _ *http.Request) {
		if text, err := protocol.Encode(a.metrics.Vitals()); err == nil {
			_, _ = io.WriteString(w, text)
		}
	})
	registry := prometheus.NewRegistry()
	registry.MustRegister(a.metrics, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes.Handle("GET "+protocol.MetricsPath, promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}))
	routes.Handle("GET "+protocol.RoutePath, a.routes)
	const limit = 10 * time.Second
	server := &http.Server{Handler: routes, ReadTimeout: limit, WriteTimeout: limit, MaxHeaderBytes: 4 << 10}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return errors.Wrap(err, "serving the probes")
	}
	return nil
}
