package render

import (
	"cmp"
	"path"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/protocol"
)

// ExporterVolume holds the exporter's option file and its socket.
const ExporterVolume = "risso-exporter"

// addExporter gives a member's pod mysqld_exporter. It has no probe, so that a slow scrape takes no member out of service.
func addExporter(cluster *observed.Cluster, pod *corev1.PodSpec, defaultImage string) {
	options, policy := cluster.Spec.MetricsOpts, cluster.Spec.PodPolicy
	mount(pod, ExporterVolume, protocol.ExporterDir, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}})
	install := &pod.InitContainers[0]
	install.Args = append(install.Args, "--exporter-dir="+protocol.ExporterDir)
	install.VolumeMounts = append(install.VolumeMounts, corev1.VolumeMount{Name: ExporterVolume, MountPath: protocol.ExporterDir})
	pod.Containers = append(pod.Containers, corev1.Container{
		Name:            names.ExporterContainer,
		Image:           cluster.WithRegistry(cmp.Or(options.Image, defaultImage)),
		ImagePullPolicy: policy.ImagePullPolicy,
		Args: []string{
			"--config.my-cnf=" + path.Join(protocol.ExporterDir, protocol.ExporterConfigName),
			"--web.listen-address=:" + strconv.Itoa(protocol.ExporterPort),
		},
		Ports:     []corev1.ContainerPort{{Name: "metrics", ContainerPort: protocol.ExporterPort}},
		Resources: orResources(options.Resources, bounded("10m", "32Mi", "500m", "128Mi")),
		VolumeMounts: []corev1.VolumeMount{
			{Name: ExporterVolume, MountPath: protocol.ExporterDir, ReadOnly: true},
			// Kubernetes would otherwise mount the agent's token here, which can read root's password.
			{Name: ExporterVolume, MountPath: "/var/run/secrets/kubernetes.io/serviceaccount", ReadOnly: true},
		},
		SecurityContext:          containerSecurityContext(policy.ContainerSecurityContext),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	})
}
