package election_test

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// relayPeriod is how often a relay looks at its source.
const relayPeriod = 100 * ms

// relay is the agent's relay, for one term of a standby's leader, or one run of a read replica.
type relay struct {
	server *server
	gate   protocol.Gate
	claims bool

	state             *protocol.SourceState
	failure           string
	lookedAt, changed time.Duration
	// reading is the server of the open session, and held is what mysqld had when that began.
	reading *server
	held    gtid.Set
}

// channel is a standby leader's Channel.
type channel struct {
	exists, applying bool
	backlog          []*transaction
	received         gtid.Set
	applierError     string
}

// updateRelay is what the agent does in each turn of its loop.
func (s *server) updateRelay(snapshot election.Snapshot) {
	gate, wanted := snapshot.Gate()
	switch {
	case !wanted:
		s.relay = nil
		return
	case s.relay == nil:
		s.relay = &relay{server: s, lookedAt: s.w.now}
		s.relay.run()
	}
	s.relay.gate, s.relay.claims = gate, snapshot.Claims()
}

func (r *relay) view() election.Source {
	if r == nil {
		return election.Source{}
	}
	return election.Source{State: r.state, Age: r.server.w.now - r.lookedAt, Quiet: r.lookedAt - r.changed, Failure: r.failure}
}

func (r *relay) run() {
	s := r.server
	s.agent.after(relayPeriod, func() {
		if s.alive() && s.relay == r {
			r.look()
			s.applyChannel()
			r.run()
		}
	})
}

// source returns the server that the relay reaches now, if any. A standby dials the leader Service, which can lag.
func (r *relay) source() *server {
	s, w := r.server, r.server.w
	var at *member
	switch record := s.disk.volume.Record; {
	case s.pool != "" && record.Leader != "" && w.reaches(replication, w.member(record.Leader), s.member):
		at = w.member(record.Leader)
	case s.pool == "" && w.now >= w.sourceCutUntil:
		at = w.source.routed
	}
	if at == nil || at.server() == nil || !at.server().responsive() {
		return nil
	}
	return at.server()
}

func (r *relay) look() {
	s, w, from := r.server, r.server.w, r.source()
	if from == nil {
		r.failure, r.reading = "the source does not answer", nil
		return
	}
	state := from.asSource()
	if w.ablation.trustsClosedSource {
		state.Offline = false
	}
	if _, known := state.Committed(); !known {
		r.failure, r.reading = "the source does not serve", nil
		return
	}
	if r.state == nil || !r.state.Executed.Equal(state.Executed) {
		r.changed = w.now
	}
	r.state, r.failure, r.lookedAt = &state, "", w.now
	if r.claims {
		access := s.disk.volume.Record.Access
		from.claims[access.ClaimID] = claim{protocol.Claim{ID: access.ClaimID, Cluster: w.name, Harmless: access.Harmless}, w.now}
	}
	s.agent.wake()
	r.pass(from, state)
}

// pass sends mysqld what the gate allows, in the order of the source's binlog.
func (r *relay) pass(from *server, state protocol.SourceState) {
	s, w := r.server, r.server.w
	if !s.responsive() || !s.channel.exists && !s.receiver.running {
		r.reading = nil
		return
	}
	held := s.disk.held().Union(gtidsOf(s.disk.binlog[s.disk.committed:])).Union(s.channel.received)
	if r.reading != from {
		r.reading, r.held = from, held
	}
	if w.ablation.passesUnacknowledged {
		state.Executed = gtidsOf(from.disk.binlog)
	}
	gate := r.gate
	if w.ablation.expectsEverything {
		gate.Server, gate.Unbounded = state.UUID, true
	}
	passes := gate.Passes(state, r.held)
	if passes.IsEmpty() || !held.Union(r.gate.Harmless).Contains(state.Purged) {
		r.reading = nil
		return
	}
	wanted := gtidsOf(from.disk.binlog).Minus(held).Minus(r.gate.Harmless)
	for _, txn := range from.disk.binlog[from.disk.purged:] {
		switch {
		case wanted.IsEmpty():
			return
		case !wanted.Contains(txn.gtid):
		case !passes.Contains(txn.gtid):
			return
		case s.pool != "":
			from.w.ledger.passOn(txn)
			s.disk.receive(txn)
		default:
			from.w.ledger.passOn(txn)
			s.channel.backlog, s.channel.received = append(s.channel.backlog, txn), s.channel.received.Union(txn.gtid)
		}
	}
}

// claim is a standby's session on its source, which lasts while it is renewed.
type claim struct {
	protocol.Claim
	renewed time.Duration
}

func (s *server) openClaims() (open []protocol.Claim) {
	for _, c := range s.claims {
		if s.w.now-c.renewed < 3*relayPeriod {
			open = append(open, c.Claim)
		}
	}
	slices.SortFunc(open, func(a, b protocol.Claim) int { return slices.Compare([]byte(a.ID), []byte(b.ID)) })
	return open
}

// asSource returns what the server shows to a query.
func (s *server) asSource() protocol.SourceState {
	state := protocol.SourceState{
		UUID: s.uuid, Executed: s.disk.executed, Purged: s.disk.purgedGTID, Offline: s.offline, Member: true,
		ReadOnly: s.leading == nil || s.leading.ReadOnly || s.leading.Drained,
	}
	if s.leading != nil && s.leading.ReadOnly {
		state.Sign = new(s.sign)
	}
	return state
}

// applyChannel logs the channel's transactions, which then wait for their acknowledgements as any commit does.
func (s *server) applyChannel() {
	c := &s.channel
	for s.responsive() && c.applying && len(c.backlog) > 0 && s.w.now >= s.applierBlockedUntil {
		if s.w.now < s.w.statementFailsUntil {
			c.applying, c.applierError = false, "a table is missing"
			s.w.counts["failed statements of the source"]++
			return
		}
		if txn := c.backlog[0]; !s.disk.holds.has(txn) {
			s.w.counts["transactions of the source"]++
			s.log(txn)
		}
		c.backlog, c.applierError = c.backlog[1:], ""
	}
}

func (c *channel) view() election.Channel {
	return election.Channel{Exists: c.exists, Receiving: c.exists, Applying: c.applying, Received: c.received, ApplierError: c.applierError}
}

// followSource carries out the actions of a read-only leader and of a read replica.
func (s *server) followSource(action election.Action) {
	switch action := action.(type) {
	case election.Pull:
		s.channel.exists, s.channel.applying = true, true
	case election.StopPulling:
		s.channel = channel{}
	case election.ShowSign:
		s.sign = action.Sign
	case election.MarkBarrier:
		s.w.counts["barriers without a transaction"]++
		s.barrier, s.mark = marked, action.GTIDs
	case election.FollowRelay:
		if action.Afresh {
			s.w.counts["relay logs that a replica dropped"]++
			s.disk.relay, s.disk.synced = nil, 0
			s.disk.reindex()
		}
		s.receiver, s.delay, s.relay = receiver{follow: &election.Follow{}, running: true}, action.Delay, nil
		s.startApplier()
	default:
		s.dealWithClients(action)
	}
}
