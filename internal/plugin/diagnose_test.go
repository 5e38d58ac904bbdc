package plugin

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestOnlyALeaderIsAdvisedToKeepAnImport(t *testing.T) {
	cluster := &v1alpha1.MysqlCluster{ObjectMeta: metav1.ObjectMeta{Name: "db"}}
	cluster.Status.Members = []v1alpha1.MemberStatus{{Name: "db-mysql-0"}, {Name: "db-mysql-1"}}
	cluster.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionStalled, Message: "db-mysql-1: holds foreign transactions"}}
	for leader, want := range map[string]string{"db-mysql-1": "force-leader db db-mysql-1", "db-mysql-0": "rebuild db db-mysql-1"} {
		cluster.Status.Leader = leader
		if got := (&target{cluster: cluster}).cure(protocol.ReasonForeignGTIDs); !strings.Contains(got, want) {
			t.Errorf("while %s leads: %s", leader, got)
		}
	}
}

func TestFindingsAboutCopies(t *testing.T) {
	stalled := func(reason string) v1alpha1.MysqlClusterStatus {
		return v1alpha1.MysqlClusterStatus{Members: []v1alpha1.MemberStatus{{Name: "db-mysql-1"}}, Conditions: []metav1.Condition{
			{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: reason},
			{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue, Reason: reason, Message: "db-mysql-1: why"},
		}}
	}
	notRedundant := []metav1.Condition{{Type: v1alpha1.ConditionRedundant, Status: metav1.ConditionFalse, Reason: protocol.ReasonMembersDiffer}}
	slowed := []v1alpha1.MemberStatus{{Name: "db-mysql-0", Message: "delays commits"}}
	for _, tc := range []struct {
		status v1alpha1.MysqlClusterStatus
		// want is in the only finding. With none, there is to be no finding.
		want string
	}{
		{stalled(protocol.ReasonRebuildFailed), "rebuild db db-mysql-1"},
		{stalled(protocol.ReasonReplicationFailing), "logs db-mysql-1"},
		{stalled(protocol.ReasonMembersDiffer), "mysql check db"},
		{v1alpha1.MysqlClusterStatus{Conditions: notRedundant}, "mysql check db"},
		{v1alpha1.MysqlClusterStatus{Conditions: notRedundant, State: v1alpha1.StateStopped}, ""},
		{v1alpha1.MysqlClusterStatus{Members: slowed}, "db-mysql-0: delays commits"},
		{v1alpha1.MysqlClusterStatus{Members: slowed, Warnings: []v1alpha1.Warning{{Reason: "CommitsSlowed", Message: "db-mysql-0: delays commits"}}}, "CommitsSlowed"},
		{v1alpha1.MysqlClusterStatus{Warnings: []v1alpha1.Warning{{Reason: "TableNotInnoDB", Message: "one"}, {Reason: "TableNotInnoDB", Message: "two"}}}, "one [two]"},
	} {
		cluster := &v1alpha1.MysqlCluster{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Status: tc.status}
		findings := (&target{cluster: cluster}).diagnose(sighting{})
		if len(findings) != min(len(tc.want), 1) || !strings.Contains(fmt.Sprint(findings), tc.want) {
			t.Errorf("got %+v, want %q", findings, tc.want)
		}
	}
}
