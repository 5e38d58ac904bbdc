package plugin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/mysqlcluster"
)

// severity orders the findings.
type severity string

const (
	// blocked needs a person, and waiting passes by itself.
	blocked severity = "Blocked"
	waiting severity = "Waiting"
	warning severity = "Warning"
	note    severity = "Note"
)

// finding is something that a person should know, with what to do about it.
type finding struct {
	Severity severity `json:"severity"`
	Reason   string   `json:"reason"`
	Message  string   `json:"message"`
	Details  []string `json:"details,omitempty"`
	NextStep string   `json:"nextStep,omitempty"`
}

// diagnose returns the findings, the gravest first.
func (t *target) diagnose(seen sighting) []finding {
	findings := slices.Concat(t.aboutOperator(), t.aboutLeader(seen), t.aboutReadiness(), t.aboutCopies(), t.aboutWarnings(),
		t.aboutBackups(seen), t.aboutUpgrades(), t.aboutDeclarations(seen))
	for _, m := range t.cluster.Status.Members {
		said := func(f finding) bool {
			return strings.Contains(f.Message+strings.Join(f.Details, ""), m.Name+": "+strings.TrimRight(m.Message, ". "))
		}
		if m.Message != "" && !slices.ContainsFunc(findings, said) {
			findings = append(findings, finding{Severity: warning, Reason: "Member", Message: m.Name + ": " + m.Message})
		}
	}
	for _, unread := range seen.unread {
		findings = append(findings, finding{Severity: note, Reason: "NotRead", Message: unread})
	}
	order := []severity{blocked, waiting, warning, note}
	slices.SortStableFunc(findings, func(a, b finding) int { return slices.Index(order, a.Severity) - slices.Index(order, b.Severity) })
	return append([]finding{}, findings...)
}

func (t *target) condition(kind string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(t.cluster.Status.Conditions, kind), metav1.Condition{})
}

func (t *target) kubectl(args ...string) string {
	return "`kubectl " + strings.Join(args, " ") + " -n " + t.cluster.Namespace + "`"
}

func (t *target) aboutOperator() (findings []finding) {
	if !t.observed() {
		findings = append(findings, finding{
			Severity: waiting, Reason: "NotObserved", Message: "the operator has not seen the newest spec, so the rest may be out of date",
			NextStep: "If this lasts, see whether it runs and watches this namespace: `kubectl get pods -A -l app.kubernetes.io/name=mysql-operator`",
		})
	}
	if t.cluster.Spec.Paused {
		findings = append(findings, finding{
			Severity: warning, Reason: "Paused", Message: "no edit, rollout or schedule takes effect; failover goes on", NextStep: "`" + t.command("resume") + "`",
		})
	}
	return findings
}

// aboutLeader explains a cluster that takes no writes, unless it is merely starting or stopped.
func (t *target) aboutLeader(seen sighting) []finding {
	lacksQuorum := slices.ContainsFunc(seen.pods, func(pod corev1.Pod) bool {
		report, _ := protocol.Decode[protocol.Report](pod.Annotations[protocol.ReportAnnotation]) // its member's message names a bad one
		return len(report.Needs) > 0 || report.Role == protocol.Leader && len(report.Unreachable) > 0
	})
	status := t.cluster.Status
	if status.Leader != "" || status.State != v1alpha1.StateUnavailable && (status.State != v1alpha1.StateInitializing || !lacksQuorum) {
		return nil
	}
	f := finding{Severity: blocked, Reason: "NoLeader", Message: "no member takes writes", NextStep: "See to the members above; an election follows by itself"}
	best, most := "", int64(-1)
	for _, m := range status.Members {
		detail := m.Name + ": " + m.Message
		if vitals := seen.vitals[m.Name]; vitals != nil && vitals.Transactions > 0 {
			if detail += fmt.Sprintf(" (it holds %d transactions)", vitals.Transactions); vitals.Transactions > most {
				best, most = m.Name, vitals.Transactions
			}
		}
		f.Details = append(f.Details, detail)
	}
	if lacksQuorum {
		f.Reason, f.Message = "NoQuorum", "no member takes writes, because too few are there to form a quorum"
		f.NextStep = "Bring the missing members back with their volumes: it then recovers by itself, and loses nothing. " +
			"Only if they are gone for good, `" + t.command("force-leader", cmp.Or(best, "MEMBER")) + "` goes on without the writes that they alone held"
	}
	return []finding{f}
}

func (t *target) aboutReadiness() []finding {
	ready := t.condition(v1alpha1.ConditionReady)
	switch {
	case t.condition(v1alpha1.ConditionStalled).Status == metav1.ConditionTrue:
		return []finding{{Severity: blocked, Reason: ready.Reason, Message: ready.Message, NextStep: t.cure(ready.Reason)}}
	case ready.Status == metav1.ConditionFalse && t.cluster.Status.State != v1alpha1.StateUnavailable:
		return []finding{{Severity: waiting, Reason: ready.Reason, Message: ready.Message}}
	}
	return nil
}

// cure gives the command for what a Stalled message says to do.
func (t *target) cure(reason string) string {
	edit, ailing := t.kubectl("edit", "mysql", t.cluster.Name), "POD"
	if at := slices.IndexFunc(t.cluster.Status.Members, func(m v1alpha1.MemberStatus) bool {
		return strings.Contains(t.condition(v1alpha1.ConditionStalled).Message, m.Name+":")
	}); at >= 0 {
		ailing = t.cluster.Status.Members[at].Name
	}
	switch reason {
	case protocol.ReasonVolumeFull:
		size := t.cluster.Spec.Persistence.Size.DeepCopy()
		size.Add(size)
		return "To double the volumes: " + t.kubectl("patch", "mysql", t.cluster.Name, `--type=merge -p '{"spec":{"persistence":{"size":"`+size.String()+`"}}}'`)
	case protocol.ReasonQuorumLost:
		return "" // aboutLeader has it
	case protocol.ReasonRebuildNeeded:
		return "`" + t.command("rebuild", ailing) + "`"
	case protocol.ReasonRebuildFailed:
		return "Find what keeps breaking it in its log: " + t.kubectl("logs", ailing) + ". Mend that, then try again with `" + t.command("rebuild", ailing) + "`"
	case protocol.ReasonReplicationFailing:
		return "A clone would not help. Mend the cause that its log gives, and it goes on by itself: " + t.kubectl("logs", ailing)
	case protocol.ReasonMembersDiffer:
		return t.cureForDifference()
	case protocol.ReasonForeignGTIDs:
		if ailing != t.cluster.Status.Leader { // forcing it to lead again would lose what was written since
			return "Save what was imported, with `" + t.command("connect", "--root", "--member", ailing) + "`. Then `" + t.command("rebuild", ailing) + "`"
		}
		return "To keep what was imported, and have the others cloned: `" + t.command("force-leader", ailing) + "`"
	case protocol.ReasonServerFailing, protocol.ReasonCloneFailing:
		return "Read its log: " + t.kubectl("logs", ailing)
	case "Unschedulable", "ClaimUnbound":
		return "See what the nodes offer with `kubectl describe nodes`. Uncordon or add one, or ask for less with " + edit
	case mysqlcluster.ReasonInvalidSecret, mysqlcluster.ReasonNameTaken, protocol.ReasonPasswordRefused, protocol.ReasonForeignVolume:
		return "Do as the message says; the cluster then goes on by itself"
	}
	return "Correct the spec, or take your last change back, with " + edit + ". The cluster then goes on by itself"
}

func (t *target) aboutBackups(seen sighting) (findings []finding) {
	retry := "Mend that, then try it with `" + t.command("backup") + "`"
	if backup := mysqlcluster.FailingBackup(seen.backups); backup != nil {
		findings = append(findings, finding{
			Severity: warning, Reason: "BackupFailed", Message: "the newest backup, " + backup.Name + ", failed: " + backup.Status.Message, NextStep: retry,
		})
	}
	if ready := t.condition(v1alpha1.ConditionReadyForBackup); ready.Status == metav1.ConditionFalse && t.cluster.Spec.Backup.Storage != nil && t.cluster.Status.Leader != "" {
		findings = append(findings, finding{Severity: warning, Reason: ready.Reason, Message: "no backup can be taken: " + ready.Message, NextStep: retry})
	}
	if archived := t.condition(v1alpha1.ConditionBinlogsArchived); archived.Status == metav1.ConditionFalse {
		findings = append(findings, finding{Severity: warning, Reason: archived.Reason, Message: "the binlog archive is not current: " + archived.Message})
	}
	for _, backup := range seen.backups {
		if !backup.Status.Finished() {
			findings = append(findings, finding{Severity: note, Reason: "BackupUnderWay", Message: backup.Name + ": " + cmp.Or(backup.Status.Message, unseen)})
		}
	}
	return findings
}

func (t *target) aboutUpgrades() (findings []finding) {
	status := t.cluster.Status
	if status.Upgrade.LastCheckFailed {
		findings = append(findings, finding{
			Severity: warning, Reason: "VersionCheckFailed", Message: "at " + status.Upgrade.LastCheckTime.UTC().Format(time.RFC3339) + ", " + status.Upgrade.Message,
			NextStep: "Check spec.upgradeOptions.versionServiceEndpoint, then ask again with `" + t.command("upgrade") + "`",
		})
	}
	for _, rejected := range status.Upgrade.Rejected {
		findings = append(findings, finding{Severity: note, Reason: "ImageRejected", Message: rejected.Image + " is not tried again: " + rejected.Reason})
	}
	for _, component := range status.Components {
		if component.Message != "" {
			findings = append(findings, finding{Severity: note, Reason: "Image", Message: component.Name + ": " + component.Message})
		}
	}
	return findings
}

func (t *target) aboutDeclarations(seen sighting) (findings []finding) {
	add := func(kind, name string, status v1alpha1.DeclarationStatus) {
		// What merely waits for the cluster adds nothing to the cluster's own findings.
		ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
		if ready != nil && ready.Status != metav1.ConditionTrue && (status.Revision != "" || meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled)) {
			findings = append(findings, finding{Severity: warning, Reason: ready.Reason, Message: "the " + kind + " " + name + ": " + ready.Message})
		}
	}
	for _, user := range seen.users {
		add("MysqlUser", user.Name, user.Status.DeclarationStatus)
	}
	for _, database := range seen.databases {
		add("MysqlDatabase", database.Name, database.Status)
	}
	return findings
}
