package syncer

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

// followerService selects the pods that their agents have labelled as readable.
func (p *pass) followerService() *object {
	service, spec := &corev1.Service{}, p.cluster.Spec.Services.Follower.Service
	return &object{
		name: p.names.FollowerService(), subject: service,
		labels: spec.Labels, annotations: spec.Annotations, fields: "spec.services.follower",
		mutate: func(context.Context) error {
			setClientService(service, spec)
			service.Spec.PublishNotReadyAddresses = false
			service.Spec.Selector = p.names.Selector()
			service.Spec.Selector[protocol.ReadableLabel] = "true"
			return nil
		},
	}
}
