package proxysidecar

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
