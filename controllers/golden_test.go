package controllers_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pki"
	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/mysqlcluster"
	"risso.dev/mysql-operator/syncer"
)

var update = flag.Bool("update", false, "write the golden files instead of comparing with them")

var goldenDefaults = mysqlcluster.Defaults{MysqlImage: "mysql:8.4.2", AgentImage: "agent:1", ProxyImage: "haproxy:2.8.1", ExporterImage: "exporter:1"}

// The golden files hold every object that the operator creates for each sample and each stored cluster. A change to a
// pod template or to my.cnf there would restart the databases of everyone who upgrades the operator.
//
// This goes through the released API, so the same test can be run at an earlier commit.
func TestRenderedObjectsStayTheSame(t *testing.T) {
	samples, _ := filepath.Glob("../config/samples/*_mysqlcluster*.yaml")
	stored, _ := filepath.Glob("../api/v1alpha1/testdata/stored/mysqlcluster*.json")
	if len(samples) == 0 || len(stored) == 0 {
		t.Fatal("the samples have moved")
	}
	for _, file := range slices.Concat(samples, stored) {
		name := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), "mysql_v1alpha1_")
		if slices.Contains(stored, file) {
			name = "stored_" + name
		}
		t.Run(name, func(t *testing.T) {
			r := &rendering{world: &world{T: t}}
			r.render(r.withCRDDefaults(file))
			golden := filepath.Join("testdata", "rendered", name+".yaml")
			if *update {
				r.must(os.WriteFile(golden, []byte(r.text.String()), 0o644))
			}
			want, err := os.ReadFile(golden)
			r.must(err)
			if diff := cmp.Diff(string(want), r.text.String()); diff != "" {
				t.Errorf("%s differs. If that is meant, run this test with -update:\n%s", golden, diff)
			}
		})
	}
}

// rendering collects one cluster's objects as YAML.
type rendering struct {
	*world
	text strings.Builder
}

// withCRDDefaults returns the file's MysqlCluster as the API server would store it.
func (r *rendering) withCRDDefaults(file string) *v1alpha1.MysqlCluster {
	text, err := os.ReadFile(file)
	r.must(err)
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		object := &unstructured.Unstructured{}
		r.must(yaml.Unmarshal([]byte(document), object))
		if object.IsList() {
			list, err := object.ToList()
			r.must(err)
			at := slices.IndexFunc(list.Items, func(item unstructured.Unstructured) bool { return item.GetKind() == "MysqlCluster" })
			object = &list.Items[max(at, 0)]
		}
		if object.GetKind() != "MysqlCluster" {
			continue
		}
		object.SetNamespace("default")
		object.SetResourceVersion("")
		r.must(admin.Create(r.Context(), object, client.DryRunAll))
		cluster := &v1alpha1.MysqlCluster{}
		r.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, cluster))
		cluster.UID, cluster.Spec.Paused = "uid", false
		return cluster
	}
	r.Fatalf("%s has no MysqlCluster", file)
	return nil
}

func (r *rendering) render(object *v1alpha1.MysqlCluster) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	observed := mysqlcluster.Observed{Time: now}
	if object.Spec.RestoreFrom != nil {
		r.renderRestore(object, observed)
		object.Spec.RestoreFrom = nil
	}
	object.Status.Upgrade.LastCheckTime = metav1.NewTime(now) // so that it does not wait for the version service

	usersSecret := r.usersSecret(now)
	cluster := mysqlcluster.New(object, goldenDefaults, observed)
	cluster.Observed.Storage = mysqlcluster.ObservedStorage{Secret: usersSecret, Claim: &corev1.PersistentVolumeClaim{}}
	recorder := fake.NewClientBuilder().WithScheme(admin.Scheme()).WithInterceptorFuncs(interceptor.Funcs{
		Create: func(_ context.Context, _ client.WithWatch, created client.Object, _ ...client.CreateOption) error {
			r.add(created)
			return nil
		},
	}).Build()
	live := interceptor.NewClient(recorder, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
			if secret, ok := into.(*corev1.Secret); ok && !strings.HasPrefix(key.Name, cluster.Names().Base()) {
				secret.Data = usersSecret.Data
				return nil
			}
			if configMap, ok := into.(*corev1.ConfigMap); ok && key.Name == "schema" {
				configMap.Data = map[string]string{"schema.sql": ""}
				return nil
			}
			return c.Get(ctx, key, into)
		},
	})
	result := syncer.Sync(r.Context(), recorder, live, cluster)
	if len(result.Errors) > 0 || result.StatefulSet == nil {
		r.Fatalf("the syncers returned %+v", result)
	}
	cluster.Observed.StatefulSet = result.StatefulSet
	r.renderJobs(object, cluster.Observed)
}

// usersSecret stands for every Secret that a spec names.
func (r *rendering) usersSecret(now time.Time) *corev1.Secret {
	authority, err := pki.RenewAuthority(nil, nil, "user", now)
	r.must(err)
	bundle, _, err := authority.Renew(pki.Bundle{}, []string{"db"}, now)
	r.must(err)
	data := map[string][]byte{protocol.CertificateKey: bundle.Certificate, protocol.PrivateKeyKey: bundle.Key, protocol.AuthorityKey: bundle.Authorities}
	for _, key := range []string{"password", "root", "app", protocol.AccessKeyIDKey, protocol.SecretAccessKeyKey} {
		data[key] = []byte("secret")
	}
	return &corev1.Secret{Data: data}
}

func (r *rendering) renderRestore(object *v1alpha1.MysqlCluster, observed mysqlcluster.Observed) {
	const backupPath = "default/old/history/backup"
	observed.Restore.Backup = &v1alpha1.MysqlBackup{Status: v1alpha1.MysqlBackupStatus{
		State: v1alpha1.BackupSucceeded, Storage: &v1alpha1.Storage{S3: &v1alpha1.S3Storage{Bucket: "backups"}}, Path: backupPath,
	}}
	cluster := mysqlcluster.New(object, goldenDefaults, observed)
	config, err := cluster.Config()
	r.must(err)
	found, err := protocol.Encode(protocol.Result{Path: backupPath, Image: "mysql:8.4.2", InitCnf: config.InitCnf})
	r.must(err)
	planJob, ended := cluster.RestoreJobs()[0].Create, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: found}}
	observed.Restore.Plan = mysqlcluster.ObservedJob{Job: planJob, Pod: &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: "mysql", State: ended}}}}}
	observed.Claims[0] = mysqlcluster.New(object, goldenDefaults, observed).RestoreClaim()
	r.add(planJob)
	r.add(observed.Claims[0])
	r.add(mysqlcluster.New(object, goldenDefaults, observed).RestoreJobs()[1].Create)
}

// renderJobs adds the Jobs of a cluster with one member that serves: the check of a new image, a backup and its purge.
func (r *rendering) renderJobs(object *v1alpha1.MysqlCluster, observed mysqlcluster.Observed) {
	pod := &corev1.Pod{ObjectMeta: *observed.StatefulSet.Spec.Template.ObjectMeta.DeepCopy(), Spec: corev1.PodSpec{NodeName: "node"}}
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	report, err := protocol.Encode(protocol.Report{Role: protocol.Follower, Ready: true, Version: "8.4.2"})
	r.must(err)
	record, err := protocol.Encode(protocol.Record{History: "history", Term: 1})
	r.must(err)
	pod.Annotations[protocol.ReportAnnotation] = report
	observed.Pods[0], observed.Claims[0] = pod, &corev1.PersistentVolumeClaim{}
	observed.Lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{protocol.RecordAnnotation: record}}}

	object.Spec.MysqlOpts.Image = "next"
	cluster := mysqlcluster.New(object, goldenDefaults, observed)
	r.add(cluster.CheckJob().Create)
	if object.Spec.Backup.Storage == nil {
		return
	}
	backup := mysqlcluster.Backup{MysqlBackup: &v1alpha1.MysqlBackup{Spec: v1alpha1.MysqlBackupSpec{DeletionPolicy: v1alpha1.Delete}}, Cluster: cluster}
	backup.Name = "backup"
	step := backup.NextStep()
	backup.Status = step.Status
	r.add(step.Create)
	r.add(backup.NextPurgeStep().Job.Create)
}

// add leaves out the values in a Secret that are random.
func (r *rendering) add(object client.Object) {
	r.Helper()
	if reflect.ValueOf(object).IsNil() {
		r.Fatalf("a %T is missing", object)
	}
	if secret, ok := object.DeepCopyObject().(*corev1.Secret); ok {
		for key := range secret.Data {
			if strings.Contains(key, "uri") || strings.Contains(key, "password") || strings.Contains(key, ".") || strings.HasSuffix(key, "_CA") {
				secret.Data[key] = nil
			}
		}
		object = secret
	}
	text, err := yaml.Marshal(object)
	r.must(err)
	fmt.Fprintf(&r.text, "--- # %s\n%s", reflect.TypeOf(object).Elem().Name(), text)
}
