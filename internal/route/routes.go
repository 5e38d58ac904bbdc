package route

import (
	"net/netip"

	"risso.dev/mysql-operator/internal/protocol"
)

// Routes holds the latest route of each connected agent, by the agent's address.
type Routes map[netip.Addr]protocol.Route

// Leader returns the member that leads the newest term, or the zero address.
//
// Only the newest term counts, because a leader that is cut off learns late that it was deposed. If member 0 says
// that it is writable in term 4, and member 1 leads term 5 but is not yet writable, writes go to neither: they wait
// for member 1.
func (r Routes) Leader() (leader netip.Addr) {
	for address, route := range r {
		if route.Term > r[leader].Term {
			leader = address
		}
	}
	return leader
}

// Writer returns the leader if it takes writes, or the zero address.
func (r Routes) Writer() netip.Addr {
	if leader := r.Leader(); r[leader].Writable {
		return leader
	}
	return netip.Addr{}
}

// Readers returns the readable followers. The leader takes reads only if no follower can.
func (r Routes) Readers() (readers []netip.Addr) {
	for address, route := range r {
		if route.Readable && route.Term == 0 {
			readers = append(readers, address)
		}
	}
	if leader := r.Leader(); len(readers) == 0 && r[leader].Readable {
		return []netip.Addr{leader}
	}
	return readers
}
