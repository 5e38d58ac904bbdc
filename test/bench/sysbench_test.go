//go:build sandbox

package bench

import (
	"fmt"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/test/internal/harness"
)

const (
	sysbenchThreads = 32
	// longestPause lets even a very bad figure be measured.
	longestPause = 10 * time.Minute
)

// timePause warms the load up, and returns the longest gap in it from the event until writes have gone on for as long again.
func timePause(t *testing.T, load *harness.Load, happen func()) time.Duration {
	load.AwaitWriteAfter(t, time.Now().Add(warmUp), longestPause)
	return timePauseNow(t, load, happen)
}

func timePauseNow(t *testing.T, load *harness.Load, happen func()) time.Duration {
	start := time.Now()
	happen()
	load.AwaitWriteAfter(t, time.Now(), longestPause)
	load.AwaitWriteAfter(t, time.Now().Add(warmUp), longestPause)
	return load.LongestGap(start, time.Now())
}

// TestUnderSysbench times its pauses by the light clients, which run beside sysbench: that reports only once a second.
// The figures take turns, so that a change in the host's speed reaches them all.
func TestUnderSysbench(t *testing.T) {
	cluster := newCluster(t)
	lightKill, heavyKill := newFigure("mysqld killed, light clients", 0), newFigure("mysqld killed, sysbench", 0)
	lightSwitch, heavySwitch := newFigure("Switchover, light clients", 0), newFigure("Switchover, sysbench", 0)
	container := newFigure("Container killed, sysbench", 0)
	compare(heavyKill, lightKill, 1.5)
	compare(heavySwitch, lightSwitch, 1.5)
	compare(container, heavyKill, 2)
	for run := range *runs {
		for _, turn := range []struct {
			pause  *figure
			happen event
			heavy  bool
		}{
			{lightSwitch, switchOver, false}, {heavySwitch, switchOver, true},
			{lightKill, killLeader, false}, {heavyKill, killLeader, true}, {container, killContainer, true},
		} {
			cluster.Step(t, fmt.Sprint(turn.pause.name, " ", run+1), func(t *testing.T) {
				stopSysbench := func() {}
				if turn.heavy {
					stopSysbench = harness.StartSysbench(t, cluster.Writer(t), sysbenchThreads).Stop
				}
				load, before := harness.StartLoad(t, cluster.Writer(t)), cluster.AwaitLeaderAfter(t, 0)
				turn.pause.record(t, timePause(t, load, func() { turn.happen(t, cluster, before) }))
				stopSysbench()
				load.Stop()
				cluster.AwaitHealthy(t)
				cluster.CheckData(t, load)
			})
		}
	}
}

func killContainer(t *testing.T, cluster *harness.Cluster, before protocol.Record) func() {
	wasRunning := harness.KillContainerOf(cluster.Pod(t, before.Leader))
	if !wasRunning {
		t.Fatalf("%s has no running container", before.Leader)
	}
	cluster.AwaitLeaderAfter(t, before.Term)
	return nothingToUndo
}
