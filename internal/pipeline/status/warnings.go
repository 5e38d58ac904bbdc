package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline"
	"risso.dev/mysql-operator/internal/pipeline/features"
	"risso.dev/mysql-operator/internal/pipeline/topology"
	"risso.dev/mysql-operator/internal/protocol"
)

// The reasons of status.warnings.
const (
	reasonNotInEffect    = "NotInEffect"
	reasonValueTolerated = "ValueTolerated"
	reasonNoSpareMember  = "NoSpareMember"
	reasonCommitsSlowed  = "CommitsSlowed"
	reasonTableNotInnoDB = "TableNotInnoDB"
)

// warningsOf returns what the administrator should know, although it does not keep the cluster from being ready.
func warningsOf(plan *pipeline.Plan) []v1alpha1.Warning {
	cluster := plan.Cluster
	warnings := append(dataWarnings(plan), standbyWarnings(plan)...)
	if message := features.NotInEffect(cluster.Spec, plan.Templates.Features); message != "" {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonNotInEffect, Message: message})
	}
	for _, message := range plan.Spec.Tolerated {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonValueTolerated, Message: message + ". It is tolerated only because the cluster already had it"})
	}
	if copies := int(ptr.Deref(cluster.Spec.Failover.MinCopies, topology.DefaultMinCopies)); copies > 1 && copies == cluster.Replicas() {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonNoSpareMember, Message: fmt.Sprintf(
			"spec.failover.minCopies is %d of %d members, so writes will block while any member is away, also in a rollout or a drain. "+
				"To avoid that, add a member or lower it", copies, cluster.Replicas())})
	}
	warnings = append(warnings, initSQLWarnings(plan)...)
	if leader, ok := plan.Topology.Leader(); ok && leader.Report.Slowed {
		message := cmp.Or(leader.Report.Message, "is slowing commits, so that a successor can catch up")
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonCommitsSlowed, Message: leader.Name + ": " + condition.Message(message)})
	}
	warnings = slices.Concat(warnings, memoryWarnings(plan), ignoredWarnings(plan))
	warnings = slices.Concat(warnings, windowWarnings(plan), plan.Volumes.Warnings, poolWarnings(plan))
	warnings = append(warnings, agentWarnings(slices.Concat(plan.Topology.Members, plan.Topology.ReadReplicas()))...)
	warnings = append(warnings, placementWarnings(plan.Topology.Members)...)
	warnings = append(warnings, networkWarnings(cluster.Spec)...)
	warnings = slices.Concat(warnings, oldAgentWarnings(plan), eventWarnings(plan), entrypointWarnings(cluster.Spec.PodPolicy))
	return append(warnings, engineWarnings(plan.Topology.Members, cluster.Status.Warnings)...)
}

// agentWarnings passes on the work that the agents keep failing at. The agents make the Events for these themselves.
func agentWarnings(members topology.Members) (warnings []v1alpha1.Warning) {
	for _, m := range members {
		failures := m.Failures()
		for _, failure := range failures[:min(len(failures), protocol.MaxFailures)] {
			warnings = append(warnings, v1alpha1.Warning{Reason: protocol.ReasonAgentFailing, Message: m.Name + ": " + condition.Message(failure)})
		}
	}
	return warnings
}

// engineWarnings has a warning for each table that is not InnoDB's.
func engineWarnings(members topology.Members, stored []v1alpha1.Warning) []v1alpha1.Warning {
	if !members.Any(member.Running) {
		// No member can list the tables, but they are still there. Forgetting them would announce them again later.
		return slices.DeleteFunc(slices.Clone(stored), func(w v1alpha1.Warning) bool { return w.Reason != reasonTableNotInnoDB })
	}
	var warnings []v1alpha1.Warning
	tables := tablesOf(members, func(m member) []protocol.Table { return m.Report.Tables.NotInnoDB })
	for _, table := range tables[:min(len(tables), protocol.MaxListedTables)] {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonTableNotInnoDB, Message: fmt.Sprintf(
			"a clone or a restore would empty this %s table. To prevent that, run on the leader: %s", condition.Word(table.Engine), convertToInnoDB(table))})
	}
	if len(tables) >= protocol.MaxListedTables {
		warnings = append(warnings, v1alpha1.Warning{Reason: reasonTableNotInnoDB, Message: fmt.Sprintf(
			"only the first %d such tables are listed. Any others follow as these are converted", protocol.MaxListedTables)})
	}
	return warnings
}

// mention returns a suffix for a ready cluster's message, because that message is all that `kubectl get` shows.
func mention(warnings []v1alpha1.Warning) string {
	var reasons []string
	for _, w := range warnings {
		reasons = append(reasons, w.Reason)
	}
	if len(reasons) == 0 {
		return ""
	}
	return "; status.warnings has " + strings.Join(slices.Compact(reasons), ", ")
}
