package harness

import (
	"context"
	"os"
	"slices"
	"testing"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Namespace holds one test's objects. It enforces the Pod Security level `restricted`.
//
// Its requests take no test's context, because they also serve the clean-up, when that context has ended.
type Namespace struct {
	*Sandbox
	Name string

	logs      *podLogs
	diagnosed bool
}

// NewNamespace makes a namespace that goes when the test ends. If the test fails, its state is printed first,
// and with KEEP=1 in the environment it stays.
func NewNamespace(t *testing.T) *Namespace {
	t.Helper()
	sandbox := Connect(t)
	object := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	Must(t, sandbox.API.Create(t.Context(), object))
	n := &Namespace{Sandbox: sandbox, Name: object.Name, logs: followPodLogs(t, sandbox.directory, object.Name, OperatorNamespace)}
	t.Cleanup(func() {
		n.checkNoRace(t)
		n.diagnoseFailure(t)
		if t.Failed() && os.Getenv("KEEP") != "" {
			t.Logf("keeping the namespace %s", n.Name)
			return
		}
		n.remove(t)
	})
	return n
}

// Step runs a subtest on state that it shares with the next ones. So its failure ends the test.
func (n *Namespace) Step(t *testing.T, name string, step func(t *testing.T)) {
	t.Helper()
	passed := t.Run(name, func(t *testing.T) {
		defer n.diagnoseFailure(t) // before the clean-up undoes the step's faults
		step(t)
	})
	if !passed {
		t.FailNow()
	}
}

// Get reads the object of this name.
func (n *Namespace) Get(name string, into client.Object) error {
	return n.API.Get(context.Background(), client.ObjectKey{Namespace: n.Name, Name: name}, into)
}

// List reads the objects of one kind.
func (n *Namespace) List(into client.ObjectList, options ...client.ListOption) error {
	return n.API.List(context.Background(), into, append(options, client.InNamespace(n.Name))...)
}

// Create creates the object under this name.
func (n *Namespace) Create(t *testing.T, name string, object client.Object) {
	t.Helper()
	object.SetNamespace(n.Name)
	object.SetName(name)
	Must(t, n.API.Create(t.Context(), object))
}

// Delete asks for the object of this name and type to be deleted, and does not wait.
func (n *Namespace) Delete(t *testing.T, name string, kind client.Object, options ...client.DeleteOption) {
	t.Helper()
	kind.SetNamespace(n.Name)
	kind.SetName(name)
	Must(t, n.API.Delete(t.Context(), kind, options...))
}

// AwaitGone waits until there is no object of this name and type.
func (n *Namespace) AwaitGone(t *testing.T, name string, kind client.Object) {
	t.Helper()
	Await(t, StopTime, name+" to go", func() error {
		err := n.Get(name, kind)
		if err == nil {
			return errors.Errorf("the %T is there, with the finalizers %q", kind, kind.GetFinalizers())
		}
		return client.IgnoreNotFound(err)
	})
}

// AwaitNoPods waits until every pod has gone.
func (n *Namespace) AwaitNoPods(t *testing.T) {
	t.Helper()
	n.awaitNoPods(t, n.Name)
}

func (s *Sandbox) awaitNoPods(t *testing.T, namespace string) {
	t.Helper()
	Await(t, StopTime, "the pods of "+namespace+" to go", func() error {
		var pods corev1.PodList
		if err := s.API.List(context.Background(), &pods, client.InNamespace(namespace)); err != nil || len(pods.Items) == 0 {
			return err
		}
		return errors.Errorf("%s is there", pods.Items[0].Name)
	})
}

// Pod returns a pod.
func (n *Namespace) Pod(t *testing.T, name string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{}
	Must(t, n.Get(name, pod))
	return pod
}

// Secret returns a Secret's data.
func (n *Namespace) Secret(t *testing.T, name string) map[string][]byte {
	t.Helper()
	var secret corev1.Secret
	Must(t, n.Get(name, &secret))
	return secret.Data
}

// Events returns the namespace's Events, oldest first.
func (n *Namespace) Events() ([]corev1.Event, error) {
	var events corev1.EventList
	err := n.List(&events)
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return events.Items, err
}

// remove waits only for the pods, which would take processor time from the next test.
func (n *Namespace) remove(t *testing.T) {
	t.Helper()
	ctx := context.Background()
	err := n.API.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.Name}})
	if !apierrors.IsConflict(err) { // it is being deleted already
		Must(t, client.IgnoreNotFound(err))
	}
	Must(t, n.API.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(n.Name), client.GracePeriodSeconds(1)))
	n.AwaitNoPods(t)
}

// Apply applies a manifest as Flux does: on the server, taking back every field that others have changed.
func (n *Namespace) Apply(t *testing.T, manifest string) {
	t.Helper()
	n.runTool(t, manifest, "kubectl", "apply", "--namespace", n.Name, "--server-side", "--force-conflicts", "--filename=-")
}
