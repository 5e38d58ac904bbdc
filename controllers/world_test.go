package controllers_test

import (
	"context"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/mysqlcluster"
)

// world is a namespace under Pod Security "restricted", with an operator of its own and at most one cluster, named db.
type world struct {
	*testing.T

	namespace    string
	defaults     mysqlcluster.Defaults
	leader       int
	tap          tap
	stopOperator func()
}

func newWorld(t *testing.T) *world {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	w := &world{T: t, defaults: mysqlcluster.Defaults{MysqlImage: "mysql:8.4.2", AgentImage: "agent:1", ProxyImage: "haproxy:2.8.1", ExporterImage: "exporter:1"}, stopOperator: func() {}}
	w.must(admin.Create(t.Context(), namespace))
	w.namespace = namespace.Name
	t.Cleanup(func() { w.stopOperator() })
	w.startOperator()
	return w
}

// readyWorld has a cluster with this spec that is Ready.
func readyWorld(t *testing.T, spec string) *world {
	w := newWorld(t)
	w.apply("spec: " + spec)
	w.bringUp()
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) eventually(what string, done func() bool) {
	w.Helper()
	err := wait.PollUntilContextTimeout(w.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return done(), nil
	})
	if err != nil {
		status, _ := yaml.Marshal(w.cluster().Status)
		w.Fatalf("gave up waiting for %s; the status is\n%s", what, status)
	}
}

// apply creates the cluster from the YAML of its spec and annotations.
func (w *world) apply(text string) {
	w.Helper()
	cluster := &unstructured.Unstructured{}
	w.must(yaml.Unmarshal([]byte("apiVersion: mysql.risso.dev/v1alpha1\nkind: MysqlCluster\n"+text), cluster))
	w.create(cluster, "db")
}

func (w *world) create(object client.Object, name string) {
	w.Helper()
	object.SetNamespace(w.namespace)
	object.SetName(name)
	w.must(admin.Create(w.Context(), object))
}

func (w *world) mergePatch(object client.Object, name, text string) client.Patch {
	w.Helper()
	object.SetNamespace(w.namespace)
	object.SetName(name)
	patch, err := yaml.YAMLToJSON([]byte(text))
	w.must(err)
	return client.RawPatch(types.MergePatchType, patch)
}

func (w *world) patch(object client.Object, name, text string) {
	w.Helper()
	w.must(admin.Patch(w.Context(), object, w.mergePatch(object, name, text)))
}

func (w *world) patchStatus(object client.Object, name, text string) {
	w.Helper()
	w.must(admin.Status().Patch(w.Context(), object, w.mergePatch(object, name, "status: "+text)))
}

// edit changes the spec, and waits until the operator has seen that.
func (w *world) edit(spec string) {
	w.Helper()
	cluster := &v1alpha1.MysqlCluster{}
	w.patch(cluster, "db", "spec: "+spec)
	w.eventually("the edit to be observed", func() bool { return w.cluster().Status.ObservedGeneration >= cluster.Generation })
}

func (w *world) delete(object client.Object, name string, options ...client.DeleteOption) {
	w.Helper()
	object.SetNamespace(w.namespace)
	object.SetName(name)
	w.must(admin.Delete(w.Context(), object, options...))
}

func (w *world) exists(object client.Object, name string) bool {
	w.Helper()
	err := admin.Get(w.Context(), client.ObjectKey{Namespace: w.namespace, Name: name}, object)
	w.must(client.IgnoreNotFound(err))
	return err == nil
}

// get waits for an object to exist.
func get[T client.Object](w *world, object T, name string) T {
	w.Helper()
	w.eventually(name+" to exist", func() bool { return w.exists(object, name) })
	return object
}

func (w *world) cluster() *v1alpha1.MysqlCluster {
	cluster := &v1alpha1.MysqlCluster{}
	w.exists(cluster, "db")
	return cluster
}

// expectState waits for a state, as both the status and kstatus give it.
func (w *world) expectState(state v1alpha1.ClusterState, health kstatus.Status) {
	w.Helper()
	w.eventually(string(state)+" and "+string(health), func() bool {
		cluster := w.cluster()
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(cluster)
		w.must(err)
		result, err := kstatus.Compute(&unstructured.Unstructured{Object: fields})
		w.must(err)
		return cluster.Status.State == state && result.Status == health
	})
}

// expectCondition waits for a condition with this reason, whose message has each of the texts.
func (w *world) expectCondition(kind, reason string, texts ...string) {
	w.Helper()
	w.eventually(kind+" "+reason+" with "+strings.Join(texts, ", "), func() bool {
		condition := meta.FindStatusCondition(w.cluster().Status.Conditions, kind)
		found := condition != nil && condition.Reason == reason
		for _, text := range texts {
			found = found && strings.Contains(condition.Message, text)
		}
		return found
	})
}

func (w *world) expectStall(reason string, texts ...string) {
	w.Helper()
	w.expectCondition(v1alpha1.ConditionStalled, reason, texts...)
}

func (w *world) expectReady() {
	w.Helper()
	w.expectState(v1alpha1.StateReady, kstatus.CurrentStatus)
}

func (w *world) events(reason string) []corev1.Event {
	var events corev1.EventList
	w.must(admin.List(w.Context(), &events, client.InNamespace(w.namespace), client.MatchingFields{"reason": reason}))
	return events.Items
}

func (w *world) expectGone(object client.Object, name string) {
	w.Helper()
	w.eventually(name+" to go", func() bool { return !w.exists(object, name) })
}
