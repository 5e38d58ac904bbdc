package gateways

import (
	"context"
	"time"

	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// Server is the run of mysqld that is up.
type Server struct {
	Run string
	// Context ends with the process.
	Context context.Context
	Client  *mysql.Client
	// Term is zero unless it leads.
	Term              uint64
	Offline, Draining bool
}

// Publish completes a route with what the gateways need, and sends it. server is nil unless mysqld is up.
func (h *Hub) Publish(route protocol.Route, server *Server, settings protocol.GatewaySettings) {
	h.auditor.server.Store(server)
	h.parking.keepOrWithdraw(route.Pod, server)
	route.Gateway = &protocol.GatewayRoute{Settings: settings, Writable: route.Writable, Readable: route.Readable}
	if server != nil {
		route.Gateway.Run, route.Gateway.Online = server.Run, !server.Offline && !server.Draining
		route.Gateway.ClientCertificates = h.certificates.required(server, settings, h.journal)
	}
	h.feed.Publish(h.parking.addTo(route))
}

const certificateInterval = 500 * time.Millisecond

var findingCertificates = journal.Duty{
	Name: "looking for accounts that require a client certificate", Occasional: true,
	Advice: "The gateway may refuse such an account, or pin every session. Fix the cause, or delete the pod",
}

// certificateWatch finds out whether any account requires a client's certificate.
type certificateWatch struct {
	task task.Slot[bool]
	run  string
	// none is true once this run of mysqld is known to have no such account.
	none bool
}

func (w *certificateWatch) required(server *Server, settings protocol.GatewaySettings, journal *journal.Journal) bool {
	if w.run != server.Run || !settings.Enabled {
		*w = certificateWatch{run: server.Run}
	}
	if result, ended := w.task.Collect(); ended {
		journal.Outcome(server.Context, findingCertificates, result.Err)
		if result.Err == nil {
			w.none = !result.Value
		}
	}
	if settings.Enabled && w.task.Due(certificateInterval) {
		w.task.Start(server.Context, time.Minute, nil, server.Client.Sessions.NeedCertificates)
	}
	return !w.none
}
