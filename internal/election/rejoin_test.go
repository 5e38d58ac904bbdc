package election_test

import (
	"slices"
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

func imported(c *cluster) {
	c.mysqld(0).Executed, c.members[0].Volume.Imported = written(10).Union(foreign), true
}

func foreignVolume(c *cluster) {
	m := c.members[2]
	m.Volume.Record = &protocol.Record{History: "theirs", Term: 900}
	m.Lease = m.AfterRead("v", &c.record)
}

// removedFromVoters takes m-2 out of the record, and has it stop following.
func removedFromVoters(c *cluster) {
	c.record.Voters = c.record.Voters[:2]
	c.mysqld(0).Leading.Credentials = c.mysqld(0).Leading.Credentials[:1]
	c.mysqld(2).Following, c.mysqld(2).Vote = nil, &protocol.Vote{Term: 5}
	c.mysqld(2).Offline, c.members[2].Timers.AwaitingRebuild = true, time.Second
}

func diverged(c *cluster) {
	removedFromVoters(c)
	c.mysqld(2).Executed = foreign
}

func divergedWithCredential(c *cluster) {
	credentials := c.mysqld(0).Leading.Credentials
	diverged(c)
	credentials[1].Acknowledges, c.mysqld(0).Leading.Credentials = false, credentials
}

func TestDataThatIsNeverWiped(t *testing.T) {
	checkDecisions(t, []decision{
		{"another history", 3, 2, foreignVolume,
			"ForeignVolume its volume holds the data of history theirs, and the cluster's is ours. Nothing was changed; …"},
		{"whose later term deposes nobody", 3, 0, foreignVolume, "Wait"},
		{"even by force", 3, 2, asking(protocol.ForceLeader, "m-2", foreignVolume, func(c *cluster) { c.lose(0, 1) }), "ForeignVolume …"},
		{"files that no agent made", 3, 2, func(c *cluster) { c.members[2].Volume = election.Volume{Data: election.Unrecognized} },
			"ForeignVolume its volume holds files that this operator did not make. …"},
		{"GTIDs imported on the leader are marked", 3, 0, func(c *cluster) { imported(c); c.members[0].Volume.Imported = false },
			"StoreVolume: it leads"},
		{"and explained", 3, 0, imported, "ForeignGTIDs leads, and holds transactions from another server (elsewhere:1), … force-leader of m-0 …"},
		{"a follower that received them is not diverged", 3, 1, func(c *cluster) { imported(c); c.mysqld(1).Executed = c.mysqld(0).Executed },
			"Wait"},
		{"nobody is cloned from them", 3, 2, func(c *cluster) { imported(c); c.wipe(2) }, "Wait waits to be cloned until …"},
		{"nobody is rebuilt meanwhile", 3, 2, func(c *cluster) {
			removedFromVoters(c)
			imported(c)
			c.mysqld(0).Purged, c.mysqld(2).Executed = written(10), written(3)
		}, "Wait it needs binlogs that the leader has purged. It can be rebuilt once a leader serves normally"},
		{"a deposed leader keeps them", 3, 2, func(c *cluster) { diverged(c); c.members[2].Volume.Imported = true },
			"ForeignGTIDs … this may be their only copy. …"},
		{"with autoRebuild off", 3, 2, func(c *cluster) { diverged(c); c.settings.AutoRebuild = false },
			"RebuildNeeded … elsewhere:1, and spec.failover.autoRebuild is off. Ask for a rebuild of m-2 …"},
		{"with no donor that it could clone", 3, 2, func(c *cluster) { diverged(c); c.mysqld(2).Version = "9.6.0" },
			"Wait … It runs MySQL 9.6.0, which cannot clone from the 8.4.2 of m-0. …"},
		{"for an earlier leader's receiver error", 3, 2, func(c *cluster) {
			removedFromVoters(c)
			c.mysqld(2).ReceiverError, c.members[2].Timers.Failing = "error 1236", stallTimeout
		}, "Wait error 1236"},
	})
}

func TestRejoining(t *testing.T) {
	checkDecisions(t, []decision{
		{"a diverged member is rebuilt", 3, 2, diverged, "StoreVolume: rebuilding, because it holds transactions that the leader does not: elsewhere:1"},
		{"but not while it has a credential", 3, 2, divergedWithCredential, "Wait … It will be rebuilt once …"},
		{"which the leader revokes", 3, 0, divergedWithCredential, "Revoke Pod:m-2"},
		{"one that gave up its data is no voter", 3, 0, func(c *cluster) {
			c.record.Voters, c.mysqld(0).Leading.Credentials[1].Acknowledges = c.record.Voters[:2], false
			c.members[2].Volume = election.Volume{}
		}, "Wait"},
		{"a complete clone is finished with no record in the Lease", 3, 2, func(c *cluster) {
			c.loseLease()
			c.members[2].Volume = election.Volume{}.Cloned(election.Clone{Record: c.record})
		}, "FinishClone"},
		{"a clone not yet begun is then given up", 3, 2, func(c *cluster) {
			c.loseLease()
			c.members[2].Volume = election.Volume{Data: election.Cloning}
		}, "StoreVolume: a clone did not finish"},
		{"a follower is the donor", 3, 2, func(c *cluster) { c.wipe(2) }, "StoreVolume: cloning from m-1"},
		{"unless its release does not fit", 3, 2, func(c *cluster) { c.wipe(2); c.mysqld(1).Version = "9.6.0" }, "StoreVolume: cloning from m-0"},
		{"an ex-leader drops its tail before it follows", 3, 1, func(c *cluster) {
			c.members[1].Volume.Tail = "uuid1"
			c.mysqld(1).Following, c.mysqld(1).Vote = nil, &protocol.Vote{Term: 5}
		}, "StoreVolume: it stepped down with no commit waiting"},
	})
}

func TestRestartedLeaderHearsItsPeersBeforeGivingUpItsRewind(t *testing.T) {
	c := healthy(3)
	c.openElection()
	s := c.view(0)
	s.Process, s.Mysqld, s.Volume.Tail, s.Timers = election.Stopped, nil, "uuid0", election.Timers{}
	s.Peers = []election.Peer{{Pod: "m-1"}, {Pod: "m-2"}}
	if got := summary(election.Next(s)); got != "Wait" {
		t.Errorf("before it could hear them: %s", got)
	}
	s.Peers[1].Refused = true
	if got := summary(election.Next(s)); got != "StoreVolume: the election needs this member as it is" {
		t.Errorf("once one is known to be down: %s", got)
	}
}

func TestLeaseThatWentBackInTimeIsAdoptedOver(t *testing.T) {
	c := healthy(3)
	old := c.record
	old.Revision, old.Voters = 3, slices.Clone(old.Voters[:1])
	for _, m := range c.members {
		m.Lease = m.AfterRead("restored", &old)
	}
	want := "UpdateRecord: adopting the members' record (ours, term 106, voters [m-0 m-1 m-2], acks 1)"
	if got := summary(election.Next(c.view(1))); got != want {
		t.Errorf("\n got: %s\nwant: %s", got, want)
	}
}
