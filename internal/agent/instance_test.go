package agent

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
)

func TestAPassedBarrierIsFollowedByAProbe(t *testing.T) {
	for _, passed := range []bool{false, true} {
		process, client, err := idleServer(t).Start("", "")
		must(t, err)
		t.Cleanup(func() {
			client.Close()
			process.Kill()
			<-process.Done()
		})
		before := time.Now()
		in := &instance{ctx: t.Context(), process: process, client: client, probed: before, barrier: make(chan error, 1)}
		if passed {
			in.barrier <- nil
		}
		a := &agent{instance: in}
		a.probe(time.Hour)
		probed := in.probing != nil || in.probed.After(before)
		if probed != passed || (in.view.Barrier == election.BarrierPassed) != passed {
			t.Errorf("having passed is %t, the barrier's state is %d, and having probed is %t", passed, in.view.Barrier, probed)
		}
	}
}
