package leader

import (
	"context"
	"maps"
	"slices"
	"time"

	"risso.dev/mysql-operator/internal/agent/instance"
	"risso.dev/mysql-operator/internal/agent/journal"
	"risso.dev/mysql-operator/internal/agent/task"
	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/mysql"
	"risso.dev/mysql-operator/internal/protocol"
)

// The follower Service leads to the leader for a moment after a follower's promotion, and while no follower takes reads.
// A pool of readers that connects then would stay on the leader for good, and could write. mysqld cannot see which
// Service a session came through. So once the follower Service has left it, the leader closes each session that
//
//   - was opened while that Service led here,
//   - belongs to a user and an address that have been seen on a follower, and
//   - has never written, and is between transactions.
//
// Its pool then connects again, and reaches a follower. If it was a writer's after all, it reaches the leader again.
const (
	// readerMemory is how long a client counts as a reader after it was last seen on a follower.
	readerMemory = time.Hour
	// maxKnownReaders bounds that memory.
	maxKnownReaders = 16 * protocol.MaxReaders
	// moveTime is how long the leader waits for a busy session to be idle.
	moveTime     = time.Minute
	moveInterval = 250 * time.Millisecond
)

var movingReaders = journal.Duty{
	Name: "sending readers back to the followers", Occasional: true,
	Advice: "Sessions that came through the follower Service stay on the leader. Restart the application that reads",
}

// knownReaders remembers when each client was last seen on a follower. It outlasts the terms.
type knownReaders struct {
	seen  map[protocol.ClientID]time.Time
	noted time.Time
}

// NoteReaders remembers this member's own readers, and those of its peers. It is for every member, whatever its role.
func (l *Leader) NoteReaders(s election.Snapshot, own []protocol.ClientID) {
	k, now := &l.readers, time.Now()
	if now.Sub(k.noted) < moveInterval {
		return
	}
	if k.noted = now; k.seen == nil {
		k.seen = map[protocol.ClientID]time.Time{}
	}
	maps.DeleteFunc(k.seen, func(_ protocol.ClientID, seen time.Time) bool { return now.Sub(seen) > readerMemory })
	k.add(own)
	for _, peer := range s.Peers {
		if status, heard := s.Heard(peer.Pod); heard {
			k.add(status.Readers)
		}
	}
}

func (k *knownReaders) add(clients []protocol.ClientID) {
	for _, client := range clients {
		if _, known := k.seen[client]; known || len(k.seen) < maxKnownReaders {
			k.seen[client] = k.noted
		}
	}
}

// readerMover is one term's work on the sessions that may have come through the follower Service.
type readerMover struct {
	task task.Slot[strays]
	// strays is valid while active is set: from when the Service leads here, until moveTime after lastReached.
	strays        strays
	begun, active bool
	lastReached   time.Time
}

// strays is the sessions whose ID is above after and at most upTo. upTo is zero while the Service still leads here.
type strays struct {
	after, upTo uint64
	// writers are those among them that are known to have written. Only the running task uses it.
	writers map[uint64]bool
}

// MoveReaders collects and starts the tasks that send readers back to the followers. reached says whether the follower
// Service may lead here. gateways holds the gateways' addresses: they move their own readers, and their writers look the same.
func (l *Leader) MoveReaders(in *instance.Instance, reached bool, gateways []string) {
	m, sessions := &l.term.mover, in.Client.Sessions
	if result, ended := m.task.Collect(); ended {
		l.deps.Journal.Outcome(l.term.ctx, movingReaders, result.Err)
		// Without its lower bound, the range would take in the writers' older sessions.
		m.strays, m.active = result.Value, result.Err == nil || result.Value.upTo > 0
	}
	start := func(work func(context.Context, strays) (strays, error)) {
		before := m.strays
		m.task.Start(l.term.ctx, moveTime, nil, func(ctx context.Context) (strays, error) { return work(ctx, before) })
	}
	if reached {
		m.lastReached = time.Now()
	}
	switch {
	case m.task.Running():
	case reached && !m.active:
		// At the start of a term there is no older session, because a promotion closes them all.
		if m.active, m.strays = true, (strays{writers: map[uint64]bool{}}); m.begun {
			start(func(ctx context.Context, s strays) (_ strays, err error) {
				s.after, err = sessions.NewestID(ctx)
				return s, err
			})
		}
	case reached:
		m.strays.upTo = 0
	case time.Since(m.lastReached) > moveTime:
		m.active = false
	case m.active && m.task.Due(max(moveInterval, 20*m.task.Took())):
		readers := maps.Clone(l.readers.seen)
		start(func(ctx context.Context, s strays) (strays, error) { return s.close(ctx, sessions, readers, gateways) })
	}
	m.begun = true
}

func (s strays) close(ctx context.Context, sessions *mysql.Sessions, readers map[protocol.ClientID]time.Time, gateways []string) (_ strays, err error) {
	if s.upTo == 0 {
		s.upTo, err = sessions.NewestID(ctx)
	}
	if err != nil || len(readers) == 0 {
		return s, err
	}
	idle, err := sessions.Idle(ctx, s.after, s.upTo)
	for _, session := range idle {
		if _, reads := readers[session.Client()]; err == nil && reads && !s.writers[session.ID] && !slices.Contains(gateways, session.Host) {
			s.writers[session.ID], err = sessions.CloseIdleReader(ctx, session.ID)
		}
	}
	return s, err
}
