package desired

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/podhealth"
)

// Deployment is a managed Deployment with the pod template that it is to have. Kubernetes rolls that out.
type Deployment struct {
	topology.Deployment
	Template corev1.PodTemplateSpec
	// Withheld is true if Template is the old one, because the new one waits for the maintenance window.
	Withheld bool
	// Awaited says what keeps the Deployment from being as the spec asks, as the end of "waiting for …".
	Awaited string
	// Blocked is also set if that needs an administrator.
	Blocked *condition.Cause
}

// newDeployment gives the pods the members' agent image, so that a new operator restarts them no sooner than the members.
func newDeployment(cluster *observed.Cluster, stored topology.Deployment, image string, members applied.Template) Deployment {
	agent := cmp.Or(cluster.Spec.PodPolicy.AgentImage, members.AgentImage, cluster.Defaults.AgentImage)
	d := Deployment{Deployment: stored, Template: render.DeploymentPod(cluster, stored, render.DeploymentImages{Main: image, Agent: agent})}
	if d.keepsImage(cluster) {
		d.Template = d.Applied
	}
	if mustWithholdDeployment(cluster, d, members) {
		d.Template, d.Withheld = d.Applied, true
	}
	if d.Enabled {
		d.Awaited, d.Blocked = d.awaited(), d.blocked(cluster)
	}
	return d
}

// keepsImage reports whether pods that run Risso's own binary would be replaced for nothing but a new default image.
// They get that along with the next change that replaces them anyway, or if they do not work.
func (d Deployment) keepsImage(cluster *observed.Cluster) bool {
	last := d.Applied.Annotations[names.ImageAnnotation]
	if d.Tracked() || d.SpecImage != "" || last == "" {
		return false
	}
	counts := d.Stored.Status
	if len(d.PodsWithIssues()) > 0 && (counts.AvailableReplicas == 0 || counts.Replicas > counts.UpdatedReplicas) {
		return false
	}
	return equality.Semantic.DeepEqual(d.Applied, render.DeploymentPod(cluster, d.Deployment, render.DeploymentImages{Main: last}))
}

// statusIsCurrent reports whether Kubernetes has seen the Deployment's newest spec.
func (d Deployment) statusIsCurrent() bool {
	return d.Stored != nil && d.Stored.Status.ObservedGeneration >= d.Stored.Generation
}

func (d Deployment) awaited() string {
	name := "the Deployment " + d.Name
	if !d.statusIsCurrent() || ptr.Deref(d.Stored.Spec.Replicas, 0) != d.Replicas || !equality.Semantic.DeepEqual(d.Applied, d.Template) {
		return "Kubernetes to take up " + name
	}
	if failing := d.PodsWithIssues(); len(failing) > 0 {
		return failing[0].Name + ": " + failing[0].Issue.Message
	}
	switch counts := d.Stored.Status; {
	case counts.UpdatedReplicas < d.Replicas || counts.AvailableReplicas < d.Replicas:
		return fmt.Sprintf("%s: %d of %d %s are up to date, and %d are ready", name, counts.UpdatedReplicas, d.Replicas, d.PodNoun, counts.AvailableReplicas)
	case counts.Replicas > d.Replicas || d.Replicas == 0 && len(d.Pods) > 0:
		return name + " to stop its old pods"
	}
	return ""
}

func (d Deployment) blocked(cluster *observed.Cluster) *condition.Cause {
	for _, pod := range d.PodsWithIssues() {
		if cluster.Reached(pod.Issue.GraceEnds) {
			return condition.Causef(pod.Issue.Reason, "%s: %s. The members are untouched.", pod.Name, pod.Issue.Message)
		}
	}
	if !d.statusIsCurrent() {
		return nil
	}
	for _, c := range d.Stored.Status.Conditions {
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue && podhealth.IsAdmissionFailure(c.Message) {
			return condition.Causef(podhealth.ReasonPodRefused, "a pod of the Deployment %s cannot be created: %s. "+
				"Check %s, spec.podPolicy and the namespace's quota.", d.Stored.Name, condition.Sentence(c.Message), d.ResourceFields())
		}
	}
	return nil
}
