//go:build sandbox

package chaos

import (
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"risso.dev/mysql-operator/test/internal/harness"
)

// shortestPause is well over the 100 ms for which each of the timed clients rests.
const shortestPause = 250 * time.Millisecond

// tally adds up the episodes. What it finds fails the run without ending it, so that the counts are whole.
type tally struct {
	run                                           *testing.T
	faults                                        map[string]int
	remediations, uncalled                        map[remediationKind]int
	injected, overlapping, acknowledged, accesses int
	pauses                                        []time.Duration

	mutex sync.Mutex
	work  map[string]int
}

func newTally(run *testing.T) *tally {
	return &tally{run: run, faults: map[string]int{}, remediations: map[remediationKind]int{}, uncalled: map[remediationKind]int{}, work: map[string]int{}}
}

func (y *tally) addWork(name string, count int) {
	y.mutex.Lock()
	defer y.mutex.Unlock()
	y.work[name] += count
}

func (y *tally) addPauses(t *testing.T, load *harness.Load, since time.Time) {
	for _, gap := range load.Gaps(since, time.Now(), shortestPause) {
		t.Logf("%s writes paused for %.2f s", clock(gap.Start), gap.Length.Seconds())
		y.pauses = append(y.pauses, gap.Length)
	}
}

func (y *tally) judge(t *testing.T, e *episode, w *work, remediations []remediation) {
	y.injected, y.overlapping, y.accesses = y.injected+len(e.injected), y.overlapping+e.overlapping, y.accesses+len(w.history)
	for _, f := range e.injected {
		y.faults[f.name]++
		w.seen.faults = append(w.seen.faults, *f)
	}
	if err := checkLinearizable(w.history, w.seen.faults); err != nil {
		y.run.Errorf("%s: %v", t.Name(), err)
	}
	if len(w.wrongAnswers) > 0 {
		y.run.Errorf("%s: %d answers were WRONG, first %s", t.Name(), len(w.wrongAnswers), w.wrongAnswers[0])
	}
	for _, c := range remediations {
		t.Log(c)
		y.remediations[c.kind]++
	}
	for _, c := range w.seen.uncalledFor(remediations) {
		y.run.Errorf("%s: NO FAULT CALLED FOR %s", t.Name(), c)
		y.uncalled[c.kind]++
	}
}

func (y *tally) report() {
	t, long := y.run, y.injected >= faultsForAllKinds
	t.Logf("seed %d: %d faults, %d of them begun during another; %d acknowledged rows; %d accesses to registers checked",
		*seed, y.injected, y.overlapping, y.acknowledged, y.accesses)
	for _, f := range allFaults {
		t.Logf("%6d  %s", y.faults[f.name], f.name)
		if long && y.faults[f.name] == 0 {
			t.Errorf("%q could never be injected", f.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(y.work)) {
		t.Logf("%6d  %s", y.work[name], name)
		if long && y.work[name] == 0 {
			t.Errorf("no %s succeeded", name)
		}
	}
	for _, kind := range []remediationKind{kill, diverged, clone} {
		t.Logf("%6d  %ss, %d of them without a cause", y.remediations[kind], kind, y.uncalled[kind])
		if long && kind != diverged && y.remediations[kind] == 0 {
			t.Errorf("no %s was found, so remediationPatterns no longer fits the agents' logs", kind)
		}
	}
	if count := len(y.pauses); count > 0 {
		slices.Sort(y.pauses)
		var total time.Duration
		for _, pause := range y.pauses {
			total += pause
		}
		t.Logf("%6d  pauses in writes of %s or more, %.0f s in all: median %.2f s, 90th percentile %.2f s, longest %.2f s",
			count, shortestPause, total.Seconds(), y.pauses[count/2].Seconds(), y.pauses[count*9/10].Seconds(), y.pauses[count-1].Seconds())
	}
}
