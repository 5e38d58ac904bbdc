package mysqlcluster

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

func (c *Cluster) podTemplate(t Template) corev1.PodTemplateSpec {
	policy := c.Spec.PodPolicy
	annotations := map[string]string{defaultContainerAnnotation: mysqlContainer}
	maps.Copy(annotations, policy.Annotations)
	annotations[imageAnnotation] = t.MysqlImage
	if t.Restart != "" {
		annotations[keyPrefix+RestartRequest] = t.Restart
	}
	if t.AgentRenewal != "" {
		annotations[keyPrefix+"agent-renewal"] = t.AgentRenewal
	}
	pod := c.podSpec(c.installContainer(cmp.Or(policy.AgentImage, t.AgentImage), c.Spec.MysqlOpts.Resources), c.mysqlContainer(t.MysqlImage))
	if c.Spec.MetricsOpts.Enabled {
		c.addExporter(&pod, t.ExporterImage)
	}
	pod.Containers = append(pod.Containers, c.sidecars()...)
	pod.AutomountServiceAccountToken, pod.TerminationGracePeriodSeconds = new(true), new(int64(protocol.GracePeriod.Seconds()))
	pod.Affinity, pod.TopologySpreadConstraints = cmp.Or(policy.Affinity, apart(c.Selector())), policy.TopologySpreadConstraints
	if policy.TopologySpreadConstraints == nil {
		pod.TopologySpreadConstraints = acrossZones(c.Selector())
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: c.ObjectLabels(policy.Labels), Annotations: annotations}, Spec: pod}
}

// podSpec is what the members' pods and the Jobs' have in common.
func (c *Cluster) podSpec(install, mysql corev1.Container) corev1.PodSpec {
	pod := c.podPolicy()
	pod.InitContainers, pod.Containers = []corev1.Container{install}, []corev1.Container{mysql}
	pod.Volumes = slices.Concat(agentVolumes(), c.Spec.PodPolicy.Volumes)
	return pod
}

// podPolicy is what every pod of the cluster has, the proxies' too.
func (c *Cluster) podPolicy() corev1.PodSpec {
	policy := c.Spec.PodPolicy
	return corev1.PodSpec{
		ServiceAccountName: c.Names().Base(),
		EnableServiceLinks: new(false), // A Service named mysql would set MYSQL_PORT and its like.
		SecurityContext:    podSecurityContext(policy.PodSecurityContext),
		ImagePullSecrets:   policy.ImagePullSecrets,
		NodeSelector:       policy.NodeSelector,
		Tolerations:        policy.Tolerations,
		PriorityClassName:  policy.PriorityClassName,
		SchedulerName:      policy.SchedulerName,
	}
}

// apart has these pods prefer different nodes.
func apart(selector map[string]string) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{
			Weight: 100,
			PodAffinityTerm: corev1.PodAffinityTerm{
				TopologyKey:   corev1.LabelHostname,
				LabelSelector: &metav1.LabelSelector{MatchLabels: selector},
			},
		}},
	}}
}

func acrossZones(selector map[string]string) []corev1.TopologySpreadConstraint {
	return []corev1.TopologySpreadConstraint{{
		MaxSkew:           1,
		TopologyKey:       corev1.LabelTopologyZone,
		WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector:     &metav1.LabelSelector{MatchLabels: selector},
	}}
}

// ClaimTemplate returns the template of the members' claims.
func (c *Cluster) ClaimTemplate() corev1.PersistentVolumeClaim {
	claim := corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: dataVolume, Labels: c.ObjectLabels(nil)},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			StorageClassName: c.Spec.Persistence.StorageClassName,
		},
	}
	if size := c.Spec.Persistence.Size; size != nil {
		claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *size}
	}
	return claim
}
