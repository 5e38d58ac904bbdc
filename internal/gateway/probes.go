package gateway

import (
	"io"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/sleep"
)

// Probes returns what the kubelet, Prometheus and the plugin may ask.
func (g *Gateway) Probes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+protocol.LivenessPath, func(http.ResponseWriter, *http.Request) {})
	// Readiness needs no leader: during an election the Service must still deliver new clients, so that they can be held.
	mux.HandleFunc("GET "+protocol.ReadinessPath, func(w http.ResponseWriter, _ *http.Request) {
		if !g.host.Members.HasHeard() {
			http.Error(w, "no agent has been heard yet", http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET "+protocol.ProxyDrainPath, func(_ http.ResponseWriter, request *http.Request) {
		_ = sleep.For(request.Context(), protocol.ProxyDrainTime) // It fails only if the kubelet has stopped waiting.
	})
	mux.HandleFunc("GET "+protocol.StatsPath, func(w http.ResponseWriter, _ *http.Request) {
		if text, err := protocol.Encode(g.sample().GatewayStats); err == nil {
			_, _ = io.WriteString(w, text)
		}
	})
	registry := prometheus.NewRegistry()
	registry.MustRegister(g.host.Metrics, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux.Handle("GET "+protocol.MetricsPath, promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}))
	return mux
}
