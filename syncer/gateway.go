package syncer

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/desired"
	"risso.dev/mysql-operator/internal/protocol"
)

// The gateway has a Service, a PodDisruptionBudget and a Secret beside its Deployment. All exist only with spec.gateway.enabled.

func (p *pass) gateway() desired.Deployment {
	return p.plan.Templates.Deployment(names.GatewayContainer)
}

func (p *pass) gatewayService() *object {
	return partOf(p.gateway(), p.service(p.names.Gateway(), "spec.services.gateway", p.cluster.Spec.Services.Gateway, func(service *corev1.Service) {
		service.Spec.PublishNotReadyAddresses = false
		service.Spec.Selector = maps.Clone(p.gateway().Selector)
		setPorts(service, mysqlPort(), servicePort("mysql-reads", protocol.ProxyReadPort))
	}))
}

func (p *pass) gatewayDisruptionBudget() *object {
	budget := partOf(p.gateway(), oneAtATime(p.gateway().Selector))
	budget.unwanted = p.gateway().Replicas < 2
	return budget
}

// syncPausedGateway renews the certificate of a gateway that runs, whatever the spec says by now.
func (p *pass) syncPausedGateway(ctx context.Context) {
	if p.gateway().Stored != nil {
		secret := p.gatewaySecret(ctx)
		secret.unwanted = false
		p.writer.syncAll(ctx, secret)
	}
}
