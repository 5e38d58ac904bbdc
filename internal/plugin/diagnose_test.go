package plugin

import (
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
