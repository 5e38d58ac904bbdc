package job

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/testkit"
)

// flakyLease fails the first attempt to show a sentence, and the first to remove it. It has only the two verbs that a
// Job may use.
type flakyLease struct {
	coordinationclient.LeaseInterface
	stored  atomic.Pointer[coordinationv1.Lease]
	updates int
}

func (f *flakyLease) Get(ctx context.Context, _ string, _ metav1.GetOptions) (*coordinationv1.Lease, error) {
	return f.stored.Load().DeepCopy(), ctx.Err()
}

func (f *flakyLease) Update(_ context.Context, lease *coordinationv1.Lease, _ metav1.UpdateOptions) (*coordinationv1.Lease, error) {
	f.updates++
	switch f.updates {
	case 1:
		return nil, apierrors.NewServiceUnavailable("later")
	case 3:
		return nil, apierrors.NewConflict(coordinationv1.Resource("leases"), lease.Name, context.Canceled)
	}
	f.stored.Store(lease)
	return lease, nil
}

func TestProgressIsShownAndRemoved(t *testing.T) {
	leases := &flakyLease{}
	leases.stored.Store(&coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"other": "stays"}}})
	ctx, stop := context.WithCancel(t.Context())
	p := publishProgress(ctx, annotate(leases, "new-mysql"), time.Millisecond)
	p.set("halfway")
	testkit.Eventually(t, timeout, "it is shown", func() bool { return leases.stored.Load().Annotations[protocol.ProgressAnnotation] == "halfway" })
	stop()
	p.end()
	if left := leases.stored.Load().Annotations; len(left) != 1 || left["other"] != "stays" {
		t.Errorf("the Lease is left with %v", left)
	}
}
