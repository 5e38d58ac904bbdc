package proxysidecar

import (
	"net/netip"

	"risso.dev/mysql-operator/internal/protocol"
)

// routes holds the latest route of each connected agent, by the agent's address.
type routes map[netip.Addr]protocol.Route

// plan says where HAProxy sends new sessions. Where no address is set, HAProxy holds the sessions until one is.
type plan struct {
	writer netip.Addr
	// readers is indexed by ordinal.
	readers [protocol.MaxMembers]netip.Addr
}

// plan sends writes to the leader of the newest term, and reads to the readable followers. The leader takes reads
// only if no follower can.
//
// Only the newest term counts, because a leader that is cut off learns late that it was deposed. If member 0 says
// that it is writable in term 4, and member 1 leads term 5 but is not yet writable, writes go to neither: they wait
// for member 1.
func (r routes) plan() plan {
	var p plan
	var leader netip.Addr
	for address, route := range r {
		if route.Term > r[leader].Term {
			leader = address
		}
		if route.Readable && route.Term == 0 {
			p.readers[protocol.Ordinal(route.Pod)] = address
		}
	}
	if r[leader].Readable && p == (plan{}) {
		p.readers[protocol.Ordinal(r[leader].Pod)] = leader
	}
	if r[leader].Writable {
		p.writer = leader
	}
	return p
}
