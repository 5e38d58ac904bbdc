package syncer

import (
	"cmp"
	"context"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/pools"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/pipeline/volumes"
	"risso.dev/mysql-operator/internal/protocol"
)

// syncPools keeps the objects of each pool of read replicas. The Service comes first, so a pool whose name is taken gets no pod.
// config is the ConfigMap, which has the pools' my.cnf.
func (p *pass) syncPools(ctx context.Context, config *object) {
	for _, pool := range p.plan.Pools {
		if pool.Spec == nil && !pool.Remove {
			continue
		}
		selector := p.names.PoolSelector(pool.Name)
		service, budget, set := p.poolService(pool), oneAtATime(selector), p.poolStatefulSet(pool)
		budget.name, budget.unwanted, set.skipped = service.name, pool.Replicas < 2, !pool.Remove && (!pool.Template.Exists() || !config.synced)
		if set.skipped && pool.Applied.Exists() && p.cluster.Replicas() == 0 {
			set.skipped = false // a cluster stops even if its spec is invalid
		}
		for _, o := range []*object{service, budget, set} {
			o.selector, o.unwanted = selector, o.unwanted || pool.Remove
		}
		p.writer.syncAll(ctx, service, budget.after(service), set.after(service))
		p.writer.note(p.syncPoolLeftovers(ctx, pool))
		p.growPoolPVCs(ctx, pool)
	}
}

// poolService has no fallback to the members, so that a pool's readers never load the leader.
func (p *pass) poolService(pool pools.Pool) *object {
	spec := ptr.Deref(pool.Spec, v1alpha1.ReadReplicaPool{}).Service
	return p.service(p.names.Pool(pool.Name), topology.PoolField(pool.Name)+".service", spec, func(service *corev1.Service) {
		service.Spec.PublishNotReadyAddresses = false
		service.Spec.Selector = p.names.PoolSelector(pool.Name)
		service.Spec.Selector[protocol.ReadableLabel] = "true"
		setPorts(service, mysqlPort())
	})
}

func (p *pass) poolStatefulSet(pool pools.Pool) *object {
	set := &appsv1.StatefulSet{}
	return &object{name: p.names.Pool(pool.Name), subject: set, fields: topology.PoolField(pool.Name), mutate: func(ctx context.Context) error {
		if isNew(set) {
			set.Spec.Selector = &metav1.LabelSelector{MatchLabels: p.names.PoolSelector(pool.Name)}
			set.Spec.ServiceName, set.Spec.PodManagementPolicy = p.names.Base(), appsv1.ParallelPodManagement
			set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*pool.Claim.DeepCopy()}
		}
		last, _ := applied.Read(set) // without it, only what the spec no longer asks for stays behind
		leaveToOperator(set)
		podOf := func(ordinal int) string { return p.names.PoolPod(pool.Name, ordinal) }
		return cmp.Or(p.scale(ctx, set, pool.Replicas, podOf), applied.Write(set, pool.Template), overlayTemplate(last.Pod, pool.Template.Pod, &set.Spec.Template))
	}}
}

// syncPoolLeftovers deletes a StatefulSet whose PVC template is out of date, and leaves its pods for the next one to adopt.
// It deletes such pods if their pool has been removed meanwhile.
func (p *pass) syncPoolLeftovers(ctx context.Context, pool pools.Pool) error {
	remove := func(subject client.Object, policy metav1.DeletionPropagation) error {
		err := p.writer.client.Delete(ctx, subject, client.Preconditions{UID: new(subject.GetUID())}, client.PropagationPolicy(policy))
		return p.writer.explain(&object{subject: subject}, client.IgnoreNotFound(err))
	}
	set := pool.StatefulSet
	if set != nil && set.DeletionTimestamp == nil && !pool.Remove && p.plan.Templates.Applied && !p.plan.Volumes.Matches(set.Spec.VolumeClaimTemplates[0]) &&
		!pool.RollingOut() {
		return remove(set, metav1.DeletePropagationOrphan)
	}
	for _, m := range pool.Members.Filter(topology.Member.HasPod, topology.Not(topology.Member.Stopping)) {
		if pool.Remove && metav1.GetControllerOf(m.Pod.Object) == nil {
			return remove(m.Pod.Object, metav1.DeletePropagationBackground)
		}
	}
	return nil
}

// growPoolPVCs keeps a replica's PVC as large as a new member's.
func (p *pass) growPoolPVCs(ctx context.Context, pool pools.Pool) {
	size := pool.Claim.Spec.Resources.Requests.Storage()
	for _, m := range pool.Members {
		if m.PVC == nil || m.PVC.DeletionTimestamp != nil || m.PVC.Status.Phase != corev1.ClaimBound {
			continue
		}
		if m.Report.Version != "" {
			p.writer.note(p.patchPVC(ctx, m.PVC, func(pvc *corev1.PersistentVolumeClaim) {
				metav1.SetMetaDataAnnotation(&pvc.ObjectMeta, names.ImageAnnotation, m.Image())
			}))
		}
		if m.PVC.Status.Capacity.Storage().Cmp(*size) < 0 {
			p.writer.note(p.growPVC(ctx, m.PVC, volumes.Patch{GrowTo: size, Advice: "delete the claim and its pod, so that the replica is cloned onto a new one"}))
		}
	}
}

// setPoolConfigs keeps each pool's my.cnf in the ConfigMap's data, for as long as the pool is in use.
func (p *pass) setPoolConfigs(data map[string]string) {
	maps.DeleteFunc(data, func(key, _ string) bool { return protocol.IsPoolConfigKey(key) })
	for _, pool := range p.plan.Pools {
		if pool.InUse() && pool.MyCnf != "" {
			data[protocol.PoolConfigKey(pool.Name)] = pool.MyCnf
		}
	}
}
