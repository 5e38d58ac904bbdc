package election_test

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// TestCommitsThatWaitForAClone has a commit wait for the blank m-2, because minCopies asks for all three members.
func TestCommitsThatWaitForAClone(t *testing.T) {
	blocked := func(change func(*cluster)) func(*cluster) {
		return func(c *cluster) {
			c.settings.MinCopies, c.settings.Features = 3, protocol.KnownFeatures()
			c.wipe(2)
			c.record.Voters = c.record.Voters[:2]
			leader := c.mysqld(0)
			leader.Leading.Acks, leader.Leading.Credentials = 2, leader.Leading.Credentials[:1]
			leader.Pending, c.members[0].Timers.Stalled = gtid.Range("uuid0", "", 11, 11), time.Second
			change(c)
		}
	}
	const release = "Release Acks:1"
	checkDecisions(t, []decision{
		{"it goes on waiting while a follower can be the donor", 3, 0, blocked(func(*cluster) {}), "Wait …"},
		{"it is released if the accounts are unchecked", 3, 0, blocked(func(c *cluster) { c.mysqld(0).Leading.Provisioned = false }), release},
		{"or the follower has an errant GTID", 3, 0, blocked(func(c *cluster) { c.mysqld(1).Executed = written(10).Union(foreign) }), release},
		{"or runs another series", 3, 0, blocked(func(c *cluster) {
			c.mysqld(0).Version, c.mysqld(1).Version, c.mysqld(2).Version = "8.0.40", "8.4.2", "8.0.40"
		}), release},
		{"but not while an import keeps the clone from beginning", 3, 0, blocked(func(c *cluster) {
			imported(c)
			c.mysqld(0).Purged = foreign
		}), "ForeignGTIDs …"},
	})
}

// TestReleaseRestartsTheStall covers a commit that outlasts a Release, which the leader would otherwise repeat without pause.
func TestReleaseRestartsTheStall(t *testing.T) {
	waiting := func(releases int) election.Snapshot {
		c := healthy(3)
		c.mysqld(0).Pending, c.mysqld(0).Releases = gtid.Range("uuid0", "", 11, 11), releases
		c.members[0].Timers.Stalled = time.Second
		return c.view(0)
	}
	for releases, want := range []time.Duration{time.Second + time.Millisecond, 0} {
		if got := election.Advance(waiting(0), waiting(releases), time.Millisecond).Stalled; got != want {
			t.Errorf("after %d releases the leader has stalled for %s, want %s", releases, got, want)
		}
	}
}
