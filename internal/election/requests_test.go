package election_test

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

func asking(kind protocol.RequestType, pod string, changes ...func(*cluster)) func(*cluster) {
	return func(c *cluster) {
		c.request(kind, pod)
		for _, change := range changes {
			change(c)
		}
	}
}

func TestSwitchover(t *testing.T) {
	to := func(pod string, changes ...func(*cluster)) func(*cluster) {
		settled := func(c *cluster) { c.members[0].Timers.Handover = 2 * time.Second }
		return asking(protocol.Switchover, pod, append([]func(*cluster){settled}, changes...)...)
	}
	lagging := func(c *cluster) { c.mysqld(1).Executed, c.members[0].Timers.Recent = written(3), written(9) }
	drained := func(c *cluster) { c.mysqld(0).Draining, c.mysqld(0).Leading.Drained = true, true }
	checkDecisions(t, []decision{
		{"lets Kubernetes settle first", 3, 0, to("m-1", func(c *cluster) { c.members[0].Timers.Handover = 0 }), "Wait"},
		{"then stops writes", 3, 0, to("m-1"), "Drain"},
		{"opens the election once drained", 3, 0, to("m-1", drained), "UpdateRecord: handing over to m-1: … term 6, …) Running"},
		{"to any member picks one that has caught up", 3, 0, to("", drained, lagging), "UpdateRecord: handing over to m-2: …"},
		{"takes writes while the successor lags", 3, 0, to("m-1", lagging), "Wait waits to hand over until m-1 has caught up"},
		{"does not turn back once the gateways wait", 3, 0, to("m-1", lagging, func(c *cluster) {
			c.mysqld(0).Parked, c.members[0].Timers.Handover = true, time.Minute
		}), "Drain"},
		{"to any member keeps to the one without readers", 3, 0, to("", drained, func(c *cluster) { c.mysqld(0).Vacated = "m-2" }),
			"UpdateRecord: handing over to m-2: …"},
		{"and waits for that one once the gateways wait", 3, 0, to("", drained, lagging, func(c *cluster) {
			c.mysqld(0).Vacated, c.mysqld(0).Parked = "m-1", true
		}), "Wait"},
		{"takes writes again if it falls behind", 3, 0, to("m-1", drained, lagging, func(c *cluster) {
			c.members[0].Timers.Draining = time.Second
		}), "Resume"},
		{"takes writes while the API server is away", 3, 0, to("m-1", func(c *cluster) {
			c.members[0].Lease.Stale, c.members[0].Lease.BackingOff = true, true
		}), "Wait"},
		{"to the leader", 3, 0, to("m-0"), "UpdateRecord: … term 5, …) Succeeded m-0 is the leader already"},
		{"to one that never catches up", 3, 0, to("m-1", lagging, func(c *cluster) { c.members[0].Timers.Handover = time.Minute }),
			"… Failed no successor caught up within 30s. m-0 is still the leader"},
		{"to a broken applier", 3, 0, to("m-1", func(c *cluster) { c.mysqld(1).ApplierError = "duplicate key" }),
			"… term 5, …) Failed the applier of m-1 has stopped: duplicate key. m-0 is still the leader"},
		{"to a lost member", 3, 0, to("m-1", func(c *cluster) { c.lose(1) }), "… Failed m-1 is not running, or cannot be reached. …"},
		{"to no such pod", 3, 0, to("m-9"), "… Failed m-9 is not running, or cannot be reached. …"},
		{"to a diverged member", 3, 0, to("m-1", func(c *cluster) { c.mysqld(1).Executed = foreign }),
			"… Failed m-1 needs a rebuild: it holds transactions that the leader does not: elsewhere:1. …"},
		{"to a member that is scaled in", 3, 0, to("m-2", func(c *cluster) { c.settings.Replicas = 2 }), "… Failed m-2 is leaving. …"},
		{"with one member", 1, 0, to(""), "… Failed no follower is replicating, …"},
		{"with no quorum", 4, 0, to("m-1", func(c *cluster) { c.lose(2, 3) }), "… Failed too few voters are there to finish an election. …"},
		{"with imported GTIDs", 3, 0, to("m-1", imported), "… Failed the leader holds transactions from another server. …"},
		{"only once", 3, 0, to("m-1", func(c *cluster) {
			c.record.Outcomes = []protocol.Outcome{{Request: c.settings.Requests[0], State: protocol.Failed}}
		}), "Wait"},
	})
}

func TestSteppingDownForARollout(t *testing.T) {
	after := func(waited time.Duration, behind ...int) func(*cluster) {
		return func(c *cluster) {
			c.settings.StepDown, c.members[0].Timers.Handover, c.members[0].Timers.Recent = "m-0", waited, written(9)
			for _, i := range behind {
				c.mysqld(i).Executed = written(3)
			}
		}
	}
	checkDecisions(t, []decision{
		{"stops writes", 3, 0, after(2 * time.Second), "Drain"},
		{"waits for every follower to catch up", 3, 0, after(2*time.Second, 1), "Wait"},
		{"but not for ever", 3, 0, after(time.Minute, 1), "Drain"},
		{"unless none has", 3, 0, after(time.Minute, 1, 2), "Wait waits to hand over until m-1 has caught up"},
	})
}

func TestAFollowerWithNoApplierAttachesLast(t *testing.T) {
	since := func(elapsed time.Duration, lost ...int) func(*cluster) {
		return func(c *cluster) {
			c.mysqld(1).Following, c.mysqld(1).Vote = nil, &protocol.Vote{Term: c.record.Term}
			c.mysqld(1).Applying, c.members[1].Timers.SinceLeaderChange = false, elapsed
			c.lose(lost...)
		}
	}
	checkDecisions(t, []decision{
		{"lets the other go first", 3, 1, since(0), "Wait…"},
		{"for a moment", 3, 1, since(time.Second), "Follow…"},
		{"unless writes need it", 3, 1, since(0, 2), "Follow…"},
	})
}

func TestRebuildRequest(t *testing.T) {
	of := func(pod string, changes ...func(*cluster)) func(*cluster) {
		return asking(protocol.Rebuild, pod, changes...)
	}
	running := func(c *cluster) {
		c.record.Outcomes = []protocol.Outcome{{Request: c.settings.Requests[0], State: protocol.Running, VoterID: "id2"}}
	}
	checkDecisions(t, []decision{
		{"is taken up", 3, 0, of("m-2"), "UpdateRecord: …) Running"},
		{"of the leader", 3, 0, of("m-0"), "… Failed m-0 is the leader. Switch over first"},
		{"of a lost member", 3, 0, of("m-2", func(c *cluster) { c.lose(2) }), "… Failed m-2 cannot be reached, …"},
		{"of a foreign volume", 3, 0, of("m-2", foreignVolume), "… Failed m-2 … its volume is not this cluster's"},
		{"keeps the data of a voter", 3, 2, of("m-2", running), "Wait … It will be rebuilt once the other voters hold every write"},
		{"needs no autoRebuild", 3, 2, of("m-2", running, removedFromVoters, func(c *cluster) { c.settings.AutoRebuild = false }),
			"StoreVolume: rebuilding, because a person asked for a rebuild"},
		{"does not take a copy lost earlier for the new one", 3, 0, of("m-2", running, func(c *cluster) {
			c.record.Voters = append(c.record.Voters, protocol.Voter{Pod: "m-2", ID: "lost"})
		}), "PassBarrier"},
	})
}

func TestForceLeader(t *testing.T) {
	force := func(pod string, changes ...func(*cluster)) func(*cluster) {
		return asking(protocol.ForceLeader, pod, changes...)
	}
	checkDecisions(t, []decision{
		{"makes the survivor the only voter", 3, 2, force("m-2", func(c *cluster) { c.lose(0, 1) }),
			"UpdateRecord: a person forced a leader (ours, term 6, voters [m-2], acks 0) Running"},
		{"leaps over the terms of a lost Lease", 3, 2, force("m-2", func(c *cluster) { c.lose(0, 1); c.loseLease() }),
			"UpdateRecord: a person forced a leader (ours, term 106, voters [m-2], acks 0) Running"},
		{"frees a leader that has lost its followers", 3, 0, force("m-0", func(c *cluster) { c.lose(1, 2) }),
			"UpdateRecord: a person forced a leader (ours, term 6, voters [m-0], acks 0) Running"},
		{"keeps imported GTIDs", 3, 0, force("m-0", imported), "UpdateRecord: a person forced a leader …"},
		{"gives an election its chance", 3, 2, force("m-2", func(c *cluster) { c.lose(0, 1); c.members[2].Timers.Leaderless = time.Second }),
			"Wait m-0 was silent …"},
		{"does not depose a leader that serves", 3, 2, force("m-2"), "Wait"},
		{"which refuses it", 3, 0, force("m-2"), "… term 5, …) Failed m-0 is serving as the leader. Ask for a switchover instead"},
		{"refuses an empty member", 3, 0, force("m-0", func(c *cluster) { c.wipe(0, 1) }),
			"… term 5, …) Failed m-0 has no data, and another member may have. Name one that has"},
		{"also if the other voters' pods do not run", 3, 0, force("m-0", func(c *cluster) {
			c.wipe(0)
			c.settings.Replicas, c.settings.Pods = 1, 1
		}), "… Failed m-0 has no data, …"},
		{"starts again if all are empty", 3, 1, force("m-1", func(c *cluster) { c.wipe(0, 1, 2) }),
			"UpdateRecord: a person forced a leader (nonce, term 1, voters [m-1], acks 0) Running"},
	})
}

func TestACopyOfAnotherClustersVolume(t *testing.T) {
	copied := func(c *cluster) {
		c.record.Leader, c.record.LastLeader = "shop-mysql-0", "shop-mysql-0"
		for i := range c.record.Voters {
			c.record.Voters[i].Pod = "shop-mysql" + c.record.Voters[i].Pod[1:]
		}
		c.wipe(0, 2)
		c.members[1].Process, c.members[1].Mysqld = election.Stopped, nil
		c.members[1].Timers = c.members[0].Timers
		c.loseLease()
	}
	checkDecisions(t, []decision{
		{"needs an administrator, and no more pods", 3, 1, copied,
			"CopiedVolume its volume holds the data of the cluster shop. … `kubectl mysql force-leader m m-1`. … the pod"},
		{"keeps the others from starting empty", 3, 0, copied, "Wait has no data, and waits to hear that m-1 has none either"},
		{"is adopted by force-leader", 3, 1, asking(protocol.ForceLeader, "m-1", copied),
			"UpdateRecord: a person forced a leader (ours, term 106, voters [m-1], acks 0) Running"},
	})
}
