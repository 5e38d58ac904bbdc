package agent

import (
	"context"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// proxyGrace is how long a handover waits for sessions to end, once the proxies hold the new ones.
const proxyGrace = 500 * time.Millisecond

// guideProxies tells the proxies what the member is good for. It comes before each action, so that they hear of a new
// role before the server closes its sessions for it.
func (a *agent) guideProxies(s election.Snapshot) {
	route := protocol.Route{Namespace: a.namespace, Pod: a.pod, Timeout: s.Settings.ElectionTimeout}
	for _, pod := range a.pods {
		if pod.IP != "" {
			route.Peers = append(route.Peers, pod.IP)
		}
	}
	switch standing := s.RoleStatus(); {
	case standing.Role == protocol.Follower:
		route.Readable = a.takesReads && !a.instance.state.Offline && !s.Stopping
	case standing.Role == protocol.Leader && s.Mysqld.Leading != nil:
		route.Term, route.Writable, route.Readable = s.Mysqld.Leading.Term, standing.Working, !s.Mysqld.Draining && !s.Mysqld.Offline
	}
	a.routes.Publish(route)
}

// closeToProxies has them hold new sessions, and lets short ones finish, so that a handover fails no write of a client
// that connects for each one. Those who keep their sessions go on writing meanwhile.
func (a *agent) closeToProxies(ctx context.Context, in *instance) error {
	if in.view.Draining || !a.routes.Followed() {
		return nil
	}
	route := a.routes.Latest()
	route.Writable, route.Readable = false, false
	a.routes.Publish(route)
	return in.client.AwaitNoClients(ctx, min(proxyGrace, a.inputs.settings.StallTimeout/4))
}
