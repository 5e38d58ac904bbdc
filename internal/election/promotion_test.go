package election_test

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// promoting makes the cluster a standby that is to open, and holds all that its source does. That is no MysqlCluster, which the
// simulation has none of, and it is read-only until change says otherwise.
func promoting(change func(*cluster, *election.Source)) func(*cluster) {
	return func(c *cluster) {
		c.record.Access = protocol.Access{Mode: protocol.Standby, Ceded: true, ClaimID: "claim"}
		c.record.Lineage.SourceUUID, c.record.Lineage.Expected = "source", written(10).Unbounded()
		c.settings.Intent = protocol.Intent{Edit: protocol.Edit{Cluster: "uid", Generation: 2}}
		leader := c.mysqld(0)
		leader.Leading.ReadOnly, leader.Sign = true, c.record.Access.Sign()
		leader.Channel = election.Channel{Exists: true, Receiving: true, Applying: true}
		leader.Source = election.Source{State: &protocol.SourceState{UUID: "source", Executed: written(10), ReadOnly: true, SuperReadOnly: true}}
		change(c, &leader.Source)
	}
}

func forcing(change func(*cluster, *election.Source)) func(*cluster) {
	return promoting(func(c *cluster, source *election.Source) {
		c.request(protocol.ForcePromote, "")
		c.members[0].Timers.Forcing = 3 * time.Second
		change(c, source)
	})
}

func TestPromotionFromAnOutsideSource(t *testing.T) {
	const stays = "…stays a standby, because "
	type source = election.Source
	checkDecisions(t, []decision{
		{"it has stopped", 3, 0, promoting(func(*cluster, *source) {}), "Drain…"},
		{"it takes writes", 3, 0, promoting(func(_ *cluster, s *source) { s.State.ReadOnly = false }), stays + "the source still takes writes…"},
		{"it has more", 3, 0, promoting(func(_ *cluster, s *source) { s.State.Executed = written(11) }), stays + "it is applying…"},
		{"it is a replica", 3, 0, promoting(func(_ *cluster, s *source) { s.State.Replicates = true }), stays + "the source is itself a replica…"},
		{"it was seen long ago", 3, 0, promoting(func(_ *cluster, s *source) { s.Age, s.Failure = time.Minute, "no route" }), stays + "no route…force-promote…"},
		{"its administrators may write", 3, 0, promoting(func(_ *cluster, s *source) { s.State.SuperReadOnly = false }), stays + "…has just committed…"},
		{"and have not for a while", 3, 0, promoting(func(_ *cluster, s *source) { s.State.SuperReadOnly, s.Quiet = false, time.Second }), "Drain…"},
		{"no follower has the last write", 3, 0, promoting(func(c *cluster, _ *source) {
			c.mysqld(1).Executed, c.mysqld(2).Executed = written(9), written(9)
		}), stays + "its followers have yet…"},
		{"an archive", 3, 0, promoting(func(_ *cluster, s *source) { s.Archive = true }), stays + "an archive cannot show…"},
		{"force, with more in the archive", 3, 0, forcing(func(_ *cluster, s *source) { s.Archive, s.More = true, true }), stays + "it is reading the archive…"},
		{"force, at the archive's end", 3, 0, forcing(func(_ *cluster, s *source) { s.Archive = true }), "Drain…"},
		{"force, with a relay log", 3, 0, forcing(func(c *cluster, s *source) {
			s.Age, c.mysqld(0).Channel.Received = time.Minute, written(11)
		}), stays + "it is applying what it has received…"},
		{"a handover does not wait for it", 3, 0, promoting(func(c *cluster, s *source) {
			s.State.ReadOnly, c.settings.StepDown = false, "m-0"
			c.mysqld(0).Draining, c.mysqld(0).Leading.Drained = true, true
		}), "…handing over to m-…"},
	})
}
