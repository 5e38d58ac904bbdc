package election_test

import (
	"testing"

	"risso.dev/mysql-operator/internal/protocol"
)

func TestAFollowerOffersBinlogsThatItsLeaderLacks(t *testing.T) {
	for _, tc := range []struct {
		name   string
		change func(*cluster)
		offers bool
	}{
		{"the leader is the newer clone", func(*cluster) {}, true},
		{"it has purged as much", func(c *cluster) { c.mysqld(1).Purged = written(8) }, false},
		{"it does not follow yet", func(c *cluster) { c.mysqld(1).Following = nil }, false},
		{"the leader is lost", func(c *cluster) { c.lose(0) }, false},
		{"it has an errant transaction", func(c *cluster) { c.mysqld(1).Executed = written(10).Union(foreign) }, false},
		{"one of its tables was emptied", func(c *cluster) { c.members[1].Volume.Emptied = []protocol.Loss{{}} }, false},
		{"it has lost a table's rows", func(c *cluster) { c.members[1].Volume.Losses = []protocol.Loss{{}} }, false},
	} {
		c := healthy(3)
		c.mysqld(0).Purged, c.mysqld(1).Purged = written(8), written(2)
		tc.change(c)
		if lacked, ok := c.view(1).BinlogsLeaderLacks(); ok != tc.offers || ok && !lacked.Equal(written(8)) {
			t.Errorf("%s: it offers %q (%t)", tc.name, lacked, ok)
		}
	}
}
