package status

import (
	"fmt"
	"strings"

	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/clip"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/features"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

// The reasons of the Ready condition that this package looks for again.
const (
	reasonStopped    = "Stopped"
	reasonStopping   = "Stopping"
	reasonNoLeader   = "NoLeader"
	reasonRollingOut = "RollingOut"
	reasonMigrating  = "MigratingVolumes"
	reasonSyncFailed = "SyncFailed"
	reasonPaused     = "Paused"
)

// health is the one most important thing to say about a cluster. If it is neither ready nor stalled, work is under way.
type health struct {
	condition.Cause
	ready, stalled bool
	// onlyReplicas is true if the members are as they should be, and a read replica is not.
	onlyReplicas bool
}

func waiting(reason, format string, args ...any) health {
	return health{Cause: *condition.Causef(reason, format, args...)}
}

func ready(reason, message string) health {
	return health{ready: true, Cause: condition.Cause{Reason: reason, Message: message}}
}

func assess(plan *pipeline.Plan, errs []error, rejections []v1alpha1.RejectedImage, warnings []v1alpha1.Warning) health {
	var summary health
	switch stalled := whyStalled(plan, errs); {
	case len(rejections) > 0:
		// The failure is about to be rolled back, so it does not call for an administrator.
		summary = waiting(reasonRollingOut, "giving up %s: %s", rejections[0].Image, rejections[0].Reason)
	case stalled != nil:
		summary = health{stalled: true, Cause: *stalled}
	case len(errs) > 0:
		summary = waiting(reasonSyncFailed, "will try again: %v", errs[0])
	default:
		summary = progress(plan, warnings)
	}
	if cause := failingReplica(plan); cause != nil && (summary.onlyReplicas || summary.ready) {
		summary = health{stalled: true, onlyReplicas: true, Cause: *cause}
	}
	if fields := features.NotInEffect(plan.Cluster.Spec, plan.Templates.Features); fields != "" && !summary.stalled {
		summary.Message += "; " + fields
	}
	if plan.Cluster.Spec.Paused {
		summary.Message = "spec.paused is set; " + summary.Message
	}
	return summary
}

// progress returns the first thing that a cluster with no failure still waits for, or that it is ready.
func progress(plan *pipeline.Plan, warnings []v1alpha1.Warning) health {
	top, replicas, gate := plan.Topology, plan.Cluster.Replicas(), plan.Upgrade.Gate
	_, hasLeader := top.ServingLeader()
	unready, hasUnready := top.Members.Find(not(member.Ready), func(m member) bool { return m.IntendedRole == topology.Voter })
	deployment := awaitedDeployment(plan)
	switch {
	case plan.Cluster.Spec.Paused && !specApplied(plan):
		return waiting(reasonPaused, "changes to the spec wait until it is unset")
	case plan.Cluster.StatefulSet == nil && !plan.Cluster.Reached(plan.Origin.ArrivalsEnd()):
		return waiting("AwaitingSavedObjects", "waiting for the objects that were saved with this cluster. Those that are missing after a minute are made anew")
	case plan.Restore.Pending:
		return waiting("Restoring", "waiting for %s", gate.Awaited)
	case gate.Awaited != "":
		return waiting(reasonRollingOut, "waiting for %s", gate.Awaited)

	case replicas == 0 && len(top.Members) > 0:
		return waiting(reasonStopping, "waiting for %s to stop", top.Members[0].Name)
	case replicas == 0 && awaitedReplica(plan) != "":
		return waiting(reasonStopping, "waiting for %s", awaitedReplica(plan))
	case replicas == 0 && deployment != "":
		return waiting(reasonStopping, "waiting for %s", deployment)
	case replicas == 0:
		return ready(reasonStopped, "the pods are stopped and the data is kept")

	case !hasLeader:
		return waiting(reasonNoLeader, "%s", whyNoLeader(plan))
	case plan.InitSQL.Unfinished() != nil:
		return health{Cause: *plan.InitSQL.Unfinished()}
	case !plan.Rollout.Done():
		return waiting(reasonRollingOut, "%s", plan.Rollout.Step.Message)
	case plan.Standby.Change() != nil:
		return health{Cause: *plan.Standby.Change()}
	case awaitedSource(plan) != nil:
		return health{Cause: *awaitedSource(plan)}
	case plan.Migration.Step.Message != "":
		return waiting(reasonMigrating, "%s", plan.Migration.Step.Message)
	case hasUnready:
		return waiting("MemberNotReady", "waiting for %s: %s", unready.Name, unready.Describe(plan.Upgrade.Target))
	case !top.Record.Settled(replicas):
		return waiting("ChangingVoters", "waiting for the leader to settle on %d voters; they are %s", replicas, strings.Join(top.Record.VoterPods(), ", "))
	case len(top.Members) > replicas:
		return waiting("ScalingDown", "waiting for %s to stop", top.Members[len(top.Members)-1].Name)
	case deployment != "":
		return waiting(topology.ReasonProxyNotReady, "waiting for %s", deployment)
	case plan.Pools.Rollout() != "":
		return health{onlyReplicas: true, Cause: *condition.Causef(reasonRollingOut, "%s", plan.Pools.Rollout())}
	case awaitedReplica(plan) != "":
		return health{onlyReplicas: true, Cause: *condition.Causef("ReadReplicaNotReady", "waiting for %s", awaitedReplica(plan))}
	case readsAreMoving(plan):
		return waiting("RoutingReads", "waiting for the follower Service to lead to the followers alone")
	case awaitingWindow(plan) != "":
		return ready(condition.ReasonReady, "every member is healthy; "+awaitingWindow(plan)+mention(warnings))
	}
	return ready(condition.ReasonReady, readyMessage(plan, warnings))
}

// specApplied reports whether the StatefulSet is as the spec asks.
func specApplied(plan *pipeline.Plan) bool {
	set := plan.Cluster.StatefulSet
	return set != nil && int(ptr.Deref(set.Spec.Replicas, 0)) == plan.Cluster.Replicas() && plan.Templates.Applied
}

func awaitedDeployment(plan *pipeline.Plan) string {
	for _, deployment := range plan.Templates.Deployments {
		if deployment.Awaited != "" {
			return deployment.Awaited
		}
	}
	return ""
}

// whyNoLeader passes on the members' own messages, which name the members that an election needs.
func whyNoLeader(plan *pipeline.Plan) string {
	top, why := plan.Topology, "no leader is serving"
	if top.Members.Any(top.LacksCopies) {
		why = fmt.Sprintf("writes block until there are %d healthy members, as spec.failover.minCopies asks", top.MinCopies())
	}
	for _, m := range top.Members {
		if message := m.Describe(plan.Upgrade.Target); message != "" {
			why += fmt.Sprintf("; %s: %s", m.Name, clip.Plain(message, condition.MaxMessageBytes/protocol.MaxMembers))
		}
	}
	return why
}
