package controllers

import (
	"context"
	"slices"
	"time"

	"github.com/pkg/errors"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	// endpointsTime is how long Kubernetes gets to follow the leader Service's selector.
	endpointsTime    = 5 * time.Second
	nudgedAnnotation = "mysql.risso.dev/nudged"
)

// endpointsReconciler sees to it that the leader Service's endpoints follow its selector. After failures, as in an
// outage of the API server, Kubernetes' own controller waits up to 1000 s to try again, unless the Service changes.
type endpointsReconciler struct {
	client client.Client
	live   client.Reader
}

func addEndpointsReconciler(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).Named("endpoints").WithOptions(controllerOptions()).
		Watches(&corev1.Service{}, ownerAfter(endpointsTime)).
		Watches(&corev1.Pod{}, ownerAfter(endpointsTime), builder.WithPredicates(predicate.Funcs{UpdateFunc: addressChanged})).
		Complete(&endpointsReconciler{client: mgr.GetClient(), live: mgr.GetAPIReader()})
}

func addressChanged(update event.UpdateEvent) bool {
	return update.ObjectOld.(*corev1.Pod).Status.PodIP != update.ObjectNew.(*corev1.Pod).Status.PodIP
}

// Reconcile implements reconcile.Reconciler. Its patch is a change of the Service, which brings it back to look again.
func (r *endpointsReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	service, err := get[corev1.Service](ctx, r.client, request.Namespace, names.Of(request.Name).LeaderService())
	if service == nil {
		return reconcile.Result{}, err
	}
	leader, err := get[corev1.Pod](ctx, r.client, request.Namespace, service.Spec.Selector[protocol.LeaderSelectorKey])
	if leader == nil || leader.Status.Phase != corev1.PodRunning || leader.Status.PodIP == "" {
		return reconcile.Result{}, err
	}
	var endpoints discoveryv1.EndpointSliceList
	if err := r.live.List(ctx, &endpoints, client.InNamespace(service.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: service.Name}); err != nil {
		return reconcile.Result{}, errors.Wrap(err, "listing the leader Service's endpoints")
	}
	if leadTo(endpoints.Items, leader) {
		return reconcile.Result{}, nil
	}
	log.FromContext(ctx).Info("The leader Service's endpoints are out of date; asking Kubernetes to look again", "leader", leader.Name)
	nudged := service.DeepCopy()
	metav1.SetMetaDataAnnotation(&nudged.ObjectMeta, nudgedAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
	return resultOf(0, errors.Wrap(r.client.Patch(ctx, nudged, client.MergeFrom(service)), "patching the leader Service"))
}

func leadTo(endpoints []discoveryv1.EndpointSlice, pod *corev1.Pod) bool {
	for _, slice := range endpoints {
		for _, endpoint := range slice.Endpoints {
			if slices.ContainsFunc(pod.Status.PodIPs, func(own corev1.PodIP) bool { return slices.Contains(endpoint.Addresses, own.IP) }) {
				return true
			}
		}
	}
	return false
}
