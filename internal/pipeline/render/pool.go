package render

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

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
	spreadApart(pod, members.Labels, selector)
	return template
}

// spreadApart turns the rules that keep the members apart into rules for the pool. A replica only prefers to avoid the members.
// If it had to, it could take the node of a member whose pod is being replaced, and keep that member away.
func spreadApart(pod *corev1.PodSpec, members, pool map[string]string) {
	own := &metav1.LabelSelector{MatchLabels: pool}
	for i, constraint := range pod.TopologySpreadConstraints {
		if Selects(constraint.LabelSelector, members) {
			pod.TopologySpreadConstraints[i].LabelSelector = own
		}
	}
	if pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil {
		return
	}
	apart := pod.Affinity.PodAntiAffinity
	required, preferred := &apart.RequiredDuringSchedulingIgnoredDuringExecution, &apart.PreferredDuringSchedulingIgnoredDuringExecution
	*required = slices.DeleteFunc(*required, func(term corev1.PodAffinityTerm) bool {
		isAboutMembers := Selects(term.LabelSelector, members)
		if isAboutMembers {
			*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: term})
		}
		return isAboutMembers
	})
	for _, term := range *preferred {
		if Selects(term.PodAffinityTerm.LabelSelector, members) {
			term.PodAffinityTerm.LabelSelector = own
			*preferred = append(*preferred, term)
		}
	}
}

// Selects reports whether a selector, which may be nil or invalid, matches these labels.
func Selects(selector *metav1.LabelSelector, podLabels map[string]string) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(podLabels))
}
