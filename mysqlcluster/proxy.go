package mysqlcluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	proxyComponent = proxyContainer
	// proxyRole is the component label of the proxies' objects.
	proxyRole = "proxy"

	reasonProxyNotReady = "ProxyNotReady"
)

// ObservedProxy is the proxies' Deployment, with its pods sorted by name.
type ObservedProxy struct {
	Deployment *appsv1.Deployment
	Pods       []corev1.Pod
}

// ProxySelector returns the labels that select the proxies' pods.
func (c *Cluster) ProxySelector() map[string]string {
	return map[string]string{v1alpha1.ClusterLabel: c.Name, componentLabel: proxyRole}
}

// ProxyReplicas returns how many proxies are to run. They stop with the members.
func (c *Cluster) ProxyReplicas() int32 {
	if !c.Spec.HAProxy.Enabled || c.replicas() == 0 {
		return 0
	}
	return ptr.Deref(c.Spec.HAProxy.Replicas, 0)
}

// SpecIsValid reports whether pods may be made from the spec.
func (c *Cluster) SpecIsValid() bool { return c.specErr == nil }

// AppliedProxyTemplate returns the pod template that a Deployment was given, or zero.
func AppliedProxyTemplate(deployment *appsv1.Deployment) corev1.PodTemplateSpec {
	var template corev1.PodTemplateSpec
	if deployment == nil || json.Unmarshal([]byte(deployment.Annotations[TemplateAnnotation]), &template) != nil {
		return corev1.PodTemplateSpec{}
	}
	return template
}

// chooseProxy keeps the image that has run if the spec names none, so that a new operator's default restarts nothing.
func (c *Cluster) chooseProxy() choice {
	asked := cmp.Or(c.asked(proxyComponent, c.Spec.HAProxy.Image), c.last.Sidecars[proxyComponent], c.defaults.ProxyImage)
	return c.chooseCompanion(proxyComponent, asked)
}

// proxyAwaited says what keeps the proxies from being as the spec asks, if anything.
func (c *Cluster) proxyAwaited() string {
	deployment, wanted := c.Observed.Proxy.Deployment, c.ProxyReplicas()
	if !c.Spec.HAProxy.Enabled {
		return ""
	}
	name := "the Deployment " + c.Names().Proxy()
	if deployment == nil || deployment.Status.ObservedGeneration < deployment.Generation || ptr.Deref(deployment.Spec.Replicas, 0) != wanted ||
		!equality.Semantic.DeepEqual(AppliedProxyTemplate(deployment), c.ProxyTemplate()) {
		return "Kubernetes to take up " + name
	}
	if m, ok := c.proxies.find(hasTrouble); ok {
		return m.name + ": " + m.trouble.message
	}
	switch status := deployment.Status; {
	case status.UpdatedReplicas < wanted || status.AvailableReplicas < wanted:
		return fmt.Sprintf("%s: %d of %d proxies are up to date, and %d are ready", name, status.UpdatedReplicas, wanted, status.AvailableReplicas)
	case status.Replicas > wanted || wanted == 0 && len(c.proxies) > 0:
		return name + " to stop its old pods"
	}
	return ""
}

func (m member) isProxy() bool { return m.pod != nil && m.pod.Labels[componentLabel] == proxyRole }

func hasTrouble(m member) bool { return m.trouble != nil }

// proxyPods asks of each pod what is asked of a member's. One that was evicted has been replaced.
func (c *Cluster) proxyPods() (proxies members) {
	for i := range c.Observed.Proxy.Pods {
		if pod := &c.Observed.Proxy.Pods[i]; c.Spec.HAProxy.Enabled && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			m := member{name: pod.Name, pod: pod}
			m.trouble = cmp.Or(c.troubleOf(m), c.deafness(m))
			proxies = append(proxies, m)
		}
	}
	return proxies
}

// deafness is the trouble of a proxy that runs and is not ready, although there is a leader to hear.
func (c *Cluster) deafness(m member) *trouble {
	available := c.storedCondition(v1alpha1.ConditionAvailable)
	if available.Status != metav1.ConditionTrue || m.stopping() || m.pod.Status.Phase != corev1.PodRunning ||
		!m.podIs(corev1.ContainersReady, corev1.ConditionFalse) {
		return nil
	}
	t := troublef(reasonProxyNotReady, "its pod is not ready. If that lasts, see `kubectl logs %s -c %s`, and check that it may reach the members on port %d",
		m.name, guideContainer, protocol.ProbePort)
	t.container = proxyContainer
	// DNS may take half a minute to name the first member.
	since := slices.MaxFunc([]time.Time{available.LastTransitionTime.Time, m.condition(corev1.ContainersReady).LastTransitionTime.Time}, time.Time.Compare)
	return t.patientSince(since.Add(2 * patience))
}

func (c *Cluster) proxyStall() *Stall {
	for _, m := range c.proxies.filter(hasTrouble) {
		if c.reached(m.trouble.stallsAt) {
			return Stallf(m.trouble.reason, "%s: %s. The members are untouched.", m.name, m.trouble.message)
		}
	}
	if deployment := c.Observed.Proxy.Deployment; c.Spec.HAProxy.Enabled && deployment != nil && deployment.Status.ObservedGeneration >= deployment.Generation {
		for _, condition := range deployment.Status.Conditions {
			if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue && isRefusal(condition.Message) {
				return Stallf(reasonPodRefused, "a pod of the Deployment %s cannot be created: %s. Check spec.haproxy.resources, spec.podPolicy and the namespace's quota.",
					deployment.Name, sentence(condition.Message))
			}
		}
	}
	return nil
}
