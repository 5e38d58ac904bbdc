package syncer

import (
	"context"
	"maps"
	"reflect"

	"github.com/go-logr/logr"
	"github.com/pkg/errors"
	"github.com/presslabs/controller-util/pkg/syncer"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/apierror"
	"risso.dev/mysql-operator/mysqlcluster"
)

// object says how to sync one of the cluster's objects.
type object struct {
	name string
	// subject is empty at first, and is read into before mutate runs.
	subject client.Object
	// mutate sets the fields that the operator owns. If it returns a Stall, the rest of what it set is still
	// written, but a new object is not created incomplete.
	mutate func(context.Context) error
	// stored runs once the API server holds what mutate set.
	stored func()
	// labels and annotations are the user's.
	labels, annotations map[string]string
	// selector replaces the members' among its labels, for an object of the proxies.
	selector map[string]string
	// user owns it instead of the cluster, if it is a binding Secret.
	user *v1alpha1.MysqlUser
	// fields names the part of the spec to look at if the API server refuses the object.
	fields string
	// unwanted deletes the object instead, and skipped leaves it as it is.
	unwanted, skipped bool
	// needs must exist before this one is synced.
	needs []*object

	// exists is set once it is known to be there and ours, and synced once it is also as the spec asks.
	exists, synced bool
}

func (o *object) after(needs ...*object) *object {
	o.needs = needs
	return o
}

func isNew(subject client.Object) bool { return subject.GetResourceVersion() == "" }

func describe(subject client.Object) string {
	return reflect.TypeOf(subject).Elem().Name() + " " + subject.GetName()
}

// sync writes the object, and keeps off one that is not ours.
func (p *pass) sync(ctx context.Context, o *object) error {
	o.subject.SetNamespace(p.cluster.Namespace)
	o.subject.SetName(o.name)
	if o.unwanted {
		return p.explain(o, p.remove(ctx, o.subject))
	}

	var refusal error
	objectSyncer := syncer.NewObjectSyncer(o.name, p.owner(o), o.subject, p.client, func() error {
		if !isNew(o.subject) {
			if err := p.checkOwner(o); err != nil {
				return err
			}
			o.exists = true
		}
		labels := p.cluster.ObjectLabels(o.labels)
		maps.Copy(labels, o.selector)
		setMetadata(o.subject, labels, o.labels, o.annotations)
		if o.mutate == nil {
			return nil
		}
		err := o.mutate(ctx)
		if isStall(err) && o.exists {
			refusal, err = err, nil
		}
		return err
	})
	// The library would log each refusal as an error, with a diff of the object.
	result, err := objectSyncer.Sync(log.IntoContext(ctx, logr.Discard()))
	if err != nil {
		return p.explain(o, err)
	}
	if result.Operation != controllerutil.OperationResultNone {
		log.FromContext(ctx).Info("Synced", "object", describe(o.subject), "operation", result.Operation)
	}
	o.exists, o.synced = true, refusal == nil
	if o.stored != nil && o.synced {
		o.stored()
	}
	return refusal
}

func (p *pass) owner(o *object) client.Object {
	if o.user != nil {
		return o.user
	}
	return p.cluster.MysqlCluster
}

func (p *pass) checkOwner(o *object) error {
	controller := metav1.GetControllerOfNoCopy(o.subject)
	switch {
	case o.user == nil && mysqlcluster.Owns(p.cluster, o.subject):
		return nil
	case o.user == nil:
		return p.nameTaken(o.subject)
	case o.subject.GetLabels()[v1alpha1.ClusterLabel] == p.cluster.Name && (controller == nil || controller.Kind == "MysqlUser" && controller.Name == o.user.Name):
		return nil
	}
	return mysqlcluster.Stallf(mysqlcluster.ReasonNameTaken,
		"the %s exists and is not this user's, so it is left alone. Remove it or give the MysqlUser another name.", describe(o.subject))
}

// remove looks only in the cache, which holds every object with our label.
func (p *pass) remove(ctx context.Context, subject client.Object) error {
	err := p.cache.Get(ctx, client.ObjectKeyFromObject(subject), subject)
	if err == nil && mysqlcluster.Owns(p.cluster, subject) {
		err = p.client.Delete(ctx, subject, client.Preconditions{UID: new(subject.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	}
	return client.IgnoreNotFound(err)
}

func (p *pass) nameTaken(subject client.Object) error {
	p.wakeAt(p.now().Add(recheckPeriod))
	return mysqlcluster.Stallf(mysqlcluster.ReasonNameTaken,
		"the %s exists and is not this cluster's, so it is left alone. Remove it or give the cluster another name. "+
			"If it is this cluster's, give it the label %s=%s.", describe(subject), v1alpha1.ClusterLabel, p.cluster.Name)
}

// explain turns the API server's refusal of an object into a Stall.
func (p *pass) explain(o *object, err error) error {
	if err == nil || isStall(err) {
		return err
	}
	p.result.Retry = true
	if !apierror.IsRejection(err) {
		return errors.Wrapf(err, "syncing the %s", describe(o.subject))
	}
	advice := "the namespace's quota and policies"
	if o.fields != "" {
		advice = o.fields + ", and " + advice
	}
	return mysqlcluster.Stallf(mysqlcluster.ReasonObjectRefused, "the %s was refused: %v. Check %s.", describe(o.subject), err, advice)
}

func isStall(err error) bool {
	var stall *mysqlcluster.Stall
	return errors.As(err, &stall)
}
