package mysqlcluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/protocol"
)

var (
	myISAM = protocol.Table{Name: "`app`.`old`", Engine: "MyISAM"}
	memory = protocol.Table{Name: "`app`.`cache`", Engine: "MEMORY"}
)

func manyTables() (tables []protocol.Table) {
	for i := range protocol.MaxListedTables {
		tables = append(tables, protocol.Table{Name: fmt.Sprintf("`%s`.`%d`", strings.Repeat("数", 64), i), Engine: "MyISAM"})
	}
	return tables
}

func TestRedundant(t *testing.T) {
	empty := func(tables []protocol.Table, ordinals ...int) func(*fixture) {
		return func(f *fixture) {
			for _, ordinal := range ordinals {
				f.reports[ordinal].Tables.Emptied = tables
			}
		}
	}
	alone := func(f *fixture) { f.record.Acks = 0; f.removePods(0, 2) }
	for _, tc := range []struct {
		name, spec   string
		change       func(*fixture)
		reason, text string
	}{
		{"healthy", "{}", func(*fixture) {}, reasonEnoughCopies, "2 of 3"},
		{"a follower is away", "{}", func(f *fixture) { f.removePods(0) }, reasonEnoughCopies, "2 of 3"},
		{"one member promises one copy", "{replicas: 1}", alone, reasonEnoughCopies, "1 of 1"},
		{"one of two goes on alone", "{replicas: 2}", alone, reasonTooFewCopies, "1 of 2 members, and should be on 2; waiting for db-mysql-0"},
		{"minCopies makes up for the record", "{replicas: 2, failover: {minCopies: 2}}", alone, reasonEnoughCopies, "2 of 2"},
		{"but not with an old agent", "{replicas: 2, failover: {minCopies: 2}}", func(f *fixture) { alone(f); f.startOld(1) }, reasonTooFewCopies, "1 of 2"},
		{"more than is promised", "{failover: {minCopies: 3}}", func(*fixture) {}, reasonEnoughCopies, "3 of 3"},
		{"growing", "{replicas: 5}", func(*fixture) {}, reasonTooFewCopies, "should be on 3"},
		{"no record", "{replicas: 1}", func(f *fixture) { f.record = protocol.Record{} }, reasonNoLeader, ""},
		{"stopped", "{replicas: 0}", func(*fixture) {}, reasonStopped, ""},

		{"the leader has unlogged rows", "{}", func(f *fixture) { f.reports[1].Tables.Unlogged = []string{"`a`.`b`", "`a`.`c`"} },
			protocol.ReasonMembersDiffer, "only db-mysql-1 has what was changed there with the binlog off, in `a`.`b`, `a`.`c`. To keep that, rebuild each other"},
		{"a follower has", "{}", func(f *fixture) { f.reports[2].Tables.Unlogged = []string{"`a`.`b`"} },
			protocol.ReasonMembersDiffer, "switch over to db-mysql-2, then rebuild"},
		{"both have", "{}", func(f *fixture) {
			f.reports[0].Tables.Unlogged, f.reports[1].Tables.Unlogged = []string{"a"}, []string{"b"}
		},
			protocol.ReasonMembersDiffer, "would discard on db-mysql-0"},
		{"an emptied MEMORY table", "{}", empty([]protocol.Table{memory}, 0), reasonEnoughCopies, ""},
		{"followers were cloned", "{}", empty([]protocol.Table{memory, myISAM}, 0, 2),
			reasonTablesEmptied, "emptied `app`.`old` on db-mysql-0, db-mysql-2. On the leader, run ALTER TABLE `app`.`old` ENGINE=InnoDB."},
		{"the leader was", "{}", empty([]protocol.Table{myISAM}, 0, 1), reasonTablesEmptied, "Switch over to db-mysql-2"},
		{"all were", "{}", empty([]protocol.Table{myISAM}, 0, 1, 2), reasonTablesEmptied, "No serving member has them"},
		{"many tables leave room for the cure", "{}", empty(manyTables(), 0), reasonTablesEmptied, "ENGINE=InnoDB; and 16 more. The followers"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := healthy(t).spec(tc.spec)
			tc.change(f)
			f.storeSettings()
			got := conditionOf(f.cluster().NextStatus(nil), v1alpha1.ConditionRedundant)
			if got.Reason != tc.reason || (got.Status == metav1.ConditionTrue) != (tc.reason == reasonEnoughCopies) {
				t.Errorf("got %+v, want %s", got, tc.reason)
			}
			expectText(t, got.Message, tc.text)
		})
	}
}

// announce stores the next status, and returns the messages of the Events that go with it.
func (f *fixture) announce() (messages []string) {
	cluster := f.cluster()
	status := cluster.NextStatus(nil)
	for _, event := range cluster.Events(status) {
		messages = append(messages, event.Message)
	}
	f.object.Status = status
	return messages
}

func TestWarnings(t *testing.T) {
	for _, tc := range []struct {
		change           func(*fixture)
		reason, text     string
		warnings, events int
	}{
		{func(f *fixture) { f.spec("{failover: {minCopies: 2}}") }, "", "", 0, 0},
		{func(f *fixture) { f.spec("{failover: {minCopies: 3}}") }, reasonNoSpareMember, "writes will block while any member is away", 1, 1},
		{func(f *fixture) { f.reports[1].Slowed, f.reports[1].Message = true, "holds commits" }, reasonCommitsSlowed, "db-mysql-1: holds commits", 1, 0},
		{func(f *fixture) { f.reports[0].Slowed = true }, "", "", 0, 0},
		{func(f *fixture) {
			f.reports[0].Tables.NotInnoDB, f.reports[1].Tables.NotInnoDB = []protocol.Table{myISAM}, []protocol.Table{myISAM, memory}
		}, reasonTableNotInnoDB, "ALTER TABLE `app`.`cache` ENGINE=InnoDB", 2, 2},
		{func(f *fixture) {
			f.reports[0].Tables.NotInnoDB, f.reports[1].Tables.NotInnoDB = []protocol.Table{myISAM}, manyTables()
		}, reasonTableNotInnoDB, "only the first 20", 21, 21},
	} {
		f := healthy(t)
		tc.change(f)
		events, status := f.announce(), f.object.Status
		if len(status.Warnings) != tc.warnings || len(events) != tc.events || status.State != v1alpha1.StateReady {
			t.Errorf("the cluster is %s, with the warnings %q and the Events %q", status.State, status.Warnings, events)
		}
		expectText(t, fmt.Sprint(status.Warnings), tc.reason, tc.text)
		expectText(t, f.message(), tc.reason)

		f.pass(time.Minute)
		if events, diff := f.announce(), cmp.Diff(status, f.object.Status); len(events) > 0 || diff != "" {
			t.Errorf("with no change there are the Events %q, and: %s", events, diff)
		}
	}
}

func TestATableIsAnnouncedOnce(t *testing.T) {
	f := healthy(t)
	f.reports[1].Tables.NotInnoDB = []protocol.Table{myISAM}
	f.announce()
	f.removePods(0, 1, 2)
	f.announce()
	f.start(1, "8.4.2")
	f.reports[1].Tables.NotInnoDB = []protocol.Table{myISAM, memory}
	if events := f.announce(); len(events) != 1 || !strings.Contains(events[0], memory.Name) {
		t.Errorf("after a restart and a second table, the Events are %q", events)
	}
	f.reports[1].Tables.NotInnoDB = nil
	if f.announce(); len(f.object.Status.Warnings) > 0 {
		t.Errorf("the warnings outlast the tables: %q", f.object.Status.Warnings)
	}
}

func TestAHandoverSaysWhatItWaitsFor(t *testing.T) {
	const why = "waits for a write in session 7"
	f := healthy(t)
	f.outdate(1)
	f.object.Annotations = map[string]string{"mysql.risso.dev/switchover": "any"}
	f.reports[1].Message = why
	f.reconcile()
	f.pass(24 * time.Hour)
	f.expect("mysql:8.4.2", reasonRollingOut, "waiting for db-mysql-1 to hand over")
	expectText(t, f.message(), why)
	expectText(t, fmt.Sprint(f.object.Status.Requests), string(v1alpha1.RequestPending), why)

	f.reports[1].Message = ""
	if got := f.reconcile().Status.Requests[0].Message; got != notTakenUp {
		t.Errorf("once the write has ended, the request says %q", got)
	}
}

// With every copy required, the leader cannot commit while a member is out. What mends that member must not wait for it.
func TestARolloutWithNoSpareMember(t *testing.T) {
	require := func(f *fixture) *fixture { f.spec("{failover: {minCopies: 3}}").storeSettings(); return f }

	f := require(healthy(t))
	f.outdate(0, 1, 2)
	f.expect("mysql:8.4.2", reasonRollingOut, "replacing db-mysql-2")
	f.removePods(2)
	f.reports[1].Ready = false
	f.expect("mysql:8.4.2", reasonNoLeader, "waiting for db-mysql-2")
	expectText(t, f.message(), "spec.failover.minCopies")

	// The former leader is too old to follow.
	f = require(healthy(t))
	f.outdate(0)
	f.reports[0].Ready, f.reports[1].Ready = false, false
	f.expect("mysql:8.4.2", reasonNoLeader, "replacing db-mysql-0")

	f = require(withCanary(t))
	f.reports[2], f.reports[1].Ready = failing(), false
	f.expect(oldImage, reasonImageRejected, "replacing db-mysql-2")
	f.start(2, "8.0.33")
	if f.reports[2] = failing(); f.rebuilds() != "db-mysql-2" {
		t.Error("the former canary is not cloned")
	}

	f = require(withCanary(t))
	f.reports[2].Role, f.reports[2].Ready, f.reports[1].Ready = protocol.Joining, false, false
	f.expect(oldImage, reasonImageRejected, "replacing db-mysql-2")
}
