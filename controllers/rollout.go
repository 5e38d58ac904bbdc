package controllers

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/status"
)

// rollOut takes the rollout's next step, if that is to replace a pod.
//
// The cache may not yet show the last deletion, or a failover. So the step is planned again from the API server,
// and taken only if the plans agree. If they do not, the watch is about to bring the difference.
func (r *clusterReconciler) rollOut(ctx context.Context, cached *pipeline.Plan) error {
	pod := cached.Rollout.Step.Replace
	if pod == nil {
		return nil
	}
	live, err := r.observe(ctx, cached.Cluster.MysqlCluster, r.live)
	if err != nil {
		return err
	}
	step := pipeline.Run(live).Rollout.Step
	if step.Replace == nil || step.Replace.UID != pod.UID || live.StatefulSet.Generation != cached.Cluster.StatefulSet.Generation {
		return nil
	}
	if err := r.delete(ctx, pod); err != nil {
		return err
	}
	log.FromContext(ctx).Info("Rolling out", "step", step.Message)
	return r.createEvents(ctx, status.ReplacementEvent(live, step.Replace, step.Message))
}
