package mysqlcluster

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

func unschedulable(f *fixture, since time.Duration, why string) {
	f.notStarted(2, "{phase: Pending}")
	f.observed.Pods[2].Spec.NodeName = ""
	f.observed.Pods[2].Status.Conditions = []corev1.PodCondition{{
		Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: why, LastTransitionTime: metav1.NewTime(now.Add(-since)),
	}}
}

func refusedByQuota(f *fixture, ago time.Duration) {
	f.observed.Pods[2] = nil
	f.object.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: "False", LastTransitionTime: metav1.NewTime(now.Add(-time.Minute))}}
	f.observed.CreateFailures = []corev1.Event{{
		LastTimestamp: metav1.NewTime(now.Add(-ago)),
		Message:       `create Pod db-mysql-2 in StatefulSet db-mysql failed error: pods "db-mysql-2" is forbidden: exceeded quota`,
	}}
}

func TestNextStatus(t *testing.T) {
	for _, tc := range []struct {
		name   string
		change func(*fixture)
		// want is the state, the reason of Ready, and the conditions that are true. Redundant has its own test.
		want, text string
	}{
		{"healthy", func(*fixture) {}, "Ready Ready Available Ready", ""},
		{"an election is open", func(f *fixture) { f.record.Leader, f.reports[0].Message = "", "needs db-mysql-2" }, "Unavailable NoLeader Reconciling", "db-mysql-0: needs db-mysql-2"},
		{"the leader reports an older term", func(f *fixture) { f.record.Term++ }, "Unavailable NoLeader Reconciling", "the record does not say so"},
		{"the leader's node is lost", func(f *fixture) { f.podStatus(1, nodeLost) }, "Unavailable NoLeader Reconciling", "its node node is not ready"},
		{"a second claims to lead", func(f *fixture) { f.reports[0].Role = protocol.Leader }, "Degraded MemberNotReady Available Reconciling", "db-mysql-0"},
		{"a member is not heard", func(f *fixture) { f.reports[1].Unreachable = []string{"db-mysql-2"} }, "Degraded MemberNotReady Available Reconciling", "does not hear"},
		{"an unreadable report", func(f *fixture) {
			f.reports[0], f.observed.Pods[0].Annotations[protocol.ReportAnnotation] = protocol.Report{}, "{"
		}, "Degraded MemberNotReady Available Reconciling", "cannot be read"},
		{"too few acknowledgements", func(f *fixture) { f.record.Acks = 0 }, "Degraded ChangingVoters Available Reconciling", "3 voters"},
		{"rolling", func(f *fixture) { f.outdate(0) }, "Updating RollingOut Available Reconciling", "replacing db-mysql-0"},
		{"the last pod of a rollout", func(f *fixture) {
			f.object.Status.Conditions = []metav1.Condition{{Type: "Reconciling", Status: "True", Reason: "Updating", LastTransitionTime: metav1.NewTime(now)}}
			f.observed.Pods[0] = nil
		}, "Updating MemberNotReady Reconciling Available", "does not exist yet"},
		{"a pod has yet to go", func(f *fixture) {
			f.spec("{replicas: 2}").object.Generation++
			f.record.Voters = f.record.Voters[:2]
		}, "Updating ScalingDown Available Reconciling", "db-mysql-2"},
		{"stopping", func(f *fixture) { f.spec("{replicas: 0}") }, "Updating Stopping Available Reconciling", "to stop"},

		{"a problem", func(f *fixture) {
			f.reports[2].Problem = &protocol.Problem{Reason: "ForeignVolume", Message: "other data"}
		}, "Degraded ForeignVolume Available Stalled", "db-mysql-2: other data"},
		{"a problem that Kubernetes would not store", func(f *fixture) {
			f.reports[2].Problem = &protocol.Problem{Reason: "no reason", Message: strings.Repeat("é", 50000)}
		}, "Degraded MemberProblem Available Stalled", "éé."},
		{"a complaint about an earlier my.cnf", func(f *fixture) {
			f.reports[2].CheckedConfig, f.reports[2].Problem = "earlier", &protocol.Problem{Reason: protocol.ReasonInvalidConfig}
		}, "Ready Ready Available Ready", ""},
		{"a missing image", func(f *fixture) { f.notStarted(2, pullFails) }, "Degraded ImagePullFailed Available Stalled", "not found. Check spec.mysqlOpts.image"},
		{"a missing sidecar image", func(f *fixture) { f.podStatus(1, sidecarFails) }, "Degraded ImagePullFailed Available Stalled", "spec.podPolicy.sidecars"},
		{"the leader is out of memory", func(f *fixture) { f.podStatus(1, outOfMemory) }, "Unavailable CrashLooping Stalled", "spec.mysqlOpts.resources"},
		{"briefly unschedulable", func(f *fixture) { unschedulable(f, time.Second, "3 Insufficient memory.") }, "Degraded MemberNotReady Available Reconciling", "Insufficient memory"},
		{"unschedulable", func(f *fixture) { unschedulable(f, patience, "3 Insufficient memory. preemption: no") }, "Degraded Unschedulable Available Stalled", "memory. Lower spec.mysqlOpts.resources"},
		{"an unbound claim", func(f *fixture) {
			unschedulable(f, patience, "pod has unbound immediate PersistentVolumeClaims")
			f.observed.Claims[2].Status.Phase = corev1.ClaimPending
		}, "Degraded ClaimUnbound Available Stalled", "spec.persistence.storageClassName"},
		{"a quota", func(f *fixture) { refusedByQuota(f, time.Second) }, "Degraded PodRefused Available Stalled", "exceeded quota"},
		{"a quota in an earlier outage", func(f *fixture) { refusedByQuota(f, time.Hour) }, "Degraded MemberNotReady Available Reconciling", "does not exist yet"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := healthy(t)
			tc.change(f)
			status := f.cluster().NextStatus(nil)
			ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
			got := string(status.State) + " " + ready.Reason
			for _, condition := range status.Conditions {
				if condition.Status == metav1.ConditionTrue && condition.Type != v1alpha1.ConditionRedundant {
					got += " " + condition.Type
				}
			}
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
			expectText(t, ready.Message, tc.text)
			f.must(validation.ValidateConditions(status.Conditions, nil).ToAggregate())

			f.object.Status, f.observed.Time = status, now.Add(time.Second)
			if diff := cmp.Diff(status, f.cluster().NextStatus(nil)); diff != "" {
				t.Errorf("the status changes with nothing else: %s", diff)
			}
		})
	}
}

func TestDeadlineIsWhenPatienceEnds(t *testing.T) {
	f := healthy(t)
	unschedulable(f, time.Second, "no nodes")
	if got, want := f.cluster().Deadline(), now.Add(patience-time.Second); !got.Equal(want) {
		t.Errorf("got %v, want %v", got, want)
	}
	f.observed.Time = now.Add(patience)
	if got := f.cluster().Deadline(); !got.IsZero() {
		t.Errorf("there is still the deadline %v", got)
	}
}

func TestVersionChangesOnceAllAgree(t *testing.T) {
	f := healthy(t)
	for ordinal, want := range []string{"8.4.2", "8.4.2", "9.6.0"} {
		f.object.Status = f.cluster().NextStatus(nil)
		f.reports[ordinal].Version = "9.6.0"
		if got := f.cluster().NextStatus(nil).Version; got != want {
			t.Errorf("with %d upgraded the version is %s", ordinal+1, got)
		}
	}
}

func TestRequests(t *testing.T) {
	f := healthy(t)
	seen := map[string]bool{}
	for _, tc := range []struct {
		value string
		want  v1alpha1.RequestState
		isNew bool
	}{
		{"db-mysql-0", v1alpha1.RequestPending, true},
		{"db-mysql-0", v1alpha1.RequestPending, false},
		{"any", v1alpha1.RequestFailed, true},
		{"db-mysql-0", v1alpha1.RequestPending, true},
		{"", v1alpha1.RequestFailed, false},
		{"db-mysql-0", v1alpha1.RequestFailed, false},
		{"db-mysql-0@2@3", v1alpha1.RequestPending, true},
		{"other-mysql-0", v1alpha1.RequestFailed, true},
		{"db-mysql-0@" + strings.Repeat("x", 300), v1alpha1.RequestFailed, true},
	} {
		f.object.Annotations = map[string]string{"mysql.risso.dev/rebuild": tc.value}
		open := f.cluster().openRequests()
		f.object.Status = f.cluster().NextStatus(nil)
		request := f.object.Status.Requests[0]
		if request.State != tc.want || seen[request.ID] == tc.isNew || (len(open) == 1) != (tc.want == v1alpha1.RequestPending) {
			t.Errorf("rebuild=%s gives %+v, and the agents get %v", tc.value, request, open)
		}
		seen[request.ID] = true
		// An answer to another request must not end the next one.
		f.record.Outcomes = []protocol.Outcome{{Request: protocol.Request{Type: protocol.Rebuild, ID: "other"}, State: protocol.Succeeded}}
	}
}
