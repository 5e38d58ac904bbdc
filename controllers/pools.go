package controllers

import (
	"cmp"
	"context"

	"github.com/pkg/errors"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/status"
)

// poolIndex holds the objects of pools of read replicas, by their cluster.
const poolIndex = "pool"

func clusterOfPool[T client.Object](object T) []string {
	if labels := object.GetLabels(); labels[names.PoolLabel] != "" {
		return []string{labels[v1alpha1.ClusterLabel]}
	}
	return nil
}

func addPoolIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	return cmp.Or(
		addIndex(ctx, indexer, &appsv1.StatefulSet{}, poolIndex, clusterOfPool[*appsv1.StatefulSet]),
		addIndex(ctx, indexer, &corev1.Service{}, poolIndex, clusterOfPool[*corev1.Service]),
		addIndex(ctx, indexer, &corev1.Pod{}, poolIndex, clusterOfPool[*corev1.Pod]),
		addIndex(ctx, indexer, &corev1.PersistentVolumeClaim{}, poolIndex, clusterOfPool[*corev1.PersistentVolumeClaim]),
	)
}

// poolObjects are the objects of all of a cluster's pools. The cache may hold some with its label that are not its own.
type poolObjects struct {
	sets     appsv1.StatefulSetList
	services corev1.ServiceList
	pods     corev1.PodList
	pvcs     corev1.PersistentVolumeClaimList
}

func (r *clusterReconciler) listPoolObjects(ctx context.Context, object *v1alpha1.MysqlCluster) (*poolObjects, error) {
	found := &poolObjects{}
	for _, list := range []client.ObjectList{&found.sets, &found.services, &found.pods, &found.pvcs} {
		if err := r.client.List(ctx, list, client.InNamespace(object.Namespace), client.MatchingFields{poolIndex: object.Name}); err != nil {
			return nil, errors.Wrap(err, "listing the objects of the read replicas")
		}
	}
	return found, nil
}

// observePools leaves out a pool of which only PVCs are left.
func (r *clusterReconciler) observePools(ctx context.Context, object *v1alpha1.MysqlCluster) (map[string]observed.Pool, error) {
	found, err := r.listPoolObjects(ctx, object)
	if err != nil {
		return nil, err
	}
	pools := map[string]observed.Pool{}
	add := func(item client.Object, put func(*observed.Pool)) {
		if name := item.GetLabels()[names.PoolLabel]; names.Of(object.Name).Owns(item) {
			pool, isKnown := pools[name]
			if !isKnown {
				pool = observed.Pool{Pods: map[string]*corev1.Pod{}, PVCs: map[string]*corev1.PersistentVolumeClaim{}}
			}
			put(&pool)
			pools[name] = pool
		}
	}
	for _, service := range found.services.Items {
		add(&service, func(*observed.Pool) {})
	}
	for _, pod := range found.pods.Items {
		add(&pod, func(pool *observed.Pool) { pool.Pods[pod.Name] = &pod })
	}
	for _, set := range found.sets.Items {
		failures, err := r.createFailures(ctx, &set)
		if err != nil {
			return nil, err
		}
		add(&set, func(pool *observed.Pool) { pool.StatefulSet, pool.CreateFailures = &set, failures })
	}
	for _, pvc := range found.pvcs.Items {
		if _, isKnown := pools[pvc.Labels[names.PoolLabel]]; isKnown {
			add(&pvc, func(pool *observed.Pool) { pool.PVCs[pvc.Name] = &pvc })
		}
	}
	return pools, nil
}

// rollOutPools goes by the cache. Until that shows a deletion, the plan only names the same pod again.
func (r *clusterReconciler) rollOutPools(ctx context.Context, plan *pipeline.Plan) error {
	for _, pool := range plan.Pools {
		if pool.Step.Replace == nil {
			continue
		}
		if err := r.delete(ctx, pool.Step.Replace); err != nil {
			return err
		}
		log.FromContext(ctx).Info("Rolling out", "step", pool.Step.Message)
		if err := r.createEvents(ctx, status.ReplacementEvent(plan.Cluster, pool.Step.Replace, pool.Step.Message)); err != nil {
			return err
		}
	}
	return nil
}

// deletePoolData deletes the pools' PVCs. Their StatefulSets go first, or they would make the PVCs again.
func (r *clusterReconciler) deletePoolData(ctx context.Context, object *v1alpha1.MysqlCluster) error {
	found, err := r.listPoolObjects(ctx, object)
	if err != nil {
		return err
	}
	var doomed []client.Object
	for i := range found.sets.Items {
		doomed = append(doomed, &found.sets.Items[i])
	}
	for i := range found.pvcs.Items {
		doomed = append(doomed, &found.pvcs.Items[i])
	}
	for _, item := range doomed {
		if !names.Of(object.Name).Owns(item) {
			continue
		}
		if err := r.delete(ctx, item); err != nil {
			return err
		}
	}
	return nil
}
