package render

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
)

// PoolPod returns a pool's pod template with this MySQL image. It is made from the members' template and not from the spec,
// so a pool gets nothing that has not passed the rollout gate, and never an older agent than the members have.
func PoolPod(cluster *observed.Cluster, pool v1alpha1.ReadReplicaPool, members corev1.PodTemplateSpec, image string) corev1.PodTemplateSpec {
	template, spec, own := *members.DeepCopy(), cluster.AsPool(pool).Spec, cluster.Names()
	pod, selector := &template.Spec, own.PoolSelector(pool.Name)
	maps.Copy(template.Labels, selector)
	mysql := &pod.Containers[0]
	if image != template.Annotations[names.ImageAnnotation] {
		template.Annotations[names.ImageAnnotation], mysql.Image = image, cluster.WithRegistry(image)
	}
	mysql.Command = append(slices.Clip(mysql.Command), "--pool="+pool.Name)
	mysql.Resources, pod.InitContainers[0].Resources = spec.MysqlOpts.Resources, spec.MysqlOpts.Resources
	pod.NodeSelector = spec.PodPolicy.NodeSelector
	if equality.Semantic.DeepEqual(pod.Affinity, preferSeparateNodes(own.Selector())) {
		// A replica's load should not slow a member down either.
		terms := &pod.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		*terms = append(*terms, preferSeparateNodes(selector).PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution...)
	}
	if equality.Semantic.DeepEqual(pod.TopologySpreadConstraints, preferSeparateZones(own.Selector())) {
		pod.TopologySpreadConstraints = preferSeparateZones(selector)
	}
	return template
}
