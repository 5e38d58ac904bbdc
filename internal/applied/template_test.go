package applied_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/protocol"
)

// stored is what the files in testdata hold. Every field is set.
var stored = applied.Template{
	Pod: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		InitContainers: []corev1.Container{{Name: "install-agent", Image: "mirror.example.com/agent:1"}},
		Containers:     []corev1.Container{{Name: "mysql", Image: "mirror.example.com/mysql:8.4.2"}},
	}},
	MysqlImage: "mysql:8.4.2", Registry: "mirror.example.com", ConfigHash: "3519ddc45cdcc728",
	DefaultImage: "mysql:8.0.33", AgentImage: "agent:1", ExporterImage: "exporter:1",
	RestartID: "5d41402abc4b2a76", AgentFeatures: []protocol.Feature{protocol.LeaderLease}, AgentRenewal: "7d793037a0760186",
	LastKnownGood: "mysql:8.0.33", RolledBack: []string{"db-mysql-2"}, KnownGoodImages: map[string]string{"haproxy": "haproxy:2.8.1"},
}

func fixture(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(text))
}

func annotated(text string) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"mysql.risso.dev/applied-template": text}}}
}

func TestRead(t *testing.T) {
	format1 := fixture(t, "format1.json")
	for _, tc := range []struct {
		name    string
		set     *appsv1.StatefulSet
		want    applied.Template
		wantErr string
	}{
		{"format 1", annotated(format1), stored, ""},
		{"no format", annotated(fixture(t, "unversioned.json")), stored, ""},
		{"a field from a later release", annotated(`{"later":true,` + format1[1:]), stored, ""},
		{"no StatefulSet", nil, applied.Template{}, ""},
		{"no annotation", &appsv1.StatefulSet{}, applied.Template{}, ""},
		{"a later format", annotated(`{"format":2,"pod":"elsewhere"}`), applied.Template{}, "it has format 2"},
		{"cut short", annotated(format1[:100]), applied.Template{}, "unexpected end"},
		{"a field of the wrong type", annotated(`{"mysqlImage":"mysql","takenBack":1}`), applied.Template{}, "takenBack"},
	} {
		got, err := applied.Read(tc.set)
		if (err != nil) != (tc.wantErr != "") || err != nil && !strings.Contains(err.Error(), tc.wantErr) {
			t.Errorf("%s: the error is %v, want %q", tc.name, err, tc.wantErr)
		}
		if diff := cmp.Diff(tc.want, got); diff != "" {
			t.Errorf("%s: %s", tc.name, diff)
		}
	}
}

func TestWriteGivesFormat1(t *testing.T) {
	set := &appsv1.StatefulSet{}
	if err := applied.Write(set, stored); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(annotated(fixture(t, "format1.json")), set); diff != "" {
		t.Error(diff)
	}
}
