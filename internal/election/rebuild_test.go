package election_test

import (
	"testing"
	"time"

	"risso.dev/mysql-operator/internal/election"
)

func TestFollowersThatNeedARebuildDoNotBlockWrites(t *testing.T) {
	failing := func(receiving bool, elapsed time.Duration) func(*cluster) {
		return func(c *cluster) {
			for i := 1; i <= 2; i++ {
				server := c.mysqld(i)
				server.Applying, server.ApplierError, server.ApplierFault = false, "it cannot go on", election.DataDiffers
				server.Receiving, server.Following.Connected = receiving, false
				c.members[i].Timers.Failing = stallTimeout
				view := c.view(i)
				c.members[i].Timers.NotReceiving = election.Advance(view, view, elapsed).NotReceiving
			}
		}
	}
	checkDecisions(t, []decision{
		{"those whose receivers do not start are let go", 3, 0, failing(false, stallTimeout), "…only voter…"},
		{"those whose receivers have only just stopped are kept", 3, 0, failing(false, tick), "Wait leads, but cannot commit…"},
		{"those that may connect again are kept", 3, 0, failing(true, stallTimeout), "Wait leads, but cannot commit…"},
	})
}
