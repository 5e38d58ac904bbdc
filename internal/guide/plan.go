package guide

import (
	"net/netip"

	"risso.dev/mysql-operator/internal/protocol"
)

// routes is what each agent that is heard last said, by its address.
type routes map[netip.Addr]protocol.Route

// plan is where HAProxy sends new sessions. With no address it holds them.
type plan struct {
	writer netip.Addr
	// readers is indexed by ordinal.
	readers [protocol.MaxMembers]netip.Addr
}

// plan believes the newest term, because a leader that is cut off learns late that it was deposed.
func (heard routes) plan() plan {
	var p plan
	var leader netip.Addr
	for address, route := range heard {
		if route.Term > heard[leader].Term {
			leader = address
		}
		if route.Readable && route.Term == 0 {
			p.readers[protocol.Ordinal(route.Pod)] = address
		}
	}
	if heard[leader].Readable && p == (plan{}) {
		p.readers[protocol.Ordinal(heard[leader].Pod)] = leader
	}
	if heard[leader].Writable {
		p.writer = leader
	}
	return p
}
