package desired_test

import (
	"encoding/json"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/applied"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
)

// A release that changes either of these restarts every database that it finds.
func TestTemplateAndMyCnfStayTheSame(t *testing.T) {
	f := pipelinetest.Healthy(t)
	template := f.Plan().Templates.Members
	text, err := json.Marshal(template.Pod)
	f.Must(err)
	if got, want := names.Digest(string(text))+" "+f.Hash(), "93d825c128485aab 3519ddc45cdcc728"; got != want {
		t.Errorf("got %s, want %s, from\n%s\n%s", got, want, text, f.Plan().Spec.Config.MyCnf)
	}
}

func TestImages(t *testing.T) {
	old := observed.Defaults{MysqlImage: "mysql:8.0.33", AgentImage: "agent:0"}
	for _, tc := range []struct {
		name, before, after string
		// pvcs are pairs of an image and the version that it reported.
		pvcs         [][2]string
		mysql, agent string
	}{
		{"a new operator changes nothing", "{}", "{}", nil, "mysql:8.0.33", "agent:0"},
		{"an edit brings the new agent", "{}", "{podPolicy: {labels: {a: b}}}", nil, "mysql:8.0.33", "agent:1"},
		{"scaling does not", "{}", "{replicas: 5}", nil, "mysql:8.0.33", "agent:0"},
		{"a pinned agent is reverted", "{podPolicy: {agentImage: bad}}", "{}", nil, "mysql:8.0.33", "agent:1"},
		{"an image that never ran is reverted", "{mysqlOpts: {image: bad}}", "{}", nil, "mysql:8.0.33", "agent:1"},
		{"kept volumes start as they stopped", "{}", "{mysqlOpts: {image: newer}}", [][2]string{{"ran", "8.4.2"}}, "ran", "agent:1"},
		{"the newest data decides", "{}", "{}", [][2]string{{"aa", "8.4.2"}, {"bb", "8.4.10-10"}, {"cc", "8.0.33"}}, "bb", "agent:1"},
		{"a registry", "{}", "{imageRegistry: example.com/hub/, mysqlOpts: {image: percona/server}}", nil, "example.com/hub/percona/server", "example.com/hub/agent:1"},
		{"images with their own", "{}", "{imageRegistry: example.com, mysqlOpts: {image: 'host:5000/mysql'}, podPolicy: {agentImage: localhost/agent}}", nil, "host:5000/mysql", "localhost/agent"},
	} {
		f := pipelinetest.Healthy(t).Spec(tc.before)
		last := f.PlanFor(old, observed.Cluster{}).Templates.Members
		text, err := json.Marshal(last)
		f.Must(err)

		f = pipelinetest.Healthy(t).Spec(tc.after)
		objects := observed.Cluster{StatefulSet: &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{applied.Annotation: string(text)}}}}
		for ordinal, pvc := range tc.pvcs {
			objects.StatefulSet, objects.PVCs[ordinal] = nil, &corev1.PersistentVolumeClaim{}
			objects.PVCs[ordinal].Annotations = map[string]string{names.ImageAnnotation: pvc[0], names.VersionAnnotation: pvc[1]}
		}
		next := f.PlanFor(pipelinetest.Defaults, objects).Templates.Members
		if mysql, agent := next.Pod.Spec.Containers[0].Image, next.Pod.Spec.InitContainers[0].Image; mysql != tc.mysql || agent != tc.agent {
			t.Errorf("%s: got %s and %s", tc.name, mysql, agent)
		}
	}
}
