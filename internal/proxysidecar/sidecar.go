package proxysidecar

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
	"risso.dev/mysql-operator/internal/sleep"
)

// sidecar steers one HAProxy. Only the goroutine of run changes its fields.
type sidecar struct {
	// The watcher's interval is also how often HAProxy is checked even if nothing has changed.
	watcher route.Watcher
	haproxy haproxy

	// ready is true once any agent has sent a route, for as long as HAProxy accepts commands. It does not require a
	// leader: during an election the Service must still deliver new sessions, so that HAProxy can hold them.
	ready atomic.Bool

	everConnected bool
	// applied is the plan that was last sent to HAProxy.
	applied plan
	// lastFailure keeps the same error from being logged again.
	lastFailure string
}

func (s *sidecar) run(ctx context.Context) {
	s.watcher.Run(ctx, func(routes route.Routes, due bool) {
		s.everConnected = s.everConnected || len(routes) > 0
		next := planFor(routes)
		if next.writer != s.applied.writer {
			slog.Info("routing writes", "pod", routes[next.writer].Pod, "held", !next.writer.IsValid())
		}
		if due || next != s.applied {
			s.apply(ctx, next)
		}
	})
}

func (s *sidecar) apply(ctx context.Context, next plan) {
	err := s.haproxy.apply(ctx, next)
	s.applied = next
	s.ready.Store(err == nil && s.everConnected)
	if err == nil {
		s.lastFailure = ""
	} else if err.Error() != s.lastFailure {
		s.lastFailure = err.Error()
		slog.Warn("guiding HAProxy failed; trying again until it works", "error", s.lastFailure)
	}
}

func (s *sidecar) serveProbes(listener net.Listener) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+protocol.ReadinessPath, func(w http.ResponseWriter, _ *http.Request) {
		if !s.ready.Load() {
			http.Error(w, "no agent has been heard yet, or HAProxy takes no commands", http.StatusServiceUnavailable)
		}
	})
	routes.HandleFunc("GET "+protocol.ProxyDrainPath, func(_ http.ResponseWriter, request *http.Request) {
		_ = sleep.For(request.Context(), protocol.ProxyDrainTime) // It fails only if the kubelet has stopped waiting.
	})
	const limit = 10 * time.Second
	err := (&http.Server{Handler: routes, ReadTimeout: limit, WriteTimeout: limit, MaxHeaderBytes: 4 << 10}).Serve(listener)
	slog.Error("stopped serving the probe", "error", err.Error())
}
