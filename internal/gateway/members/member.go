package members

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Member is one run of one member's mysqld. It is safe for concurrent use.
type Member struct {
	Pod string
	// Server is where mysqld listens.
	Server netip.AddrPort
	Logins Logins

	address netip.Addr
	run     string
	agent   agent
	// ctx ends when the member leaves the view.
	ctx    context.Context
	retire context.CancelFunc

	// interrupted is when the member was last seen to be closing its sessions, or silent. parked is when it was last parked.
	interrupted, parked moment
	// greets is true if mysqld has just greeted a connection, although its agent does not answer.
	greets atomic.Bool
	// drained is true from the end of a parking until the member is in use again.
	drained atomic.Bool
	auditor auditor
	parking parking

	lock  sync.Mutex
	links map[*Link]bool
}

// Occupant is the session at the other end of a link.
type Occupant interface {
	// Park reports whether the session is between transactions, and ready to lose its connection. It does not wait for
	// a statement to end.
	Park() bool
	// Rest has a session that is not in use give its connection up, if it is free to move. It may block.
	Rest()
	// Lose ends the connection. It does not block.
	Lose()
}

// Link ties one session to a member.
type Link struct {
	Member *Member

	port     Port
	term     uint64
	occupant Occupant
	attached time.Duration
	// id is the connection's ID on the server, and used is when its last statement ended.
	id   atomic.Uint32
	used moment
}

// Attach links a session to a member that this view has picked. The caller must ask a newer view for advice before it
// sends a statement.
func (v *View) Attach(member *Member, port Port, occupant Occupant) *Link {
	link := &Link{Member: member, port: port, term: v.term, occupant: occupant, attached: clock()}
	member.lock.Lock()
	defer member.lock.Unlock()
	member.links[link] = true
	return link
}

// Detach ends the link.
func (l *Link) Detach() {
	l.Member.lock.Lock()
	defer l.Member.lock.Unlock()
	delete(l.Member.links, l)
}

// Identify records the connection's ID on the server.
func (l *Link) Identify(id uint32) { l.id.Store(id) }

// Planned reports whether the member has announced that it would close its sessions.
func (l *Link) Planned() bool {
	const memory = 5 * time.Second
	return l.Member.parked.after(max(clock()-memory, l.attached))
}

func (m *Member) load() int {
	m.lock.Lock()
	defer m.lock.Unlock()
	return len(m.links)
}

func (m *Member) allLinks() []*Link {
	m.lock.Lock()
	defer m.lock.Unlock()
	return slices.Collect(maps.Keys(m.links))
}

func (m *Member) note(c condition) {
	if c.parked {
		m.parked.mark()
	} else {
		m.drained.Store(false)
	}
	if c.parked || c.silent() || !c.online() {
		m.interrupted.mark()
	}
}

func (m *Member) dropLost(view *View) {
	for _, link := range m.allLinks() {
		if view.Advise(link) == Lost {
			link.occupant.Lose()
		}
	}
}

var processStart = time.Now()

// clock is monotonic, and fits into an atomic number.
func clock() time.Duration { return time.Since(processStart) }

// moment is a reading of the clock. Its zero value is never.
type moment struct{ reading atomic.Int64 }

func (m *moment) mark() { m.reading.Store(int64(clock())) }

func (m *moment) after(t time.Duration) bool {
	reading := m.reading.Load()
	return reading != 0 && time.Duration(reading) >= t
}
