//go:build sandbox

package bench

import (
	"fmt"
	"testing"

	"risso.dev/mysql-operator/test/internal/harness"
)

// The tests here give Risso and bare Group Replication the same MySQL and the same clients, which try the members'
// addresses in turn. The two take turns on the host.

func TestPeerSwitchover(t *testing.T) {
	ours, theirs := newFigure("Switchover, clients try each member", 0), newFigure("Group Replication: switchover", 0)
	compare(ours, theirs, 2)
	t.Run("Risso", func(t *testing.T) { measureRoving(t, newCluster(t), ours, switchOver) })
	t.Run("Group", func(t *testing.T) { newGroup(t, "").measure(t, theirs, setAsPrimary) })
}

func TestPeerFailover(t *testing.T) {
	killed, lost := newFigure("Leader's mysqld killed, clients try each member", 0), newFigure("Leader's node lost, clients try each member", 0)
	t.Run("Risso", func(t *testing.T) {
		cluster := newCluster(t)
		measureRoving(t, cluster, killed, killLeader)
		measureRoving(t, cluster, lost, onLeadersNode(cluster.KillNode))
	})
	for _, setup := range []struct{ name, flags string }{{"defaults", ""}, {"no expel delay", "--group-replication-member-expel-timeout=0"}} {
		theirKilled, theirLost := newFigure("Group Replication, "+setup.name+": mysqld killed", 0), newFigure("Group Replication, "+setup.name+": node lost", 0)
		compare(killed, theirKilled, 0)
		compare(lost, theirLost, 0)
		t.Run(setup.name, func(t *testing.T) {
			group := newGroup(t, setup.flags)
			group.measure(t, theirKilled, killPrimary)
			group.measure(t, theirLost, losePrimaryNode)
		})
	}
}

func measureRoving(t *testing.T, cluster *harness.Cluster, pause *figure, happen event) {
	for run := range *runs {
		cluster.Step(t, fmt.Sprint(run+1), func(t *testing.T) {
			before, login := cluster.AwaitLeaderAfter(t, 0), cluster.Writer(t)
			var logins []harness.Login
			for _, member := range append([]string{before.Leader}, cluster.Followers(t)...) {
				login.Address = cluster.Root(t, member).Address
				logins = append(logins, login)
			}
			load := harness.StartRovingLoad(t, logins)
			var undo func()
			pause.record(t, timePause(t, load, func() { undo = happen(t, cluster, before) }))
			load.Stop()
			undo()
			cluster.AwaitHealthy(t)
			cluster.CheckData(t, load)
		})
	}
}
