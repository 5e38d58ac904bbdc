package syncer

import (
	"context"
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
)

// object says how to sync one of the cluster's objects.
type object struct {
	name string
	// subject is empty at first, and is read into before mutate runs.
	subject client.Object
	// mutate sets the fields that the operator owns. If it returns a *condition.Cause, the rest of what it set is still
	// written, but a new object is not created incomplete.
	mutate func(context.Context) error
	// stored runs once the API server holds what mutate set.
	stored func()
	// labels and annotations are those that the spec asks for.
	labels, annotations map[string]string
	// selector replaces the members' among its labels, for an object of a managed Deployment or a pool.
	selector map[string]string
	// user is the owner, in place of the cluster, of a MysqlUser's binding Secret.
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

// after holds the object back for as long as one of these, which come earlier in the list, does not exist.
func (o *object) after(needs ...*object) *object {
	o.needs = needs
	return o
}

func isNew(subject client.Object) bool { return subject.GetResourceVersion() == "" }

func describe(subject client.Object) string {
	return reflect.TypeOf(subject).Elem().Name() + " " + subject.GetName()
}
