package election_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"risso.dev/mysql-operator/internal/election"
	"risso.dev/mysql-operator/internal/protocol"
)

const (
	gracePeriod = time.Minute
	// maxStreak is more actions in a row than any real piece of work takes. An agent that exceeds it is in a hot loop.
	maxStreak = 60
)

// agent is one run of a member's agent: the loop that observes, decides and acts.
type agent struct {
	*member
	settings protocol.Settings
	born     time.Duration
	stopping bool
	mysqld   *server
	// task is set while the process is Busy.
	task *task

	lease        election.Lease
	events       []leaseEvent
	lastRead     time.Duration
	backoffUntil time.Duration
	peers        [maxPods]peerView
	published    *protocol.Status

	previous election.Snapshot
	lastStep time.Duration
	// wait is the last Wait, which the operator sees in the member's report.
	wait election.Wait
	// idle is true between a Wait and whatever wakes the loop. naps numbers those times, so that an old timer wakes no later nap.
	idle, started bool
	naps, streak  int
	pausedUntil   time.Duration

	// lastEvent and lastSettings are when the newest watch event and the newest settings arrive, which keeps each in order.
	lastEvent, lastSettings time.Duration
}

type peerView struct {
	sent, status *protocol.Status
	lastSign     time.Duration
	refused      bool
	// beat is when the peer sent what was last heard, and confirmed when this agent sent what the peer had heard by then.
	beat, confirmed time.Duration
}

// after runs do later, unless the agent has died. A pause holds it back.
func (a *agent) after(delay time.Duration, do func()) {
	a.w.after(delay, func() {
		switch {
		case a.agent != a:
		case a.w.now < a.pausedUntil:
			a.after(a.pausedUntil-a.w.now, do)
		default:
			do()
		}
	})
}

func (a *agent) wake() {
	if a.idle || !a.started {
		a.idle, a.started = false, true
		a.after(a.w.between(ms/2, 3*ms), a.step)
	}
}

func (a *agent) sleep() {
	a.idle, a.streak = true, 0
	a.naps++
	nap := a.naps
	a.after(tick, func() {
		if a.naps == nap {
			a.wake()
		}
	})
}

func (a *agent) hear(from *member, status *protocol.Status, beat, echo time.Duration) {
	view := &a.peers[from.ordinal]
	if view.refused != (status == nil) || status != nil && status != view.sent {
		a.wake()
	}
	view.refused = status == nil
	if view.refused {
		return
	}
	view.beat = beat
	if echo >= a.born {
		view.confirmed = max(view.confirmed, echo)
	}
	view.lastSign = a.w.now
	if status != view.sent {
		view.sent, view.status = status, withOwnCredential(status, a.pod)
	}
}

func (a *agent) step() {
	w := a.w
	w.counts["steps"]++
	s := a.observe()
	if w.ablation.see != nil {
		w.ablation.see(&s)
	}
	s.Timers = election.Advance(a.previous, s, w.now-a.lastStep)
	a.previous, a.lastStep = s, w.now
	if status := s.Status(); !reflect.DeepEqual(&status, a.published) {
		a.published = &status
		a.tellPeers(a.published)
	}
	a.w.ledger.archive(s)
	if s.WantsLeaderService() && w.now >= a.apiDownUntil && s.Lease.Record.Term >= w.routedTerm {
		w.routed, w.routedTerm = a.member, s.Lease.Record.Term
	}
	if a.mysqld != nil && a.mysqld.leading != nil && s.MayProvision() {
		a.mysqld.provision()
	}
	if a.mysqld != nil {
		a.mysqld.updateRelay(s)
	}

	action := election.Next(s)
	if w.ablation.decide != nil {
		action = w.ablation.decide(s, action)
	}

	if wait, ok := action.(election.Wait); ok {
		if wait.Message != a.wait.Message && wait.Message != "" {
			w.logf("%s waits: %s", a.pod, wait.Message)
		}
		if wait.Reason == protocol.ReasonQuorumLost {
			w.ledger.checkQuorumLost(s, wait)
		}
		a.wait = wait
		a.sleep()
		return
	}
	if a.mustHold(s, action) {
		a.sleep()
		return
	}
	a.streak++
	if a.streak > maxStreak {
		w.violate(hotLoop, "%s never waits, and now does %s", a.pod, describe(action))
	}
	if w.trace != nil {
		w.logf("%s %s", a.pod, describe(action))
	}
	w.strike(a.member, action)
	a.after(w.between(ms, 8*ms), func() { a.carryOut(s, action) })
}

// mustHold reports whether the agent treats this action as a Wait.
func (a *agent) mustHold(s election.Snapshot, action election.Action) bool {
	switch action.(type) {
	case election.UpdateRecord:
		return s.Lease.BackingOff
	case election.Shutdown:
		return a.task != nil && a.task.shutsDown
	default:
		return false
	}
}

func (a *agent) observe() election.Snapshot {
	for _, event := range a.events {
		a.lease = a.lease.AfterEvent(event.version, event.record)
	}
	a.events = nil
	a.lease.SinceRead, a.lease.BackingOff = a.w.now-a.lastRead, a.w.now < a.backoffUntil
	s := election.Snapshot{
		Pod: a.pod, Pool: a.pool, Settings: a.settings, Stopping: a.stopping, Volume: a.disk.volume, Lease: a.lease,
		Nonce: a.w.newID(a.name()), Peers: a.peerViews(), Routed: a.w.routed == a.member,
	}
	switch {
	case a.task != nil:
		s.Process = election.Busy
	case a.mysqld != nil:
		s.Process, s.Mysqld = election.Up, a.mysqld.observe()
	}
	return s
}

func (a *agent) peerViews() []election.Peer {
	peers := make([]election.Peer, 0, a.settings.Pods)
	for _, peer := range a.w.members[:a.settings.Pods] {
		if view := a.peers[peer.ordinal]; peer != a.member {
			peers = append(peers, election.Peer{
				Pod: peer.pod, Status: view.status, Silence: a.w.now - view.lastSign, Refused: view.refused, Unconfirmed: a.w.now - view.confirmed,
			})
		}
	}
	return peers
}

// guardLease closes a leader whose leader lease has run out. It runs beside the loop, which may be waiting for the API server.
func (a *agent) guardLease() {
	s := a.previous
	s.Peers = a.peerViews()
	s.Timers.Unacknowledged += a.w.now - a.lastStep
	left := s.LeaderLeaseLeft()
	if server := a.mysqld; left <= 0 && server != nil && server.responsive() && !server.offline && !a.w.ablation.keepsNoLease {
		a.w.logf("%s closes, because its lease has run out", a.pod)
		a.w.counts["leases that ran out"]++
		server.closeClients()
	}
	a.after(min(max(left, electionTimeout/16), electionTimeout/2), a.guardLease)
}

// name is the prefix of the member's ids, so that a trace shows whose GTIDs are whose.
func (m *member) name() string {
	return "abcdefgrsjklmnopuv"[slices.Index(m.w.worlds, m.w)*maxPods+m.ordinal:][:1]
}

func describe(action election.Action) string {
	name := strings.TrimPrefix(fmt.Sprintf("%T", action), "election.")
	switch action := action.(type) {
	case election.UpdateRecord:
		return name + ": " + action.Why
	case election.StoreVolume:
		return name + ": " + action.Why
	case election.Clone:
		return name + " from " + action.Donor
	case election.Follow:
		return fmt.Sprintf("%s %s, acknowledging: %t", name, action.Leader, action.Credential.Acknowledges)
	default:
		return name + strings.NewReplacer("{action:{}", "", "}", "").Replace(fmt.Sprintf("%+v", action))
	}
}
