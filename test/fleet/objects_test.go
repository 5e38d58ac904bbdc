//go:build sandbox

package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

const namespaces = 20

// fleet is clusters of three members with no spec, spread over namespaces that begin with its name.
type fleet struct {
	*plane
	name string
	size int
}

func (p *plane) newFleet(t *testing.T, name string, size int) fleet {
	f := fleet{p, name, size}
	each(t, namespaces, func(number int) error {
		return p.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: f.meta(number, "").Namespace}})
	})
	return f
}

func (f fleet) names(number int) names.Cluster {
	return names.Of(fmt.Sprint("db", number))
}

func (f fleet) meta(number int, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: fmt.Sprint(f.name, "-", number%namespaces), Name: name}
}

func (f fleet) cluster(number int) *v1alpha1.MysqlCluster {
	return &v1alpha1.MysqlCluster{ObjectMeta: f.meta(number, string(f.names(number).Names))}
}

// owned returns what the operator has made, by cluster, in the order in which it does.
func (f fleet) owned(t *testing.T) map[string][]client.Object {
	objects := map[string][]client.Object{}
	for _, list := range []client.ObjectList{
		&corev1.ConfigMapList{}, &corev1.SecretList{}, &corev1.ServiceAccountList{}, &rbacv1.RoleList{}, &rbacv1.RoleBindingList{},
		&coordinationv1.LeaseList{}, &corev1.ServiceList{}, &appsv1.StatefulSetList{}, &policyv1.PodDisruptionBudgetList{},
	} {
		harness.Must(t, f.List(t.Context(), list, client.HasLabels{v1alpha1.ClusterLabel}))
		harness.Must(t, meta.EachListItem(list, func(item runtime.Object) error {
			object := item.(client.Object)
			cluster := object.GetLabels()[v1alpha1.ClusterLabel]
			objects[cluster] = append(objects[cluster], object)
			return nil
		}))
	}
	return objects
}

// createByHand is the plain client: one request for each cluster, and one for each of its objects.
func (f fleet) createByHand(ctx context.Context, number int, objects []client.Object) error {
	cluster := f.cluster(number)
	if err := f.Create(ctx, cluster); err != nil {
		return err
	}
	for _, object := range objects {
		object.SetNamespace(cluster.Namespace)
		object.SetResourceVersion("")
		object.SetManagedFields(nil)
		object.GetOwnerReferences()[0].UID = cluster.UID
		if service, ok := object.(*corev1.Service); ok && service.Spec.ClusterIP != corev1.ClusterIPNone {
			service.Spec.ClusterIP, service.Spec.ClusterIPs = "", nil
		}
		if err := f.Create(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// startMembers writes what the StatefulSet controller, the kubelets and the agents would, once all are healthy.
func (f fleet) startMembers(ctx context.Context, number int, objects []client.Object) error {
	names, set, config := f.names(number), &appsv1.StatefulSet{}, ""
	for _, object := range objects {
		switch object := object.(type) {
		case *appsv1.StatefulSet:
			set = object
		case *corev1.ConfigMap:
			config = protocol.ConfigHash(object.Data[protocol.MyCnfKey])
		}
	}
	merge := func(format string, args ...any) client.Patch {
		return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
	}
	record := protocol.Record{History: "history", Term: 1, Revision: 1, Leader: names.Pod(0), Acks: 1}
	errs := []error{f.Status().Patch(ctx, &appsv1.StatefulSet{ObjectMeta: f.meta(number, set.Name)},
		merge(`{"status": {"observedGeneration": 1, "replicas": 3, "updateRevision": "one"}}`))}
	for ordinal := range 3 {
		record.Voters = append(record.Voters, protocol.Voter{Pod: names.Pod(ordinal), ID: fmt.Sprint(ordinal)})
		pvc := &corev1.PersistentVolumeClaim{ObjectMeta: f.meta(number, names.PVC(ordinal)), Spec: set.Spec.VolumeClaimTemplates[0].Spec}
		pvc.Labels = maps.Clone(set.Spec.Selector.MatchLabels)
		pod, err := memberPod(set, f.meta(number, names.Pod(ordinal)), pvc.Name, protocol.Report{
			Role: map[bool]protocol.Role{true: protocol.Leader, false: protocol.Follower}[ordinal == 0], Ready: true, Term: 1,
			Version: "8.4.10", Config: config, CheckedConfig: config, Started: time.Now(), Precheck: &protocol.UpgradePrecheck{},
			Features: protocol.KnownFeatures(),
		})
		errs = append(errs, err, f.Create(ctx, pvc), f.Create(ctx, pod), f.Status().Patch(ctx, pod, merge(`{"status": {"phase": "Running",
			"conditions": [{"type": "Ready", "status": "True"}, {"type": "ContainersReady", "status": "True"}, {"type": "PodScheduled", "status": "True"}],
			"containerStatuses": [{"name": "mysql", "image": %q, "ready": true, "state": {"running": {}}}]}}`, pod.Spec.Containers[0].Image)))
	}
	text, err := protocol.Encode(record)
	errs = append(errs, err, f.Patch(ctx, &coordinationv1.Lease{ObjectMeta: f.meta(number, names.Base())},
		merge(`{"metadata": {"annotations": {%q: %q}}}`, protocol.RecordAnnotation, text)))
	return errors.Join(errs...)
}

func memberPod(set *appsv1.StatefulSet, identity metav1.ObjectMeta, pvc string, report protocol.Report) (*corev1.Pod, error) {
	template := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: identity, Spec: template.Spec}
	pod.Labels, pod.Annotations, pod.Spec.NodeName = template.Labels, template.Annotations, "node"
	pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{
		Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: pvc}},
	})
	text, err := protocol.Encode(report)
	pod.Labels[appsv1.ControllerRevisionHashLabelKey], pod.Annotations[protocol.ReportAnnotation] = "one", text
	return pod, err
}
