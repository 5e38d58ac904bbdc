package diagnosis

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

func TestTheStalledMemberComesFromTheReports(t *testing.T) {
	const (
		reason = protocol.ReasonRebuildNeeded
		// The message is about db-mysql-2, but also names a member with a lower ordinal.
		message = "db-mysql-2: it cannot replicate from db-mysql-0: the binlogs are purged."
		member2 = "`kubectl mysql rebuild db db-mysql-2 -n shop`"
		unknown = "`kubectl mysql rebuild db POD -n shop`. POD is the first member that the message names"
	)
	healthy, broken := podWithReport(t, 0, protocol.Report{Ready: true}), podWithProblem(t, 2, reason)
	stopping, unreadable := podWithProblem(t, 1, reason), podWithProblem(t, 1, reason)
	stopping.DeletionTimestamp = new(metav1.Now())
	unreadable.Annotations[protocol.ReportAnnotation] = "{"
	for _, tc := range []struct {
		name string
		pods []corev1.Pod
		want string
	}{
		{"the message mentions another member", []corev1.Pod{healthy, broken}, member2},
		{"an earlier member has another problem", []corev1.Pod{podWithProblem(t, 1, protocol.ReasonInvalidConfig), broken}, member2},
		{"an earlier member is stopping", []corev1.Pod{stopping, broken}, member2},
		{"an earlier report is unreadable", []corev1.Pod{unreadable, broken}, member2},
		{"the lowest ordinal comes first", []corev1.Pod{broken, podWithProblem(t, 1, reason)}, "`kubectl mysql rebuild db db-mysql-1 -n shop`"},
		{"the pods cannot be listed", nil, unknown},
		{"no readable report has the problem", []corev1.Pod{healthy, unreadable}, unknown},
	} {
		findings := Diagnose(snapshotOf(stalled(reason, message), tc.pods...))
		if len(findings) != 1 || findings[0].Message != message || findings[0].NextStep != tc.want {
			t.Errorf("%s: got %+v, want the next step %q", tc.name, findings, tc.want)
		}
	}
}

func TestOnlyALeaderIsAdvisedToKeepAnImport(t *testing.T) {
	const reason = protocol.ReasonForeignGTIDs
	importer := []corev1.Pod{podWithProblem(t, 1, reason)}
	for _, tc := range []struct {
		name, leader  string
		pods          []corev1.Pod
		want, wantNot string
	}{
		{"the importer leads", "db-mysql-1", importer, "force-leader db db-mysql-1", "rebuild"},
		{"another member leads", "db-mysql-0", importer, "rebuild db db-mysql-1", "force-leader"},
		{"the importer is unknown", "db-mysql-0", nil, "If that is the leader, db-mysql-0, do this instead", "force-leader db db-mysql-0"},
		{"the importer is unknown, and no member leads", "", nil, "rebuild db POD", "force-leader"},
	} {
		s := snapshotOf(stalled(reason, "db-mysql-1: holds foreign transactions"), tc.pods...)
		s.Cluster.Status.Leader = tc.leader
		if got := remediation(s, reason); !strings.Contains(got, tc.want) || strings.Contains(got, tc.wantNot) {
			t.Errorf("%s: %s", tc.name, got)
		}
	}
}
