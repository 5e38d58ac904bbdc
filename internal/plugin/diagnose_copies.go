package plugin

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

// aboutCopies explains data that has too few copies, unless the cluster is merely starting or stopped.
func (t *target) aboutCopies() []finding {
	redundant, state := t.condition(v1alpha1.ConditionRedundant), t.cluster.Status.State
	if redundant.Status != metav1.ConditionFalse || state == v1alpha1.StateStopped || state == v1alpha1.StateInitializing && t.cluster.Status.Leader == "" {
		return nil
	}
	f := finding{Severity: warning, Reason: redundant.Reason, Message: redundant.Message}
	if redundant.Reason == protocol.ReasonMembersDiffer && t.condition(v1alpha1.ConditionStalled).Reason != redundant.Reason {
		f.NextStep = t.cureForDifference()
	}
	return []finding{f}
}

// cureForDifference leaves the member for the person to fill in, because a rebuild of the wrong one discards the only copy.
func (t *target) cureForDifference() string {
	return "See what differs with `" + t.command("check") + "`. If the member with the rows to keep does not lead, `" + t.command("switchover", "MEMBER") +
		"`. Then `" + t.command("rebuild", "OTHER") + "` for each other member, one at a time"
}

// aboutWarnings passes on the operator's, whose messages hold the cure. Those of one reason make one finding.
func (t *target) aboutWarnings() (findings []finding) {
	for _, w := range t.cluster.Status.Warnings {
		if last := len(findings) - 1; last >= 0 && findings[last].Reason == w.Reason {
			findings[last].Details = append(findings[last].Details, w.Message)
		} else {
			findings = append(findings, finding{Severity: warning, Reason: w.Reason, Message: w.Message})
		}
	}
	return findings
}
