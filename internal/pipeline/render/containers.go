package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	agentVolume = "risso-agent"
	runVolume   = "risso-run"
	tempVolume  = "risso-tmp"
)

// installContainer copies the agent into the pod. Callers give it the mysql container's resources. That costs nothing,
// because the two never run together, and it then passes every quota and LimitRange that the mysql container passes.
func installContainer(cluster *observed.Cluster, image string, resources corev1.ResourceRequirements) corev1.Container {
	return corev1.Container{
		Name:                     names.InstallContainer,
		Image:                    cluster.WithRegistry(image),
		ImagePullPolicy:          cluster.Spec.PodPolicy.ImagePullPolicy,
		Args:                     []string{"install", protocol.AgentDir},
		Resources:                resources,
		VolumeMounts:             []corev1.VolumeMount{{Name: agentVolume, MountPath: protocol.AgentDir}},
		SecurityContext:          containerSecurityContext(cluster.Spec.PodPolicy.ContainerSecurityContext),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

func mysqlContainer(cluster *observed.Cluster, image string) corev1.Container {
	policy := cluster.Spec.PodPolicy
	return corev1.Container{
		Name:            names.MysqlContainer,
		Image:           cluster.WithRegistry(image),
		ImagePullPolicy: policy.ImagePullPolicy,
		Command:         []string{protocol.AgentPath, "agent", "--cluster=" + cluster.Name},
		Env:             slices.Concat(AgentEnv(), policy.Env),
		Ports: []corev1.ContainerPort{
			{Name: "mysql", ContainerPort: protocol.MysqlPort},
			{Name: "mysql-admin", ContainerPort: protocol.AdminPort},
			{Name: "agent-peer", ContainerPort: protocol.PeerPort},
			{Name: "agent-probe", ContainerPort: protocol.ProbePort},
		},
		Resources:      cluster.Spec.MysqlOpts.Resources,
		VolumeMounts:   slices.Concat(AgentMounts(), policy.VolumeMounts),
		ReadinessProbe: &corev1.Probe{ProbeHandler: probe(protocol.ReadinessPath), PeriodSeconds: 1, TimeoutSeconds: 3, FailureThreshold: 3},
		// This only catches a hung agent, after two minutes. The agent itself deals with mysqld.
		LivenessProbe:            &corev1.Probe{ProbeHandler: probe(protocol.LivenessPath), PeriodSeconds: 10, TimeoutSeconds: 10, FailureThreshold: 12},
		SecurityContext:          containerSecurityContext(policy.ContainerSecurityContext),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

func probe(path string) corev1.ProbeHandler {
	return corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(protocol.ProbePort)}}
}

func fieldEnv(name, path string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}}
}

// AgentEnv returns the variables that the agent needs.
func AgentEnv() []corev1.EnvVar {
	return []corev1.EnvVar{
		fieldEnv(protocol.PodNameEnv, "metadata.name"),
		fieldEnv(protocol.PodNamespaceEnv, "metadata.namespace"),
		fieldEnv(protocol.PodIPEnv, "status.podIP"),
		{Name: "MYSQL_UNIX_PORT", Value: protocol.SocketPath},
	}
}

// AgentMounts returns the mounts that the agent needs.
func AgentMounts() []corev1.VolumeMount {
	return []corev1.VolumeMount{
		{Name: names.DataVolume, MountPath: protocol.VolumeDir},
		{Name: agentVolume, MountPath: protocol.AgentDir, ReadOnly: true},
		{Name: runVolume, MountPath: protocol.RunDir},
		{Name: tempVolume, MountPath: protocol.TempDir},
	}
}

func agentVolumes() []corev1.Volume {
	emptyDir := func(name string, medium corev1.StorageMedium) corev1.Volume {
		return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: medium}}}
	}
	return []corev1.Volume{
		emptyDir(agentVolume, corev1.StorageMediumDefault),
		emptyDir(runVolume, corev1.StorageMediumMemory),
		emptyDir(tempVolume, corev1.StorageMediumDefault),
	}
}
