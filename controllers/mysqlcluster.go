// Package controllers holds the reconcilers and the cron jobs: all of the operator that talks to the API server.
package controllers

import (
	"context"
	stderrors "errors"
	"slices"
	"time"

	"github.com/pkg/errors"
	"github.com/presslabs/controller-util/pkg/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/mysqlcluster"
	"risso.dev/mysql-operator/syncer"
)

// staleRetry follows a write that lost to a newer one. The watch is usually quicker.
const staleRetry = time.Second

// clusterReconciler turns a MysqlCluster into objects, and what it sees of them into its status. It never waits.
type clusterReconciler struct {
	// client reads from the cache, and live from the API server.
	client  client.Client
	live    client.Reader
	options Options
}

// attempt is one reconcile, as far as it has come.
type attempt struct {
	object *v1alpha1.MysqlCluster
	// cluster is nil until the object has been observed.
	cluster *mysqlcluster.Cluster
	errs    []error
	// retry is set if a call failed.
	retry bool
	// edited is set if it changed the spec, which leaves the rest to the next reconcile.
	edited    bool
	deadlines []time.Time
}

// ok notes an error of a call, and reports whether there was none.
func (a *attempt) ok(err error) bool {
	if err != nil {
		a.errs, a.retry = append(a.errs, err), true
	}
	return err == nil
}

// stale reports whether a write lost to a newer one, so that all that was read may be out of date.
func (a *attempt) stale() bool {
	return a.edited || slices.ContainsFunc(a.errs, func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) })
}

func (a *attempt) result() (reconcile.Result, error) {
	if a.stale() {
		return reconcile.Result{RequeueAfter: staleRetry}, nil
	}
	if a.retry {
		return reconcile.Result{}, stderrors.Join(a.errs...)
	}
	deadlines := slices.DeleteFunc(a.deadlines, time.Time.IsZero)
	if len(deadlines) == 0 {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{RequeueAfter: max(time.Until(slices.MinFunc(deadlines, time.Time.Compare)), time.Second)}, nil
}

// Reconcile implements reconcile.Reconciler.
func (r *clusterReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	a := &attempt{object: &v1alpha1.MysqlCluster{}}
	if err := r.client.Get(ctx, request.NamespacedName, a.object); err != nil {
		return reconcile.Result{}, errors.Wrap(client.IgnoreNotFound(err), "reading the cluster")
	}
	r.reconcile(ctx, a)
	return a.result()
}

func (r *clusterReconciler) reconcile(ctx context.Context, a *attempt) {
	defer r.publishStatus(ctx, a)

	if a.object.DeletionTimestamp != nil {
		a.ok(r.finalize(ctx, a.object))
		return
	}
	if !a.ok(r.patchMetadata(ctx, a.object, func(m *metav1.ObjectMeta) { meta.AddFinalizer(m, v1alpha1.CleanupFinalizer) })) {
		return
	}
	cluster, err := r.observeWithStorage(ctx, a.object)
	if !a.ok(err) {
		return
	}
	a.cluster = cluster
	if patches := cluster.ImagesToRestore(); len(patches) > 0 && !cluster.Spec.Paused {
		if a.edited = a.ok(r.patchImages(ctx, a.object, patches)); a.stale() {
			return
		}
	}

	synced := syncer.Sync(ctx, r.client, r.live, cluster)
	a.errs, a.retry = append(a.errs, synced.Errors...), a.retry || synced.Retry
	a.deadlines = []time.Time{synced.Deadline, cluster.Deadline()}
	for _, times := range []timetable{versionTimetable(a.object), backupTimetable(a.object)} {
		if times.err != nil {
			a.errs = append(a.errs, times.err)
		}
	}
	if synced.ClusterIP != "" {
		a.ok(r.patchMetadata(ctx, a.object, func(m *metav1.ObjectMeta) {
			metav1.SetMetaDataAnnotation(m, v1alpha1.ClusterIPAnnotation, synced.ClusterIP)
		}))
	}
	if synced.StatefulSet != nil {
		cluster.NoteStored(synced.StatefulSet)
		a.ok(r.rollOut(ctx, cluster))
	}
}

func resultOf(again time.Duration, err error) (reconcile.Result, error) {
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: staleRetry}, nil
	}
	if err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	return reconcile.Result{RequeueAfter: again}, nil
}
