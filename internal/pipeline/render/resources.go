package render

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/pipeline/observed"
)

// These give the resources of the containers that Risso adds: the user's, or else defaults that the namespace admits.

func sidecarDefaults() corev1.ResourceRequirements { return bounded("10m", "32Mi", "500m", "128Mi") }

func smallJobDefaults() corev1.ResourceRequirements { return bounded("500m", "256Mi", "500m", "256Mi") }

// limitedLikeMembers keeps a limit on the CPU only if the members have one, which suggests that a quota demands it.
func limitedLikeMembers(cluster *observed.Cluster, resources corev1.ResourceRequirements) corev1.ResourceRequirements {
	if _, isLimited := cluster.Spec.MysqlOpts.Resources.Limits[corev1.ResourceCPU]; !isLimited {
		delete(resources.Limits, corev1.ResourceCPU)
	}
	return resources
}

func checkResources(cluster *observed.Cluster) corev1.ResourceRequirements {
	return fitAlone(cluster, cluster.Spec.PodPolicy.JobResources, limitedLikeMembers(cluster, smallJobDefaults()))
}

func purgeResources(cluster *observed.Cluster) corev1.ResourceRequirements {
	return fitAlone(cluster, cluster.Spec.PodPolicy.JobResources, smallJobDefaults())
}

func backupResources(cluster *observed.Cluster) corev1.ResourceRequirements {
	return fitAlone(cluster, cluster.Spec.Backup.Resources, limitedLikeMembers(cluster, bounded("250m", "1Gi", "1", "1Gi")))
}

func proxyResources(cluster *observed.Cluster) (haproxy, sidecar corev1.ResourceRequirements) {
	haproxy, sidecar = cluster.Spec.HAProxy.Resources, cluster.Spec.HAProxy.SidecarResources
	haproxyDefaults := bounded("50m", "64Mi", "1", "256Mi")
	switch {
	case isSized(haproxy):
		return haproxy, orResources(sidecar, fit(cluster, []corev1.ResourceRequirements{haproxy}, sidecarDefaults())[0])
	case isSized(sidecar):
		return fit(cluster, []corev1.ResourceRequirements{sidecar}, haproxyDefaults)[0], sidecar
	}
	both := fit(cluster, nil, sidecarDefaults(), haproxyDefaults)
	return both[1], both[0]
}

func gatewayResources(cluster *observed.Cluster) corev1.ResourceRequirements {
	return fitAlone(cluster, cluster.Spec.Gateway.Resources, bounded("100m", "128Mi", "2", "1Gi"))
}

// FittedExporter returns the exporter's default resources if the namespace's LimitRanges call for others than the
// usual ones, and otherwise nil. The applied template keeps them, so that a change to a LimitRange restarts no member.
func FittedExporter(cluster *observed.Cluster) *corev1.ResourceRequirements {
	if options := cluster.Spec.MetricsOpts; !options.Enabled || isSized(options.Resources) {
		return nil
	}
	beside := []corev1.ResourceRequirements{cluster.Spec.MysqlOpts.Resources}
	for _, sidecar := range cluster.Spec.PodPolicy.Sidecars {
		beside = append(beside, sidecar.Resources)
	}
	if fitted := fit(cluster, beside, sidecarDefaults())[0]; !equality.Semantic.DeepEqual(fitted, sidecarDefaults()) {
		return &fitted
	}
	return nil
}

func exporterResources(cluster *observed.Cluster, fitted *corev1.ResourceRequirements) corev1.ResourceRequirements {
	return orResources(cluster.Spec.MetricsOpts.Resources, ptr.Deref(fitted, sidecarDefaults()))
}

// MemberSizes returns the resources of each container in a member's next pod, in the pod's order.
func MemberSizes(cluster *observed.Cluster) []Sized {
	sizes := []Sized{{"spec.mysqlOpts.resources", cluster.Spec.MysqlOpts.Resources}}
	if cluster.Spec.MetricsOpts.Enabled {
		sizes = append(sizes, Sized{"spec.metricsOpts.resources", exporterResources(cluster, FittedExporter(cluster))})
	}
	for _, sidecar := range cluster.Spec.PodPolicy.Sidecars {
		sizes = append(sizes, Sized{fmt.Sprintf("spec.podPolicy.sidecars[%s].resources", sidecar.Name), sidecar.Resources})
	}
	return sizes
}

func isSized(resources corev1.ResourceRequirements) bool {
	return len(resources.Requests)+len(resources.Limits) > 0
}
