package mysqlcluster

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	exporterContainer = "metrics"
	exporterVolume    = "risso-exporter"
)

// addExporter gives a member's pod mysqld_exporter. It has no probe, so that a slow scrape takes no member out of service.
func (c *Cluster) addExporter(pod *corev1.PodSpec, defaultImage string) {
	options, policy := c.Spec.MetricsOpts, c.Spec.PodPolicy
	mount(pod, exporterVolume, protocol.ExporterDir, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory}})
	install := &pod.InitContainers[0]
	install.Args = append(install.Args, "--exporter-dir="+protocol.ExporterDir)
	install.VolumeMounts = append(install.VolumeMounts, corev1.VolumeMount{Name: exporterVolume, MountPath: protocol.ExporterDir})
	pod.Containers = append(pod.Containers, corev1.Container{
		Name:            exporterContainer,
		Image:           c.resolve(cmp.Or(options.Image, defaultImage)),
		ImagePullPolicy: policy.ImagePullPolicy,
		Args: []string{
			"--config.my-cnf=" + path.Join(protocol.ExporterDir, protocol.ExporterConfigName),
			"--web.listen-address=:" + strconv.Itoa(protocol.ExporterPort),
		},
		Ports:     []corev1.ContainerPort{{Name: "metrics", ContainerPort: protocol.ExporterPort}},
		Resources: orResources(options.Resources, bounded("10m", "32Mi", "500m", "128Mi")),
		VolumeMounts: []corev1.VolumeMount{
			{Name: exporterVolume, MountPath: protocol.ExporterDir, ReadOnly: true},
			// Kubernetes would otherwise mount the agent's token here, which can read root's password.
			{Name: exporterVolume, MountPath: "/var/run/secrets/kubernetes.io/serviceaccount", ReadOnly: true},
		},
		SecurityContext:          containerSecurityContext(policy.ContainerSecurityContext),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	})
}

func (c *Cluster) checkExporter() error {
	policy := c.Spec.PodPolicy
	switch {
	case !c.Spec.MetricsOpts.Enabled:
		return nil
	case slices.ContainsFunc(policy.Sidecars, func(sidecar corev1.Container) bool { return sidecar.Name == exporterContainer }):
		return errors.Errorf("spec.podPolicy.sidecars may not use the name %q: spec.metricsOpts adds such a container", exporterContainer)
	case slices.ContainsFunc(policy.Volumes, func(volume corev1.Volume) bool { return volume.Name == exporterVolume }):
		return errors.Errorf("spec.podPolicy.volumes may not use the name %q: spec.metricsOpts adds such a volume", exporterVolume)
	}
	return nil
}

// bounded returns requests and limits, so that a small container passes a quota that demands both.
func bounded(cpu, memory, cpuLimit, memoryLimit string) corev1.ResourceRequirements {
	list := func(cpu, memory string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
	}
	return corev1.ResourceRequirements{Requests: list(cpu, memory), Limits: list(cpuLimit, memoryLimit)}
}

func orResources(user, otherwise corev1.ResourceRequirements) corev1.ResourceRequirements {
	if len(user.Requests)+len(user.Limits) == 0 {
		return otherwise
	}
	return user
}
