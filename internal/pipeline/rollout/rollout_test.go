package rollout_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/pipeline/rollout"
	"risso.dev/mysql-operator/internal/pipeline/settings"
	"risso.dev/mysql-operator/internal/protocol"
)

type fixture = pipelinetest.Fixture

func TestOnlyARunningBackupDelaysARollout(t *testing.T) {
	f := pipelinetest.BackedUp(t)
	for _, state := range []v1alpha1.BackupState{v1alpha1.BackupFailed, v1alpha1.BackupSucceeded, v1alpha1.BackupStarting} {
		f.AddBackup(string(state), state)
	}
	f.Outdate(2)
	f.Expect("mysql:8.4.2", "RollingOut", "replacing db-mysql-2")

	began := f.Observed.Time
	f.Advance(29 * time.Minute)
	f.AddBackup("long", v1alpha1.BackupRunning)
	f.Expect("mysql:8.4.2", "RollingOut", "waiting for the backup long to end, until 2026-01-01T12:30:03Z")
	if deadline := f.Plan().Deadline(); !deadline.Equal(began.Add(30 * time.Minute)) {
		t.Errorf("it looks again at %v", deadline)
	}
	f.Advance(time.Minute)
	f.Expect("mysql:8.4.2", "RollingOut", "replacing db-mysql-2")
}

func TestAHandoverSaysWhatItWaitsFor(t *testing.T) {
	const why = "waits for a write in session 7"
	f := pipelinetest.Healthy(t)
	f.Outdate(1)
	f.Object.Annotations = map[string]string{"mysql.risso.dev/switchover": "any"}
	f.Reports[1].Message = why
	f.Reconcile()
	f.Advance(24 * time.Hour)
	f.Expect("mysql:8.4.2", "RollingOut", "waiting for db-mysql-1 to hand over")
	pipelinetest.ExpectText(t, f.Message(), why)
	pipelinetest.ExpectText(t, fmt.Sprint(f.Object.Status.Requests), string(v1alpha1.RequestPending), why)

	f.Reports[1].Message = ""
	if got := f.Reconcile().Cluster.Status.Requests[0].Message; got != "waiting for the members to take it up" {
		t.Errorf("once the write has ended, the request says %q", got)
	}
}

// With every copy required, the leader cannot commit while a member is out. What mends that member must not wait for it.
func TestARolloutWithNoSpareMember(t *testing.T) {
	require := func(f *fixture) *fixture { f.Spec("{failover: {minCopies: 3}}").StoreSettings(); return f }

	f := require(pipelinetest.Healthy(t))
	f.Outdate(0, 1, 2)
	f.Expect("mysql:8.4.2", "RollingOut", "replacing db-mysql-2")
	f.RemovePods(2)
	f.Reports[1].Ready = false
	f.Expect("mysql:8.4.2", "NoLeader", "waiting for db-mysql-2")
	pipelinetest.ExpectText(t, f.Message(), "spec.failover.minCopies")

	// The former leader is too old to follow.
	f = require(pipelinetest.Healthy(t))
	f.Outdate(0)
	f.Reports[0].Ready, f.Reports[1].Ready = false, false
	f.Expect("mysql:8.4.2", "NoLeader", "replacing db-mysql-0")

	f = require(pipelinetest.WithCanary(t))
	f.Reports[2], f.Reports[1].Ready = pipelinetest.Failing(), false
	f.Expect(pipelinetest.OldImage, "ImageRejected", "replacing db-mysql-2")
	f.Start(2, "8.0.33")
	f.Reports[2] = pipelinetest.Failing()
	if f.Rebuilds() != "db-mysql-2" {
		t.Error("the former canary is not cloned")
	}

	f = require(pipelinetest.WithCanary(t))
	f.Reports[2].Role, f.Reports[2].Ready, f.Reports[1].Ready = protocol.Joining, false, false
	f.Expect(pipelinetest.OldImage, "ImageRejected", "replacing db-mysql-2")
}

func TestNextStep(t *testing.T) {
	refuse := func(f *fixture) protocol.Report {
		return protocol.Report{Role: protocol.Joining, CheckedConfig: f.Hash(), Problem: &protocol.Problem{Reason: protocol.ReasonInvalidConfig}}
	}
	newMyCnf := func(f *fixture) {
		f.Spec("{mysqlOpts: {mysqlConf: {max_connections: 9}}}")
		f.AnswerCheck("8.4.2", nil)
		f.Sync()
	}
	staticMyCnf := func(f *fixture) {
		newMyCnf(f)
		for ordinal := range 3 {
			f.Reports[ordinal].RestartFor = f.Hash()
		}
	}
	outOfService := func(f *fixture, since time.Duration, ordinals ...int) {
		for _, ordinal := range ordinals {
			f.PodStatus(ordinal, `{phase: Running, conditions: [{type: Ready, status: "False"}], containerStatuses: [{name: mysql, state: {running: {}}}]}`)
			f.Reports[ordinal].Ready, f.Reports[ordinal].Started = false, pipelinetest.Epoch.Add(-since)
		}
	}
	for _, tc := range []struct {
		name   string
		change func(*fixture)
		want   string
	}{
		{"nothing outdated", func(f *fixture) { f.Reports[0].Ready = false }, ""},
		{"the highest follower first", func(f *fixture) { f.Outdate(0, 1, 2) }, "replacing db-mysql-2"},
		{"a follower before a higher leader", func(f *fixture) { f.Outdate(0, 1) }, "replacing db-mysql-0"},
		{"the leader hands over last", func(f *fixture) { f.Outdate(1) }, "waiting for db-mysql-1 to hand over"},
		{"and then need not follow", func(f *fixture) { f.Outdate(0); f.Reports[0].Ready = false }, "replacing db-mysql-0"},
		{"it goes as it is if no follower may lead", func(f *fixture) { f.Outdate(1); f.Observed.Cordoned = []string{"db-mysql-0", "db-mysql-2"} }, "replacing db-mysql-1"},
		{"but not with the only copy of some rows", func(f *fixture) {
			f.Outdate(1)
			f.Observed.Cordoned, f.Reports[1].Tables.Unlogged = []string{"db-mysql-0", "db-mysql-2"}, []string{"`app`.`t`"}
		}, "waiting for db-mysql-1 to hand over"},
		{"paused", func(f *fixture) { f.Outdate(0, 2); f.NotStarted(0, pipelinetest.PullFails); f.Spec("{paused: true}") }, "waiting for the cluster to be resumed"},
		{"OnDelete", func(f *fixture) {
			f.Outdate(0, 1, 2)
			f.NotStarted(0, pipelinetest.PullFails)
			f.Spec("{updateStrategy: OnDelete}")
		}, "waiting for a person to delete db-mysql-2, db-mysql-0, db-mysql-1"},
		{"the template is not stored yet", func(f *fixture) { f.Outdate(0); f.Spec("{podPolicy: {labels: {a: b}}}") }, "waiting for Kubernetes"},
		{"revision not yet known", func(f *fixture) { f.Outdate(0); f.Observed.StatefulSet.Generation++ }, "waiting for Kubernetes"},
		{"invalid spec", func(f *fixture) { f.Outdate(0); f.Spec("{mysqlOpts: {mysqlConf: {port: 1}}}") }, "waiting for a valid spec"},

		{"a pod is missing", func(f *fixture) { f.Outdate(0, 1); f.Observed.Pods[2] = nil }, "waiting for db-mysql-2"},
		{"a pod is stopping", func(f *fixture) { f.Outdate(0, 1, 2); f.Observed.Pods[2].DeletionTimestamp = &metav1.Time{} }, "waiting for db-mysql-2"},
		{"a member is not heard", func(f *fixture) { f.Outdate(2); f.Reports[1].Unreachable = []string{"db-mysql-0"} }, "waiting for db-mysql-0"},
		{"a node is lost", func(f *fixture) { f.Outdate(0, 2); f.PodStatus(0, pipelinetest.NodeLost) }, "waiting for db-mysql-0"},
		{"voters not settled", func(f *fixture) { f.Outdate(0); f.Record.Acks = 0 }, "waiting for a leader with 3 voters"},
		{"a pod on its way out is not rolled", func(f *fixture) {
			f.Outdate(2)
			f.Spec("{replicas: 2}")
			f.Record.Voters = f.Record.Voters[:2]
		}, ""},
		{"an election is not disturbed", func(f *fixture) { f.Outdate(0, 1, 2); outOfService(f, time.Second, 0, 1, 2) }, "waiting for db-mysql-0"},
		{"an old template that lets nobody serve", func(f *fixture) { f.Outdate(0, 1, 2); outOfService(f, time.Hour, 0, 1, 2) }, "replacing db-mysql-2"},
		{"an old pod that has never reported", func(f *fixture) { f.Outdate(2); f.Reports[2] = protocol.Report{} }, "replacing db-mysql-2"},
		{"but one at a time", func(f *fixture) { f.Outdate(0, 1); outOfService(f, time.Hour, 0, 1); f.Observed.Pods[2] = nil }, "waiting for db-mysql-0"},

		{"broken first, whatever the others", func(f *fixture) { f.Outdate(0, 2); f.NotStarted(0, pipelinetest.PullFails); f.Reports[1].Ready = false }, "replacing db-mysql-0"},
		{"crash loop with a stale report", func(f *fixture) { f.Outdate(0, 2); f.PodStatus(0, pipelinetest.OutOfMemory) }, "replacing db-mysql-0"},
		{"server failing", func(f *fixture) {
			f.Outdate(0, 2)
			f.Reports[0] = protocol.Report{Role: protocol.Joining, Problem: &protocol.Problem{Reason: protocol.ReasonServerFailing}}
		}, "replacing db-mysql-0"},
		{"a broken new pod stops the rollout", func(f *fixture) { f.Outdate(0, 1); f.NotStarted(2, pipelinetest.PullFails) }, "waiting for db-mysql-2"},
		{"cloning is not broken", func(f *fixture) { f.Outdate(0, 2); f.Reports[0].Role, f.Reports[0].Ready = protocol.Joining, false }, "waiting for db-mysql-0"},
		{"old failing sidecars go one at a time, followers first", func(f *fixture) {
			f.Outdate(0, 1)
			f.PodStatus(0, pipelinetest.SidecarFails)
			f.PodStatus(1, pipelinetest.SidecarFails)
		}, "replacing db-mysql-0, an outdated follower"},
		{"a new failing sidecar stops the rollout", func(f *fixture) { f.Outdate(0, 1); f.PodStatus(2, pipelinetest.SidecarFails) }, "waiting for db-mysql-2"},

		{"an unchecked my.cnf", func(f *fixture) { f.Spec("{mysqlOpts: {mysqlConf: {max_connections: 9}}}") }, "waiting for the Job"},
		{"my.cnf is tried online, on a follower first", newMyCnf, "applying my.cnf to db-mysql-2"},
		{"and on the leader last", func(f *fixture) { newMyCnf(f); f.Reports[0].Config, f.Reports[2].Config = f.Hash(), f.Hash() }, "applying my.cnf to db-mysql-1"},
		{"with no leader too", func(f *fixture) { newMyCnf(f); f.Record.Leader = "" }, "applying my.cnf to db-mysql-2"},
		{"and with OnDelete", func(f *fixture) { newMyCnf(f); f.Spec("{updateStrategy: OnDelete}") }, "applying my.cnf to db-mysql-2"},
		{"but not once it has cost a server", func(f *fixture) {
			newMyCnf(f)
			f.Reports[2] = protocol.Report{Role: protocol.Unknown, Config: f.Hash()}
		}, "waiting for db-mysql-2 to run with the new my.cnf"},
		{"nor on a pod with other resources", func(f *fixture) { newMyCnf(f); f.Outdate(0, 1, 2) }, "replacing db-mysql-2"},
		{"a static setting", staticMyCnf, "replacing db-mysql-2"},
		{"a member refuses what the check passed", func(f *fixture) { f.Outdate(0, 1); f.Reports[2] = refuse(f) }, "waiting for a my.cnf that db-mysql-2 accepts"},
		{"its template is taken back", func(f *fixture) { f.Outdate(2); f.Reports[2] = refuse(f) }, "replacing db-mysql-2"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := pipelinetest.Healthy(t)
			tc.change(f)
			step := f.Plan().Rollout.Step
			if !strings.HasPrefix(step.Message, tc.want) || tc.want == "" && step != (rollout.Step{}) {
				t.Errorf("got %q, want %q", step.Message, tc.want)
			}
			if replacing := strings.HasPrefix(tc.want, "replacing"); replacing != (step.Replace != nil) || replacing && !strings.Contains(tc.want, step.Replace.Name) {
				t.Errorf("it replaces %v", step.Replace)
			}
			text, err := settings.Encode(f.Plan())
			f.Must(err)
			if f.Object.Spec.Paused && text == "" {
				return // there are no stored settings to keep
			}
			told, err := protocol.Decode[protocol.Settings](text)
			f.Must(err)
			named := told.Reconfigure.Pod + told.StepDown
			if (named != "") != (strings.HasPrefix(tc.want, "applying") || strings.HasSuffix(tc.want, "hand over")) || !strings.Contains(tc.want, named) {
				t.Errorf("the agents are told %s", text)
			}
		})
	}
}
