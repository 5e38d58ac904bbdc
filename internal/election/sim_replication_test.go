package election_test

import (
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

// netTimeout is how long a receiver believes in a connection that is silent.
const netTimeout = 3 * time.Second

// receiver is a follower's receiver thread. It connects and acknowledges by itself, whatever its agent knows.
type receiver struct {
	follow     *election.Follow
	running    bool
	lastError  string
	connection *connection
	heartbeats uint64
}

func (r *receiver) following() *protocol.Following {
	if r.follow == nil {
		return nil
	}
	return &protocol.Following{Term: r.follow.Term, CredentialID: r.follow.Credential.ID, Connected: r.connection != nil}
}

// stop keeps the last error, as MySQL does.
func (r *receiver) stop() { r.follow, r.running, r.connection = nil, false, nil }

// connection carries one leader's binlog to one follower, and acknowledgements back.
type connection struct {
	source, follower *server
	acknowledges     bool
	// position is how much of the source's binlog the follower has been sent, or had already.
	position int
	// sent is the position after the last transaction that it did not have.
	sent     int
	lastSign time.Duration
	// killed is true once the source has closed it, which the follower may not know.
	killed bool
}

func (s *server) follow(follow election.Follow) {
	s.vote = nil
	s.receiver = receiver{follow: &follow, running: true, heartbeats: s.receiver.heartbeats}
	s.connect()
	s.startApplier()
}

// connections returns those that this server is the source of.
func (s *server) connections() []*connection {
	var open []*connection
	for _, c := range s.served {
		if c.source == s && !c.killed {
			open = append(open, c)
		}
	}
	s.served = open
	return open
}

// replicate is what mysqld's threads do by themselves as time passes.
func (s *server) replicate() {
	if !s.responsive() {
		return
	}
	if c := s.receiver.connection; c != nil && s.w.now-c.lastSign >= netTimeout {
		s.receiver.connection = nil
	}
	if s.receiver.running && s.receiver.connection == nil && s.pool == "" {
		s.connect()
	}
	for _, c := range s.connections() {
		c.send()
	}
	s.release()
	s.apply()
}

func (s *server) connect() {
	credential, source := s.receiver.follow.Credential, s.w.member(s.receiver.follow.Leader).server()
	if source == nil || !source.responsive() || source.passwords[s.pod] != credential.Password ||
		!s.w.reaches(replication, s.member, source.member) || !s.w.reaches(replication, source.member, s.member) {
		return
	}
	if !s.disk.held().Contains(source.disk.purgedGTID) {
		s.receiver.running, s.receiver.lastError = false, "the leader has purged binlogs that it needs"
		return
	}
	for _, old := range source.connections() {
		old.killed = old.follower.pod == s.pod
	}
	c := &connection{source: source, follower: s, acknowledges: credential.Acknowledges, lastSign: s.w.now}
	s.receiver.connection, source.served = c, append(source.served, c)
	s.w.ledger.checkFollower(s, source)
	c.send()
}

func (c *connection) kill() {
	c.killed = true
	if c.open() && c.source.w.reaches(replication, c.source.member, c.follower.member) {
		c.follower.receiver.connection = nil
	}
}

func (c *connection) open() bool { return c.follower.receiver.connection == c }

// send sends all that is logged by now, or else a heartbeat. What is on its way arrives even if the source dies.
func (c *connection) send() {
	w, binlog := c.source.w, c.source.disk.binlog
	w.transmit(replication, c.source.member, c.follower.member, func() {
		if c.open() && c.follower.responsive() {
			c.deliver(binlog)
		}
	})
}

// deliver skips the GTIDs that the follower has, whatever their payload. It acknowledges those too, unless the source is
// read-only: MySQL need not, and such a source cannot prompt it with a barrier.
func (c *connection) deliver(binlog []*transaction) {
	w, follower := c.source.w, c.follower
	c.lastSign = w.now
	follower.receiver.heartbeats++
	if c.position < len(binlog) {
		held := follower.disk.held()
		for i, txn := range binlog[c.position:] {
			if !follower.disk.holds.has(txn) && !held.Contains(txn.gtid) {
				follower.disk.receive(txn)
				c.sent = c.position + i + 1
			}
		}
		c.position = len(binlog)
		w.after(w.between(0, 4*ms), follower.apply)
	}
	position := c.position
	if leading := c.source.leading; leading != nil && leading.ReadOnly {
		position = c.sent
	}
	if c.acknowledges && position > c.source.acked[follower.uuid] {
		w.transmit(replication, follower.member, c.source.member, func() {
			if !c.killed && c.source.responsive() {
				c.source.acked[follower.uuid] = max(c.source.acked[follower.uuid], position)
				c.source.release()
			}
		})
	}
}
