package election_test

import (
	"slices"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestWinner(t *testing.T) {
	for _, test := range []struct {
		name   string
		change func(*cluster)
		want   int
	}{
		{"the last leader, all else being equal", func(c *cluster) { c.record.LastLeader = "m-2" }, 2},
		{"the one that a switchover is for", func(c *cluster) { c.record.Election.Preferred = "m-2" }, 2},
		{"the one with every write, whatever is against it", func(c *cluster) {
			c.record.Election.Preferred, c.settings.Cordoned, c.members[1].Volume.RelayLogSuspect = "m-2", []string{"m-1"}, true
			c.mysqld(1).Received, c.mysqld(1).Version = written(11), "9.6.0"
		}, 1},
		{"nothing outside the lineage, before the oldest version", func(c *cluster) {
			c.mysqld(0).Executed, c.mysqld(0).Version = written(10).Union(foreign), "8.0.33"
		}, 1},
		{"the oldest version, before a pod that stays", func(c *cluster) {
			c.mysqld(2).Version, c.settings.Cordoned = "8.0.33", []string{"m-2"}
		}, 2},
		{"not a cordoned pod", func(c *cluster) { c.settings.Cordoned = []string{"m-0", "m-1"} }, 2},
		{"a cordoned pod before one that is scaled in", func(c *cluster) {
			c.settings.Replicas, c.settings.Cordoned, c.record.LastLeader = 1, []string{"m-0"}, "m-2"
		}, 0},
		{"the least backlog", func(c *cluster) {
			c.lose(0)
			c.mysqld(1).Executed, c.mysqld(1).Received = written(3), written(10)
		}, 2},
		{"not one whose applier fails", func(c *cluster) {
			c.record.Election.Preferred = "m-1"
			c.mysqld(1).Executed, c.mysqld(1).Received, c.mysqld(1).ApplierError = written(3), written(10), "duplicate key"
		}, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := healthy(3)
			test.change(c)
			c.openElection()
			var winners []int
			for i := range c.members {
				if update, ok := election.Next(c.view(i)).(election.UpdateRecord); ok && !c.away[i] && update.Record.Leader == podName(i) {
					winners = append(winners, i)
				}
			}
			if !slices.Equal(winners, []int{test.want}) {
				t.Errorf("%v claim the win, want only %d", winners, test.want)
			}
		})
	}
}

func TestMissingMembersAreNamed(t *testing.T) {
	checkDecisions(t, []decision{
		{"either of two", 3, 2, func(c *cluster) { c.lose(0, 1) },
			"Wait m-0 was silent for 2s, and a leader cannot be chosen without 1 of m-0, m-1 [m-0 m-1 m-2]"},
		{"the one that still has data", 3, 2, func(c *cluster) { c.openElection(); c.wipe(0); c.lose(1) },
			"Wait an election is open, and a leader cannot be chosen without m-1 [m-0 m-1 m-2]"},
		{"voters above the spec's replicas", 3, 0, func(c *cluster) { c.openElection(); c.settings.Replicas, c.settings.Pods = 1, 1 },
			"Wait … without 1 of m-1, m-2 [m-0 m-1 m-2]"},
		{"the last leader, after a reboot", 3, 2, func(c *cluster) { c.openElection(); c.lose(0); c.members[1].Volume.RelayLogSuspect = true },
			"Wait a host went down, which may have cost relay log, and a leader cannot be chosen without m-0 […]"},
		{"another voter, if the last leader is wiped", 5, 2, func(c *cluster) {
			c.openElection()
			c.wipe(0)
			c.lose(4)
			c.members[1].Volume.RelayLogSuspect = true
		}, "Wait a host went down, … without m-4 […]"},
		{"every voter, for a lost Lease", 3, 0, func(c *cluster) { c.loseLease(); c.lose(1, 2) },
			"Wait the Lease has lost its record, and a leader cannot be chosen without m-1 and m-2 […]"},
		{"nobody, if too many are wiped", 3, 2, func(c *cluster) { c.wipe(0, 1) },
			"QuorumLost m-0 lost its data, and the data of m-0, m-1 is gone, … force-leader …"},
		{"nor by a diverged survivor", 3, 2, func(c *cluster) {
			c.wipe(0, 1)
			c.mysqld(2).Executed, c.mysqld(2).Following, c.mysqld(2).Vote = foreign, nil, &protocol.Vote{Term: 5}
			c.mysqld(2).Offline = true
		}, "QuorumLost …"},
		{"nobody, if all are wiped", 3, 1, func(c *cluster) { c.wipe(0, 1, 2) }, "QuorumLost every member's volume is new, …"},
		{"voters whose pods do not run", 3, 0, func(c *cluster) { c.wipe(0); c.settings.Replicas, c.settings.Pods = 1, 1 },
			"Wait has no data, and waits for a leader to clone from [m-0 m-1 m-2]"},
		{"a leader's followers", 3, 0, func(c *cluster) { c.lose(1, 2) },
			"Wait leads, but cannot commit until 1 of its followers are connected […]"},
	})
}

func TestSuspicion(t *testing.T) {
	// m-0 has won term 5, but its last status is from before it voted.
	outrun := func(c *cluster) {
		open := c.record
		open.Leader, open.Revision = "", 19
		c.members[0].Volume.Record, c.mysqld(0).Leading = &open, nil
		c.mysqld(1).Following, c.mysqld(1).Vote = nil, &protocol.Vote{Term: 5}
	}
	checkDecisions(t, []decision{
		{"a late status is no cause", 2, 1, func(c *cluster) { outrun(c); c.members[1].Timers.SinceLeaderChange = 0 }, "Wait is connecting to m-0"},
		{"unless it stays so", 2, 1, outrun, "UpdateRecord: opening an election: mysqld stopped on m-0 …"},
		{"replication speaks for a silent agent", 2, 1, func(c *cluster) { c.away[0] = true }, "Wait"},
		{"a stalled leader resigns", 3, 0, func(c *cluster) { c.members[0].Timers.StalledAlone = stallTimeout },
			"Kill Why:it could not commit for 5s …"},
		{"but not with a large commit still to sync", 3, 0, func(c *cluster) {
			c.members[0].Timers.StalledAlone, c.mysqld(0).LogBytes = stallTimeout, 1<<30
		}, "Wait"},
		{"nor on a slow disk", 3, 0, func(c *cluster) {
			c.members[0].Timers.StalledAlone, c.members[0].SyncTime = stallTimeout, 2*time.Second
		}, "Wait"},
	})
}

func TestAMemberRulesOutItsOwnNetwork(t *testing.T) {
	const opens, waits = "UpdateRecord: opening an election: m-0 was silent for 2s …", "Wait … it may be this member that was cut off"
	silence := func(suspectedFor, sinceRead time.Duration) func(*cluster) {
		return func(c *cluster) {
			c.lose(0)
			c.members[1].Timers.ReplicationSilence, c.members[1].Lease.SinceRead = electionTimeout+suspectedFor, sinceRead
		}
	}
	checkDecisions(t, []decision{
		{"it reads the Lease first", 2, 1, silence(tick, time.Hour), "ReadLease"},
		{"also when another follower agrees", 3, 1, silence(tick, time.Hour), "ReadLease"},
		{"and sends no update while that fails", 2, 1, func(c *cluster) { silence(time.Minute, time.Hour)(c); c.members[1].Lease.BackingOff = true }, waits},
		{"a prompt answer costs no time", 2, 1, silence(tick, 0), opens},
		{"after a late one the leader gets another timeout", 2, 1, silence(time.Minute, electionTimeout-tick), waits},
		{"and no more", 2, 1, silence(time.Minute, electionTimeout), opens},
		{"a leader that says it has stopped needs no read", 2, 1, func(c *cluster) {
			c.members[0].Process, c.members[0].Mysqld, c.members[1].Lease.SinceRead = election.Stopped, nil, time.Hour
		}, "UpdateRecord: opening an election: mysqld stopped on m-0 …"},
	})
}

// A flaky API server has the member read again after each update that fails. If each read began a new wait, the next
// update would never follow a sign that the API server works.
func TestALaterReadDoesNotRestartTheWait(t *testing.T) {
	c := healthy(2)
	c.lose(0)
	s := c.view(1)
	s.Timers.ReplicationSilence = time.Minute
	for waited := time.Duration(0); waited <= electionTimeout; waited += tick {
		if _, opens := election.Next(s).(election.UpdateRecord); opens != (waited == electionTimeout) {
			t.Fatalf("%s after its first read, and just after another, the member does %s", waited, summary(election.Next(s)))
		}
		s.Timers = election.Advance(s, s, tick)
	}
}

func TestTimersStartAtSecondSight(t *testing.T) {
	c := healthy(3)
	before := c.view(1)
	failing := *c.mysqld(1)
	failing.Unresponsive, failing.ApplierError = true, "duplicate key"
	after := before
	after.Mysqld = &failing
	if got := election.Advance(before, after, stallTimeout); got.Unresponsive != 0 || got.Failing != 0 {
		t.Errorf("at first sight, unresponsive for %s and failing for %s", got.Unresponsive, got.Failing)
	}
	if got := election.Advance(after, after, tick); got.Unresponsive != tick || got.Failing != tick {
		t.Errorf("a tick later, unresponsive for %s and failing for %s", got.Unresponsive, got.Failing)
	}
}
