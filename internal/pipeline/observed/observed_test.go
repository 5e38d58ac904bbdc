package observed_test

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestWithRegistry(t *testing.T) {
	for _, tc := range []struct{ inSpec, byDefault, image, want string }{
		{"", "", "mysql:8.4", "mysql:8.4"},
		{"", "mirror.example.com/", "mysql:8.4", "mirror.example.com/mysql:8.4"},
		{"own.example.com/hub", "mirror.example.com", "percona/server", "own.example.com/hub/percona/server"},
		{"own.example.com", "", "quay.example.com/mysql", "quay.example.com/mysql"},
		{"own.example.com", "", "host:5000/mysql", "host:5000/mysql"},
		{"own.example.com", "", "localhost/mysql", "localhost/mysql"},
		{"own.example.com", "", "", ""},
	} {
		cluster := observed.Cluster{MysqlCluster: &v1alpha1.MysqlCluster{}, Defaults: observed.Defaults{ImageRegistry: tc.byDefault}}
		cluster.Spec.ImageRegistry = tc.inSpec
		if got := cluster.WithRegistry(tc.image); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestWhatBecomesOfAJob(t *testing.T) {
	f := pipelinetest.Healthy(t)
	job := func(work string) *batchv1.Job {
		return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{names.WorkAnnotation: work}}}
	}
	wanted := job("wanted")
	running, ended := f.JobWith(wanted, "{containerStatuses: [{name: mysql, state: {running: {}}}]}"), f.JobWith(wanted, f.Answering(protocol.Result{}))
	for _, tc := range []struct {
		name       string
		job        observed.Job
		wanted     *batchv1.Job
		keepResult bool
		after      time.Duration
		want       observed.JobPlan
	}{
		{"none is there or wanted", observed.Job{}, nil, false, 0, observed.JobPlan{}},
		{"it is missing", observed.Job{}, wanted, false, 0, observed.JobPlan{Create: wanted}},
		{"it runs", running, wanted, false, time.Hour, observed.JobPlan{}},
		{"it does other work", running, job("other"), false, 0, observed.JobPlan{Delete: true}},
		{"it is no longer wanted", running, nil, true, 0, observed.JobPlan{Delete: true}},
		{"it has just ended", ended, wanted, false, time.Second, observed.JobPlan{}},
		{"its backoff has passed", ended, wanted, false, time.Minute, observed.JobPlan{Delete: true}},
		{"its result is kept", ended, wanted, true, time.Hour, observed.JobPlan{}},
		{"its pod is stranded", f.JobWith(wanted, f.Stranded()), wanted, false, time.Minute, observed.JobPlan{Delete: true}},
	} {
		if got := tc.job.Plan("", tc.wanted, tc.keepResult, pipelinetest.Epoch.Add(tc.after)); got != tc.want {
			t.Errorf("%s: got %+v", tc.name, got)
		}
	}
}
