package election_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

var (
	seeds    = flag.Uint64("seeds", 250, "how many runs the simulation makes")
	onlySeed = flag.Uint64("seed", 0, "replay this run of the simulation alone, and print its trace")
)

// TestSimulation drives the real decisions through random faults. The sim_*_test.go files hold the world that it runs in.
func TestSimulation(t *testing.T) {
	if *onlySeed != 0 {
		if w := simulate(*onlySeed, mix{}, ablation{}, os.Stdout); w.violation != nil {
			t.Fatal(w.violation)
		}
		return
	}
	total, failures := counts{}, 0
	for seed := uint64(1); seed <= *seeds && failures < 30; seed++ {
		w := simulate(seed, mix{}, ablation{}, nil)
		total.add(w.counts)
		if w.violation != nil {
			failures++
			t.Errorf("-seed=%d: %s", seed, w.violation)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%10d %s", total[name], name)
	}
	if !t.Failed() {
		checkCoverage(t, total, int(*seeds))
	}
}

// checkCoverage fails a simulation that has stopped reaching what it is there to test.
func checkCoverage(t *testing.T, total counts, runs int) {
	leastPer100Runs := counts{
		"acknowledged writes": 3000, "elections": 200, "handovers": 15, "barriers": 40, "clones": 30, "rebuilds": 15,
		"rewinds": 10, "adoptions": 10, "relay logs lost": 2, "record updates that timed out and landed": 5, "forced leaders": 1,
		"archived writes that no client saw succeed": 100, "leases that ran out": 20, "covered GTIDs": 10, "sessions closed": 3,
		"outsiders shut out": 10, "yields": 1, "throttles": 3,
	}
	for _, f := range allFaults {
		leastPer100Runs[f.name] = 20
	}
	for name, least := range leastPer100Runs {
		if want := least * (runs / 100); total[name] < want {
			t.Errorf("%s: %d in %d runs, want at least %d", name, total[name], runs, want)
		}
	}
	if helped := total["forced leaders"] + total["new histories"] + total["rebuilds that took an administrator"]; helped > 2+runs/10 {
		t.Errorf("%d of %d runs needed an administrator, so too few show recovery unaided", helped, runs)
	}
}

func TestSimulationIsDeterministic(t *testing.T) {
	for seed := range uint64(3) {
		var first, second strings.Builder
		simulate(seed, mix{}, ablation{}, &first)
		simulate(seed, mix{}, ablation{}, &second)
		if first.Len() == 0 || first.String() != second.String() {
			t.Errorf("seed %d does not give the same trace twice", seed)
		}
	}
}
