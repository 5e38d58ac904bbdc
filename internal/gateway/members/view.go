// Package members is the gateway's knowledge of the cluster: where sessions may go, and when they must stop or leave.
//
// A [Directory] turns the agents' routes into a [View], which each session consults before a command. A session's tie
// to one run of one mysqld is a [Link]. Through the links, the directory parks the sessions of a member that is about to
// close them (parking.go), and drops those of a member that is gone. Each [Member] also asks its agent what its sessions
// hold (audit.go).
package members

import (
	"net/netip"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/protocol"
	"risso.dev/mysql-operator/internal/route"
)

// Port is one of the gateway's two ports.
type Port string

// The ports.
const (
	Write Port = "write"
	Read  Port = "read"
)

// silenceHold is how long sessions are held back from a member whose agent has fallen silent. After that they go on if
// mysqld still answers, since it is then only the agent that is out of reach.
const silenceHold = 5 * time.Second

// View is the cluster at one moment. It is never changed.
type View struct {
	// Replaced is closed when there is a newer view.
	Replaced chan struct{}

	members map[*Member]condition
	leader  *Member
	term    uint64
	targets map[Port][]*Member
}

// condition is what is known of one member.
type condition struct {
	route protocol.Route
	// silentSince is zero while its agent is heard. overdue is true once it has been silent for silenceHold.
	silentSince time.Time
	overdue     bool
	parked      bool
}

func (c condition) silent() bool { return !c.silentSince.IsZero() }

// online reports whether mysqld is keeping its sessions open. An old agent does not say.
func (c condition) online() bool { return c.route.Gateway == nil || c.route.Gateway.Online }

func runOf(r protocol.Route) string {
	if r.Gateway == nil {
		return ""
	}
	return r.Gateway.Run
}

// next returns the view that follows this one. admit makes a Member for a run of mysqld that is new.
func (v *View) next(heard route.Routes, now time.Time, admit func(netip.Addr, protocol.Route) *Member) *View {
	next := &View{Replaced: make(chan struct{}), members: map[*Member]condition{}}
	byAddress := map[netip.Addr]*Member{}
	for member, c := range v.members {
		if latest, isHeard := heard[member.address]; isHeard {
			if runOf(latest) == member.run && latest.Pod == member.Pod {
				byAddress[member.address] = member
			}
			continue
		}
		if !c.silent() {
			c.silentSince = now
		}
		c.overdue, c.parked = now.Sub(c.silentSince) >= silenceHold, false
		if !c.overdue || member.load() > 0 {
			next.members[member], byAddress[member.address] = c, member
		}
	}
	for address, latest := range heard {
		if byAddress[address] == nil {
			byAddress[address] = admit(address, latest)
		}
		next.members[byAddress[address]] = condition{route: latest}
	}
	next.chooseTargets(byAddress)
	return next
}

func (v *View) chooseTargets(byAddress map[netip.Addr]*Member) {
	// A silent leader's term still counts for a while, so that no session goes back to its predecessor.
	routes := route.Routes{}
	for member, c := range v.members {
		if gateway := c.route.Gateway; gateway != nil {
			c.route.Writable, c.route.Readable = gateway.Writable, gateway.Readable
		}
		if !c.overdue {
			routes[member.address] = c.route
		}
	}
	v.leader, v.term = byAddress[routes.Leader()], routes[routes.Leader()].Term
	followerParked := false
	for member := range v.members {
		for _, parked := range v.named(v.parking(member)) {
			c := v.members[parked]
			c.parked = true
			v.members[parked], followerParked = c, followerParked || parked != v.leader
		}
	}
	for address, r := range routes {
		// The leader offers reads only once it hears that no follower takes them. It does not count one that is parked.
		r.Readable = r.Readable || r.Writable && followerParked
		if c := v.members[byAddress[address]]; c.parked || c.silent() || !c.online() {
			r.Writable, r.Readable = false, false
		}
		routes[address] = r
	}
	v.targets = map[Port][]*Member{}
	if writer := routes.Writer(); writer.IsValid() {
		v.targets[Write] = []*Member{byAddress[writer]}
	}
	for _, reader := range routes.Readers() {
		v.targets[Read] = append(v.targets[Read], byAddress[reader])
	}
}

// parking returns what a member's agent asks for, unless that is void.
func (v *View) parking(member *Member) protocol.Parking {
	c := v.members[member]
	if c.silent() || c.route.Gateway == nil {
		return protocol.Parking{}
	}
	if parking := c.route.Gateway.Parking; parking.Term == 0 || parking.Term >= v.term {
		return parking
	}
	return protocol.Parking{}
}

func (v *View) named(parking protocol.Parking) (named []*Member) {
	for member, c := range v.members {
		if !c.silent() && slices.Contains(parking.Pods, member.Pod) {
			named = append(named, member)
		}
	}
	return named
}

// Pick returns the member for a new session, which is the one with the fewest, or nil.
func (v *View) Pick(port Port) *Member {
	if len(v.targets[port]) == 0 {
		return nil
	}
	return slices.MinFunc(v.targets[port], func(a, b *Member) int { return a.load() - b.load() })
}

// Online returns the members that may have sessions.
func (v *View) Online() (online []*Member) {
	for member, c := range v.members {
		if !c.silent() && c.online() {
			online = append(online, member)
		}
	}
	return online
}

// Route returns what a member's agent last told the gateways, or nil if that agent is too old to.
func (v *View) Route(member *Member) *protocol.GatewayRoute { return v.members[member].route.Gateway }

// Advice says what a session should do about its member.
type Advice int

// The kinds of advice. Within a transaction a session can only go on, unless its member is Lost.
const (
	// Use means that all is well.
	Use Advice = iota
	// Leave means that another member would be better, as for a reader on a follower that lags.
	Leave
	// Parked means that the member works, and is about to close its sessions. It must be sent no new transaction.
	Parked
	// Unreachable means that the member may be down. It must be sent nothing that could wait.
	Unreachable
	// Lost means that the connection is of no more use, whether or not it is still open.
	Lost
)

// Advise says what the session of this link should do.
func (v *View) Advise(link *Link) Advice {
	c, exists := v.members[link.Member]
	switch {
	case !exists, link.port == Write && v.term > link.term && v.leader != link.Member:
		return Lost
	case c.overdue && link.port == Read && len(v.targets[Read]) > 0:
		return Lost
	case c.overdue && link.Member.greets.Load():
		return Use
	case c.silent() || !c.online():
		return Unreachable
	case c.parked:
		return Parked
	case link.port == Read && !slices.Contains(v.targets[Read], link.Member):
		return Leave
	default:
		return Use
	}
}
