package election_test

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

func TestLocksOnTheLeader(t *testing.T) {
	locked := func(blocksWrites bool, change func(*cluster)) func(*cluster) {
		return func(c *cluster) {
			c.mysqld(0).Locks, c.members[0].Timers.Locked = []election.InstanceLock{{Session: backup, BlocksWrites: blocksWrites}}, time.Hour
			change(c)
		}
	}
	restarted := func(c *cluster) { c.mysqld(2).Run, c.mysqld(2).Following = "again", nil }
	checkDecisions(t, []decision{
		{"a backup that holds nobody up", 3, 0, locked(false, func(*cluster) {}), "Wait"},
		{"one that keeps a follower out", 3, 0, locked(false, restarted), "Wait leads, but cannot admit m-2 while session 3 (backup …"},
		{"one that shields an outside replica", 3, 0, locked(false, func(c *cluster) { c.mysqld(0).OutsideReplicas = []protocol.Session{outsider} }),
			"CloseSessions … outside replica …"},
		{"a global read lock", 3, 0, locked(true, func(*cluster) {}), "Wait leads, but session 3 (backup from ) blocks all writes …"},
		{"a hold ends before a follower is admitted", 3, 0, func(c *cluster) { restarted(c); c.mysqld(0).Throttle.Hold = true },
			"SetThrottle …Hold:false"},
	})
}
