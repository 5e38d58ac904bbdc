package history_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestHistory(t *testing.T) {
	// stoppedWith leaves no pod, and PVCs on which these versions have run.
	stoppedWith := func(versions ...string) func(*pipelinetest.Fixture) {
		return func(f *pipelinetest.Fixture) {
			f.RemovePods(0, 1, 2)
			f.Observed.PVCs = [protocol.MaxMembers]*corev1.PersistentVolumeClaim{}
			for ordinal, ran := range versions {
				f.Observed.PVCs[ordinal] = &corev1.PersistentVolumeClaim{}
				f.Observed.PVCs[ordinal].Annotations = map[string]string{names.ImageAnnotation: "mysql:" + ran, names.VersionAnnotation: ran}
			}
		}
	}
	for _, tc := range []struct {
		name   string
		change func(*pipelinetest.Fixture)
		// want is the stable image, the oldest version and the newest.
		want string
	}{
		{"all alike", func(*pipelinetest.Fixture) {}, "mysql:8.4.2 8.4.2 8.4.2"},
		{"no data", stoppedWith(), " 0.0.0 0.0.0"},
		{"a version that cannot be read", stoppedWith("junk"), " 0.0.0 0.0.0"},
		{"the template's image stays stable beside newer data", stoppedWith("8.4.2", "9.6.0"), "mysql:8.4.2 8.4.2 9.6.0"},
		{"the newest is stable if the template's never ran", stoppedWith("8.4.10", "8.0.33"), "mysql:8.4.10 8.0.33 8.4.10"},
		{"a PVC that is scaled in does not count", stoppedWith("8.4.2", "8.4.2", "8.4.2", "8.0.33"), "mysql:8.4.2 8.4.2 8.4.2"},
		{"unless it is the only data", stoppedWith("", "", "", "8.0.33"), "mysql:8.0.33 8.0.33 8.0.33"},
		{"a report is newer than the PVC's note", func(f *pipelinetest.Fixture) { f.Reports[2].Version = "8.4.3" }, "mysql:8.4.2 8.4.2 8.4.3"},
	} {
		f := pipelinetest.Healthy(t)
		tc.change(f)
		h := f.Plan().History
		if got := fmt.Sprint(h.Stable.Image, " ", h.Oldest, " ", h.Newest); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestNothingIsNotedUntilMysqldHasRun(t *testing.T) {
	f := pipelinetest.Healthy(t)
	f.NotStarted(0, pipelinetest.PullFails)
	f.Reports[2].Config = "earlier"
	for ordinal, want := range []int{0, 3, 2} {
		if got := f.Plan().History.PVCAnnotations[ordinal]; len(got) != want {
			t.Errorf("PVC %d gets %v, want %d annotations", ordinal, got, want)
		}
	}
}
