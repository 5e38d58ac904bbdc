package desired

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/pipeline/maintenance"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/requests"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/pipeline/upgrade"
	"risso.dev/mysql-operator/internal/podhealth"
)

// awaitsWindow returns the next template's AwaitsWindow. That turns true only when no rollout is left to finish, so one
// that has begun goes on after the window has closed, and so do the edits and the rollback that put it right.
func awaitsWindow(cluster *observed.Cluster, top *topology.Topology, asked requests.Requests, window maintenance.Window) bool {
	last, set := top.Applied, cluster.StatefulSet
	// A cluster that is stopped, or has never run, has no clients to disturb.
	stopped := cluster.Replicas() == 0 || set != nil && ptr.Deref(set.Spec.Replicas, 0) == 0
	switch {
	case !window.Closed || !last.Exists() || stopped || cluster.Status.Version == "":
		return false
	case asked.RestartID() != last.RestartID:
		return false
	case upgrade.InProgress(cluster.MysqlCluster):
		return false // the version check began it inside the window, or on request
	case last.AwaitsWindow || cluster.Spec.UpdateStrategy == v1alpha1.OnDelete:
		return true
	}
	behind := top.Members.Any(func(m member) bool { return m.OutdatedFor(last.ConfigHash) })
	return cluster.RevisionKnown() && !behind && !last.CanRollBack() && !slices.ContainsFunc(top.Pools, topology.Pool.RollingOut)
}

// mustWithhold reports whether the StatefulSet has to keep its template until the window opens. A change of my.cnf
// alone is never withheld, because most settings apply with no restart.
func mustWithhold(cluster *observed.Cluster, top *topology.Topology, next applied.Template) bool {
	last := top.Applied
	rollsBack := last.CanRollBack() && next.MysqlImage == last.LastKnownGood
	mayRepair := func(m member) bool { return templateMayRepair(cluster, m, last.Pod.Spec, next.Pod.Spec) }
	return next.AwaitsWindow && cluster.Spec.UpdateStrategy != v1alpha1.OnDelete && !equality.Semantic.DeepEqual(last.Pod, next.Pod) &&
		!rollsBack && !top.Members.Any(mayRepair)
}

// templateMayRepair reports whether m has failed in a way that the next template may put right. A pod that is only
// starting, as after a reboot, or that a drain has left without a node, must not let a waiting upgrade in.
func templateMayRepair(cluster *observed.Cluster, m member, last, next corev1.PodSpec) bool {
	switch {
	case m.Stopping():
		return false
	case m.Issue == nil && m.HasReported():
		return m.Broken() && m.Pod.MysqlContainer().State.Running != nil
	case m.Issue == nil:
		timeout := startTimeoutOf(m)
		return !timeout.IsZero() && cluster.Reached(timeout)
	case !cluster.Reached(m.Issue.GraceEnds):
		return false
	case m.Issue.Reason == podhealth.ReasonUnschedulable:
		return !equality.Semantic.DeepEqual(placement(last), placement(next))
	}
	// A container that has only ended may have gone down with its node. One that keeps failing soon has to wait.
	waits := func(c corev1.ContainerStatus) bool { return c.Name == m.Issue.Container && c.State.Waiting != nil }
	keepsFailing := m.HasPod() && slices.ContainsFunc(m.Pod.Containers(), waits)
	// Beside a server that works, only a change to what the failing sidecar needs is a repair.
	sidecarChanges := !equality.Semantic.DeepEqual(needsOf(last, m.Issue.Container), needsOf(next, m.Issue.Container))
	return m.Issue.Reason == podhealth.ReasonPodRefused || keepsFailing && (m.Broken() || sidecarChanges)
}

// needsOf returns the part of a pod that decides whether the container of this name can run.
func needsOf(pod corev1.PodSpec, name string) corev1.PodSpec {
	part := corev1.PodSpec{ImagePullSecrets: pod.ImagePullSecrets, SecurityContext: pod.SecurityContext}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		if container.Name != name {
			continue
		}
		part.Containers = append(part.Containers, container)
		part.Volumes = slices.DeleteFunc(slices.Clone(pod.Volumes), func(volume corev1.Volume) bool {
			return !slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name })
		})
	}
	return part
}

// startTimeoutOf returns when a pod that has a node, and whose agent has not reported, counts as failed. Kubernetes gives
// no sign of a volume that cannot be mounted, for example. It returns zero for any other member.
func startTimeoutOf(m member) time.Time {
	const timeout = 10 * time.Minute
	if !m.HasPod() || m.HasReported() || m.Pod.Object.Spec.NodeName == "" {
		return time.Time{}
	}
	return m.Pod.Object.CreationTimestamp.Add(timeout)
}

func startTimeouts(members topology.Members) (timeouts []time.Time) {
	for _, m := range members {
		timeouts = append(timeouts, startTimeoutOf(m))
	}
	return timeouts
}

// placement returns the part of a pod that the scheduler goes by.
func placement(pod corev1.PodSpec) corev1.PodSpec {
	part := corev1.PodSpec{
		NodeSelector: pod.NodeSelector, Affinity: pod.Affinity, Tolerations: pod.Tolerations, TopologySpreadConstraints: pod.TopologySpreadConstraints,
		PriorityClassName: pod.PriorityClassName, SchedulerName: pod.SchedulerName, Volumes: pod.Volumes,
	}
	for _, container := range pod.Containers {
		part.Containers = append(part.Containers, corev1.Container{Resources: container.Resources})
	}
	return part
}

// mustWithholdDeployment is like mustWithhold. Replacing a proxy closes its clients' connections.
func mustWithholdDeployment(cluster *observed.Cluster, d Deployment, members applied.Template) bool {
	if !members.AwaitsWindow || d.Stored == nil || d.Replicas == 0 || len(d.Applied.Spec.Containers) == 0 {
		return false
	}
	rollingOut := d.Stored.Status.Replicas > d.Stored.Status.UpdatedReplicas
	return !rollingOut && d.blocked(cluster) == nil && !equality.Semantic.DeepEqual(d.Applied, d.Template)
}
