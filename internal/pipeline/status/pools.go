package status

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

func poolStatuses(plan *pipeline.Plan) (statuses []v1alpha1.ReadReplicaPoolStatus) {
	for _, pool := range plan.Pools {
		next := v1alpha1.ReadReplicaPoolStatus{Name: pool.Name, ReadyReplicas: int32(len(pool.Members.Filter(member.Ready)))}
		for _, m := range pool.Members {
			next.Members = append(next.Members, memberStatus(plan, m, pool.Target()))
		}
		statuses = append(statuses, next)
	}
	return statuses
}

// awaitedReplica names the first read replica that is not as the spec asks. It is empty if there is none.
func awaitedReplica(plan *pipeline.Plan) string {
	for _, pool := range plan.Pools {
		for _, m := range pool.Members {
			if m.IntendedRole == topology.Removed {
				return m.Name + " to stop"
			}
			if !m.Ready() {
				return m.Name + ": " + m.Describe(pool.Target())
			}
		}
	}
	return ""
}

func failingReplica(plan *pipeline.Plan) *condition.Cause {
	for _, pool := range plan.Pools {
		// A replica that has tried an image which is being given up is repaired with no administrator's help.
		hasImage := func(m member) bool { return !m.HasPod() || m.Image() == pool.Template.MysqlImage }
		if cause := firstFailing(plan, pool.Members.Filter(not(member.Stopping), hasImage), pool.Target()); cause != nil {
			cause.Message = strings.ReplaceAll(cause.Message, "spec.mysqlOpts.mysqlConf", topology.PoolField(pool.Name)+".mysqlConf")
			return cause
		}
	}
	return nil
}

// poolWarnings names the pools that take no reads, and the PVCs that a change of class has left. Only a person may give up a
// replica's data for that.
func poolWarnings(plan *pipeline.Plan) (warnings []v1alpha1.Warning) {
	takesReads := func(m member) bool { return m.Pod.Object.Labels[protocol.ReadableLabel] == "true" }
	for _, pool := range plan.Pools {
		if ready := pool.Members.Filter(member.Ready); len(ready) > 0 && !ready.Any(takesReads) {
			warnings = append(warnings, v1alpha1.Warning{Reason: "PoolBehind", Message: "the Service " + plan.Cluster.Names().Pool(pool.Name) +
				" leads nowhere, because every replica is behind by more than spec.services.follower.maxLag"})
		}
		class, pvcs := pool.Claim.Spec.StorageClassName, plan.Cluster.Pools[pool.Name].PVCs
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(pvcs)), func(name string) bool {
			return class == nil || ptr.Equal(class, pvcs[name].Spec.StorageClassName)
		})
		if len(others) > 0 {
			warnings = append(warnings, v1alpha1.Warning{Reason: "ReplicaOnOtherClass", Message: condition.Message(fmt.Sprintf(
				"these claims are not of the class %s: %s. To move a read replica, delete its claim and its pod", *class, strings.Join(others, ", ")))})
		}
	}
	return warnings
}
