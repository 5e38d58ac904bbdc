package controllers_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
)

func (w *world) podsOf(component string) []corev1.Pod {
	var pods corev1.PodList
	w.must(admin.List(w.Context(), &pods, client.InNamespace(w.namespace), client.MatchingLabels{"app.kubernetes.io/component": component}))
	return pods.Items
}

// startPodsOf plays the kubelets of a Deployment's pods until the cluster is ready.
func (w *world) startPodsOf(component string) {
	w.Helper()
	w.eventually("the pods to be rolled out", func() bool {
		for _, pod := range w.podsOf(component) {
			if pod.Status.Phase != corev1.PodRunning {
				w.patchStatus(&pod, pod.Name, `{phase: Running, conditions: [{type: Ready, status: "True"}]}`)
			}
		}
		return w.cluster().Status.State == v1alpha1.StateReady
	})
}

func TestHAProxyAndTheExporter(t *testing.T) {
	w := newWorld(t)
	w.apply("spec: {replicas: 1, imageRegistry: mirror.test, metricsOpts: {enabled: true}, services: {haproxy: {type: NodePort, labels: {team: db}}}}")
	w.bringUp()
	w.edit("{haproxy: {enabled: true}}")
	w.expectCondition(v1alpha1.ConditionReady, "ProxyNotReady", "0 are ready")
	w.startPodsOf("proxy")

	deployment, set := get(w, &appsv1.Deployment{}, "db-mysql-haproxy"), get(w, &appsv1.StatefulSet{}, "db-mysql")
	for _, container := range append(deployment.Spec.Template.Spec.Containers, set.Spec.Template.Spec.Containers...) {
		if !strings.HasPrefix(container.Image, "mirror.test/") {
			t.Errorf("%s runs %s", container.Name, container.Image)
		}
	}
	if service := get(w, &corev1.Service{}, "db-mysql-haproxy"); len(service.Spec.Ports) != 2 || service.Spec.Ports[1].NodePort == 0 || service.Labels["team"] != "db" {
		t.Errorf("the Service is %+v", service)
	}

	w.defaults.ProxyImage, w.defaults.ExporterImage, w.defaults.AgentImage = "haproxy:3.0.0", "exporter:2", "agent:2"
	w.startOperator()
	w.expectNoWrites("when idle", func() {})
	if get(w, &appsv1.Deployment{}, "db-mysql-haproxy").Generation != deployment.Generation || get(w, &appsv1.StatefulSet{}, "db-mysql").Generation != set.Generation {
		t.Error("a new operator's defaults replace pods")
	}

	w.edit("{replicas: 0}")
	w.eventually("the proxies to stop too", func() bool { return *get(w, &appsv1.Deployment{}, "db-mysql-haproxy").Spec.Replicas == 0 })
	w.edit("{haproxy: null, metricsOpts: null}")
	w.expectGone(&appsv1.Deployment{}, "db-mysql-haproxy")
	w.expectGone(&corev1.Service{}, "db-mysql-metrics")
}
