package proxysidecar

import (
	"net/netip"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// plan says where HAProxy sends new sessions. Where no address is set, HAProxy holds the sessions until one is.
type plan struct {
	writer netip.Addr
	// readers is indexed by ordinal.
	readers [protocol.MaxMembers]netip.Addr
}

func planFor(routes route.Routes) plan {
	p := plan{writer: routes.Writer()}
	for _, address := range routes.Readers() {
		p.readers[protocol.Ordinal(routes[address].Pod)] = address
	}
	return p
}
