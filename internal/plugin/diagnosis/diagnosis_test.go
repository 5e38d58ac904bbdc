package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

type status = v1alpha1.MysqlClusterStatus

// snapshotOf returns a snapshot of the cluster db in the namespace shop.
func snapshotOf(status status, pods ...corev1.Pod) Snapshot {
	return Snapshot{Cluster: &v1alpha1.MysqlCluster{ObjectMeta: metav1.ObjectMeta{Name: "db", Namespace: "shop"}, Status: status}, Pods: pods}
}

// stalled returns the status of a cluster of three members that is Stalled.
func stalled(reason, message string) status {
	return status{
		Members: []v1alpha1.MemberStatus{{Name: "db-mysql-0"}, {Name: "db-mysql-1"}, {Name: "db-mysql-2"}},
		Conditions: []metav1.Condition{
			{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: reason, Message: message},
			{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue, Reason: reason, Message: message},
		},
	}
}

func falseCondition(conditionType, reason string) []metav1.Condition {
	return []metav1.Condition{{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason}}
}

func podWithReport(t *testing.T, ordinal int, report protocol.Report) corev1.Pod {
	t.Helper()
	text, err := protocol.Encode(report)
	if err != nil {
		t.Fatal(err)
	}
	return corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name: fmt.Sprint("db-mysql-", ordinal), Annotations: map[string]string{protocol.ReportAnnotation: text},
	}}
}

func podWithProblem(t *testing.T, ordinal int, reason string) corev1.Pod {
	t.Helper()
	return podWithReport(t, ordinal, protocol.Report{Problem: &protocol.Problem{Reason: reason, Message: "why"}})
}

func TestEachSituationGivesOneFindingOrNone(t *testing.T) {
	stalledOnMember1 := func(reason string) Snapshot {
		return snapshotOf(stalled(reason, "db-mysql-1: why"), podWithProblem(t, 1, reason))
	}
	with := func(s Snapshot, change func(*Snapshot)) Snapshot {
		change(&s)
		return s
	}
	healthy := func(change func(*Snapshot)) Snapshot { return with(snapshotOf(status{Leader: "db-mysql-0"}), change) }
	backup := func(state v1alpha1.BackupState) []v1alpha1.MysqlBackup {
		return []v1alpha1.MysqlBackup{{ObjectMeta: metav1.ObjectMeta{Name: "nightly"}, Status: v1alpha1.MysqlBackupStatus{State: state}}}
	}
	database := func(revision string) []v1alpha1.MysqlDatabase {
		return []v1alpha1.MysqlDatabase{{
			ObjectMeta: metav1.ObjectMeta{Name: "orders"},
			Status:     v1alpha1.DeclarationStatus{Revision: revision, Conditions: falseCondition(v1alpha1.ConditionReady, "Pending")},
		}}
	}
	notRedundant := falseCondition(v1alpha1.ConditionRedundant, protocol.ReasonMembersDiffer)
	slowed := []v1alpha1.MemberStatus{{Name: "db-mysql-0", Message: "delays commits"}}
	two := []v1alpha1.MemberStatus{{Name: "db-mysql-0"}, {Name: "db-mysql-1"}}
	needsOthers := podWithReport(t, 0, protocol.Report{Needs: []string{"db-mysql-2"}})

	for _, tc := range []struct {
		name     string
		snapshot Snapshot
		// want is a part of the only finding. If it is empty, there must be no finding.
		want string
	}{
		{"healthy", healthy(func(*Snapshot) {}), ""},
		{"spec not observed", healthy(func(s *Snapshot) { s.Cluster.Generation = 1 }), "Waiting NotObserved"},
		{"paused", healthy(func(s *Snapshot) { s.Cluster.Spec.Paused = true }), "`kubectl mysql resume db -n shop`"},
		{"read error", healthy(func(s *Snapshot) { s.ReadErrors = []string{"forbidden"} }), "Note NotRead forbidden"},

		{"starting", snapshotOf(status{State: v1alpha1.StateInitializing}), ""},
		{"no leader", snapshotOf(status{State: v1alpha1.StateUnavailable, Conditions: falseCondition(v1alpha1.ConditionReady, "NoLeader")}), "Blocked NoLeader"},
		{"starting without quorum", snapshotOf(status{State: v1alpha1.StateInitializing}, needsOthers), "force-leader db MEMBER"},
		{"no quorum", with(snapshotOf(status{State: v1alpha1.StateUnavailable, Members: two}, needsOthers), func(s *Snapshot) {
			s.Stats = map[string]*protocol.Stats{"db-mysql-0": {Transactions: 5}, "db-mysql-1": {Transactions: 7}}
		}), "force-leader db db-mysql-1"},

		{"rolling out", snapshotOf(status{Conditions: falseCondition(v1alpha1.ConditionReady, "RollingOut")}), "Waiting RollingOut"},
		{"rebuild needed", stalledOnMember1(protocol.ReasonRebuildNeeded), "rebuild db db-mysql-1"},
		{"rebuild failed", stalledOnMember1(protocol.ReasonRebuildFailed), "rebuild db db-mysql-1"},
		{"replication failing", stalledOnMember1(protocol.ReasonReplicationFailing), "logs db-mysql-1"},
		{"server failing", stalledOnMember1(protocol.ReasonServerFailing), "logs db-mysql-1"},
		{"members differ", stalledOnMember1(protocol.ReasonMembersDiffer), "mysql check db"},
		{"invalid my.cnf", stalledOnMember1(protocol.ReasonInvalidConfig), "`kubectl edit mysql db -n shop`"},
		{"volume full", with(stalledOnMember1(protocol.ReasonVolumeFull), func(s *Snapshot) {
			s.Cluster.Spec.Persistence.Size = new(resource.MustParse("10Gi"))
		}), `"size":"20Gi"`},

		{"not redundant", snapshotOf(status{Conditions: notRedundant}), "mysql check db"},
		{"not redundant while stopped", snapshotOf(status{Conditions: notRedundant, State: v1alpha1.StateStopped}), ""},
		{"a member's message", snapshotOf(status{Members: slowed}), "db-mysql-0: delays commits"},
		{"a member's message in a warning", snapshotOf(status{
			Members: slowed, Warnings: []v1alpha1.Warning{{Reason: "CommitsSlowed", Message: "db-mysql-0: delays commits"}},
		}), "CommitsSlowed"},
		{"warnings of one reason", snapshotOf(status{
			Warnings: []v1alpha1.Warning{{Reason: "TableNotInnoDB", Message: "one"}, {Reason: "TableNotInnoDB", Message: "two"}},
		}), "one [two]"},

		{"backup failed", healthy(func(s *Snapshot) { s.Backups = backup(v1alpha1.BackupFailed) }), "the newest backup, nightly, failed"},
		{"backup succeeded", healthy(func(s *Snapshot) { s.Backups = backup(v1alpha1.BackupSucceeded) }), ""},
		{"backup not started", healthy(func(s *Snapshot) { s.Backups = backup("") }), "nightly: " + WaitingForOperator},
		{"no backup storage", snapshotOf(status{Leader: "db-mysql-0", Conditions: falseCondition(v1alpha1.ConditionReadyForBackup, "NoStorage")}), ""},
		{"archive behind", snapshotOf(status{Conditions: falseCondition(v1alpha1.ConditionBinlogsArchived, "Behind")}), "the binlog archive is not current"},
		{"version check failed", healthy(func(s *Snapshot) { s.Cluster.Status.Upgrade.LastCheckFailed = true }), "mysql upgrade db"},
		{"database waits for the cluster", healthy(func(s *Snapshot) { s.Databases = database("") }), ""},
		{"database not ready", healthy(func(s *Snapshot) { s.Databases = database("1") }), "the MysqlDatabase orders"},
	} {
		findings := Diagnose(tc.snapshot)
		if findings == nil || len(findings) != min(len(tc.want), 1) || !strings.Contains(fmt.Sprint(findings), tc.want) {
			t.Errorf("%s: got %+v, want %q", tc.name, findings, tc.want)
		}
	}
}

func TestTheMostUrgentFindingComesFirst(t *testing.T) {
	s := snapshotOf(stalled(protocol.ReasonInvalidConfig, "why"))
	s.Cluster.Generation, s.Cluster.Spec.Paused, s.ReadErrors = 1, true, []string{"forbidden"}
	var got []Severity
	for _, finding := range Diagnose(s) {
		got = append(got, finding.Severity)
	}
	if want := []Severity{Blocked, Waiting, Warning, Note}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
