package agent

import (
	"context"
	"time"

	"risso.dev/mysql-operator/internal/agent/gateways"
	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/report"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
)

// publishRoute tells HAProxy and the gateways which clients this member takes.
func (a *agent) publishRoute(s election.Snapshot) {
	var server *gateways.Server
	in := a.supervisor.Instance()
	if in != nil {
		server = &gateways.Server{Run: in.View.Run, Context: in.Context(), Client: in.Client, Term: termOf(in), Offline: in.View.Offline, Draining: in.View.Draining}
	}
	a.probes.gateways.Publish(report.Route(s, a.self.namespace, a.pods, a.reporter.OffersReads(s)), server, s.Settings.Gateway)
}

func termOf(in *instance.Instance) uint64 {
	if in.View.Leading == nil {
		return 0
	}
	return in.View.Leading.Term
}

// closeToProxies lets the proxies finish what they can before a leader closes its sessions. It returns task.ErrNotYet
// while a gateway is still parking.
//
// The successor's readers go first, since its promotion will close them, and writes need not wait for that.
func (a *agent) closeToProxies(ctx context.Context, s election.Snapshot, in *instance.Instance) error {
	if in.View.Draining || s.OutOfTimeToPark() {
		return nil
	}
	hub, term := a.probes.gateways, termOf(in)
	var pods []string
	if successor := s.Successor(); successor != "" {
		pods = []string{successor}
	}
	if !hub.Parks(a.self.pod) {
		if !hub.Park(term, pods...) {
			return task.ErrNotYet
		}
		if err := a.closeToHAProxy(ctx, s, in); err != nil {
			return err
		}
	}
	if !hub.Park(term, append(pods, a.self.pod)...) {
		return task.ErrNotYet
	}
	return nil
}

// closeToHAProxy has HAProxy hold new sessions, and gives short ones a moment to finish. A handover then fails no write
// of a client that connects anew for each one. Clients that keep their sessions go on writing meanwhile.
func (a *agent) closeToHAProxy(ctx context.Context, s election.Snapshot, in *instance.Instance) error {
	const grace = 500 * time.Millisecond
	if !a.probes.gateways.HasOtherSubscribers() {
		return nil
	}
	route := a.probes.routes.Latest()
	route.Writable, route.Readable = false, false
	a.probes.routes.Publish(route)
	ctx, cancel := context.WithTimeout(ctx, s.StallTimeout())
	defer cancel()
	return in.Client.Sessions.AwaitNoClients(ctx, min(grace, s.Settings.StallTimeout/4))
}

// parkReaders comes before a follower stops, or leaves the voters. It returns task.ErrNotYet while a gateway is still parking.
func (a *agent) parkReaders(s election.Snapshot, in *instance.Instance) error {
	if in == nil || in.View.Offline || s.OutOfTimeToPark() || a.probes.gateways.Park(termOf(in), a.self.pod) {
		return nil
	}
	return task.ErrNotYet
}
