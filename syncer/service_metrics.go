package syncer

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

// metricsService lists the members that are not ready too, because their metrics matter most.
func (p *pass) metricsService() *object {
	service := &corev1.Service{}
	return &object{name: p.names.MetricsService(), subject: service, unwanted: !p.cluster.Spec.MetricsOpts.Enabled, mutate: func(context.Context) error {
		service.Spec.Type = corev1.ServiceTypeClusterIP
		service.Spec.PublishNotReadyAddresses = true
		service.Spec.Selector = p.names.Selector()
		setPorts(service, servicePort("metrics", protocol.ExporterPort), servicePort("agent-metrics", protocol.ProbePort))
		return nil
	}}
}
