package podhealth_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/internal/podhealth"
)

func TestDiagnose(t *testing.T) {
	fields := podhealth.Fields{
		Resources:  "RESOURCES",
		Containers: map[string]podhealth.ContainerFields{"mysql": {Image: "IMAGE", Run: "RUN"}},
		Others:     podhealth.ContainerFields{Image: "SIDECAR"},
	}
	container := func(status string) string {
		return "{spec: {nodeName: node}, status: {containerStatuses: [{" + status + "}]}}"
	}
	unscheduled := func(why string) string {
		return `{status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: ` + why + "}]}}"
	}
	for _, tc := range []struct {
		pod, reason, text string
		hasGrace          bool
	}{
		{container("name: mysql, state: {running: {}}"), "", "", false},
		{container("name: mysql, state: {waiting: {reason: ContainerCreating}}"), "", "", false},
		{container("name: mysql, state: {terminated: {exitCode: 1}}"), "", "", false},
		{container("name: mysql, restartCount: 1, state: {terminated: {exitCode: 1}}"), "CrashLooping", "check IMAGE", true},
		{container("name: mysql, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled}}"), "CrashLooping", "Raise the memory", true},
		{container("name: mysql, state: {waiting: {reason: RunContainerError}}"), "ContainerNotStarted", "Check RUN", true},
		{container("name: logs, state: {waiting: {reason: ErrImagePull}}"), "ImagePullFailed", "Check SIDECAR", false},
		{"{}", "", "", false},
		{unscheduled("Insufficient cpu"), "Unschedulable", "Lower RESOURCES", true},
		{unscheduled("a taint"), "Unschedulable", "and the nodes", true},
	} {
		pod := &corev1.Pod{}
		if err := yaml.UnmarshalStrict([]byte(tc.pod), pod); err != nil {
			t.Fatal(err)
		}
		got := ptr.Deref(podhealth.Diagnose(podhealth.Pod{Object: pod}, nil, fields), podhealth.Issue{})
		if got.Reason != tc.reason || !strings.Contains(got.Message, tc.text) || got.GraceEnds.IsZero() == tc.hasGrace {
			t.Errorf("%s: got %+v", tc.pod, got)
		}
		pod.DeletionTimestamp = &metav1.Time{}
		if got := podhealth.Diagnose(podhealth.Pod{Object: pod}, nil, fields); got != nil {
			t.Errorf("%s is stopping, and has the issue %+v", tc.pod, got)
		}
	}
}
