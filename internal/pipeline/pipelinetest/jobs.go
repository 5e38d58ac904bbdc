package pipelinetest

import (
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/names"
	"risso.dev/mysql-operator/internal/pipeline/observed"
	"risso.dev/mysql-operator/internal/protocol"
)

// AddBackup adds one that is a second younger than the last. It returns a pointer that holds until the next call.
func (f *Fixture) AddBackup(name string, state v1alpha1.BackupState) *v1alpha1.MysqlBackup {
	f.Advance(time.Second)
	backup := v1alpha1.MysqlBackup{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(f.Observed.Time)}}
	backup.Spec.ClusterName, backup.Status.State = "db", state
	if state != "" {
		backup.Status.Path, backup.Status.Storage, backup.Status.StartTime = "shop/db/h/"+name, f.Object.Spec.Backup.Storage, backup.CreationTimestamp
	}
	f.Observed.Backups = append(f.Observed.Backups, backup)
	return &f.Observed.Backups[len(f.Observed.Backups)-1]
}

// JobWith returns the Job with a pod of this status.
func (f *Fixture) JobWith(job *batchv1.Job, status string) observed.Job {
	f.T.Helper()
	if job == nil {
		f.T.Fatal("no Job is asked for")
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(f.Observed.Time)}}
	f.Must(yaml.UnmarshalStrict([]byte(status), &pod.Status))
	if len(pod.Status.ContainerStatuses) > 0 {
		pod.Spec.NodeName = "node"
	}
	return observed.Job{Job: job, Pod: pod}
}

// Stranded is what a kubelet reports for good, if its node restarts between a Job's init container and its main one.
func (f *Fixture) Stranded() string {
	return fmt.Sprintf(`{phase: Pending, containerStatuses: [{name: mysql, state: {waiting: {reason: PodInitializing}}}],
		conditions: [{type: Initialized, status: "True"}, {type: PodReadyToStartContainers, status: "False", lastTransitionTime: %q}]}`,
		f.Observed.Time.Format(time.RFC3339))
}

func (f *Fixture) Answering(result protocol.Result) string {
	message, err := protocol.Encode(result)
	f.Must(err)
	return fmt.Sprintf("{containerStatuses: [{name: mysql, state: {terminated: {message: %q, finishedAt: %q}}}]}", message, f.Observed.Time.Format(time.RFC3339))
}

func (f *Fixture) TaskOf(job *batchv1.Job) protocol.Task {
	f.T.Helper()
	task, err := protocol.Decode[protocol.Task](f.JobWith(job, "{}").Job.Spec.Template.Annotations[names.InputAnnotation])
	f.Must(err)
	return task
}

// RunCheck makes the Job that is asked for, with a pod of this status.
func (f *Fixture) RunCheck(status string) {
	f.T.Helper()
	f.Observed.Check = observed.Job{}
	f.Observed.Check = f.JobWith(f.Plan().Upgrade.Gate.CheckJob().Create, status)
}

func (f *Fixture) AnswerCheck(version string, problem *protocol.Problem) {
	f.T.Helper()
	message, err := protocol.Encode(protocol.Check{Version: version, Problem: problem})
	f.Must(err)
	f.RunCheck(fmt.Sprintf("{containerStatuses: [{name: mysql, state: {terminated: {message: %q}}}]}", message))
}
