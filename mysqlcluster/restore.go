package mysqlcluster

import corev1 "k8s.io/api/core/v1"

// Restoring reports whether the StatefulSet must wait for spec.restoreFrom.
func (c *Cluster) Restoring() bool { return c.plan().Restore.Pending }

// RestoreJobs plans a restore's Jobs.
func (c *Cluster) RestoreJobs() (plans []JobPlan) {
	for _, plan := range c.plan().Restore.Jobs() {
		plans = append(plans, JobPlan(plan))
	}
	return plans
}

// RestoreClaim returns the first member's PVC, if a restore needs it and it does not exist.
func (c *Cluster) RestoreClaim() *corev1.PersistentVolumeClaim { return c.plan().Restore.PVC() }
