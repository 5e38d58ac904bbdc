package status_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/condition"
	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/protocol"
)

type fixture = pipelinetest.Fixture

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
				f.Reports[ordinal].Tables.Emptied = tables
			}
		}
	}
	alone := func(f *fixture) { f.Record.Acks = 0; f.RemovePods(0, 2) }
	for _, tc := range []struct {
		name, spec   string
		change       func(*fixture)
		reason, text string
	}{
		{"healthy", "{}", func(*fixture) {}, "EnoughCopies", "2 of 3"},
		{"a follower is away", "{}", func(f *fixture) { f.RemovePods(0) }, "EnoughCopies", "2 of 3"},
		{"one member promises one copy", "{replicas: 1}", alone, "EnoughCopies", "1 of 1"},
		{"one of two goes on alone", "{replicas: 2}", alone, "TooFewCopies", "1 of 2 members, and should be on 2; waiting for db-mysql-0"},
		{"minCopies makes up for the record", "{replicas: 2, failover: {minCopies: 2}}", alone, "EnoughCopies", "2 of 2"},
		{"but not with an old agent", "{replicas: 2, failover: {minCopies: 2}}", func(f *fixture) { alone(f); f.StartOld(1) }, "TooFewCopies", "1 of 2"},
		{"more than is promised", "{failover: {minCopies: 3}}", func(*fixture) {}, "EnoughCopies", "3 of 3"},
		{"growing", "{replicas: 5}", func(*fixture) {}, "TooFewCopies", "should be on 3"},
		{"no record", "{replicas: 1}", func(f *fixture) { f.Record = protocol.Record{} }, "NoLeader", ""},
		{"stopped", "{replicas: 0}", func(*fixture) {}, "Stopped", ""},

		{"the leader has unlogged rows", "{}", func(f *fixture) { f.Reports[1].Tables.Unlogged = []string{"`a`.`b`", "`a`.`c`"} },
			protocol.ReasonMembersDiffer, "only db-mysql-1 has what was changed there with the binlog off, in `a`.`b`, `a`.`c`. To keep that, rebuild each other"},
		{"a follower has", "{}", func(f *fixture) { f.Reports[2].Tables.Unlogged = []string{"`a`.`b`"} },
			protocol.ReasonMembersDiffer, "switch over to db-mysql-2, then rebuild"},
		{"both have", "{}", func(f *fixture) {
			f.Reports[0].Tables.Unlogged, f.Reports[1].Tables.Unlogged = []string{"a"}, []string{"b"}
		},
			protocol.ReasonMembersDiffer, "would discard on db-mysql-0"},
		{"an emptied MEMORY table", "{}", empty([]protocol.Table{memory}, 0), "EnoughCopies", ""},
		{"followers were cloned", "{}", empty([]protocol.Table{memory, myISAM}, 0, 2),
			"TablesEmptied", "emptied `app`.`old` on db-mysql-0, db-mysql-2. On the leader, run ALTER TABLE `app`.`old` ENGINE=InnoDB."},
		{"the leader was", "{}", empty([]protocol.Table{myISAM}, 0, 1), "TablesEmptied", "Switch over to db-mysql-2"},
		{"all were", "{}", empty([]protocol.Table{myISAM}, 0, 1, 2), "TablesEmptied", "No serving member has them"},
		{"many tables leave room for the remediation", "{}", empty(manyTables(), 0), "TablesEmptied", "ENGINE=InnoDB; and 16 more. The followers"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := pipelinetest.Healthy(t).Spec(tc.spec)
			tc.change(f)
			f.StoreSettings()
			got := condition.Find(f.NextStatus().Conditions, v1alpha1.ConditionRedundant)
			if got.Reason != tc.reason || (got.Status == metav1.ConditionTrue) != (tc.reason == "EnoughCopies") {
				t.Errorf("got %+v, want %s", got, tc.reason)
			}
			pipelinetest.ExpectText(t, got.Message, tc.text)
		})
	}
}
