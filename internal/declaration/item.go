// Package declaration turns a cluster's MysqlUsers and MysqlDatabases into what its leader is to keep in place, and the
// leader's answer into their statuses. It does no I/O and reads no clock.
package declaration

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"risso.dev/mysql-operator/api/v1alpha1"
)

// Object is a MysqlUser or a MysqlDatabase.
type Object interface {
	metav1.Object
	runtime.Object
}

// Item is one object, with what is known of it. Exactly one of User and Database is set.
type Item struct {
	Object
	User     *v1alpha1.MysqlUser
	Database *v1alpha1.MysqlDatabase
	// Status points into the object.
	Status *v1alpha1.DeclarationStatus

	// Secret is for the caller to fill in, if the item NeedsSecret.
	Secret Secret
	// Spared is for the caller to set, if the item WouldDrop although its cluster or namespace is going.
	Spared bool

	kind, name string
	policy     v1alpha1.DeletionPolicy
	// managedBy is what manages the name instead, in words.
	managedBy string
}

// Secret is a user's binding Secret.
type Secret struct {
	// Password is empty if there is no such Secret. Version changes whenever the password does.
	Password, Version string
	// Problem says why it is not as the spec asks, and Reason is its Stalled reason.
	Reason, Problem string
}

// Items decides which object manages each name: the one that has done so, or else the oldest.
// The cluster itself manages ownUser.
func Items(users []v1alpha1.MysqlUser, databases []v1alpha1.MysqlDatabase, ownUser string) []*Item {
	var items []*Item
	for i := range databases {
		d := &databases[i]
		items = append(items, &Item{Object: d, Database: d, Status: &d.Status, kind: "MysqlDatabase", name: d.DatabaseName(), policy: d.Spec.DeletionPolicy})
	}
	for i := range users {
		u := &users[i]
		items = append(items, &Item{Object: u, User: u, Status: &u.Status.DeclarationStatus, kind: "MysqlUser", name: u.UserName(), policy: u.Spec.DeletionPolicy})
	}
	slices.SortFunc(items, func(a, b *Item) int {
		return cmp.Or(a.rank()-b.rank(), a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
			strings.Compare(a.kind, b.kind), strings.Compare(a.GetName(), b.GetName()))
	})
	managers := map[[2]string]string{{"MysqlUser", ownUser}: "the cluster's spec.mysqlOpts.user"}
	for _, item := range items {
		key := [2]string{item.kind, item.name}
		if item.managedBy = managers[key]; item.managedBy == "" && !item.deleted() {
			managers[key] = "the " + item.kind + " " + item.GetName()
		}
	}
	return items
}

// rank puts those that are deleted last, so that nothing is dropped which another object asks for.
func (i *Item) rank() int {
	switch {
	case i.deleted():
		return 2
	case i.hasFinalizer():
		return 0
	}
	return 1
}

func (i *Item) deleted() bool { return i.GetDeletionTimestamp() != nil }

// hasFinalizer reports whether it has the finalizer, and so has been declared.
func (i *Item) hasFinalizer() bool { return slices.Contains(i.GetFinalizers(), v1alpha1.DropFinalizer) }

// NeedsSecret reports whether it is a user that manages its name.
func (i *Item) NeedsSecret() bool { return i.User != nil && i.managedBy == "" && !i.deleted() }

// WouldDrop reports whether its deletion is to take something out of MySQL. A user that MySQL refused may be there
// in part, but a database that was never this object's is somebody's data.
func (i *Item) WouldDrop() bool {
	return i.deleted() && i.hasFinalizer() && i.managedBy == "" && i.policy == v1alpha1.Delete && !i.Spared && (i.User != nil || i.Status.WasApplied)
}
