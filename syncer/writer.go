package syncer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/pkg/errors"
	"github.com/presslabs/controller-util/pkg/syncer"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/apierror"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/mysqlcluster"
)

// writer runs syncers against the API server, and collects what comes of them. It knows nothing of what any object holds.
type writer struct {
	// client reads from the cache first. cache reads only from the cache, and live only from the API server.
	client      client.Client
	cache, live client.Reader
	cluster     *observed.Cluster
	// arrivalsEnd is until when nothing is created, because the cluster is a saved copy whose objects may still arrive.
	arrivalsEnd time.Time
	result      Result
}

func newWriter(cached client.Client, live client.Reader, cluster *observed.Cluster) *writer {
	return &writer{client: readThrough{cached, live}, cache: cached, live: live, cluster: cluster}
}

// errAwaited stops the creation of an object whose saved copy may still arrive.
var errAwaited = errors.New("it may still arrive")

// syncAll syncs the objects in order. It holds back one that needs an object that does not exist.
func (w *writer) syncAll(ctx context.Context, objects ...*object) {
	for _, o := range objects {
		held := !o.unwanted && slices.ContainsFunc(o.needs, func(needed *object) bool { return !needed.exists })
		if !o.skipped && !held {
			w.note(w.sync(ctx, o))
		}
	}
}

// sync creates, updates or deletes one object. It leaves alone an object of that name that is not this cluster's.
func (w *writer) sync(ctx context.Context, o *object) error {
	o.subject.SetNamespace(w.cluster.Namespace)
	o.subject.SetName(o.name)
	if o.unwanted {
		return w.explain(o, w.remove(ctx, o.subject))
	}

	// incomplete is mutate's error for an object that exists, whose other fields are still written.
	var incomplete error
	objectSyncer := syncer.NewObjectSyncer(o.name, w.owner(o), o.subject, w.client, func() error {
		if !isNew(o.subject) {
			if err := w.checkOwner(o); err != nil {
				return err
			}
			o.exists = true
		} else if !w.cluster.Reached(w.arrivalsEnd) {
			return errAwaited
		}
		labels := w.cluster.Names().Labels(o.labels)
		maps.Copy(labels, o.selector)
		setMetadata(o.subject, labels, o.labels, o.annotations)
		if o.mutate == nil {
			return nil
		}
		err := o.mutate(ctx)
		if needsAdministrator(err) && o.exists {
			incomplete, err = err, nil
		}
		return err
	})
	// The library would log each rejected write as an error, with a diff of the object.
	result, err := objectSyncer.Sync(log.IntoContext(ctx, logr.Discard()))
	if errors.Is(err, errAwaited) {
		return nil
	}
	if err != nil {
		return w.explain(o, err)
	}
	if result.Operation != controllerutil.OperationResultNone {
		log.FromContext(ctx).Info("Synced", "object", describe(o.subject), "operation", result.Operation)
	}
	o.exists, o.synced = true, incomplete == nil
	if o.stored != nil && o.synced {
		o.stored()
	}
	return incomplete
}

func (w *writer) owner(o *object) client.Object {
	if o.user != nil {
		return o.user
	}
	return w.cluster.MysqlCluster
}

func (w *writer) checkOwner(o *object) error {
	controller := metav1.GetControllerOfNoCopy(o.subject)
	switch {
	case o.user == nil && w.cluster.Names().Owns(o.subject):
		return nil
	case o.user == nil:
		return w.nameTaken(o.subject)
	case o.subject.GetLabels()[v1alpha1.ClusterLabel] == w.cluster.Name && (controller == nil || controller.Kind == "MysqlUser" && controller.Name == o.user.Name):
		return nil
	}
	return condition.Causef(condition.ReasonNameTaken,
		"the %s exists and is not this user's, so it is left alone. Remove it or give the MysqlUser another name.", describe(o.subject))
}

// remove looks only in the cache, which holds every object with our label.
func (w *writer) remove(ctx context.Context, subject client.Object) error {
	err := w.cache.Get(ctx, client.ObjectKeyFromObject(subject), subject)
	if err == nil && w.cluster.Names().Owns(subject) {
		err = w.client.Delete(ctx, subject, client.Preconditions{UID: new(subject.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	}
	return client.IgnoreNotFound(err)
}

func (w *writer) nameTaken(subject client.Object) error {
	w.wakeAt(w.cluster.Time.Add(recheckPeriod))
	return condition.Causef(condition.ReasonNameTaken,
		"the %s exists and is not this cluster's, so it is left alone. Remove it or give the cluster, or its pool, another name. "+
			"If it is this cluster's, give it the label %s=%s.", describe(subject), v1alpha1.ClusterLabel, w.cluster.Name)
}

// explain notes that a call failed. If the API server rejected the object, it returns an error that says what to check.
func (w *writer) explain(o *object, err error) error {
	if err == nil || needsAdministrator(err) {
		return err
	}
	w.result.Retry = true
	if !apierror.IsRejection(err) {
		return errors.Wrapf(err, "syncing the %s", describe(o.subject))
	}
	advice := "the namespace's quota and policies"
	if o.fields != "" {
		advice = o.fields + ", and " + advice
	}
	return condition.Causef(condition.ReasonObjectRefused, "the %s was refused: %v. Check %s.", describe(o.subject), err, advice)
}

// createOnce creates an object that cannot be edited, unless it exists and the cache is only late in showing it.
func (w *writer) createOnce(ctx context.Context, o *object, stored client.Object) error {
	if err := w.checkName(ctx, o.name, stored); err != nil || !isNew(stored) {
		return w.explain(o, err)
	}
	return w.explain(o, w.client.Create(ctx, o.subject))
}

// checkName reads the object of this name into subject, and fails if there is one that is not this cluster's.
func (w *writer) checkName(ctx context.Context, name string, subject client.Object) error {
	if err := w.client.Get(ctx, client.ObjectKey{Namespace: w.cluster.Namespace, Name: name}, subject); err != nil {
		return errors.Wrapf(client.IgnoreNotFound(err), "looking for %s", name)
	}
	if !w.cluster.Names().Owns(subject) {
		return w.nameTaken(subject)
	}
	return nil
}

func (w *writer) note(err error) {
	if err != nil {
		w.result.Errors = append(w.result.Errors, asStall(err))
	}
}

func (w *writer) wakeAt(deadline time.Time) {
	if w.result.Deadline.IsZero() || deadline.Before(w.result.Deadline) {
		w.result.Deadline = deadline
	}
}

// needsAdministrator reports whether an error is one that no retry can fix.
func needsAdministrator(err error) bool { return errors.As(err, new(*condition.Cause)) }

// asStall gives such an error the type that this package's callers look for.
func asStall(err error) error {
	var cause *condition.Cause
	if errors.As(err, &cause) {
		return (*mysqlcluster.Stall)(cause)
	}
	return err
}
