package kube

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/pkg/errors"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/tools"
)

const names = protocol.Names("db")

func TestTwoMembers(t *testing.T) {
	bin, err := tools.Bin(tools.Kubernetes)
	check(t, err)
	environment := &envtest.Environment{BinaryAssetsDirectory: bin, UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute}
	config, err := environment.Start()
	check(t, err)
	t.Cleanup(func() { check(t, environment.Stop()) })
	var members [2]*Cluster
	for ordinal := range members {
		members[ordinal], err = Connect(t.Context(), config, names, "default", names.Pod(ordinal), "127.0.0.1", new(journal.Journal), func() {})
		check(t, err)
	}
	t.Run("one of two updates wins", func(t *testing.T) { testUpdate(t, members[0], members[1]) })
	t.Run("an older term loses the Service", func(t *testing.T) { testRoute(t, members[0], members[1]) })
}

func testUpdate(t *testing.T, a, b *Cluster) {
	ctx := t.Context()
	if missing, err := a.ReadLease(ctx); err != nil || missing != (Lease{}) {
		t.Fatalf("a missing Lease reads as %+v, %v", missing, err)
	}
	_, err := a.leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: names.Base()}}, metav1.CreateOptions{})
	check(t, err)
	empty, err := a.ReadLease(ctx)
	check(t, err)
	_, err = b.ReadLease(ctx)
	check(t, err)

	_, err = a.UpdateRecord(ctx, empty.Version, protocol.Record{Leader: a.pod})
	check(t, err)
	if _, err := b.UpdateRecord(ctx, empty.Version, protocol.Record{Leader: b.pod}); !errors.Is(err, ErrConflict) {
		t.Fatalf("the second update gave %v", err)
	}
	object, err := a.leases.Get(ctx, names.Base(), metav1.GetOptions{})
	check(t, err)
	if *object.Spec.HolderIdentity != a.pod {
		t.Errorf("the holder is %s", *object.Spec.HolderIdentity)
	}

	object.Annotations[protocol.RecordAnnotation] = `{"format":3}`
	_, err = a.leases.Update(ctx, object, metav1.UpdateOptions{})
	check(t, err)
	if lease, err := b.ReadLease(ctx); err == nil || !strings.Contains(err.Error(), "format 3") || lease.Version != "" {
		t.Errorf("a record of a later format, which must not be overwritten, reads as %+v, %v", lease, err)
	}
}

func testRoute(t *testing.T, older, newer *Cluster) {
	ctx, services := t.Context(), older.core.Services("default")
	unpointed, err := services.Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: names.LeaderService()},
		Spec:       corev1.ServiceSpec{Selector: map[string]string{"kept": "yes"}, Ports: []corev1.ServicePort{{Port: protocol.MysqlPort}}},
	}, metav1.CreateOptions{})
	check(t, err)
	newer.Route("history", 10)
	await(t, newer.Routed)

	if err := older.point(ctx, unpointed, route{"history", 9}); !apierrors.IsConflict(err) {
		t.Errorf("a delayed patch gave %v", err)
	}
	await(t, func() bool { return older.service.get() != nil })
	check(t, older.route(ctx, route{"history", 9}))
	service, err := services.Get(ctx, unpointed.Name, metav1.GetOptions{})
	check(t, err)
	if selector := service.Spec.Selector; selector[protocol.LeaderSelectorKey] != newer.pod || selector["kept"] != "yes" {
		t.Errorf("the selector is %v", selector)
	}

	newer.Unroute()
	older.Route("a new history", 1)
	await(t, older.Routed)
}

func await(t *testing.T, holds func() bool) {
	t.Helper()
	check(t, wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil }))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
