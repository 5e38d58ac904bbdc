package election_test

import (
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/gtid"
	"risso.dev/mysql-operator/internal/protocol"
)

// outsiderWindow is what the agent is allowed for finding an outside replica. Its loop may be in a call for that long.
const outsiderWindow = callTimeout + 3*tick

// The sessions that the faults below open.
var (
	reader   = protocol.Session{ID: 1, User: "reports"}
	writer   = protocol.Session{ID: 2, User: "batch"}
	backup   = protocol.Session{ID: 3, User: "backup"}
	outsider = protocol.Session{ID: 4, User: "replica"}
)

// clients is what applications do to one run of mysqld, beside their small writes. Each lasts until the time given.
type clients struct {
	readerUntil, writerUntil, rollbackUntil, lockUntil time.Duration
	// A large commit is being written to the binlog until flushUntil.
	flushFrom, flushUntil time.Duration
	// outsiderSince is zero unless an outside replica is connected.
	outsiderSince time.Duration
	// abandoned holds the commits that went on waiting after their clients were closed.
	abandoned []*transaction
	// read is how much of the binlog they have seen.
	read int
}

var (
	slowApplier = fault{"slow applier", func(w *world, m *member, period time.Duration) {
		m.slowUntil, m.applyCost = w.now+period, w.between(100*ms, time.Second)
	}}
	// slowStatement is quick on the leader only, as an UPDATE of a table with no key is.
	slowStatement = onLeader("slow statement", func(s *server, period time.Duration) { s.commit(true).applyCost = period })
	longStatement = onLeader("long statement", func(s *server, period time.Duration) { s.clients.writerUntil = s.w.now + period })
	backupLock    = onLeader("backup lock", func(s *server, period time.Duration) { s.clients.lockUntil = s.w.now + period })
	largeCommit   = onLeader("large commit", func(s *server, period time.Duration) {
		s.clients.flushFrom, s.clients.flushUntil = s.w.now, s.w.now+period
		s.commit(true)
	})
	// outsideReplica also cuts the followers off, since its acknowledgements do no harm beside theirs.
	outsideReplica = onLeader("outside replica", func(s *server, period time.Duration) {
		s.clients.outsiderSince = s.w.now
		s.w.isolate(s.member, period, replication)
	})
	blockingReader = fault{"blocking reader", func(w *world, m *member, period time.Duration) {
		if s := m.server(); s != nil && s.leading == nil && !s.offline {
			s.clients.readerUntil = w.now + period
		}
	}}
)

func onLeader(name string, inject func(*server, time.Duration)) fault {
	return fault{name, func(w *world, _ *member, period time.Duration) {
		if leader := w.leader(); leader != nil && leader.server() != nil && leader.server().takesWrites() {
			inject(leader.server(), period)
		}
	}}
}

func (s *server) readerBlocks() bool { return s.w.now < s.clients.readerUntil && len(s.disk.relay) > 0 }

// servesClones is false while a commit has been waiting for followers that are not there.
func (s *server) servesClones() bool {
	return s.leading == nil || !s.disk.waiting() || len(s.connections()) >= s.leading.Acks
}

func (s *server) logBytes() int64 {
	return int64((min(s.w.now, s.clients.flushUntil) - s.clients.flushFrom) / time.Second << 20)
}

func (s *server) outsiderAcknowledges() bool {
	since := s.clients.outsiderSince
	return since > 0 && s.w.now > max(since, s.agent.pausedUntil, s.frozenUntil)+outsiderWindow
}

func (s *server) outsiders() []protocol.Session {
	if s.clients.outsiderSince == 0 {
		return nil
	}
	return []protocol.Session{outsider}
}

// activity shows only what the agent was told to look for.
func (s *server) activity() (found election.Activity) {
	concerns, now := s.agent.previous.Concerns(), s.w.now
	if concerns.Blockers && s.readerBlocks() {
		found.Blockers = []protocol.Session{reader}
	}
	if concerns.Locks && now < s.clients.lockUntil {
		found.Locks = []election.InstanceLock{{Session: backup}}
	}
	if concerns.LongWrites && now < max(s.clients.writerUntil, s.clients.rollbackUntil) {
		found.LongWrites = []election.LongWrite{{Session: writer, RollingBack: now < s.clients.rollbackUntil}}
	}
	return found
}

func (s *server) changeAccounts(change func()) {
	if s.w.now >= s.clients.lockUntil {
		change()
	}
}

func (s *server) closeClients() {
	if !s.offline {
		s.w.counts["times that all clients were closed"]++
	}
	s.setOffline(true)
	s.closeSessions([]protocol.Session{reader, writer, backup})
	s.clients.abandoned = slices.Clone(s.disk.binlog[s.disk.committed:])
}

func (s *server) setOffline(offline bool) {
	s.offline, s.probeExpiry = offline, 0
	if s.leading != nil {
		s.changeLeading(func(leading *protocol.Leading) { leading.Closed = offline })
	}
}

func (s *server) closeSessions(sessions []protocol.Session) {
	for _, session := range sessions {
		switch c := &s.clients; {
		case session == reader:
			c.readerUntil = 0
		case session == backup:
			c.lockUntil = 0
		case s.w.now < c.writerUntil:
			s.w.counts["long statements aborted"]++
			c.writerUntil, c.rollbackUntil = 0, s.w.now+3*time.Second
		}
	}
}

// dealWithClients carries out the actions that are about what clients do.
func (s *server) dealWithClients(action election.Action) {
	switch action := action.(type) {
	case election.CloseToClients:
		s.closeClients()
	case election.OpenToClients:
		s.setOffline(false)
		s.release()
	case election.CloseSessions:
		s.w.counts["sessions closed"]++
		s.closeSessions(action.Sessions)
	case election.ShutOut:
		s.w.counts["outsiders shut out"]++
		s.clients.outsiderSince = 0
	case election.SetThrottle:
		s.w.counts["throttles"]++
		s.throttle = action.Throttle
		s.release()
	case election.Release:
		acks := s.leading.Acks
		if !s.leading.ReadOnly {
			s.closeClients()
		} else {
			s.w.counts["releases on a standby"]++
			s.w.ledger.unawaited = s.w.ledger.unawaited.Union(gtidsOf(s.disk.binlog[s.disk.committed:]).Minus(s.agent.previous.Mysqld.Pending))
		}
		s.setAcks(action.Acks)
		s.setAcks(acks)
		s.releases++
	case election.Examine:
		harmless := slices.DeleteFunc(slices.Clone(s.disk.binlog[s.disk.purged:]), func(txn *transaction) bool {
			return !txn.harmless || !action.GTIDs.Contains(txn.gtid)
		})
		s.examined, s.harmless = s.examined.Union(action.GTIDs), s.harmless.Union(gtidsOf(harmless))
	case election.Cover:
		s.cover(action)
	default:
		s.w.violate(misstep, "the simulation does not know %T", action)
	}
}

// cover logs the errant transactions themselves, since one that changed no data is the same as an empty one.
func (s *server) cover(action election.Cover) {
	s.changeLeading(func(leading *protocol.Leading) { leading.Covered = leading.Covered.Union(action.GTIDs) })
	for _, txn := range s.w.ledger.harmless(action.GTIDs) {
		s.w.counts["covered GTIDs"]++
		s.log(txn)
	}
}

func (l *ledger) harmless(ids gtid.Set) (found []*transaction) {
	for id := range ids.All() {
		if txn := l.w.byGTID[id.String()]; txn.harmless {
			found = append(found, txn)
		} else {
			l.w.violate(misstep, "%s changed data, and is covered with an empty transaction", id)
		}
	}
	slices.SortFunc(found, func(a, b *transaction) int { return a.payload - b.payload })
	return found
}
