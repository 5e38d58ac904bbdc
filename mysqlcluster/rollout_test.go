package mysqlcluster

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/internal/protocol"
)

func TestNextStep(t *testing.T) {
	refuse := func(f *fixture) protocol.Report {
		return protocol.Report{Role: protocol.Joining, CheckedConfig: f.hash(), Problem: &protocol.Problem{Reason: protocol.ReasonInvalidConfig}}
	}
	newMyCnf := func(f *fixture) {
		f.spec("{mysqlOpts: {mysqlConf: {max_connections: 9}}}")
		f.answerCheck("8.4.2", nil)
		f.sync()
	}
	staticMyCnf := func(f *fixture) {
		newMyCnf(f)
		for ordinal := range 3 {
			f.reports[ordinal].RestartFor = f.hash()
		}
	}
	outOfService := func(f *fixture, since time.Duration, ordinals ...int) {
		for _, ordinal := range ordinals {
			f.podStatus(ordinal, `{phase: Running, conditions: [{type: Ready, status: "False"}], containerStatuses: [{name: mysql, state: {running: {}}}]}`)
			f.reports[ordinal].Ready, f.reports[ordinal].Started = false, now.Add(-since)
		}
	}
	for _, tc := range []struct {
		name   string
		change func(*fixture)
		want   string
	}{
		{"nothing outdated", func(f *fixture) { f.reports[0].Ready = false }, ""},
		{"the highest follower first", func(f *fixture) { f.outdate(0, 1, 2) }, "replacing db-mysql-2"},
		{"a follower before a higher leader", func(f *fixture) { f.outdate(0, 1) }, "replacing db-mysql-0"},
		{"the leader hands over last", func(f *fixture) { f.outdate(1) }, "waiting for db-mysql-1 to hand over"},
		{"and then need not follow", func(f *fixture) { f.outdate(0); f.reports[0].Ready = false }, "replacing db-mysql-0"},
		{"it goes as it is if no follower may lead", func(f *fixture) { f.outdate(1); f.observed.Cordoned = []string{"db-mysql-0", "db-mysql-2"} }, "replacing db-mysql-1"},
		{"but not with the only copy of some rows", func(f *fixture) {
			f.outdate(1)
			f.observed.Cordoned, f.reports[1].Tables.Unlogged = []string{"db-mysql-0", "db-mysql-2"}, []string{"`app`.`t`"}
		}, "waiting for db-mysql-1 to hand over"},
		{"paused", func(f *fixture) { f.outdate(0, 2); f.notStarted(0, pullFails); f.spec("{paused: true}") }, "waiting for the cluster to be resumed"},
		{"OnDelete", func(f *fixture) {
			f.outdate(0, 1, 2)
			f.notStarted(0, pullFails)
			f.spec("{updateStrategy: OnDelete}")
		}, "waiting for a person to delete db-mysql-2, db-mysql-0, db-mysql-1"},
		{"the template is not stored yet", func(f *fixture) { f.outdate(0); f.spec("{podPolicy: {labels: {a: b}}}") }, "waiting for Kubernetes"},
		{"revision not yet known", func(f *fixture) { f.outdate(0); f.observed.StatefulSet.Generation++ }, "waiting for Kubernetes"},
		{"invalid spec", func(f *fixture) { f.outdate(0); f.spec("{mysqlOpts: {mysqlConf: {port: 1}}}") }, "waiting for a valid spec"},

		{"a pod is missing", func(f *fixture) { f.outdate(0, 1); f.observed.Pods[2] = nil }, "waiting for db-mysql-2"},
		{"a pod is stopping", func(f *fixture) { f.outdate(0, 1, 2); f.observed.Pods[2].DeletionTimestamp = &metav1.Time{} }, "waiting for db-mysql-2"},
		{"a member is not heard", func(f *fixture) { f.outdate(2); f.reports[1].Unreachable = []string{"db-mysql-0"} }, "waiting for db-mysql-0"},
		{"a node is lost", func(f *fixture) { f.outdate(0, 2); f.podStatus(0, nodeLost) }, "waiting for db-mysql-0"},
		{"voters not settled", func(f *fixture) { f.outdate(0); f.record.Acks = 0 }, "waiting for a leader with 3 voters"},
		{"a pod on its way out is not rolled", func(f *fixture) {
			f.outdate(2)
			f.spec("{replicas: 2}")
			f.record.Voters = f.record.Voters[:2]
		}, ""},
		{"an election is not disturbed", func(f *fixture) { f.outdate(0, 1, 2); outOfService(f, time.Second, 0, 1, 2) }, "waiting for db-mysql-0"},
		{"an old template that lets nobody serve", func(f *fixture) { f.outdate(0, 1, 2); outOfService(f, time.Hour, 0, 1, 2) }, "replacing db-mysql-2"},
		{"an old pod that has never reported", func(f *fixture) { f.outdate(2); f.reports[2] = protocol.Report{} }, "replacing db-mysql-2"},
		{"but one at a time", func(f *fixture) { f.outdate(0, 1); outOfService(f, time.Hour, 0, 1); f.observed.Pods[2] = nil }, "waiting for db-mysql-0"},

		{"broken first, whatever the others", func(f *fixture) { f.outdate(0, 2); f.notStarted(0, pullFails); f.reports[1].Ready = false }, "replacing db-mysql-0"},
		{"crash loop with a stale report", func(f *fixture) { f.outdate(0, 2); f.podStatus(0, outOfMemory) }, "replacing db-mysql-0"},
		{"server failing", func(f *fixture) {
			f.outdate(0, 2)
			f.reports[0] = protocol.Report{Role: protocol.Joining, Problem: &protocol.Problem{Reason: protocol.ReasonServerFailing}}
		}, "replacing db-mysql-0"},
		{"a broken new pod stops the rollout", func(f *fixture) { f.outdate(0, 1); f.notStarted(2, pullFails) }, "waiting for db-mysql-2"},
		{"cloning is not broken", func(f *fixture) { f.outdate(0, 2); f.reports[0].Role, f.reports[0].Ready = protocol.Joining, false }, "waiting for db-mysql-0"},
		{"old failing sidecars go one at a time, followers first", func(f *fixture) {
			f.outdate(0, 1)
			f.podStatus(0, sidecarFails)
			f.podStatus(1, sidecarFails)
		}, "replacing db-mysql-0, an outdated follower"},
		{"a new failing sidecar stops the rollout", func(f *fixture) { f.outdate(0, 1); f.podStatus(2, sidecarFails) }, "waiting for db-mysql-2"},

		{"an unchecked my.cnf", func(f *fixture) { f.spec("{mysqlOpts: {mysqlConf: {max_connections: 9}}}") }, "waiting for the Job"},
		{"my.cnf is tried online, on a follower first", newMyCnf, "applying my.cnf to db-mysql-2"},
		{"and on the leader last", func(f *fixture) { newMyCnf(f); f.reports[0].Config, f.reports[2].Config = f.hash(), f.hash() }, "applying my.cnf to db-mysql-1"},
		{"with no leader too", func(f *fixture) { newMyCnf(f); f.record.Leader = "" }, "applying my.cnf to db-mysql-2"},
		{"and with OnDelete", func(f *fixture) { newMyCnf(f); f.spec("{updateStrategy: OnDelete}") }, "applying my.cnf to db-mysql-2"},
		{"but not once it has cost a server", func(f *fixture) {
			newMyCnf(f)
			f.reports[2] = protocol.Report{Role: protocol.Unknown, Config: f.hash()}
		}, "waiting for db-mysql-2 to run with the new my.cnf"},
		{"nor on a pod with other resources", func(f *fixture) { newMyCnf(f); f.outdate(0, 1, 2) }, "replacing db-mysql-2"},
		{"a static setting", staticMyCnf, "replacing db-mysql-2"},
		{"a member refuses what the check passed", func(f *fixture) { f.outdate(0, 1); f.reports[2] = refuse(f) }, "waiting for a my.cnf that db-mysql-2 accepts"},
		{"its template is taken back", func(f *fixture) { f.outdate(2); f.reports[2] = refuse(f) }, "replacing db-mysql-2"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := healthy(t)
			tc.change(f)
			step := f.cluster().NextStep()
			if !strings.HasPrefix(step.Message, tc.want) || tc.want == "" && step != (Step{}) {
				t.Errorf("got %q, want %q", step.Message, tc.want)
			}
			if replacing := strings.HasPrefix(tc.want, "replacing"); replacing != (step.Replace != nil) || replacing && !strings.Contains(tc.want, step.Replace.Name) {
				t.Errorf("it replaces %v", step.Replace)
			}
			text, err := f.cluster().Settings()
			f.must(err)
			if f.cluster().Spec.Paused && text == "" {
				return // there are no stored settings to keep
			}
			settings, err := protocol.Decode[protocol.Settings](text)
			f.must(err)
			named := settings.Reconfigure.Pod + settings.StepDown
			if (named != "") != (strings.HasPrefix(tc.want, "applying") || strings.HasSuffix(tc.want, "hand over")) || !strings.Contains(tc.want, named) {
				t.Errorf("the agents are told %s", text)
			}
		})
	}
}

func TestPods(t *testing.T) {
	for _, tc := range []struct {
		name     string
		replicas string
		change   func(*fixture)
		want     int
	}{
		{"growing", "5", func(*fixture) {}, 5},
		{"voters stay", "1", func(*fixture) {}, 3},
		{"zero stops even voters", "0", func(*fixture) {}, 0},
		{"a pod goes once it has left", "1", func(f *fixture) { f.record.Voters = f.record.Voters[:2] }, 2},
		{"an election needs more", "1", func(f *fixture) { f.reports[0].Needs = []string{"db-mysql-4"} }, 5},
		{"impossible needs", "3", func(f *fixture) { f.reports[0].Needs = []string{"db-mysql-70", "", "x"} }, 3},
		{"unreadable record", "1", func(f *fixture) { f.observed.Lease, f.observed.Pods[2] = leaseWith(`{"format":2}`), nil }, 3},
		{"lost record and StatefulSet", "1", func(f *fixture) { f.record, f.observed.StatefulSet = protocol.Record{}, nil }, 3},
		{"never a record", "1", func(f *fixture) { f.record, f.reports = protocol.Record{}, [protocol.MaxMembers]protocol.Report{} }, 1},
	} {
		f := healthy(t).spec("{replicas: " + tc.replicas + "}")
		tc.change(f)
		if got := f.cluster().Pods(); got != tc.want {
			t.Errorf("%s: %d pods, want %d", tc.name, got, tc.want)
		}
	}
}
