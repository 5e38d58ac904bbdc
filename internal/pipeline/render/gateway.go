package render

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/protocol"
)

// addGateway adds the gateway's one container. Replacing it closes its sessions, so it depends on as little of the spec
// as it can: its settings come through the agents, and its certificate through a Secret.
func addGateway(cluster *observed.Cluster, pod *corev1.PodTemplateSpec, images DeploymentImages) {
	container := proxyPodContainer(cluster, names.GatewayContainer, images.Main, protocol.ProbePort, protocol.ReadinessPath)
	container.Args = []string{"gateway", "--cluster=" + cluster.Name}
	container.Env = append(container.Env, fieldEnv(protocol.PodNameEnv, "metadata.name"), corev1.EnvVar{
		Name:      protocol.GatewayMemoryEnv,
		ValueFrom: &corev1.EnvVarSource{ResourceFieldRef: &corev1.ResourceFieldSelector{Resource: "limits.memory", Divisor: resource.MustParse("1")}},
	})
	container.Ports = []corev1.ContainerPort{
		{Name: "mysql", ContainerPort: protocol.MysqlPort},
		{Name: "mysql-reads", ContainerPort: protocol.ProxyReadPort},
		{Name: "metrics", ContainerPort: protocol.ProbePort},
	}
	container.Resources, container.VolumeMounts = gatewayResources(cluster), nil
	container.LivenessProbe = &corev1.Probe{ProbeHandler: probe(protocol.LivenessPath), PeriodSeconds: 10, TimeoutSeconds: 10, FailureThreshold: 6}
	pod.Spec.Containers = []corev1.Container{container}
	*pod.Spec.TerminationGracePeriodSeconds += int64(protocol.GatewayDrainTime / time.Second)
	mount(&pod.Spec, "tls", protocol.GatewayTLSDir, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: cluster.Names().GatewaySecret()}})
}
