package syncer

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

// headlessService gives each member a name, which its peers need before it is ready.
func (p *pass) headlessService() *object {
	service := &corev1.Service{}
	return &object{name: p.names.Base(), subject: service, mutate: func(context.Context) error {
		service.Spec.Type = corev1.ServiceTypeClusterIP
		service.Spec.ClusterIP = corev1.ClusterIPNone
		service.Spec.PublishNotReadyAddresses = true
		service.Spec.Selector = p.names.Selector()
		setPorts(service, servicePort("mysql", protocol.MysqlPort), servicePort("tcp-agent", protocol.PeerPort))
		return nil
	}}
}
