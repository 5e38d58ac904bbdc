package syncer

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

// noLeader is no pod's name. Without the key, the Service would send writes to every member.
const noLeader = "none"

// leaderService leaves the choice of pod to the agents, who must move it while the operator is down.
func (p *pass) leaderService() *object {
	service, spec := &corev1.Service{}, p.cluster.Spec.Services.Leader
	return &object{
		name: p.names.LeaderService(), subject: service,
		labels: spec.Labels, annotations: spec.Annotations, fields: "spec.services.leader",
		mutate: func(context.Context) error {
			setClientService(service, spec)
			// Readiness would add seconds to a failover, and would drop a leader that is still handing over.
			service.Spec.PublishNotReadyAddresses = true
			pod := cmp.Or(service.Spec.Selector[protocol.LeaderSelectorKey], p.plan.Topology.Record.Leader, noLeader)
			service.Spec.Selector = p.names.Selector()
			service.Spec.Selector[protocol.LeaderSelectorKey] = pod
			return nil
		},
		stored: func() { p.writer.result.ClusterIP = service.Spec.ClusterIP },
	}
}
