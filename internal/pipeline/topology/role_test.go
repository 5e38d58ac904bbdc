package topology_test

import (
	"slices"
	"testing"

	"risso.dev/mysql-operator/internal/pipeline/pipelinetest"
	"risso.dev/mysql-operator/internal/pipeline/topology"
)

func TestIntendedRoles(t *testing.T) {
	const voter, leaving, removed = topology.Voter, topology.Leaving, topology.Removed
	for _, tc := range []struct {
		replicas string
		voters   int
		want     []topology.IntendedRole
	}{
		{"3", 3, []topology.IntendedRole{voter, voter, voter}},
		{"4", 3, []topology.IntendedRole{voter, voter, voter, voter}},
		{"1", 3, []topology.IntendedRole{voter, leaving, leaving}},
		{"1", 2, []topology.IntendedRole{voter, leaving, removed}},
		{"0", 3, []topology.IntendedRole{removed, removed, removed}},
	} {
		f := pipelinetest.Healthy(t).Spec("{replicas: " + tc.replicas + "}")
		f.Record.Voters = f.Record.Voters[:tc.voters]
		var got []topology.IntendedRole
		for _, m := range f.Plan().Topology.Members {
			got = append(got, m.IntendedRole)
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s replicas and %d voters: got %v, want %v", tc.replicas, tc.voters, got, tc.want)
		}
	}
}
