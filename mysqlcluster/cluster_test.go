package mysqlcluster_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/mysqlcluster"
)

// These test what a program that uses this package relies on, beyond the decisions that internal/pipeline tests.

var defaults = mysqlcluster.Defaults{MysqlImage: "mysql:8.4.2", AgentImage: "agent:1"}

func clusterWith(t *testing.T, spec string) *mysqlcluster.Cluster {
	object := &v1alpha1.MysqlCluster{ObjectMeta: metav1.ObjectMeta{Name: "db"}}
	if err := yaml.UnmarshalStrict([]byte(spec), &object.Spec); err != nil {
		t.Fatal(err)
	}
	return mysqlcluster.New(object, defaults, mysqlcluster.Observed{})
}

func TestAnInvalidSpecGivesAStall(t *testing.T) {
	cluster := clusterWith(t, "{mysqlOpts: {mysqlConf: {port: 1}}}")
	_, configErr := cluster.Config()
	_, templateErr := cluster.NextTemplate()
	_, settingsErr := cluster.Settings() // the CRD's defaults are missing
	for _, err := range []error{configErr, templateErr, settingsErr} {
		if stall, ok := errors.AsType[*mysqlcluster.Stall](err); !ok || stall.Reason != mysqlcluster.ReasonInvalidSpec {
			t.Errorf("got %#v", err)
		}
	}
	if _, err := clusterWith(t, "{}").Config(); err != nil {
		t.Errorf("a valid spec gives %#v", err)
	}
}

func TestACallersStallSetsTheCondition(t *testing.T) {
	wrapped := fmt.Errorf("syncing: %w", mysqlcluster.Stallf("Mine", "fix %s", "it"))
	next := clusterWith(t, "{}").NextStatus([]error{errors.New("passing"), wrapped})
	if got := meta.FindStatusCondition(next.Conditions, v1alpha1.ConditionStalled); got.Reason != "Mine" || got.Message != "fix it" {
		t.Errorf("got %+v", got)
	}
}

func TestTheExportedFieldsMayChangeAfterNew(t *testing.T) {
	cluster := clusterWith(t, "{backup: {archiveBinlogs: true, storage: {s3: {secretName: s3}}}}")
	_, usableBefore := cluster.ArchiveCredentials()
	cluster.Observed.Storage.Secret = &corev1.Secret{Data: map[string][]byte{"AWS_ACCESS_KEY_ID": {1}, "AWS_SECRET_ACCESS_KEY": {1}}}
	if _, usable := cluster.ArchiveCredentials(); usableBefore || !usable {
		t.Errorf("the credentials are usable before: %t, and after: %t", usableBefore, usable)
	}
}

func TestATemplateSurvivesItsAnnotation(t *testing.T) {
	text, err := os.ReadFile("../internal/applied/testdata/unversioned.json")
	if err != nil {
		t.Fatal(err)
	}
	cluster := clusterWith(t, "{}")
	cluster.NoteStored(&appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{mysqlcluster.TemplateAnnotation: string(text)}}})
	if got, err := json.Marshal(cluster.LastTemplate()); err != nil || string(got) != strings.TrimSpace(string(text)) {
		t.Errorf("got %s, %v", got, err)
	}
}
