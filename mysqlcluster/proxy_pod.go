package mysqlcluster

import (
	"cmp"
	"maps"
	"path"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	proxyContainer = "haproxy"
	guideContainer = "guide"

	proxyConfigDir = "/etc/risso"
	// proxyDrainSeconds lets every kube-proxy learn that a pod is going, before it stops listening.
	proxyDrainSeconds = 5
)

// ProxyTemplate returns the proxies' pod. Its guide has the members' agent image, so a new operator restarts no proxy.
func (c *Cluster) ProxyTemplate() corev1.PodTemplateSpec {
	policy, image := c.Spec.PodPolicy, c.chooseProxy().image
	pod := c.podPolicy()
	pod.Containers = []corev1.Container{c.haproxyContainer(image), c.guideContainer()}
	pod.Volumes = []corev1.Volume{{Name: runVolume, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
	mount(&pod, "config", proxyConfigDir, corev1.VolumeSource{
		ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: c.Names().Proxy()}},
	})
	pod.AutomountServiceAccountToken, pod.TerminationGracePeriodSeconds = new(false), new(int64(2*proxyDrainSeconds))
	pod.Affinity, pod.TopologySpreadConstraints = apart(c.ProxySelector()), acrossZones(c.ProxySelector())
	if policy.Affinity != nil {
		pod.Affinity.NodeAffinity = policy.Affinity.NodeAffinity
	}

	labels, annotations := c.ObjectLabels(policy.Labels), map[string]string{defaultContainerAnnotation: proxyContainer}
	maps.Copy(labels, c.ProxySelector())
	maps.Copy(annotations, policy.Annotations)
	annotations[imageAnnotation], annotations[keyPrefix+"config"] = image, digest(ProxyConfig())
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: annotations}, Spec: pod}
}

func (c *Cluster) haproxyContainer(image string) corev1.Container {
	container := c.proxyPodContainer(proxyContainer, image, proxyProbePort, protocol.LivenessPath)
	// The master process ends on SIGTERM, which a lone first process would ignore.
	container.Command = []string{"haproxy", "-W", "-db", "-f", path.Join(proxyConfigDir, ProxyConfigKey)}
	container.Resources = orResources(c.Spec.HAProxy.Resources, bounded("50m", "64Mi", "1", "256Mi"))
	container.Ports = []corev1.ContainerPort{{Name: "mysql", ContainerPort: protocol.MysqlPort}, {Name: "mysql-reads", ContainerPort: protocol.ProxyReadPort}}
	container.LivenessProbe = &corev1.Probe{ProbeHandler: container.ReadinessProbe.ProbeHandler, PeriodSeconds: 10, TimeoutSeconds: 10, FailureThreshold: 6}
	// By itself it would start a thread for each of the node's processors.
	const mostThreads = 16
	threads := min(max(cmp.Or(container.Resources.Limits.Cpu().Value(), container.Resources.Requests.Cpu().Value()), 1), mostThreads)
	container.Env = append(container.Env, corev1.EnvVar{Name: proxyThreadsEnv, Value: strconv.FormatInt(threads, 10)})
	return container
}

func (c *Cluster) guideContainer() corev1.Container {
	image := cmp.Or(c.Spec.PodPolicy.AgentImage, c.last.AgentImage, c.defaults.AgentImage)
	container := c.proxyPodContainer(guideContainer, image, protocol.ProbePort, protocol.ReadinessPath)
	container.Args, container.Resources = []string{"guide", "--cluster=" + c.Name}, bounded("10m", "32Mi", "500m", "128Mi")
	return container
}

func (c *Cluster) proxyPodContainer(name, image string, probePort int32, probePath string) corev1.Container {
	return corev1.Container{
		Name:            name,
		Image:           c.resolve(image),
		ImagePullPolicy: c.Spec.PodPolicy.ImagePullPolicy,
		Env:             []corev1.EnvVar{fieldEnv(protocol.PodNamespaceEnv, "metadata.namespace"), fieldEnv(protocol.PodIPEnv, "status.podIP")},
		VolumeMounts:    []corev1.VolumeMount{{Name: runVolume, MountPath: protocol.ProxyDir}},
		ReadinessProbe: &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: probePath, Port: intstr.FromInt32(probePort)}},
			PeriodSeconds: 2, TimeoutSeconds: 3, FailureThreshold: 3,
		},
		Lifecycle:                &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: proxyDrainSeconds}}},
		SecurityContext:          containerSecurityContext(c.Spec.PodPolicy.ContainerSecurityContext),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}
