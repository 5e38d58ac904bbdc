package controllers

import (
	"context"
	"fmt"
	"time"

	"github.com/pkg/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/schedule"
)

// timetable is one of a spec's schedules. It is off if its description is empty.
type timetable struct {
	times       schedule.Schedule
	description string
	// err is a *condition.Cause, which the cluster's reconciler reports.
	err error
}

// newTimetable parses the schedule under this part of the spec. If that fails, the message ends with the consequence.
func newTimetable(part, expression, zone, consequence string) timetable {
	if expression == "" {
		return timetable{}
	}
	times, err := schedule.Parse(expression, zone)
	if err != nil {
		return timetable{err: condition.Causef(condition.ReasonInvalidSpec, "%s.%v. %s.", part, err, consequence)}
	}
	return timetable{times: times, description: fmt.Sprintf("%s (%s)", expression, zone)}
}

func (t timetable) next() metav1.Time { return metav1.NewTime(t.times.Next(time.Now())) }

// cronController runs something for each cluster on a schedule. It has workers of its own, so that it delays no reconcile.
//
// A tick of the scheduler only wakes it. Whether a run is due is in the status, so a tick that is missed runs once
// later, and two never overlap.
type cronController struct {
	*clusterReconciler

	name      string
	scheduler *schedule.Scheduler
	queue     workqueue.TypedRateLimitingInterface[reconcile.Request]
	// run returns when to run again although nothing has changed, or zero.
	run func(context.Context, *v1alpha1.MysqlCluster) (time.Duration, error)
}

func (j *cronController) addTo(mgr manager.Manager) error {
	ticks := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		j.queue = queue
		return nil
	})
	return builder.ControllerManagedBy(mgr).Named(j.name).For(&v1alpha1.MysqlCluster{}).
		Watches(&v1alpha1.MysqlBackup{}, handler.EnqueueRequestsFromMapFunc(clusterNamedInSpec)).
		WatchesRawSource(ticks).WithOptions(controllerOptions()).Complete(j)
}

// Reconcile implements reconcile.Reconciler.
func (j *cronController) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	object := &v1alpha1.MysqlCluster{}
	if err := j.client.Get(ctx, request.NamespacedName, object); err != nil || object.DeletionTimestamp != nil {
		j.scheduler.Remove(j.entryName(request))
		return reconcile.Result{}, errors.Wrap(client.IgnoreNotFound(err), "reading the cluster")
	}
	return resultOf(j.run(ctx, object))
}

func (j *cronController) entryName(request reconcile.Request) string {
	return j.name + "/" + request.String()
}

// follow makes the cluster's entry in the scheduler match the timetable, beginning with the next time that the status names.
func (j *cronController) follow(object *v1alpha1.MysqlCluster, times timetable, first metav1.Time) {
	request := requestFor(object.Namespace, object.Name)
	if times.description == "" || object.Spec.Paused {
		j.scheduler.Remove(j.entryName(request))
	} else {
		j.scheduler.Set(j.entryName(request), times.times, first.Time, func() { j.queue.Add(request) })
	}
}
