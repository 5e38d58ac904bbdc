package election_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

var (
	myisam = protocol.Table{Name: "`app`.`old`", Engine: "MyISAM"}
	memory = protocol.Table{Name: "`app`.`cache`", Engine: "MEMORY"}
)

func lost(table protocol.Table, run string) []protocol.Loss {
	return []protocol.Loss{{ID: run, Table: table}}
}

func TestTablesThatAStartFindsEmpty(t *testing.T) {
	both := []protocol.Table{memory, myisam}
	cloned := election.Volume{Data: election.Cloned}.Started("first", both, false)
	restarted := cloned.CloneFinished("id").Started("second", both, false)
	for name, test := range map[string]struct{ got, want []protocol.Loss }{
		"after a clone":                   {cloned.Emptied, append(lost(myisam, "first"), lost(memory, "first")...)},
		"after a restart":                 {election.Volume{Data: election.Member}.Started("first", both, false).Emptied, lost(memory, "first")},
		"on a clone of the first release": {election.Volume{Data: election.Member}.Started("first", both, true).Emptied, cloned.Emptied},
		"on a clone that was noted":       {election.Volume{Data: election.Member, Inventoried: true}.Started("first", both, true).Emptied, lost(memory, "first")},
		"after both":                      {restarted.Emptied, append(lost(myisam, "first"), lost(memory, "second")...)},
	} {
		if diff := cmp.Diff(test.want, test.got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestEmptiedTablesAreTracked(t *testing.T) {
	renamed := protocol.Table{Name: "`app`.`new`", Engine: "MyISAM"}
	for name, test := range map[string]struct {
		inventory       election.Inventory
		emptied, losses []protocol.Loss
	}{
		"dropped":   {election.Inventory{}, nil, nil},
		"converted": {election.Inventory{Converted: []string{myisam.Name}}, nil, lost(myisam, "run")},
		"renamed":   {election.Inventory{NotInnoDB: []protocol.Table{renamed}, New: []protocol.Table{renamed}}, lost(renamed, "run"), nil},
	} {
		c := healthy(3)
		c.members[1].Volume.Emptied, c.mysqld(1).Inventory = lost(myisam, "run"), &test.inventory
		store, ok := election.Next(c.view(1)).(election.StoreVolume)
		if !ok || !cmp.Equal(store.Volume.Emptied, test.emptied) || !cmp.Equal(store.Volume.Losses, test.losses) {
			t.Errorf("%s: stores %+v and %+v (%t)", name, store.Volume.Emptied, store.Volume.Losses, ok)
		}
	}
}

func TestTheOnlyCopyIsKept(t *testing.T) {
	emptied := func(table protocol.Table, ordinals ...int) func(*cluster) {
		return func(c *cluster) {
			for _, i := range ordinals {
				c.members[i].Volume.Emptied = lost(table, podName(i))
			}
		}
	}
	unlogged := func(i int) func(*cluster) {
		return func(c *cluster) {
			c.members[i].Volume.Unlogged, c.mysqld(i).Unlogged = []string{"`app`.`t`"}, []string{"`app`.`t`"}
		}
	}
	both := func(changes ...func(*cluster)) func(*cluster) {
		return func(c *cluster) {
			for _, change := range changes {
				change(c)
			}
		}
	}
	settled := func(c *cluster) { c.members[0].Timers.Handover = 2 * time.Second }
	cordoned := func(c *cluster) { c.settings.Cordoned = []string{"m-0"} }
	checkDecisions(t, []decision{
		{"a switchover to a clone is refused", 3, 0, asking(protocol.Switchover, "m-1", settled, emptied(myisam, 1)),
			"… Failed m-0 may hold the only copy of rows of `app`.`old`, which m-1 lacks. Convert each with ALTER TABLE …"},
		{"but not for a MEMORY table", 3, 0, asking(protocol.Switchover, "m-1", settled, emptied(memory, 1)), "Drain"},
		{"a cordon hands over to one that has the rows", 3, 0, both(settled, cordoned, emptied(myisam, 1)), "Drain"},
		{"and otherwise asks for an administrator", 3, 0, both(settled, cordoned, emptied(myisam, 1, 2)), "MembersDiffer does not hand over, although …"},
		{"a stopping pod hands over all the same", 3, 0, both(settled, unlogged(0), func(c *cluster) { c.members[0].Stopping = true }), "Drain"},
		{"a handover waits for a comparison", 3, 0, both(settled, cordoned, func(c *cluster) { c.mysqld(0).Comparing = true }),
			"Wait waits to hand over until it knows whether …"},
		{"unlogged writes are named", 3, 0, unlogged(0), "MembersDiffer leads, and the members differ in `app`.`t`: …"},
		{"and cloned from the leader", 3, 2, both(unlogged(0), func(c *cluster) { c.wipe(2) }), "StoreVolume: cloning from m-0"},
		{"a former leader names them", 3, 1, unlogged(1), "MembersDiffer may hold the only copy of rows of `app`.`t`, …"},
		{"and is not wiped unasked", 3, 2, both(diverged, unlogged(2)), "MembersDiffer … It may hold the only copy …"},
		{"nor is one whose rows the leader has lost", 3, 2, both(diverged, emptied(myisam, 0)), "MembersDiffer … only copy of rows of `app`.`old`. …"},
		{"the member with the rows wins", 3, 2, both(emptied(myisam, 0, 1), (*cluster).openElection), "UpdateRecord: winning …"},
	})
}

func TestConvertedTablesAreCloned(t *testing.T) {
	losses := func(leader, follower []protocol.Loss) func(*cluster) {
		return func(c *cluster) { c.members[0].Volume.Losses, c.members[1].Volume.Losses = leader, follower }
	}
	const rebuilt = "Wait its rows of … are not the leader's, …It will be rebuilt …"
	checkDecisions(t, []decision{
		{"where the follower's was emptied", 3, 1, losses(nil, lost(myisam, "a")), rebuilt},
		{"where the leader's MEMORY table was", 3, 1, losses(lost(memory, "a"), nil), rebuilt},
		{"where each was, at another time", 3, 1, losses(lost(myisam, "a"), lost(myisam, "b")), rebuilt},
		{"only once", 3, 1, losses(lost(myisam, "a"), lost(myisam, "a")), "Wait"},
		{"not over the only copy", 3, 1, losses(lost(myisam, "a"), nil), "MembersDiffer may hold the only copy …"},
	})
}

func TestApplierErrors(t *testing.T) {
	failing := func(fault election.ApplierFault, since time.Duration) func(*cluster) {
		return func(c *cluster) {
			server := c.mysqld(1)
			server.Applying, server.ApplierError, server.ApplierFault, server.Received = false, "error", fault, written(11)
			c.members[1].Timers.Failing = since
		}
	}
	checkDecisions(t, []decision{
		{"in the data cost a rebuild", 3, 1, failing(election.DataDiffers, stallTimeout), "Wait its applier keeps failing: error. It will be rebuilt …"},
		{"that may pass do not", 3, 1, failing(election.Transient, stallTimeout), "Wait its applier has stopped: error"},
		{"and are named if they stay", 3, 1, failing(election.Transient, time.Hour), "ReplicationFailing …: error. It goes on trying"},
		{"in an emptied table are passed over", 3, 1, failing(election.EmptiedTable, 0), "SetIdempotent On:true"},
		{"in a table that cannot roll back are noted first", 3, 1, func(c *cluster) {
			failing(election.Transient, 0)(c)
			c.mysqld(1).FailedTable, c.members[1].Timers.ApplierStopped = memory, time.Hour
		}, "StoreVolume: its applier has failed on `app`.`cache`, …"},
		{"are passed over only for a while", 3, 1, func(c *cluster) { c.mysqld(1).Idempotent, c.members[1].Timers.Idempotent = true, time.Hour }, "SetIdempotent On:false"},
	})
}
