package mysqlcluster

import (
	"encoding/json"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/version"
)

// deployProxy stores the Deployment as the syncer would, with one pod of this status. With none, it is rolled out.
func (f *fixture) deployProxy(podStatus string) {
	template := f.cluster().ProxyTemplate()
	applied, err := json.Marshal(template)
	f.must(err)
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{TemplateAnnotation: string(applied)}}}
	deployment.Spec.Replicas, deployment.Status = new(int32(1)), appsv1.DeploymentStatus{Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1}
	pod := corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: corev1.PodSpec{NodeName: "node"}}
	pod.Name, pod.CreationTimestamp = "proxy", metav1.NewTime(f.observed.Time)
	if podStatus != "" {
		deployment.Status.Replicas = 2
		f.must(yaml.UnmarshalStrict([]byte(podStatus), &pod.Status))
	}
	f.observed.Proxy = ObservedProxy{Deployment: deployment, Pods: []corev1.Pod{pod}}
}

func (f *fixture) expectProxy(image, reason string) {
	f.t.Helper()
	f.expect("mysql:8.4.2", reason, "")
	if got := f.cluster().ProxyTemplate().Spec.Containers[0].Image; got != image {
		f.t.Fatalf("HAProxy is to run %s, want %s", got, image)
	}
}

func TestTheVersionJobTracksHAProxy(t *testing.T) {
	f := running(t, "8.4.2", "{haproxy: {enabled: true, replicas: 1}, upgradeOptions: {apply: recommended}, mysqlOpts: {image: 'mysql:8.4.2'}}")
	f.expectProxy("haproxy:2.8.1", "ProxyNotReady")
	f.deployProxy("")
	f.expectProxy("haproxy:2.8.1", reasonReady)
	offer := func(release string) {
		check := f.cluster().CheckVersions(map[string][]version.Offer{"haproxy": {{Version: release, Image: "haproxy:" + release, Status: "recommended"}}}, nil)
		f.patch(check.Patches)
		check.Record(&f.object.Status)
	}

	offer("2.8.2")
	f.deployProxy("{phase: Pending, containerStatuses: [{name: haproxy, state: {waiting: {reason: ErrImagePull}}}]}")
	f.expectProxy("haproxy:2.8.2", reasonImagePullFailed)
	expectText(t, f.message(), "spec.haproxy.image")
	f.pass(patience)
	f.reconcile()
	f.deployProxy("")
	f.expectProxy("haproxy:2.8.1", reasonReady)
	if f.object.Spec.HAProxy.Image != "" || len(f.object.Status.Upgrade.Rejected) != 1 {
		t.Fatalf("the spec has %q, and the status %+v", f.object.Spec.HAProxy.Image, f.object.Status.Upgrade)
	}

	offer("2.8.3")
	f.deployProxy("")
	f.expectProxy("haproxy:2.8.3", reasonReady)
	for _, fromGit := range []string{"", "haproxy:2.8.1"} {
		f.object.Spec.HAProxy.Image = fromGit
		f.expectProxy("haproxy:2.8.3", reasonReady)
	}
}

func TestAProxyThatIsNeverReadyStallsInTheEnd(t *testing.T) {
	f := running(t, "8.4.2", "{haproxy: {enabled: true, replicas: 1}}")
	f.deployProxy(`{phase: Running, conditions: [{type: ContainersReady, status: "False"}]}`)
	for _, stalled := range []bool{false, false, false, true} {
		if cluster := f.reconcile(); meta.IsStatusConditionTrue(cluster.Status.Conditions, v1alpha1.ConditionStalled) != stalled {
			t.Fatalf("after %s it is %s", f.observed.Time.Sub(now), cluster.Status.State)
		}
		f.pass(patience)
	}
	expectText(t, f.message(), "kubectl logs proxy -c guide", "7307")
}

func TestTheExporterNeedsItsNames(t *testing.T) {
	for policy, named := range map[string]string{"sidecars: [{name: metrics}]": "sidecars", "volumes: [{name: risso-exporter}]": "volumes"} {
		f := healthy(t).spec("{podPolicy: {" + policy + "}}")
		if !f.cluster().SpecIsValid() {
			t.Errorf("%s is refused with no exporter", policy)
		}
		f.spec("{metricsOpts: {enabled: true}}").reconcile()
		expectText(t, f.message(), "spec.podPolicy."+named, "spec.metricsOpts")
	}
}
