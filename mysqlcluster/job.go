package mysqlcluster

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

// A Job runs one pod, once. It gets its input in an annotation, and answers in its termination message.

const (
	// workAnnotation identifies what a Job does.
	workAnnotation = keyPrefix + "work"
	// InputAnnotation holds what it works on, which may be a my.cnf.
	InputAnnotation = keyPrefix + "input"
	inputVolume     = "risso-input"

	reasonJobFailed = "JobFailed"
)

// ObservedJob is a Job, with its newest pod and its FailedCreate Events.
type ObservedJob struct {
	Job            *batchv1.Job
	Pod            *corev1.Pod
	CreateFailures []corev1.Event
}

// JobPlan says what is to become of the Job of one name. A Job cannot change, so one that is spent is deleted,
// and a later plan makes another if it must.
type JobPlan struct {
	Name   string
	Create *batchv1.Job
	Delete bool
}

// planJob keeps the Job that is wanted, if any. One that has ended is made again after a pause, unless its answer stands.
func (c *Cluster) planJob(name string, wanted *batchv1.Job, j ObservedJob, answerStands bool) JobPlan {
	if j.Job == nil {
		return JobPlan{Name: name, Create: wanted}
	}
	retry := j.retryAt()
	return JobPlan{Name: name, Delete: !j.is(wanted) || !answerStands && !retry.IsZero() && c.reached(retry)}
}

func (j ObservedJob) is(wanted *batchv1.Job) bool {
	return j.Job != nil && wanted != nil && j.Job.Annotations[workAnnotation] == wanted.Annotations[workAnnotation]
}

func (j ObservedJob) worker() member {
	m := member{pod: j.Pod}
	if m.pod != nil {
		m.name = m.pod.Name
	}
	return m
}

// exit follows the container and not the Job, which a mesh's sidecar may keep running.
func (j ObservedJob) exit() *corev1.ContainerStateTerminated {
	return j.worker().mysqlStatus().State.Terminated
}

func (j ObservedJob) running() bool { return j.worker().mysqlStatus().State.Running != nil }

// verdict returns the condition with which Kubernetes has ended the Job, if it has. A Job whose node is lost gets no
// further than FailureTarget, since Failed waits for the pod to go.
func (j ObservedJob) verdict() (batchv1.JobCondition, bool) {
	ends := []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed, batchv1.JobComplete}
	if j.Job != nil {
		for _, condition := range j.Job.Status.Conditions {
			if slices.Contains(ends, condition.Type) && condition.Status == corev1.ConditionTrue {
				return condition, true
			}
		}
	}
	return batchv1.JobCondition{}, false
}

// strandedSince returns when the Job's pod lost its sandbox after its init container, as when its node restarts, or zero.
// The kubelet never starts such a pod again, but leaves it Pending, so Kubernetes does not end the Job either.
func (j ObservedJob) strandedSince() time.Time {
	m := j.worker()
	sandbox := m.condition(corev1.PodReadyToStartContainers)
	if m.mysqlStatus().State.Waiting == nil || m.condition(corev1.PodInitialized).Status != corev1.ConditionTrue || sandbox.Status != corev1.ConditionFalse {
		return time.Time{}
	}
	return sandbox.LastTransitionTime.Time
}

// retryAt returns when a Job that has ended may be made again, or zero if it has not ended.
func (j ObservedJob) retryAt() time.Time {
	if exit := j.exit(); exit != nil && !exit.FinishedAt.IsZero() {
		return exit.FinishedAt.Add(patience)
	}
	if condition, ended := j.verdict(); ended {
		return condition.LastTransitionTime.Add(patience)
	}
	if since := j.strandedSince(); !since.IsZero() {
		return since.Add(patience)
	}
	return time.Time{}
}

func answerOf[M protocol.Message](j ObservedJob) (answer M, ok bool) {
	exit := j.exit()
	if exit == nil {
		return answer, false
	}
	answer, err := protocol.Decode[M](exit.Message)
	return answer, err == nil
}

// jobTrouble says what keeps a Job from answering, if anything does.
func (c *Cluster) jobTrouble(j ObservedJob) *trouble {
	m := j.worker()
	if m.pod == nil {
		for _, event := range j.CreateFailures {
			if isRefusal(event.Message) {
				return troublef(reasonPodRefused, "its pod cannot be created: %s. Check spec.podPolicy and the namespace's quota",
					sentence(strings.TrimPrefix(event.Message, "Error creating: ")))
			}
		}
		return nil
	}
	for _, status := range slices.Concat(m.pod.Status.InitContainerStatuses, m.pod.Status.ContainerStatuses) {
		if exit := status.State.Terminated; exit != nil && exit.ExitCode != 0 && (status.Name == mysqlContainer || status.Name == installContainer) {
			return troublef(reasonJobFailed, "its container %s ended with no answer (%s, exit code %d): %s",
				status.Name, exit.Reason, exit.ExitCode, sentence(exit.Message))
		}
	}
	if !j.strandedSince().IsZero() {
		return troublef(reasonJobFailed, "its pod was stopped before it had started, as when its node restarts")
	}
	t := c.troubleOf(m)
	if t != nil && t.reason == reasonUnschedulable {
		t.message = "its pod cannot be scheduled: " + m.whyUnscheduled()
	}
	return t
}

// jobWork is what tells one Job's pod from another's.
type jobWork struct {
	component, subcommand, image string
	// input is the text of the file inputKey.
	inputKey, input string
	resources       corev1.ResourceRequirements
}

func smallResources() corev1.ResourceRequirements { return bounded("500m", "256Mi", "500m", "256Mi") }

func (c *Cluster) jobAgentImage() string {
	return cmp.Or(c.Spec.PodPolicy.AgentImage, c.defaults.AgentImage)
}

// jobPod is a member's pod without its data, its sidecars or its size, so that it fits beside the members.
func (c *Cluster) jobPod(work jobWork) corev1.PodTemplateSpec {
	policy := c.Spec.PodPolicy
	container := c.mysqlContainer(work.image)
	container.Command, container.Resources = []string{protocol.AgentPath, work.subcommand}, work.resources
	container.Ports, container.ReadinessProbe, container.LivenessProbe = nil, nil, nil
	container.TerminationMessagePath = protocol.ResultPath

	pod := c.podSpec(c.installContainer(c.jobAgentImage(), work.resources), container)
	pod.RestartPolicy, pod.AutomountServiceAccountToken, pod.TerminationGracePeriodSeconds = corev1.RestartPolicyNever, new(false), new(int64(5))
	if policy.Affinity != nil && policy.Affinity.NodeAffinity != nil {
		pod.Affinity = &corev1.Affinity{NodeAffinity: policy.Affinity.NodeAffinity}
	}
	dropClaims(&pod)
	mount(&pod, inputVolume, protocol.JobDir, corev1.VolumeSource{DownwardAPI: &corev1.DownwardAPIVolumeSource{
		Items: []corev1.DownwardAPIVolumeFile{{
			Path: work.inputKey, FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + InputAnnotation + "']"},
		}},
	}})

	labels, annotations := c.ObjectLabels(policy.Labels), map[string]string{}
	maps.Copy(annotations, policy.Annotations)
	labels[componentLabel], annotations[InputAnnotation] = work.component, work.input
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: annotations}, Spec: pod}
}

func (c *Cluster) newJob(pod corev1.PodTemplateSpec, limit time.Duration) *batchv1.Job {
	labels := c.ObjectLabels(nil)
	labels[componentLabel] = pod.Labels[componentLabel]
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Labels: labels, Annotations: map[string]string{workAnnotation: podDigest(pod)}},
		Spec:       batchv1.JobSpec{Template: pod, BackoffLimit: new(int32(0)), ActiveDeadlineSeconds: new(int64(limit.Seconds()))},
	}
}

func mount(pod *corev1.PodSpec, name, path string, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
}

// dropClaims leaves out the volumes that a member may be holding.
func dropClaims(pod *corev1.PodSpec) {
	claims := []string{dataVolume}
	pod.Volumes = slices.DeleteFunc(pod.Volumes, func(volume corev1.Volume) bool {
		isClaim := volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil
		if isClaim {
			claims = append(claims, volume.Name)
		}
		return isClaim
	})
	container := &pod.Containers[0]
	container.VolumeMounts = slices.DeleteFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return slices.Contains(claims, mount.Name) })
}

func podDigest(pod corev1.PodTemplateSpec) string {
	text, _ := json.Marshal(pod) // the type always encodes
	return digest(string(text))
}
