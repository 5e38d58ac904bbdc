package syncer

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// setClientService sets what the Services for clients have in common.
func setClientService(service *corev1.Service, spec v1alpha1.Service, morePorts ...corev1.ServicePort) {
	service.Spec.Type = spec.Type
	service.Spec.LoadBalancerSourceRanges = spec.LoadBalancerSourceRanges
	setPorts(service, append([]corev1.ServicePort{servicePort("mysql", protocol.MysqlPort)}, morePorts...)...)
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Protocol: corev1.ProtocolTCP, Port: port, TargetPort: intstr.FromInt32(port)}
}

// setPorts keeps what Kubernetes or an administrator has chosen for each port.
func setPorts(service *corev1.Service, ports ...corev1.ServicePort) {
	for i, port := range ports {
		for _, stored := range service.Spec.Ports {
			if stored.Name != port.Name && stored.Port != port.Port {
				continue
			}
			ports[i].AppProtocol = stored.AppProtocol
			if service.Spec.Type != corev1.ServiceTypeClusterIP {
				ports[i].NodePort = stored.NodePort
			}
		}
	}
	service.Spec.Ports = ports
}
