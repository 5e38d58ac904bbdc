package topology_test

import (
	"testing"

	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/protocol"
)

type fixture = pipelinetest.Fixture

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
		{"a pod goes once it has left", "1", func(f *fixture) { f.Record.Voters = f.Record.Voters[:2] }, 2},
		{"an election needs more", "1", func(f *fixture) { f.Reports[0].Needs = []string{"db-mysql-4"} }, 5},
		{"impossible needs", "3", func(f *fixture) { f.Reports[0].Needs = []string{"db-mysql-70", "", "x"} }, 3},
		{"unreadable record", "1", func(f *fixture) { f.Observed.Lease, f.Observed.Pods[2] = pipelinetest.LeaseWith(`{"format":3}`), nil }, 3},
		{"lost record and StatefulSet", "1", func(f *fixture) { f.Record, f.Observed.StatefulSet = protocol.Record{}, nil }, 3},
		{"never a record", "1", func(f *fixture) { f.Record, f.Reports = protocol.Record{}, [protocol.MaxMembers]protocol.Report{} }, 1},
	} {
		f := pipelinetest.Healthy(t).Spec("{replicas: " + tc.replicas + "}")
		tc.change(f)
		if got := f.Plan().Topology.Pods; got != tc.want {
			t.Errorf("%s: %d pods, want %d", tc.name, got, tc.want)
		}
	}
}
