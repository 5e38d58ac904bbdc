package controllers

import (
	"context"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/apierror"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/declaration"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/render"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/mysqlcluster"
	"risso.dev/mysql-operator/syncer"
)

// rejectedRetry is how often a binding Secret is tried again if its name is taken, or a quota rejects it.
const rejectedRetry = 10 * time.Second

// errStale means that the cache is behind, and that its watch is about to bring the difference.
var errStale = errors.New("the cache is out of date")

// declarationReconciler handles all the MysqlUsers and MysqlDatabases of one cluster at once, so that two can never both
// take a name. It runs no SQL: it writes what they ask into the system Secret, and reads the leader's report from its pod.
type declarationReconciler struct{ *clusterReconciler }

// Reconcile implements reconcile.Reconciler. The request names the cluster, which may not exist.
func (r declarationReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	again, err := r.declare(ctx, request.Namespace, request.Name)
	if errors.Is(err, errStale) || apierrors.IsAlreadyExists(err) {
		return resultOf(staleRetry, nil)
	}
	return resultOf(again, err)
}

func (r declarationReconciler) declare(ctx context.Context, namespace, name string) (again time.Duration, err error) {
	var users v1alpha1.MysqlUserList
	var databases v1alpha1.MysqlDatabaseList
	for _, list := range []client.ObjectList{&users, &databases} {
		if err := r.client.List(ctx, list, client.InNamespace(namespace), client.MatchingFields{clusterIndex: name}); err != nil {
			return 0, errors.Wrap(err, "listing the users and databases")
		}
	}
	object, err := get[v1alpha1.MysqlCluster](ctx, r.client, namespace, name)
	switch {
	case err != nil:
		return 0, err
	case object == nil || object.DeletionTimestamp != nil:
		return 0, r.carryOut(ctx, object, declaration.Cluster{Name: name}, declaration.Items(users.Items, databases.Items, ""))
	case len(users.Items)+len(databases.Items) == 0:
		return 0, r.storeDeclaration(ctx, object, "")
	}
	if wait, err := r.awaitUserSecrets(ctx, object, users.Items); wait > 0 || err != nil {
		return wait, err
	}
	cluster, err := r.observe(ctx, object, r.client)
	if err != nil {
		return 0, err
	}
	items := declaration.Items(users.Items, databases.Items, object.Spec.MysqlOpts.User)
	for _, item := range items {
		switch {
		case object.Spec.Paused: // a new password would reach the binding Secret, and not MySQL
		case item.NeedsSecret():
			item.Secret, err = r.syncSecret(ctx, object, item.User)
		case item.WouldDrop():
			item.SkipDrop, err = r.spared(ctx, object, item)
		}
		if err != nil {
			return 0, err
		}
		if item.Secret.Reason == condition.ReasonNameTaken || item.Secret.Reason == condition.ReasonObjectRefused {
			again = rejectedRetry
		}
	}
	top := topology.New(cluster)
	leader, answer := top.Declared()
	return again, r.carryOut(ctx, object, declaration.Cluster{
		Name: name, UID: string(object.UID), Paused: object.Spec.Paused, Leader: leader, LeaderReport: answer, Unlogged: top.DeclaredByOthers(),
		AccountOptions: top.Settings.Enables(protocol.AccountOptions),
	}, items)
}

func (r declarationReconciler) syncSecret(ctx context.Context, object *v1alpha1.MysqlCluster, user *v1alpha1.MysqlUser) (declaration.Secret, error) {
	var secret declaration.Secret
	stored, err := syncer.SyncUserSecret(ctx, r.client, r.live, &mysqlcluster.Cluster{MysqlCluster: object}, user)
	if stored != nil {
		secret.Password, secret.Version = string(stored.Data[protocol.AppPasswordKey]), stored.ResourceVersion
		secret.Hash = string(stored.Data[protocol.PasswordHashKey])
	}
	if stall := (*mysqlcluster.Stall)(nil); errors.As(err, &stall) {
		secret.Reason, secret.Problem, err = stall.Reason, stall.Message, nil
	}
	return secret, err
}

// spared reports whether the cluster or the namespace is being deleted, in which case nothing is dropped. A drop cannot be undone, so this reads from the
// API server, and not from the cache.
func (r declarationReconciler) spared(ctx context.Context, cluster *v1alpha1.MysqlCluster, item *declaration.Item) (bool, error) {
	for _, cached := range []client.Object{item.Object, cluster} {
		current := cached.DeepCopyObject().(client.Object)
		if err := r.live.Get(ctx, client.ObjectKeyFromObject(cached), current); client.IgnoreNotFound(err) != nil {
			return false, errors.Wrapf(err, "reading %s", cached.GetName())
		} else if err != nil || current.GetUID() != cached.GetUID() || current.GetGeneration() != cached.GetGeneration() {
			return false, errStale
		}
	}
	// A namespace's objects are deleted in any order. A dry run tells whether it is terminating, which the operator may not read.
	probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, GenerateName: cluster.Name + "-"}}
	err := r.client.Create(ctx, probe, client.DryRunAll)
	if going := apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause); going || apierror.IsRejection(err) {
		return going, nil
	}
	return false, errors.Wrap(err, "asking whether the namespace is being deleted")
}

func (r declarationReconciler) carryOut(ctx context.Context, object *v1alpha1.MysqlCluster, cluster declaration.Cluster, items []*declaration.Item) error {
	plan, err := declaration.NewPlan(cluster, items)
	if err != nil {
		return err
	}
	for _, step := range plan.Steps {
		if step.WantsFinalizer {
			if err := r.setFinalizer(ctx, step.Object, v1alpha1.DropFinalizer, true); err != nil {
				return err
			}
		}
	}
	if object != nil {
		if err := r.storeDeclaration(ctx, object, plan.Text); err != nil {
			return err
		}
	}
	var unannounced error
	for _, step := range plan.Steps {
		err := r.setFinalizer(ctx, step.Object, v1alpha1.DropFinalizer, step.WantsFinalizer)
		// An Event that is refused, as by a quota, is tried again, and does not hold the status back.
		if failure := r.announce(ctx, step); failure != nil {
			step.Notices, unannounced = nil, failure
		}
		stored := step.DeepCopyObject().(client.Object)
		step.SetStatus(time.Now())
		if err == nil && !equality.Semantic.DeepEqual(stored, step.Object) {
			err = errors.Wrapf(r.client.Status().Patch(ctx, step.Object, lockedPatch(stored)), "patching the status of %s", step.GetName())
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return unannounced
}

func (r declarationReconciler) announce(ctx context.Context, step declaration.Step) error {
	var events []*corev1.Event
	for _, notice := range step.Notices {
		events = append(events, render.UserEvent(step.User, notice))
	}
	return r.createEvents(ctx, events...)
}

// storeDeclaration leaves it to the cluster's own reconciler to create the Secret. The watch on it then triggers this one again.
func (r declarationReconciler) storeDeclaration(ctx context.Context, object *v1alpha1.MysqlCluster, text string) error {
	secret, err := getOwn[corev1.Secret](ctx, r.client, object, names.Of(object.Name).SystemSecret())
	if secret == nil || secret.Data == nil || object.Spec.Paused && object.DeletionTimestamp == nil || string(secret.Data[protocol.DeclarationKey]) == text {
		return err
	}
	delete(secret.Data, protocol.DeclarationKey)
	if text != "" {
		secret.Data[protocol.DeclarationKey] = []byte(text)
	}
	return errors.Wrapf(r.client.Update(ctx, secret), "updating the Secret %s", secret.Name)
}
